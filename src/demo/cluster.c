#include "demo/cluster.h"

#include "model/hostlist.h"

#include <inttypes.h>

const struct rack demo_racks[HARDWARE_COUNT] = {
    [A100] = {"a100", 12, 4, 80, 64, 512, 400, 0.80},
    [H100] = {"h100", 4, 8, 80, 96, 1024, 700, 0.80},
    [L40S] = {"l40s", 10, 4, 48, 48, 384, 350, 0.62},
    [V100] = {"v100", 8, 4, 16, 32, 192, 250, 0.36},
    [L4] = {"l4", 6, 4, 23, 32, 192, 72, 0.42},
    [CPU_ONLY] = {"cpu", 20, 0, 0, 128, 512, 0, 0.50},
};

const struct demo_outage *demo_outage(enum hardware hardware, int node)
{
    static const struct demo_outage outages[] = {
        {L40S, 9, "idle+drain", "ECC errors on GPU 2"},
        {V100, 7, "down+not_responding", "power supply"},
        {L4, 5, "idle+reserved", "none"},
    };

    for (size_t i = 0; i < ARRAY_LEN(outages); i++) {
        if (outages[i].hardware == hardware && outages[i].node == node)
            return &outages[i];
    }
    return NULL;
}

bool demo_job_runs(const struct demo_job *job)
{
    return known(job->start_s) && job->start_s + job->length_s > 0;
}

const char *demo_node_name(struct arena *arena, enum hardware hardware, int node)
{
    return arena_printf(arena, "%s-%02d", demo_racks[hardware].name, node + 1);
}

const char *demo_job_id(struct arena *arena, const struct demo_job *job)
{
    if (job->waiting_tasks)
        return arena_printf(arena, "%" PRId64 "_[%s]", job->array_id, job->waiting_tasks);
    if (job->array_id)
        return arena_printf(arena, "%" PRId64 "_%" PRId64, job->array_id, job->array_task);
    return arena_printf(arena, "%" PRId64, job->id);
}

const char *demo_job_nodes(struct arena *arena, const struct demo_job *job)
{
    text_list names = {0};

    for (int i = 0; known(job->start_s) && i < job->nodes; i++)
        *VECTOR_PUSH(arena, names) = demo_node_name(arena, job->hardware, job->placed_on[i]);
    return hostlist_compress(arena, &names);
}

const char *demo_job_tres(struct arena *arena, const struct demo_job *job)
{
    int gpus = job->gpus * job->nodes;

    return arena_printf(arena, "cpu=%d,%smem=%dG,node=%d", job->cpus * job->nodes,
                        gpus ? arena_printf(arena, "gres/gpu:%s=%d,gres/gpu=%d,",
                                            demo_racks[job->hardware].name, gpus, gpus)
                             : "",
                        job->mem_gib * job->nodes, job->nodes);
}

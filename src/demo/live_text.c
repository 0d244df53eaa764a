/* The demo's present, as squeue, sinfo and scontrol would print it for the formats that we ask. */
#include "base/text.h"
#include "demo/cluster.h"
#include "schedulers/slurm/sinfo.h"
#include "schedulers/slurm/squeue.h"

#include <inttypes.h>
#include <string.h>

struct value {
    const char *field, *text;
};

/* FORMAT is "Field:SUFFIX,Field:SUFFIX". */
static void print_record(struct arena *arena, const char *format, const struct value *values,
                         size_t count, struct buffer *out)
{
    text_list fields = text_split(arena, format, ',');

    VECTOR_EACH (field, fields) {
        const char *colon = strchr(*field, ':'), *text = "N/A";
        const char *name = arena_strndup(arena, *field, (size_t)(colon - *field));

        for (size_t i = 0; i < count; i++) {
            if (text_equal(values[i].field, name) && values[i].text)
                text = values[i].text;
        }
        buffer_printf(out, "%s%s", text, colon + 1);
    }
    buffer_add_char(out, '\n');
}

static const char *number(struct arena *arena, int64_t value)
{
    return known(value) ? arena_printf(arena, "%" PRId64, value) : NULL;
}

static const char *dependency_of(const struct demo_cluster *cluster, const struct demo_job *job)
{
    for (const struct demo_job *other = job; job->dependency && other >= cluster->jobs.items;
         other--) {
        if (text_equal(other->name, job->dependency))
            return arena_printf(cluster->arena, "afterok:%" PRId64 "(unfulfilled)", other->id);
    }
    return "(null)";
}

static void print_job(const struct demo_cluster *cluster, const struct demo_job *job,
                      struct buffer *out)
{
    struct arena *arena = cluster->arena;
    int64_t start_time = known_sum(cluster->now, job->start_s);
    const struct value values[] = {
        {"JobID", number(arena, job->id)},
        {"JobArrayID", demo_job_id(arena, job)},
        {"Cluster", DEMO_CLUSTER},
        {"UserName", job->person->name},
        {"Account", job->person->account},
        {"QOS", job->qos},
        {"Partition", job->partition},
        {"State", known(job->start_s) ? "RUNNING" : "PENDING"},
        {"Reason", job->reason},
        {"BatchFlag", job->interactive ? "0" : "1"},
        {"OverSubscribe", "OK"},
        {"NumNodes", number(arena, job->nodes)},
        {"NumCPUs", number(arena, job->nodes * job->cpus)},
        {"NumTasks", number(arena, job->nodes)},
        {"NodeList", demo_job_nodes(arena, job)},
        {"tres-alloc", demo_job_tres(arena, job)},
        {"tres-per-node", job->gpus ? arena_printf(arena, "gres/gpu:%s:%d",
                                                   demo_racks[job->hardware].name, job->gpus)
                                    : NULL},
        {"SubmitTime", number(arena, cluster->now + job->submit_s)},
        {"StartTime", number(arena, start_time)},
        {"EndTime", number(arena, known_sum(start_time, job->limit_s))},
        {"TimeLimit", arena_printf(arena, "%" PRId64 "-%02" PRId64 ":00:00", job->limit_s / DAY_S,
                                   job->limit_s % DAY_S / HOUR_S)},
        {"PriorityLong",
         number(arena,
                text_equal(job->reason, "JobHeldUser") ? 0 : 1000 - job->submit_s / MINUTE_S)},
        {"Dependency", dependency_of(cluster, job)},
        {"Name", job->name},
    };

    print_record(arena, squeue_format(arena), values, ARRAY_LEN(values), out);
}

void demo_print_queue(const struct demo_cluster *cluster, struct buffer *out)
{
    VECTOR_EACH (job, cluster->jobs) {
        if (!known(job->start_s) || demo_job_runs(job))
            print_job(cluster, job, out);
    }
}

static void print_node(const struct demo_cluster *cluster, enum hardware hardware, int index,
                       const char *partition, struct buffer *out)
{
    struct arena *arena = cluster->arena;
    const struct rack *rack = &demo_racks[hardware];
    const struct demo_node *node = &cluster->nodes[hardware][index];
    const struct demo_outage *outage = demo_outage(hardware, index);
    const char *busy = node->cpus_held == rack->cpus ? "allocated" : "mixed";
    const struct value values[] = {
        {"NodeList", demo_node_name(arena, hardware, index)},
        {"Partition", partition},
        {"Available", "up"},
        {"Version", "24.11.5"},
        {"StateComplete", outage            ? outage->state
                          : node->cpus_held ? busy
                                            : "idle"},
        {"CPUsState", arena_printf(arena, "%d/%d/0/%d", node->cpus_held,
                                   rack->cpus - node->cpus_held, rack->cpus)},
        {"Memory", number(arena, rack->mem_gib * KIB)},
        {"AllocMem", number(arena, node->mem_held_gib * KIB)},
        {"Gres",
         rack->gpus ? arena_printf(arena, "gpu:%s:%d(S:0-1)", rack->name, rack->gpus) : NULL},
        {"GresUsed",
         rack->gpus ? arena_printf(arena, "gpu:%s:%d", rack->name, node->gpus_held) : NULL},
        {"Features", rack->gpus ? arena_printf(arena, "%s,vram%d%s", rack->name, rack->gpu_gib,
                                               hardware == L4 && index >= DEMO_COURSE_NODES
                                                   ? "," DEMO_RESEARCH_FEATURE
                                                   : "")
                                : NULL},
        {"Reason", outage ? outage->reason : NULL},
    };

    print_record(arena, sinfo_format(arena), values, ARRAY_LEN(values), out);
}

void demo_print_nodes(const struct demo_cluster *cluster, struct buffer *out)
{
    for (enum hardware hardware = 0; hardware < HARDWARE_COUNT; hardware++) {
        for (int node = 0; node < demo_racks[hardware].nodes; node++) {
            print_node(cluster, hardware, node, hardware == CPU_ONLY ? "cpu" : "gpu*", out);
            if (hardware != CPU_ONLY)
                print_node(cluster, hardware, node, "gpu-preempt", out);
        }
    }
}

void demo_print_reservations(const struct demo_cluster *cluster, struct buffer *out)
{
    buffer_printf(out,
                  "ReservationName=workshop StartTime=%" PRId64 " EndTime=%" PRId64 " Nodes=l4-06 "
                  "Flags=SPEC_NODES Users=(null) Accounts=teaching State=ACTIVE\n",
                  cluster->now - DAY_S, cluster->now + 2 * DAY_S);
}

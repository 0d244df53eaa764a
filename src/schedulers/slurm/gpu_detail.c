#include "schedulers/slurm/gpu_detail.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/tres.h"

#include <string.h>

/* Gives a job's untyped GPUs their type if only one type in use on its nodes is left to be it. */
static bool infer_type(struct arena *arena, const struct snapshot *snapshot, struct job *job)
{
    gpu_set in_use = {0}, candidates = {0}, settled = {0};

    VECTOR_EACH (name, job->node_names) {
        const struct node *node = snapshot_node(snapshot, *name);

        if (!node)
            return false;
        VECTOR_EACH (entry, node->gpu_types) {
            if (node->gpu_types.count == 1 || gpu_set_count(&node->gpu_types_held, entry->type))
                gpu_set_add(arena, &in_use, entry->type, 1);
        }
    }
    VECTOR_EACH (entry, in_use) {
        if (in_use.count == 1 || !entry->type || !gpu_set_count(&job->gpu_types, entry->type))
            gpu_set_add(arena, &candidates, entry->type, 1);
    }
    /* An exclusive job's type may be from its request, and then rules nothing out. */
    if (candidates.count != 1 || (job->exclusive && in_use.count > 1))
        return false;
    VECTOR_EACH (entry, job->gpu_types)
        gpu_set_add(arena, &settled, entry->type ? entry->type : candidates.items[0].type,
                    entry->count);
    job->gpu_types = settled;
    return true;
}

bool gpu_detail_infer(struct arena *arena, struct snapshot *snapshot, bool totals_tracked)
{
    int64_t unexplained = 0;
    bool settled = true;

    VECTOR_EACH (job, snapshot->jobs) {
        if (job->phase != JOB_HOLDING)
            continue;
        unexplained -= known_or(job->gpus, 0);
        if (gpu_set_count(&job->gpu_types, NULL) && !infer_type(arena, snapshot, job))
            settled = false;
    }
    VECTOR_EACH (node, snapshot->nodes)
        unexplained += node->jobs.count ? known_or(node->gpus_held, 0) : 0;
    return settled && (totals_tracked || !unexplained);
}

/* "Nodes=gpu[01-02] CPU_IDs=0 Mem=1024 GRES=gpu:a100:2(IDX:0-1)" counts for each of its nodes. */
static void add_node_line(struct arena *arena, const char *line, gpu_set *gpus)
{
    text_list nodes = {0};
    struct error ignored;
    struct gres gres;

    if (hostlist_expand(arena, scontrol_word(arena, line, "Nodes"), &nodes, &ignored) < 0 ||
        gres_parse(arena, scontrol_word(arena, line, "GRES"), &gres) < 0)
        return;
    VECTOR_EACH (entry, gres.gpus)
        gpu_set_add(arena, gpus, entry->type, entry->count * (int64_t)nodes.count);
}

/* A job's name or comment can imitate any line. So a record never lowers a job's total, nor
 * raises it beyond what is in use on the nodes that squeue gave. */
static void settle(struct arena *arena, const struct snapshot *snapshot, struct job *job,
                   gpu_set gpus)
{
    int64_t most = 0;

    if (!job)
        return;
    VECTOR_EACH (name, job->node_names) {
        const struct node *node = snapshot_node(snapshot, *name);

        most = known_sum(most, node ? node->gpus_held : UNKNOWN);
    }
    if (gpu_set_total(&gpus) >= job->gpus && gpu_set_total(&gpus) <= known_or(most, INT64_MAX))
        job_set_gpus(arena, job, 0, gpus);
}

void gpu_detail_apply(struct arena *arena, char *text, struct snapshot *snapshot)
{
    struct map by_id = {0};
    struct job *job = NULL;
    gpu_set gpus = {0};
    bool in_node_lines = false, after_blank = true;

    VECTOR_EACH (each, snapshot->jobs) {
        if (each->phase == JOB_HOLDING)
            *map_place(arena, &by_id, each->source_id) = each;
    }
    for (char *line; (line = strsep(&text, "\n"));) {
        if (after_blank && text_starts(line, "JobId=")) {
            settle(arena, snapshot, job, gpus);
            job = map_get(&by_id, scontrol_word(arena, line, "JobId"));
            gpus = (gpu_set){0};
        }
        if (text_starts(line, "   JOB_GRES="))
            gpus = (gpu_set){0};
        else if (job && in_node_lines && text_starts(line, "     Nodes="))
            add_node_line(arena, line, &gpus);
        in_node_lines =
            text_starts(line, "   JOB_GRES=") || (in_node_lines && text_starts(line, "     "));
        after_blank = !*line;
    }
    settle(arena, snapshot, job, gpus);
}

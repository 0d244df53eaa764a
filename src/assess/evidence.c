#include "assess/evidence.h"

#include "base/text.h"
#include "measure/cover.h"
#include "measure/gpu_touch.h"
#include "schedulers/feed.h"

#include <math.h>
#include <sys/param.h>

/* For figures from steps that come without a cover: a dump with only the jobs' rows, or a store
 * from before covers. Whether anything shows that they are of more than the script's own node. */
static bool reached_other_nodes(const struct run *run, const char *source, double cover_pct)
{
    if (run->nodes <= 1 || !isnan(cover_pct) || !source_measures_by_step(source))
        return true;
    VECTOR_EACH (step, run->steps) {
        if (step_is_numbered(step) && step->tasks >= run->nodes - 1 &&
            known_or(step->elapsed_s, INT64_MAX) >= run->elapsed_s - run->elapsed_s / 10)
            return true;
    }
    return run->cpus > 0 && run->elapsed_s > 0 &&
           run->cpu_time_s / (double)run->elapsed_s > 1.1 * (double)run->cpus / (double)run->nodes;
}

/* Accounting shows no CPU time where it gathers nothing, and may lose that of killed processes. */
static double busy_cores(const struct run *run, double cpu_time_s)
{
    bool was_killed =
        run->state && !text_equal(run->state, "COMPLETED") && !text_equal(run->state, "FAILED");

    if (run->elapsed_s <= 0 || !(cpu_time_s > 0 || run->mem_used_bytes > 0) ||
        !reached_other_nodes(run, run->cpu_source, run->cpu_cover_pct))
        return NAN;
    for (const struct scheduler *const *each = schedulers; was_killed && *each; each++) {
        if ((*each)->feed->loses_killed_cpu_time &&
            text_equal((*each)->feed->use_source, run->cpu_source))
            return NAN;
    }
    return cpu_time_s / (double)run->elapsed_s;
}

/* One task's peak, with no count of tasks, is only the least that the step can have used. */
static bool lacks_task_count(const struct run *run)
{
    VECTOR_EACH (step, run->steps) {
        if (step_is_numbered(step) && !known(step->tasks) && step->mem_used_bytes > 0)
            return run->mem_estimated == TRUTH_YES && run->cpus != 1;
    }
    return false;
}

/* A store from before covers has only the largest step's peak, and the steps may have overlapped.
 */
static int64_t most_of_steps(const struct run *run)
{
    int64_t sum = 0;

    if (!isnan(run->mem_cover_pct) || !source_measures_by_step(run->mem_source))
        return UNKNOWN;
    VECTOR_EACH (step, run->steps)
        sum = known_sum(sum, MAX(step->mem_used_bytes, 0));
    return run->mem_bytes > 0 ? MIN(sum, run->mem_bytes) : sum;
}

static int64_t fullest_measured_node(const struct run *run)
{
    int64_t bytes = run->fullest_node_bytes;

    VECTOR_EACH (node, run->node_use)
        bytes = MAX(bytes, node->mem_used_bytes);
    return bytes;
}

static void weigh_memory(const struct run *run, int64_t used_bytes, struct evidence *evidence)
{
    int64_t most_bytes = most_of_steps(run), node_bytes = fullest_measured_node(run);

    evidence->mem_used_bytes = evidence->fullest_node_bytes = UNKNOWN;
    if (used_bytes <= 0 || lacks_task_count(run) ||
        !reached_other_nodes(run, run->mem_source, run->mem_cover_pct))
        return;
    evidence->mem_used_bytes = MAX(used_bytes, most_bytes);
    evidence->mem_is_upper_bound = run->mem_estimated == TRUTH_YES || most_bytes > used_bytes;
    if (!known(node_bytes) && run->nodes > 1) {
        /* The first rank may have held nearly all of it, up to what its node had. */
        node_bytes = MIN(evidence->mem_used_bytes,
                         run->mem_bytes > 0 ? run->mem_bytes / run->nodes : INT64_MAX);
        evidence->mem_is_upper_bound |= node_bytes > evidence->mem_used_bytes / run->nodes;
    }
    evidence->fullest_node_bytes = MAX(evidence->mem_used_bytes / MAX(run->nodes, 1), node_bytes);
}

static void weigh_gpus(const struct run *run, int64_t used_bytes, struct evidence *evidence)
{
    int64_t with_util = 0, with_mem = 0, idle = 0, fullest_bytes = UNKNOWN;
    enum truth saw_all = saw_every_gpu(run);
    bool has_all_util, has_all_mem;

    VECTOR_EACH (gpu, run->gpu_use) {
        with_util += !isnan(gpu->util_pct);
        with_mem += known(gpu->mem_used_bytes);
        idle += gpu->util_pct < IDLE_GPU_PCT;
        fullest_bytes = MAX(fullest_bytes, gpu->mem_used_bytes);
    }
    has_all_util = saw_all != TRUTH_NO && (!run->gpu_use.count || with_util >= run->gpus);
    has_all_mem = saw_all != TRUTH_NO && (!with_mem || with_mem >= run->gpus);
    evidence->gpus_touched = gpus_touched(run);
    evidence->gpu_pct = has_all_util ? run->gpu_util_pct : NAN;
    evidence->idle_gpus = saw_all != TRUTH_NO && idle < with_util ? idle : UNKNOWN;
    evidence->gpu_mem_used_bytes = has_all_mem ? used_bytes : UNKNOWN;
    evidence->most_gpu_mem_bytes =
        known_product(evidence->gpu_mem_used_bytes, saw_all == TRUTH_UNKNOWN ? run->gpus : 1);
    evidence->fullest_gpu_bytes =
        with_mem && has_all_mem ? fullest_bytes : evidence->gpu_mem_used_bytes;
}

struct evidence evidence_of(const struct run *run)
{
    /* Nobody answers for a request that was rounded up to whole cores of two threads. */
    bool was_rounded = run->req_cpus > 0 && run->req_cpus <= run->cpus &&
                       run->req_cpus >= run->cpus - run->req_cpus;
    struct whole_use use = whole_use_of(run);
    struct evidence evidence = {.cores = was_rounded ? run->req_cpus : run->cpus,
                                .busy_cores = busy_cores(run, use.cpu_time_s)};

    weigh_memory(run, use.mem_used_bytes, &evidence);
    weigh_gpus(run, use.gpu_mem_used_bytes, &evidence);
    return evidence;
}

#include "assess/evidence.h"

#include "base/text.h"
#include "measure/gpu_touch.h"
#include "schedulers/feed.h"

#include <math.h>
#include <sys/param.h>

/* Accounting shows no CPU time where it gathers nothing, and may lose that of killed processes. */
static double busy_cores(const struct run *run)
{
    bool was_killed =
        run->state && !text_equal(run->state, "COMPLETED") && !text_equal(run->state, "FAILED");

    if (run->elapsed_s <= 0 || !(run->cpu_time_s > 0 || run->mem_used_bytes > 0))
        return NAN;
    for (const struct scheduler *const *each = schedulers; was_killed && *each; each++) {
        if ((*each)->feed->loses_killed_cpu_time &&
            text_equal((*each)->feed->use_source, run->cpu_source))
            return NAN;
    }
    return run->cpu_time_s / (double)run->elapsed_s;
}

static void weigh_memory(const struct run *run, struct evidence *evidence)
{
    evidence->mem_used_bytes = evidence->fullest_node_bytes = UNKNOWN;
    if (run->mem_used_bytes <= 0)
        return;
    evidence->mem_used_bytes = run->mem_used_bytes;
    evidence->fullest_node_bytes = run->mem_used_bytes / MAX(run->nodes, 1);
    VECTOR_EACH (node, run->node_use)
        evidence->fullest_node_bytes = MAX(evidence->fullest_node_bytes, node->mem_used_bytes);
}

static void weigh_gpus(const struct run *run, struct evidence *evidence)
{
    int64_t with_util = 0, with_mem = 0, idle = 0, fullest_bytes = UNKNOWN;

    VECTOR_EACH (gpu, run->gpu_use) {
        with_util += !isnan(gpu->util_pct);
        with_mem += known(gpu->mem_used_bytes);
        idle += gpu->util_pct < IDLE_GPU_PCT;
        fullest_bytes = MAX(fullest_bytes, gpu->mem_used_bytes);
    }
    evidence->gpus_touched = gpus_touched(run);
    evidence->gpu_pct = !run->gpu_use.count || with_util >= run->gpus ? run->gpu_util_pct : NAN;
    evidence->idle_gpus = idle < with_util ? idle : UNKNOWN;
    evidence->fullest_gpu_bytes =
        with_mem && with_mem >= run->gpus ? fullest_bytes : run->gpu_mem_used_bytes;
}

struct evidence evidence_of(const struct run *run)
{
    /* Nobody answers for a request that was rounded up to whole cores of two threads. */
    bool was_rounded = run->req_cpus > 0 && run->req_cpus <= run->cpus &&
                       run->req_cpus >= run->cpus - run->req_cpus;
    struct evidence evidence = {.cores = was_rounded ? run->req_cpus : run->cpus,
                                .busy_cores = busy_cores(run)};

    weigh_memory(run, &evidence);
    weigh_gpus(run, &evidence);
    return evidence;
}

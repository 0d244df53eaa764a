#include "measure/samples_use.h"

#include "base/text.h"
#include "measure/cover.h"
#include "measure/sources.h"

#include <math.h>
#include <sys/param.h>

/* A job's prolog, its script's first lines and the last interval go unmeasured. */
#define EDGES_S 30.0
/* A GPU's mean over less of the run than this is not the run's. */
#define LEAST_GPU_SHARE 0.9

static double time_share(const struct run *run, double measured_s)
{
    if (measured_s <= 0)
        return 0;
    return run->elapsed_s > 0 ? fmin((measured_s + EDGES_S) / (double)run->elapsed_s, 1) : 1;
}

static bool may_replace(const char *source, const char *old_source, double cover_pct)
{
    return !old_source || text_equal(source, old_source) ||
           (!cover_is_partial(cover_pct) && source_outranks(source, old_source));
}

/* Returns the cover. */
static double take_processors(struct arena *arena, struct run *run,
                              const struct job_samples *samples)
{
    double cpu_time_s = 0, cover_pct = 0, counted_s;
    int64_t mem_used_bytes = 0;

    VECTOR_EACH (node, samples->nodes) {
        cover_pct += 100 * time_share(run, node->totals.measured_s);
        cpu_time_s += node->totals.cpu_time_s;
        mem_used_bytes = known_sum(mem_used_bytes, node->totals.mem_used_bytes);
    }
    cover_pct /= (double)MAX(run->nodes, MAX((int64_t)samples->nodes.count, 1));
    /* Samples can only miss CPU time. If accounting has much more, part of the job ran beside them.
     */
    counted_s = text_equal(run->cpu_source, samples->source) ? NAN : run->cpu_time_s;
    if (counted_s > 1.1 * cpu_time_s + EDGES_S * (double)MAX(run->cpus, 1))
        cover_pct *= cpu_time_s / counted_s;
    if (!isnan(cpu_time_s) && !(counted_s > cpu_time_s) &&
        may_replace(samples->source, run->cpu_source, cover_pct)) {
        run->cpu_time_s = cpu_time_s;
        run->cpu_source = samples->source;
        run->cpu_cover_pct = cover_pct;
    }
    if (!known(mem_used_bytes) || !may_replace(samples->source, run->mem_source, cover_pct))
        return cover_pct;
    run->mem_used_bytes = mem_used_bytes;
    run->fullest_node_bytes = UNKNOWN;
    run->mem_estimated = TRUTH_NO;
    run->mem_source = samples->source;
    run->mem_cover_pct = cover_pct;
    run->node_use = (__typeof__(run->node_use)){0};
    VECTOR_EACH (node, samples->nodes)
        *VECTOR_PUSH(arena, run->node_use) =
            (struct node_use){node->node, node->cpus, node->totals.cpu_time_s, node->mem_bytes,
                              node->totals.mem_used_bytes};
    return cover_pct;
}

/* A MIG slice has only its memory, for as long as its node was recorded. */
static double gpu_share(const struct run *run, const struct job_samples *samples,
                        const struct gpu_series *gpu)
{
    if (gpu->totals.measured_s > 0 || !known(gpu->latest.mem_used_bytes))
        return time_share(run, gpu->totals.measured_s);
    return time_share(run, gpu->latest.time - samples->first_time);
}

static double take_gpus(struct arena *arena, struct run *run, const struct job_samples *samples)
{
    struct run taken = *run;
    int64_t with_util = 0, used_bytes = 0, all_bytes = 0;
    double util_pct = 0, cover_pct = 0;

    taken.gpu_use = (__typeof__(run->gpu_use)){0};
    VECTOR_EACH (node, samples->nodes) {
        VECTOR_EACH (gpu, node->gpus) {
            double share = gpu_share(run, samples, gpu),
                   mean_pct = gpu_totals_util_pct(&gpu->totals);

            if (share < LEAST_GPU_SHARE)
                continue;
            *VECTOR_PUSH(arena, taken.gpu_use) = (struct gpu_use){
                node->node, gpu->gpu, mean_pct, gpu->mem_bytes, gpu->totals.mem_used_bytes};
            cover_pct += cover_is_partial(100 * share) ? 100 * share : 100;
            with_util += !isnan(mean_pct);
            util_pct += fmax(mean_pct, 0);
            used_bytes = known_sum(used_bytes, gpu->totals.mem_used_bytes);
            all_bytes = known_sum(all_bytes, gpu->mem_bytes);
        }
    }
    int64_t seen = (int64_t)taken.gpu_use.count, held = known_or(run->gpus, seen);

    /* More than it held means that some were a neighbour's. */
    if (!seen || seen > held)
        return held ? 0 : 100;
    cover_pct /= (double)held;
    if (!may_replace(samples->source, run->gpu_source, cover_pct) ||
        (!with_util && !isnan(run->gpu_util_pct)))
        return cover_pct;
    taken.gpus = held;
    taken.gpu_util_pct = with_util ? util_pct / (double)with_util : NAN;
    taken.gpu_mem_used_bytes = seen == held ? used_bytes : UNKNOWN;
    taken.gpu_mem_bytes = known_or(run->gpu_mem_bytes, seen == held ? all_bytes : UNKNOWN);
    taken.gpu_source = samples->source;
    taken.gpu_cover_pct = cover_pct;
    *run = taken;
    return cover_pct;
}

enum samples_taken run_take_samples(struct arena *arena, struct run *run,
                                    const struct job_samples *samples)
{
    double span_s = samples->last_time - samples->first_time, cover_pct;

    /* A record from while it ran is of an earlier moment than the samples. */
    if (!run_has_ended(run) && span_s > 1.05 * (double)MAX(run->elapsed_s, 0) + EDGES_S)
        return TAKEN_NOTHING;
    cover_pct = take_processors(arena, run, samples);
    cover_pct = fmin(cover_pct, take_gpus(arena, run, samples));
    return cover_is_partial(cover_pct) ? TAKEN_PART : TAKEN_WHOLE;
}

#include "assess/timeline_verdict.h"

#include "assess/activity.h"
#include "base/clock.h"
#include "base/text.h"
#include "measure/gpu_touch.h"
#include "measure/samples_use.h"

#include <math.h>
#include <sys/param.h>

#define IDLE_SHARE 0.25 /* of a run that is too short for the usual idle time */
#define STARVED_GPU_PCT 50.0
#define FULL_CPU_SHARE 0.85
#define NEAR_LIMIT_SHARE 0.9
#define LEAST_GROWTH 1.03 /* from each part of the run to the next */

enum { MOST_NAMED = 8, PARTS = 4 };

struct judge {
    struct arena *arena;
    const struct run *run;
    const struct job_samples *samples;
    double span_s;
    bool goes_on;
    text_list sentences;
};

#define SAY(judge, ...) \
    (*VECTOR_PUSH((judge)->arena, (judge)->sentences) = arena_printf((judge)->arena, __VA_ARGS__))

static int64_t even_share(const struct run *run, int64_t whole)
{
    return whole > 0 && run->nodes > 0 ? whole / run->nodes : UNKNOWN;
}

int64_t timeline_node_cpus(const struct run *run, const struct node_series *node)
{
    return node->cpus > 0 ? node->cpus : even_share(run, run->cpus);
}

int64_t timeline_node_mem_bytes(const struct run *run, const struct node_series *node)
{
    return node->mem_bytes > 0 ? node->mem_bytes : even_share(run, run->mem_bytes);
}

const char *timeline_gpu_name(struct arena *arena, const struct job_samples *samples,
                              const struct node_series *node, const struct gpu_series *gpu)
{
    return samples->nodes.count > 1 ? arena_printf(arena, "%s:%s", node->node, gpu->gpu) : gpu->gpu;
}

static const char *span_text(const struct judge *judge, double seconds)
{
    return duration_format(judge->arena, llround(seconds));
}

static const char *name_gpus(const struct judge *judge, text_list names)
{
    size_t all = names.count;

    names.count = MIN(all, MOST_NAMED);
    return arena_printf(judge->arena, "GPU%s %s%s", text_plural((long long)all),
                        text_join(judge->arena, &names, ", "), all > MOST_NAMED ? " and more" : "");
}

struct gpu_tally {
    int64_t measured, unmeasured;
    text_list unused;  /* never worked */
    text_list stopped; /* worked, and then stood idle to the end */
    double stopped_since, stopped_until;
    double working_pct; /* summed over those that worked */
    int64_t fullest_bytes;
};

static struct gpu_tally tally_gpus(const struct judge *judge)
{
    double idle_after_s = fmin((double)DEFAULT_IDLE_AFTER_S, IDLE_SHARE * judge->span_s);
    struct gpu_tally tally = {.stopped_since = NAN, .stopped_until = NAN};

    VECTOR_EACH (node, judge->samples->nodes) {
        VECTOR_EACH (gpu, node->gpus) {
            const char *name = timeline_gpu_name(judge->arena, judge->samples, node, gpu);
            const struct gpu_totals *totals = &gpu->totals;

            tally.fullest_bytes = MAX(tally.fullest_bytes, totals->mem_used_bytes);
            if (totals->measured_s <= 0) {
                tally.unmeasured++;
                continue;
            }
            tally.measured++;
            if (totals->peak_pct < GPU_BUSY_PCT) {
                *VECTOR_PUSH(judge->arena, tally.unused) = name;
                continue;
            }
            tally.working_pct += gpu_totals_util_pct(totals);
            if (totals->measured_until - totals->idle_since >= idle_after_s) {
                *VECTOR_PUSH(judge->arena, tally.stopped) = name;
                tally.stopped_since = fmax(tally.stopped_since, totals->idle_since);
                tally.stopped_until = fmin(tally.stopped_until, totals->measured_until);
            }
        }
    }
    tally.unmeasured = MAX(tally.unmeasured, known_or(judge->run->gpus, 0) - tally.measured);
    return tally;
}

/* "Never" is said as the store would have it, once these samples are in it. */
static void judge_no_work(struct judge *judge, const struct gpu_tally *tally)
{
    const char *gpus = tally->measured > 1 ? "GPUs" : "GPU";
    struct run run;

    run_init(&run);
    run.state = "COMPLETED";
    run.gpus = judge->run->gpus;
    run.elapsed_s = judge->run->elapsed_s;
    run_take_samples(judge->arena, &run, judge->samples);
    if (gpus_touched(&run) == TRUTH_NO)
        SAY(judge, "It %s its %s.", judge->goes_on ? "has so far never used" : "never used", gpus);
    else if (gpus_touched(&run) == TRUTH_YES && !tally->unmeasured)
        SAY(judge, "Its %s stood idle throughout, with %s of GPU memory taken.", gpus,
            bytes_format(judge->arena, tally->fullest_bytes));
    else
        SAY(judge, "%s stood idle for the %s that were measured.", name_gpus(judge, tally->unused),
            span_text(judge, judge->span_s));
}

static void judge_stop(struct judge *judge, const struct gpu_tally *tally)
{
    bool is_one = tally->stopped.count == 1;
    const char *since = time_format(judge->arena, (int64_t)tally->stopped_since);
    const char *length = span_text(judge, tally->stopped_until - tally->stopped_since);
    const char *who = (int64_t)tally->stopped.count < tally->measured + tally->unmeasured
                          ? name_gpus(judge, tally->stopped)
                      : is_one ? "Its GPU"
                               : "Its GPUs";

    if (judge->goes_on)
        SAY(judge, "%s %s been idle since %s, for %s.", who, is_one ? "has" : "have", since,
            length);
    else
        SAY(judge, "%s %s idle since %s, for the last %s of the run.", who, is_one ? "was" : "were",
            since, length);
}

/* The share of a node's time in which its CPUs were full while its GPUs worked, but little. */
static double starved_share(const struct judge *judge, const struct node_series *node)
{
    int64_t cpus = timeline_node_cpus(judge->run, node);
    double busiest_pct = 0, starved_s = 0, all_s = 0;
    const struct gpu_series *busiest = NULL;

    VECTOR_EACH (gpu, node->gpus) {
        if (gpu_totals_util_pct(&gpu->totals) > busiest_pct) {
            busiest_pct = gpu_totals_util_pct(&gpu->totals);
            busiest = gpu;
        }
    }
    if (!busiest || busiest_pct >= STARVED_GPU_PCT || !known(cpus))
        return 0;
    VECTOR_EACH (sample, node->samples) {
        all_s += sample->span_s;
        if (sample->busy_cpus >= FULL_CPU_SHARE * (double)cpus &&
            sample->time - sample->span_s < fmin(busiest->totals.idle_since, INFINITY))
            starved_s += sample->span_s;
    }
    return all_s > 0 ? starved_s / all_s : 0;
}

static void judge_work(struct judge *judge, const struct gpu_tally *tally)
{
    int64_t working = tally->measured - (int64_t)tally->unused.count;
    double mean_pct = tally->working_pct / (double)working;

    if (tally->unused.count)
        SAY(judge, "Only %lld of %lld GPUs %s; %s stood idle.", (long long)working,
            (long long)tally->measured,
            !judge->goes_on ? "worked"
            : working > 1   ? "are working"
                            : "is working",
            name_gpus(judge, tally->unused));
    if (tally->stopped.count)
        judge_stop(judge, tally);
    VECTOR_EACH (node, judge->samples->nodes) {
        if (starved_share(judge, node) < 0.5)
            continue;
        SAY(judge,
            "The GPU%s starved: busy %.0f%% of the time while the CPUs were full (%s). More cores, "
            "or less work in loading data, should help.",
            working > 1 ? "s look" : " looks", mean_pct,
            count_of(judge->arena, timeline_node_cpus(judge->run, node), "core"));
        return;
    }
    if (!tally->unused.count && !tally->stopped.count)
        SAY(judge, "Its GPU%s busy %.0f%% of the time.", working > 1 ? "s were" : " was", mean_pct);
}

static void judge_gpus(struct judge *judge)
{
    struct gpu_tally tally = tally_gpus(judge);

    if (tally.measured > (int64_t)tally.unused.count)
        judge_work(judge, &tally);
    else if (tally.measured)
        judge_no_work(judge, &tally);
    if (tally.unmeasured)
        SAY(judge, "The use of %s is unknown.", count_of(judge->arena, tally.unmeasured, "GPU"));
}

/* In bytes a second, over the last part. NAN unless each part's peak is above the one before: a
 * program that loads its data and then levels off does not grow. */
static double steady_growth(const struct judge *judge, const struct node_series *node,
                            double peaks[PARTS])
{
    for (size_t part = 0; part < PARTS; part++)
        peaks[part] = NAN;
    VECTOR_EACH (sample, node->samples) {
        double place = PARTS * (sample->time - judge->samples->first_time) / judge->span_s;
        size_t part = (size_t)fmin(fmax(ceil(place) - 1, 0), PARTS - 1);

        if (known(sample->mem_used_bytes))
            peaks[part] = fmax(peaks[part], (double)sample->mem_used_bytes);
    }
    for (size_t part = 1; part < PARTS; part++) {
        if (!(peaks[part] > peaks[part - 1] * LEAST_GROWTH))
            return NAN;
    }
    return (peaks[PARTS - 1] - peaks[PARTS - 2]) * PARTS / judge->span_s;
}

static bool judge_memory(struct judge *judge, const struct node_series *node)
{
    int64_t limit_bytes = timeline_node_mem_bytes(judge->run, node);
    int64_t peak_bytes = node->totals.mem_used_bytes;
    double peaks[PARTS], rate = steady_growth(judge, node, peaks);
    const char *peak = bytes_format(judge->arena, peak_bytes);
    const char *limit = bytes_format(judge->arena, limit_bytes);
    const char *where =
        judge->samples->nodes.count > 1 ? arena_printf(judge->arena, " on %s", node->node) : "";
    double full_in_s = known(limit_bytes) && known(peak_bytes)
                           ? fmax((double)(limit_bytes - peak_bytes), 0) / rate
                           : NAN;
    double horizon_s = judge->goes_on && judge->run->time_limit_s > 0
                           ? (double)judge->run->time_limit_s - judge->span_s
                           : judge->span_s;

    if (rate > 0 && full_in_s <= fmax(horizon_s, 0) && judge->goes_on)
        SAY(judge, "Memory%s is growing towards its limit: %s of %s, and full in about %s.", where,
            peak, limit, span_text(judge, full_in_s));
    else if (rate > 0 && full_in_s <= horizon_s)
        SAY(judge, "Memory%s was growing towards its limit to the end: %s of %s.", where, peak,
            limit);
    else if (known(limit_bytes) && (double)peak_bytes >= NEAR_LIMIT_SHARE * (double)limit_bytes)
        SAY(judge, "Memory%s reached %s, with a limit of %s.", where, peak, limit);
    else if (rate > 0 && peaks[PARTS - 1] > 1.5 * peaks[0] && peak_bytes > 64 * MIB)
        SAY(judge, "Memory%s kept growing, from %s to %s.", where,
            bytes_format(judge->arena, (int64_t)peaks[0]), peak);
    else
        return false;
    return true;
}

static void judge_cpus(struct judge *judge)
{
    double busy_cpus = 0;
    int64_t cpus = 0;

    VECTOR_EACH (node, judge->samples->nodes) {
        busy_cpus +=
            node->totals.measured_s > 0 ? node->totals.cpu_time_s / node->totals.measured_s : NAN;
        cpus = known_sum(cpus, timeline_node_cpus(judge->run, node));
    }
    if (!isnan(busy_cpus))
        SAY(judge, "It kept %.1f %s busy.", busy_cpus,
            known(cpus) ? arena_printf(judge->arena, "of %s", count_of(judge->arena, cpus, "core"))
                        : "cores");
}

text_list timeline_verdicts(struct arena *arena, const struct run *run,
                            const struct job_samples *samples)
{
    struct judge judge = {arena, run, samples, samples->last_time - samples->first_time,
                          !run_has_ended(run)};

    if (!(judge.span_s > 0))
        return judge.sentences;
    judge_gpus(&judge);
    VECTOR_EACH (node, samples->nodes) {
        if (judge_memory(&judge, node))
            break;
    }
    if (!judge.sentences.count)
        judge_cpus(&judge);
    return judge.sentences;
}

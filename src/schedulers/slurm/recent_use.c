#include "schedulers/slurm/recent_use.h"

#include "schedulers/slurm/sacct.h"

#include <math.h>

enum { ENOUGH_JOBS = 10 };
/* A shorter job may have ended before its first sample. */
#define SHORTEST_SAMPLED_S (2 * MINUTE_S)

struct counter {
    struct run_sink sink;
    struct arena *arena;
    struct map seen; /* a run at a span's edge comes twice */
    struct recent_use use;
};

static int count(struct run_sink *sink, const struct run *run, struct error *err)
{
    struct counter *counter = (struct counter *)sink;
    bool has_averages = !isnan(run->gpu_util_pct), has_peaks = !isnan(run->gpu_peak_pct);

    (void)err;
    if (run->gpus <= 0 || !run_has_ended(run) ||
        (run->elapsed_s < SHORTEST_SAMPLED_S && !has_averages && !has_peaks) ||
        !map_add(counter->arena, &counter->seen, arena_strdup(counter->arena, run->id)))
        return 0;
    counter->use.jobs++;
    counter->use.with_averages += has_averages;
    counter->use.with_peaks += has_peaks && !has_averages;
    return 0;
}

int recent_use_read(struct runner *runner, struct recent_use *use, struct error *err)
{
    static const int64_t ages_s[] = {-1, HOUR_S, DAY_S, 7 * DAY_S};
    struct counter counter = {run_sink_quiet(count), runner->arena};
    struct feed_session session = {runner};

    if (zone_load(NULL, &session.reading.times.zone, err) < 0)
        return -1;
    for (size_t i = 1; i < ARRAY_LEN(ages_s) && counter.use.jobs < ENOUGH_JOBS; i++) {
        if (slurm_feed.read(&session, runner->now - ages_s[i], runner->now - ages_s[i - 1],
                            &counter.sink, err) < 0)
            return -1;
    }
    *use = counter.use;
    return 0;
}

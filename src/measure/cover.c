#include "measure/cover.h"

#include "base/text.h"
#include "schedulers/feed.h"

#include <math.h>

/* What is missing then lies well within the headroom of any advice. */
#define WHOLE_COVER_PCT 95.0

static const struct feed *feed_of(const char *source)
{
    for (const struct scheduler *const *each = schedulers; source && *each; each++) {
        if (text_equal((*each)->feed->use_source, source))
            return (*each)->feed;
    }
    return NULL;
}

bool source_measures_by_step(const char *source)
{
    const struct feed *feed = feed_of(source);

    return feed && feed->measures_by_step;
}

bool cover_is_partial(double cover_pct)
{
    return cover_pct < WHOLE_COVER_PCT;
}

enum truth saw_every_gpu(const struct run *run)
{
    const struct feed *feed = feed_of(run->gpu_source);

    if (run->gpu_cover_pct < 100)
        return TRUTH_NO;
    if (!feed || !feed->sees_all_gpus_since || run->gpus == 1)
        return TRUTH_YES;
    if (!run->scheduler_release)
        return TRUTH_UNKNOWN;
    return text_compare(run->scheduler_release, feed->sees_all_gpus_since) >= 0 ? TRUTH_YES
                                                                                : TRUTH_NO;
}

/* A source that reads each card gives the size of those that it saw too, so its share stands. */
static int64_t whole_gpu_memory(const struct run *run)
{
    enum truth saw_all = saw_every_gpu(run);

    if (saw_all != TRUTH_YES && run->gpu_mem_used_bytes <= 0)
        return UNKNOWN;
    if (saw_all == TRUTH_NO && source_measures_by_step(run->gpu_source))
        return UNKNOWN;
    /* No GPU works without memory. */
    return run->gpu_mem_used_bytes == 0 && run->gpu_peak_pct > 0 ? UNKNOWN
                                                                 : run->gpu_mem_used_bytes;
}

struct whole_use whole_use_of(const struct run *run)
{
    return (struct whole_use){
        cover_is_partial(run->cpu_cover_pct) ? NAN : run->cpu_time_s,
        cover_is_partial(run->mem_cover_pct) ? UNKNOWN : run->mem_used_bytes,
        whole_gpu_memory(run),
    };
}

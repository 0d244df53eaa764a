#include "measure/gpu_touch.h"

#include "base/text.h"
#include "measure/cover.h"

#include <math.h>
#include <sys/param.h>

/* What the driver keeps of an idle card: real ones show about 1% of 80 GiB, and less of small ones.
 */
#define DRIVER_BYTES GIB
enum { CARD_PER_DRIVER_BYTES = 80 };

static int64_t driver_bytes(int64_t card_bytes)
{
    return MAX(DRIVER_BYTES, card_bytes / CARD_PER_DRIVER_BYTES);
}

/* Steps count only their own processes, and Unity's monitor records 0 for an idle card. */
static bool counts_driver(const struct run *run)
{
    return run->gpu_source && !source_measures_by_step(run->gpu_source) &&
           !text_equal(run->gpu_source, "unity");
}

static bool held_own_memory(const struct run *run)
{
    int64_t gpus = MAX(run->gpus, 1);

    if (!counts_driver(run))
        return run->gpu_mem_used_bytes > 0;
    VECTOR_EACH (gpu, run->gpu_use) {
        if (gpu->mem_used_bytes > driver_bytes(gpu->mem_bytes))
            return true;
    }
    return !run->gpu_use.count &&
           run->gpu_mem_used_bytes / gpus > driver_bytes(run->gpu_mem_bytes / gpus);
}

enum truth gpus_touched(const struct run *run)
{
    bool has_util = !isnan(run->gpu_util_pct) || !isnan(run->gpu_peak_pct);

    if (run->gpu_util_pct > 0 || run->gpu_peak_pct > 0 || held_own_memory(run))
        return TRUTH_YES;
    if (saw_every_gpu(run) != TRUTH_YES)
        return TRUTH_UNKNOWN;
    /* A small program fits within the driver's share, so only its utilisation tells. */
    if (run->gpu_mem_used_bytes > 0)
        return isnan(run->gpu_util_pct) ? TRUTH_UNKNOWN : TRUTH_NO;
    return has_util || known(run->gpu_mem_used_bytes) ? TRUTH_NO : TRUTH_UNKNOWN;
}

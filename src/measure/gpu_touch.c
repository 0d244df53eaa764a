#include "measure/gpu_touch.h"

#include <math.h>

enum truth gpus_touched(const struct run *run)
{
    if (run->gpu_mem_used_bytes > 0 || run->gpu_util_pct > 0 || run->gpu_peak_pct > 0)
        return TRUTH_YES;
    return known(run->gpu_mem_used_bytes) || !isnan(run->gpu_util_pct) || !isnan(run->gpu_peak_pct)
               ? TRUTH_NO
               : TRUTH_UNKNOWN;
}

/* Whether a run ever used a GPU. */
#pragma once

#include "model/run.h"

/* What gpus_touched() reads of a run, in the order of the store's columns. */
#define GPU_TOUCH_COLUMNS                                                                 \
    "gpus,gpu_mem_bytes,gpu_util_pct,gpu_peak_pct,gpu_mem_used_bytes,gpu_source,gpu_use," \
    "gpu_cover_pct,scheduler_release"

/* Unknown if nothing was measured, or if only some of its GPUs were seen to stand idle. */
enum truth gpus_touched(const struct run *run);

/* Whether a run ever used a GPU. */
#pragma once

#include "model/run.h"

/* What gpus_touched() reads of a run. */
#define GPU_TOUCH_COLUMNS "gpu_mem_used_bytes,gpu_util_pct,gpu_peak_pct"

/* Unknown if nothing was measured. */
enum truth gpus_touched(const struct run *run);

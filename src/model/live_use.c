#include "model/live_use.h"

#include <math.h>

void live_use_init(struct live_use *use)
{
    *use = (struct live_use){.host = {0, UNKNOWN, NAN, NAN, UNKNOWN, UNKNOWN}};
}

struct gpu_reading *live_use_add_gpu(struct arena *arena, struct live_use *use)
{
    struct gpu_reading *gpu = VECTOR_PUSH(arena, use->gpus);

    *gpu = (struct gpu_reading){.count = 1, .now_pct = NAN, .mean_pct = NAN, .power_w = NAN};
    gpu->read_time = gpu->quiet_since = UNKNOWN;
    gpu->mem_bytes = gpu->mem_now_bytes = gpu->mem_peak_bytes = UNKNOWN;
    return gpu;
}

bool gpu_reading_is_fresh(const struct live_use *use, const struct gpu_reading *gpu, int64_t now)
{
    return known(gpu->read_time) && now - gpu->read_time <= use->gpu_interval_s + FRESH_FOR_S;
}

#include "model/live_use.h"

#include <math.h>

void live_use_init(struct live_use *use)
{
    *use = (struct live_use){.host = {0, UNKNOWN, NAN, NAN, UNKNOWN, UNKNOWN}};
}

struct live_gpu *live_use_add_gpu(struct arena *arena, struct live_use *use)
{
    struct live_gpu *gpu = VECTOR_PUSH(arena, use->gpus);

    *gpu = (struct live_gpu){.count = 1, .now_pct = NAN, .mean_pct = NAN, .power_w = NAN};
    gpu->read_time = gpu->quiet_since = UNKNOWN;
    gpu->mem_bytes = gpu->mem_now_bytes = gpu->mem_peak_bytes = UNKNOWN;
    return gpu;
}

bool live_gpu_is_fresh(const struct live_use *use, const struct live_gpu *gpu, int64_t now)
{
    return known(gpu->read_time) && now - gpu->read_time <= use->gpu_interval_s + FRESH_FOR_S;
}

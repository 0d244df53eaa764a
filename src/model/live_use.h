/* What a running job uses, so far and now, as one source or several tell it. */
#pragma once

#include "base/units.h"

/* For this long after the next one is due, a reading is taken to tell the present. */
#define FRESH_FOR_S (5 * MINUTE_S)

/* One GPU; or all the job's GPUs together, from a source that does not tell them apart. */
struct live_gpu {
    const char *node, *gpu; /* NULL for all together */
    int64_t count;          /* GPUs that it stands for; percentages are means, bytes are sums */
    int64_t read_time;
    double now_pct;  /* at the last reading */
    double mean_pct; /* so far */
    /* From then to read_time it was watched without a gap, and did no work. UNKNOWN if it works,
     * or if the source cannot tell. */
    int64_t quiet_since;
    int64_t mem_bytes, mem_now_bytes, mem_peak_bytes;
    double power_w;
};

/* Sums over the nodes that the source saw. */
struct live_host {
    int64_t nodes;
    int64_t read_time;
    double busy_cores, busy_cores_now;
    int64_t mem_now_bytes, mem_peak_bytes;
};

typedef VECTOR(struct live_gpu) live_gpus;

struct live_use {
    const char *host_source; /* as measure/sources.h ranks them; NULL if there is none */
    struct live_host host;
    const char *gpu_source;
    live_gpus gpus;
    int64_t gpu_interval_s; /* between its readings, if that is long */
};

/* Of which nothing is known. */
void live_use_init(struct live_use *use);
/* Adds one GPU, of which nothing is known. Its address holds until the next is added. */
struct live_gpu *live_use_add_gpu(struct arena *arena, struct live_use *use);
/* Whether the reading of one of USE's GPUs still says what that GPU does at NOW. */
bool live_gpu_is_fresh(const struct live_use *use, const struct live_gpu *gpu, int64_t now);

/* Whether a running job's GPUs work or stand idle. Every live view, page and mail asks here. */
#pragma once

#include "model/job.h"
#include "model/live_use.h"

#define DEFAULT_IDLE_AFTER_S (30 * MINUTE_S)

enum gpu_state {
    GPU_UNKNOWN, /* no fresh reading tells */
    GPU_BUSY,
    GPU_QUIET, /* it does no work, but has not been so for long */
    GPU_IDLE,
};

struct gpu_verdict {
    enum gpu_state state;
    int64_t idle_since, idle_s; /* up to its last reading; UNKNOWN unless it is idle */
};

/* Of one job. Without a reading of any GPU, all but measured_gpus is unknown. */
struct activity {
    struct gpu_verdict *verdicts; /* one for each of the readings of its GPUs */
    int64_t measured_gpus;        /* whose state is known */
    int64_t busy_gpus, idle_gpus;
    int64_t idle_since, idle_s; /* for which all the idle ones have been so */
    double now_pct, mean_pct;   /* only if all its GPUs were read */
};

/* A GPU is idle once it has been watched for IDLE_AFTER_S in this run, up to the present, and no
 * reading has shown work. Memory that it holds is no work. */
struct activity activity_of(struct arena *arena, const struct job *job, const struct live_use *use,
                            int64_t now, int64_t idle_after_s);
/* "busy", "quiet", "idle" or NULL. */
const char *gpu_state_name(enum gpu_state state);

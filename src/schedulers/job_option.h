/* How the users of each scheduler write a request, for advice that they can copy. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum job_setting {
    SETTING_NONE,
    SETTING_GPUS,     /* of the job */
    SETTING_GPU_TYPE, /* and a number of them */
    SETTING_CORES,    /* of each task */
    SETTING_MEMORY,   /* bytes on each node */
    SETTING_NODES,
    SETTING_TIME, /* seconds */
    SETTING_COUNT,
};

/* "{}" stands for the amount, "{gib}" and "{clock}" for its other forms, and "{type}" for the type
 * of GPU. NULL where the scheduler has no such option. */
struct wording {
    const char *options[SETTING_COUNT];
    const char *no_gpus; /* if asking for 0 will not do */
};

/* Such as "--mem=12G". NULL if the scheduler is unknown, or has no such option. */
const char *job_option_text(struct arena *arena, const char *scheduler, enum job_setting setting,
                            int64_t amount, const char *gpu_type);

/* How the users of each scheduler write a request, for advice that they can copy. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum job_setting {
    SETTING_NONE,
    SETTING_GPUS,     /* of the job */
    SETTING_GPU_TYPE, /* and a number of them */
    SETTING_CORES,    /* on each node */
    SETTING_MEMORY,   /* GiB on each node */
    SETTING_NODES,
    SETTING_HOURS,
};

/* Such as "--mem=12G". An unknown scheduler is taken for Slurm. NULL if it has no such option. */
const char *job_option_text(struct arena *arena, const char *scheduler, enum job_setting setting,
                            int64_t amount, const char *gpu_type);

/* The size that assess/sizing.h gives a job, in words, where it differs enough from its request. */
#pragma once

#include "model/run.h"

struct advice {
    const char *resource; /* memory, cpus, gpus, gpu_memory or time */
    const char *option;   /* as the job's scheduler spells it; NULL if no option does it */
    const char *text;     /* a sentence, with the option in it */
};

typedef VECTOR(struct advice) advice_list;

/* Empty for a job that has not ended, and silent on whatever was not measured. */
advice_list job_advice(struct arena *arena, const struct run *run);

/* A running job's use: sstat has the steps that run, and sacct those that have ended. */
#pragma once

#include "schedulers/meter.h"

extern const struct meter slurm_meter;

struct sstat_output {
    const char *live_steps, *ended_steps; /* as sstat and sacct print the fields that we ask for */
    const char *release;                  /* may be NULL */
    int64_t time;
};

/* Fills USES, one for each of JOBS. */
void sstat_read(struct arena *arena, const struct sstat_output *output, const job_list *jobs,
                struct live_use *uses);

/* A running job's use: sstat has the steps that run, and sacct those that have ended. */
#pragma once

#include "schedulers/meter.h"

extern const struct meter slurm_meter;

/* Fills USES, one for each of JOBS, from what sstat and sacct printed of their steps. */
void sstat_read(struct arena *arena, const char *live, const char *ended, const job_list *jobs,
                int64_t now, struct live_use *uses);

/* Changing the jobs. Each function changes JOBS, which begins as a copy of the past's, and they are
 * called in this order. */
#pragma once

#include "commands/whatif/past.h"

/* SHARE, from 0 to 1, of the flagged jobs lose their waste. Returns how many. */
int64_t jobs_cut_waste(const struct past *past, struct workload *jobs, double share);
/* TEXT is a duration, with NAME= before it for one partition or QoS. A job above the new limit runs
 * in pieces; one that asked for the old limit asks for the new. */
int jobs_limit_time(const struct past *past, struct workload *jobs, const char *text,
                    const char **words, struct error *err);
/* Leaves out some jobs, or submits some again at other times. */
void jobs_scale(const struct past *past, struct workload *jobs, double factor);

/* How a job ended, where the scheduler's own word says less than its record does. */
#pragma once

#include "model/run.h"

/* The run's state; but OUT_OF_MEMORY or TIMEOUT for one that "failed" by being killed at a limit.
 */
const char *outcome_of(const struct run *run);

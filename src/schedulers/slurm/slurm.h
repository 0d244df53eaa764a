/* Slurm, read through its commands' text formats: the JSON changes shape with every release. */
#pragma once

#include "schedulers/scheduler.h"

extern const struct scheduler slurm_scheduler;

/* For every call: epoch times, whole array ids, and none of the user's own defaults. */
extern const struct environment_change slurm_environment;
/* A call in that environment. ARGV is not copied. */
struct call slurm_call(const char *label, const char *const *argv, bool optional);

/* A made-up cluster, written out as the text that a real Slurm would print and then read by the
 * real readers. It is the same every day, shifted so that its present is today's midnight in UTC.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The demo is the text that this scheduler would print. */
#define DEMO_SCHEDULER "slurm"

struct demo {
    const char *capture; /* a folder for a runner to replay */
    const char *store;
    const char *recordings;
    const char *caller;
    int64_t now;
};

/* Makes today's demo in the user's cache, unless it is there. */
int demo_open(struct arena *arena, int64_t now, struct demo *demo, struct error *err);

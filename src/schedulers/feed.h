/* A scheduler's own record of past jobs. */
#pragma once

#include "model/run.h"
#include "schedulers/scheduler.h"

struct feed {
    const char *scheduler;
    const char *source; /* for people: "sacct" */
    /* Sends every run that overlaps the span from SINCE to UNTIL. */
    int (*read)(struct runner *runner, int64_t since, int64_t until, struct run_sink *sink,
                struct error *err);
};

/* NULL if the scheduler keeps no history that we can read. */
const struct feed *feed_of(const struct scheduler *scheduler);

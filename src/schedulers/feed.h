/* A scheduler's own record of past jobs. */
#pragma once

#include "base/input.h"
#include "base/saved_time.h"
#include "model/run.h"
#include "schedulers/scheduler.h"

/* What a reader cannot tell from the text itself. */
struct reading {
    struct time_style times;
    const char *fields;  /* the columns of a dump without a header: a comma list, or NULL */
    bool gpus_untracked; /* accounting does not count GPUs, so none listed means unknown */
};

struct feed {
    const char *scheduler;
    const char *source; /* for people: "sacct" */
    /* Sends every run that overlaps the span from SINCE to UNTIL. */
    int (*read)(struct runner *runner, int64_t since, int64_t until, struct run_sink *sink,
                struct error *err);
};

/* NULL if the scheduler keeps no history that we can read. */
const struct feed *feed_of(const struct scheduler *scheduler);

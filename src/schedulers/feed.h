/* A scheduler's own record of past jobs. */
#pragma once

#include "base/input.h"
#include "base/time_parse.h"
#include "model/run.h"
#include "schedulers/scheduler.h"

/* What a reader cannot tell from the text itself. All zeros but the zone will do for a file. */
struct reading {
    struct time_style times;
    const char *fields;  /* the columns of a dump without a header: a comma list, or NULL */
    bool gpus_untracked; /* accounting does not count GPUs, so none listed means unknown */
    const struct snapshot *nodes; /* the cluster's nodes, if they could be read */
};

/* What a series of calls shares. */
struct feed_session {
    struct runner *runner; /* its arena may be another for each call */
    struct reading reading;
    const char *cluster;           /* may be NULL */
    const char *tracked_gpu_types; /* the comma list of those that records name, or NULL */
};

struct feed {
    const char *scheduler;
    const char *source; /* for people: "sacct" */
    const char *lacks;  /* a sentence, or NULL */
    /* The span to ask for at first and at most. Windows grow while their answers are small. */
    int64_t first_window_s, longest_window_s;
    /* Learns how the site is set up, as far as it can. May be NULL. */
    void (*open)(struct feed_session *session);
    /* Sends every run that overlaps the span from SINCE to UNTIL, as far as it can tell. */
    int (*read)(struct feed_session *session, int64_t since, int64_t until, struct run_sink *sink,
                struct error *err);
    /* Sends the runs of jobs by their plain numbers. NULL if it cannot be asked so. */
    int (*read_jobs)(struct feed_session *session, const text_list *numbers, struct run_sink *sink,
                     struct error *err);
    bool selects_by_start; /* a span gives only the runs that start in it */
};

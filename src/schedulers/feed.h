/* A scheduler's own record of past jobs. */
#pragma once

#include "base/input.h"
#include "base/time_parse.h"
#include "model/site.h"
#include "schedulers/scheduler.h"

/* What a reader cannot tell from the text itself. All zeros but the zone will do for a file. */
struct reading {
    struct time_style times;
    const char *fields;  /* the columns of a dump without a header: a comma list, or NULL */
    const char *release; /* of the scheduler that printed it, or NULL */
    bool gpus_untracked; /* accounting does not count GPUs, so none listed means unknown */
    const struct snapshot *nodes; /* the cluster's nodes, if they could be read */
};

/* What a series of calls shares. */
struct feed_session {
    struct runner *runner; /* its arena may be another for each call */
    struct reading reading;
    const char *cluster;           /* may be NULL */
    const char *only_user;         /* if set, other people's runs may be left out */
    const char *tracked_gpu_types; /* the comma list of those that records name, or NULL */
    const char *lacks;             /* starts as the feed's; open() may know better */
    bool reads_jobs;               /* the same for whether read_jobs() works */
    /* NULL if all jobs are in sight; else those that are, for people: "the jobs that ann may see".
     * The same view always has the same words. */
    const char *view;
    const void *site; /* whatever else open() learnt */
};

/* Returns 1; or 0, with nothing taken from the input, if it is not of the reader's kind; or -1. */
typedef int history_reader(struct input *input, const struct reading *reading,
                           struct run_sink *sink, struct error *err);

struct feed {
    const char *scheduler;
    const char *source; /* for people: "sacct" */
    const char *lacks;  /* a sentence, or NULL */
    /* The span to ask for at first and at most. Windows grow while their answers are small. */
    int64_t first_window_s, longest_window_s;
    const char *too_wide; /* part of the error for a span that the site does not allow, or NULL */
    /* Learns how the site is set up, as far as it can. May be NULL. */
    void (*open)(struct feed_session *session);
    /* Sends every run that overlaps the span from SINCE to UNTIL, as far as it can tell. */
    int (*read)(struct feed_session *session, int64_t since, int64_t until, struct run_sink *sink,
                struct error *err);
    /* Sends the runs of jobs by their plain numbers. NULL if it cannot be asked so. */
    int (*read_jobs)(struct feed_session *session, const text_list *numbers, struct run_sink *sink,
                     struct error *err);
    /* Adds the outages that reach beyond SINCE, in the runner's arena. May be NULL. */
    int (*read_outages)(struct feed_session *session, int64_t since, outage_list *outages,
                        struct error *err);
    history_reader *read_file; /* of a saved history; may be NULL */
    history_reader *
        read_any_table; /* for what no other reader takes, as any table with a JobID; may be NULL */
    const char *layouts; /* a comma list of other programs' layouts whose jobs are this scheduler's,
                            or NULL */
    const char *use_source;     /* what its runs give as the source of their use, or NULL */
    bool loses_killed_cpu_time; /* its CPU time holds only for a job that ended by itself */
    bool has_account_tree;      /* its scheduler's associations name their parents */
    /* It measures only the processes of the steps that it launched itself. */
    bool measures_by_step;
    /* Releases before this one saw just one of a step's GPUs. May be NULL. */
    const char *sees_all_gpus_since;
    bool selects_by_start; /* a span gives only the runs that start in it */
};

/* NULL if there is none. */
const struct scheduler *scheduler_of_layout(const char *layout);

/* What only a scheduler can add to the question why a job waits: the commands that its users
 * type, and its own analysis. Nothing here changes a job. */
#pragma once

#include "model/filter.h"
#include "schedulers/ranking.h"
#include "schedulers/runner.h"

/* One part of a job's requirements. */
struct clause {
    const char *text;
    const char *values; /* of the job's attributes that it names, or NULL */
    int64_t machines;   /* that meet it as they are now */
    bool never;         /* no machine could, however idle */
};

struct analysis {
    const struct job *job;
    VECTOR(struct clause) clauses;
    int64_t machines; /* in all; UNKNOWN if the scheduler did not say */
};

/* Any function may be NULL, and those that give a command line may give NULL for none. */
struct queue_helper {
    const char *(*release)(struct arena *arena, const struct job *job);
    const char *(*cancel)(struct arena *arena, const struct job *job);
    const char *(*drop_dependency)(struct arena *arena, const struct job *job);
    /* Lets TASKS of an array run at a time. */
    const char *(*throttle)(struct arena *arena, const struct job *job, int64_t tasks);
    /* Turns the waiting JOB into WANTED, on this VERSION of the scheduler, which may be NULL. */
    const char *(*change)(struct arena *arena, const char *version, const struct job *job,
                          const struct job *wanted);
    /* Submits a new job of several nodes or with constraints, which `muster submit` does not take.
     */
    const char *(*submit)(struct arena *arena, const struct job *wanted);
    /* Fills in the analyses, whose jobs are set, with a fixed number of calls. */
    int (*analyse)(struct runner *runner, struct analysis *analyses, size_t count,
                   struct error *err);
    int (*rank)(struct runner *runner, struct ranking *ranking, struct error *err);
};

/* Never NULL: a scheduler without a queue helper gets one that can do nothing. */
const struct queue_helper *queue_helper_of(const struct snapshot *snapshot);

/* Follows "afterok:12(unfulfilled),afterany:13_*(failed)" from job to job, down to the root. */
#pragma once

#include "model/job_index.h"

struct chain {
    const struct job *next; /* the job that it waits for on the way to the root, or NULL */
    const struct job
        *root;      /* one that runs, waits for another reason, or has a broken dependency */
    int64_t length; /* steps to the root; 0 if the job is its own */
    bool never;     /* the root's own dependency can never be met */
    bool loops;     /* the jobs wait for each other */
};

struct dependencies *dependencies_create(struct arena *arena, const struct snapshot *snapshot);
/* JOB is one of the snapshot's. Of several ways down, it takes a broken one, or else the longest;
 * but where any one condition is enough, the best. */
struct chain dependencies_follow(struct dependencies *dependencies, const struct job *job);
/* "job 12 to succeed and job 13 to end". With ONLY_FAILED, the conditions that failed. NULL if
 * there is none to name. */
const char *dependency_text(struct arena *arena, const struct job *job, bool only_failed);

/* What a word at the command line means: a job, a task, a name or a batch, whoever submitted it. */
#pragma once

#include "commands/submit/batch_watch.h"

enum target_flag {
    TARGET_BATCH_FIRST = 1 << 0, /* a batch that fits is meant, and no word means the latest one */
    TARGET_IN_QUEUE = 1 << 1,    /* of jobs that share a name, those that have ended do not count */
};

struct target {
    struct request *request;
    const struct submitter *submitter;
    const char *label;    /* "job 7 ('train')", "'sweep' (its id)" */
    const char *group_id; /* stands for all its jobs at the scheduler, or is NULL */
    found_list jobs;      /* those of a batch have no state until target_refresh() */
    text_list namesakes;  /* the ids of other submissions of that name that are in the queue */

    struct batch *batch; /* or NULL */
    task_list tasks;     /* of the batch: one for each of the jobs */
    struct watch watch;
};

#define TARGET_PARAM(more_flags)                                                        \
    {                                                                                   \
        "job", PARAM_TEXT, "JOB",                                                       \
            .flags = PARAM_POSITIONAL | (more_flags),                                   \
            .help = "an id such as 7, 23_3 or 5.0, a name or a batch; else your latest" \
    }

/* --cluster, and where to look for batches. */
extern const struct param_group target_params;

/* Whether WORD is spelled like a job's id. */
bool target_is_id(const char *word);
/* WANTED may be NULL for the caller's latest. TASKS, such as "0-4,9", may be NULL for all. */
int target_find(struct request *request, const char *wanted, const char *tasks, unsigned flags,
                struct target *target, struct error *err);
/* Reads the jobs' states if that is due, as watch_refresh() does. */
int target_refresh(struct target *target, struct error *err);
/* Finds out where the jobs' output is. */
void target_locate_output(struct target *target);
/* "task 3" or "job 7". */
const char *target_job_label(const struct target *target, size_t index);
/* A runner for calls about it. */
void target_runner(const struct target *target, struct arena *arena, struct runner *runner);

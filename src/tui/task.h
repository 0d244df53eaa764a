/* Work that the screen must not wait for: each task has a thread and an arena of its own. All
 * these functions are for the screen's thread. */
#pragma once

#include "model/snapshot.h"
#include "request/command.h"

#include <pthread.h>
#include <stdatomic.h>

struct task {
    struct task *next;
    struct task *source; /* whose snapshot it borrows from, or NULL */
    int holds;
    struct request request;
    int (*work)(struct task *task);
    int wake_fd;
    pthread_t thread;
    bool has_thread;
    atomic_bool done;
    double began_s, ended_s; /* by clock_elapsed_s() */

    /* Once it is done. */
    const struct snapshot *snapshot;
    struct document *doc; /* NULL if it failed */
    struct error err;
};

struct task_pool {
    const struct request *request; /* whose options and configuration each task takes over */
    int wake_fd;                   /* gets a byte when one is done */
    struct task *first;
};

/* The caller holds each new task. */

/* Reads the cluster, and makes the document of `who`. The site's rules change seldom and are costly
 * to ask for, so they are taken from the finished task RULES unless that is NULL. */
struct task *task_refresh(struct task_pool *tasks, struct task *rules);
/* The document of `why` on a finished refresh, for the "job" or "user" NAME. */
struct task *task_why(struct task_pool *tasks, struct task *refresh, const char *kind,
                      const char *name);

/* The end of a job's output; and the cancelling of a job, which is not asked about again. */
struct task *task_log(struct task_pool *tasks, const char *id);
struct task *task_cancel(struct task_pool *tasks, const char *id);

struct task *task_hold(struct task *task);
/* Lets go of *TASK, if there is one, and sets it to NULL. */
void task_drop(struct task **task);
/* Frees those that are done and that nobody holds. */
void tasks_sweep(struct task_pool *tasks);
/* Cuts calls short and frees all. False if some task would not stop, and is still at work. */
bool tasks_stop(struct task_pool *tasks);

/* Work that the screen must not wait for: each errand has a thread and an arena of its own. All
 * these functions are for the screen's thread. */
#pragma once

#include "model/snapshot.h"
#include "views/command.h"

#include <pthread.h>
#include <stdatomic.h>

struct errand {
    struct errand *next;
    struct errand *source; /* whose snapshot it borrows from, or NULL */
    int holds;
    struct request request;
    int (*work)(struct errand *errand);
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

struct errands {
    const struct request *request; /* whose options and configuration each errand takes over */
    int wake_fd;                   /* gets a byte when one is done */
    struct errand *first;
};

/* The caller holds each new errand. */

/* Reads the cluster, and makes the document of `who`. The site's rules change seldom and are costly
 * to ask for, so they are taken from the finished errand RULES unless that is NULL. */
struct errand *errand_refresh(struct errands *errands, struct errand *rules);
/* The document of `why` on a finished refresh, for the "job" or "user" NAME. */
struct errand *errand_why(struct errands *errands, struct errand *refresh, const char *kind,
                          const char *name);

struct errand *errand_hold(struct errand *errand);
/* Lets go of *ERRAND, if there is one, and sets it to NULL. */
void errand_drop(struct errand **errand);
/* Frees those that are done and that nobody holds. */
void errands_sweep(struct errands *errands);
/* Cuts calls short and frees all. False if some errand would not stop, and is still at work. */
bool errands_stop(struct errands *errands);

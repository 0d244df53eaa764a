/* What every scheduler can do, and how the right one is found. */
#pragma once

#include "model/snapshot.h"
#include "schedulers/runner.h"

enum presence {
    SCHEDULER_ABSENT,
    SCHEDULER_UNSET,      /* its client is there, but surely names no cluster */
    SCHEDULER_INSTALLED,  /* its client is there */
    SCHEDULER_CONFIGURED, /* and names a cluster */
};

struct scheduler {
    const char *name;  /* as --scheduler takes it */
    const char *title; /* for people */
    /* Quick: it does not wait for a server. */
    enum presence (*detect)(struct runner *runner);
    /* Reads those of PARTS that it can and sets snapshot->parts; a note says why one is missing. */
    int (*snapshot)(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                    struct error *err);
    /* Who the caller is there, or NULL. Only for a scheduler that has user names of its own. */
    const char *(*caller)(struct runner *runner);

    const struct feed *feed;
    const struct submitter *submitter;
    const struct examiner *examiner;
    const struct adviser *adviser; /* NULL if no command can change a waiting job */
};

/* Ends in NULL. */
extern const struct scheduler *const schedulers[];

/* By its name or its title. NULL if there is none. */
const struct scheduler *scheduler_named(const char *name);

/* As its own detect() says, but Spur's squeue is no sign of Slurm. */
enum presence scheduler_presence(const struct scheduler *scheduler, struct runner *runner);
/* The scheduler NAME; if that is NULL, the configured one, or else the one that is here. */
int scheduler_find(struct runner *runner, const char *name, const struct scheduler **scheduler,
                   struct error *err);
/* A finished snapshot, in the runner's arena. */
int scheduler_snapshot(const struct scheduler *scheduler, struct runner *runner, unsigned parts,
                       struct snapshot *snapshot, struct error *err);

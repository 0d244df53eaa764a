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

/* What a reader can check by hand. */
enum check {
    CHECK_ACCESS,
    CHECK_NODES,
    CHECK_LIMITS,
    CHECK_USE,
    CHECK_RESERVATIONS,
    CHECK_QUEUE,
    CHECK_OWN_JOBS,
    CHECK_COUNT
};

struct scheduler {
    const char *name;  /* as --scheduler takes it */
    const char *title; /* for people */
    const char *sign;  /* what detect() looks for, for people: "squeue on PATH" */
    bool has_master;   /* it is reached over HTTP, at the address that --master gives */
    const char
        *made_up_names; /* a comma list of what it calls jobs that were given no name, or NULL */
    const struct config_key *const *config_keys; /* tables that end in NULL; may be NULL */
    const char *checks[CHECK_COUNT];             /* shell lines, or NULL; {} stands for a user */

    /* Quick: it does not wait for a server. */
    enum presence (*detect)(struct runner *runner);
    /* Reads those of PARTS that it can and sets snapshot->parts; a note says why one is missing. */
    int (*snapshot)(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                    struct error *err);
    /* Who the caller is there, or NULL. Only for a scheduler that has user names of its own. */
    const char *(*caller)(struct runner *runner);

    /* What its word for a job's wait means. */
    struct reason (*read_reason)(const char *text);
    /* For one whose commands and output pass for another's: that one, and whether its commands on
     * PATH are really ours. */
    const struct scheduler *imitates;
    bool (*stands_in)(struct arena *arena);

    const struct cluster_choice *clusters; /* NULL if its commands reach only one */
    const struct wording *wording;
    const struct anonymizer *anonymizer;
    const struct saved_reader *saved_reader; /* NULL if --from takes only its captures */
    const struct feed *feed;
    const struct submitter *submitter;
    const struct examiner *examiner;
    const struct meter *meter;               /* NULL if it tells nothing of a running job's use */
    const struct queue_helper *queue_helper; /* NULL if no command can change a waiting job */
};

/* Each is a `const struct scheduler NAME_scheduler` in the folder NAME. */
#define SCHEDULERS(X) X(slurm) X(spur) X(condor) X(determined)
#define SCHEDULER_NAME(name) #name ","
#define SCHEDULER_NAMES SCHEDULERS(SCHEDULER_NAME)

/* Ends in NULL. */
extern const struct scheduler *const schedulers[];

/* By its name or its title. NULL if there is none. */
const struct scheduler *scheduler_named(const char *name);

/* As its own detect() says, unless its commands on PATH are an imitator's. */
enum presence scheduler_presence(const struct scheduler *scheduler, struct runner *runner);
/* The scheduler NAME; if that is NULL, the configured one, or else the one that is here. */
int scheduler_find(struct runner *runner, const char *name, const struct scheduler **scheduler,
                   struct error *err);
/* NAMED, or else the clusters that the user's environment picks, or NULL. */
const char *scheduler_chosen_clusters(const struct scheduler *scheduler, const char *named);
/* Sends the runner's calls to CLUSTERS, and returns true, if that is one that can be asked. */
bool scheduler_aim(const struct scheduler *scheduler, struct runner *runner, const char *clusters);
/* A finished snapshot, in the runner's arena. */
int scheduler_snapshot(const struct scheduler *scheduler, struct runner *runner, unsigned parts,
                       struct snapshot *snapshot, struct error *err);

/* Types the jobs' reasons, and does snapshot_finish(). */
int scheduler_finish(const struct scheduler *scheduler, struct arena *arena,
                     struct snapshot *snapshot, struct error *err);

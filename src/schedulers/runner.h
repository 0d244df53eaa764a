/* The one way out to a scheduler: calls are run side by side and logged, or replayed from files. */
#pragma once

#include "base/config.h"
#include "base/http.h"
#include "base/process.h"

struct call {
    const char *label; /* names its files in a capture; stays the same from release to release */
    struct process process;
    bool optional; /* the caller looks at process.failure itself */
    /* If set, it is sent in place of running a program. Its body and its failure are put into
     * process; any HTTP status is an answer, for the caller to judge. */
    struct http_request *http;
    bool has_separators; /* its arguments name some for its output: see separators.h */
};

struct runner;

/* How a scheduler's commands are sent to another of a site's clusters. */
struct cluster_choice {
    const char *variable; /* by which its users choose one */
    const char *everyone; /* its word for all of them */
    void (*aim)(const struct runner *runner, struct process *process);
    void (*tidy)(struct process *process); /* makes the answer read like a local one */
};

struct runner {
    struct arena *arena;
    const struct config *config;
    const char *master; /* --master, for a scheduler that is reached over HTTP */
    /* If set, LABEL.out there answers a call and LABEL.err fails it. LABEL.stderr has a
     * program's warnings, and LABEL.status an HTTP status other than 200. */
    const char *replay_dir;
    const char *cluster; /* NULL for this machine's; see scheduler_aim() */
    const struct cluster_choice *clusters;
    double timeout_s;
    int64_t now;
    const char *caller; /* if not the user who runs us */
    text_list commands; /* every call made, as a shell line or as "GET URL" */
    /* Sees each call before its output is cut up. May be NULL. */
    int (*observe)(struct runner *runner, const struct call *call, struct error *err);
    void *observer;
};

extern const struct config_key scheduler_config_keys[];

void runner_init(struct runner *runner, struct arena *arena, const struct config *config,
                 int64_t now);
/* Fails with the message of the first call that failed and is not optional. */
int runner_run(struct runner *runner, struct call *const *calls, size_t count, struct error *err);

/* Child programs, run side by side under a time-out. They get an argument vector, never a shell. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define PROCESS_MOST_OUTPUT_BYTES ((size_t)2 << 30)

/* A NULL-terminated array of text that lives as long as the enclosing block. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* How a child's environment differs from ours. Either list may be NULL. */
struct environment_change {
    const char *const *drop_prefixes;
    const char *const *set; /* NAME=VALUE */
};

/* Shortens the output so far in place, and gives its new length. It is called whenever more has
 * come, and last with IS_WHOLE. */
typedef size_t output_filter(void *context, char *text, size_t length, bool is_whole);

struct process {
    const char *const *argv;
    const struct environment_change *environment; /* may be NULL */
    const char *input;                            /* standard input; may be NULL */
    output_filter *filter;                        /* may be NULL */
    void *filter_context;

    /* Results. The text belongs to the arena, is never NULL and may be cut up in place. */
    char *out;
    size_t out_length;
    char *errors;
    int exit_status; /* -1 unless it exited by itself */
    bool timed_out;
    double seconds;
    const char *failure; /* NULL after exit status 0; else one line that names the program */
};

/* Returns when all have ended or were killed. Safe in any thread. */
void process_run_all(struct arena *arena, struct process *const *processes, size_t count,
                     double timeout_s);
/* True if it exited with 0. */
bool process_run(struct arena *arena, struct process *process, double timeout_s);

/* For shutting down: from now on, children are ended as if their time were up. */
void process_give_up(void);

/* Our environment after CHANGE, for execve. */
char **process_environment(struct arena *arena, const struct environment_change *change);
/* WORD, quoted only if a shell needs it; and a command line as a person would type it. */
const char *shell_quote(struct arena *arena, const char *word);
const char *shell_line(struct arena *arena, const char *const *argv);
/* The name of the user who runs us, or NULL. */
const char *process_user(struct arena *arena);

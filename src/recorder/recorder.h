/* The two ways to record. */
#pragma once

#include <stdbool.h>

#define RECORDER_PROGRAM "muster-record"
#define RECORDER_SHORTEST_INTERVAL_S 0.05
#define RECORDER_LONGEST_INTERVAL_S 300.0

struct recorder_options {
    const char *folder;
    double interval_s;
    bool is_quiet;
    const char *node_name; /* may be NULL */
    char **program;
};

/* Runs the program, and ends as it did. */
_Noreturn void record_program(const struct recorder_options *options);
/* Records every job on this node until it is told to stop. Returns an exit status. */
int record_node(const struct recorder_options *options);

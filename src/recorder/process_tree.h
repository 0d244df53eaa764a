/* What a subreaper's descendants use, for where there is no cgroup of their own. */
#pragma once

#include "base/arena.h"
#include "recorder/counters.h"

#include <stdbool.h>
#include <sys/types.h>

typedef VECTOR(struct listed_process) process_list;

struct process_tree {
    pid_t root;           /* counts only for the children that it has reaped */
    pid_t left_out;       /* with its descendants */
    const char *launcher; /* the name of a program whose work goes on outside the tree, or NULL */
    bool has_had_launcher;
    bool skips_shared_memory; /* the caller has a better figure, so spare the costly reading */

    struct arena *arena; /* of the listing */
    process_list listed;
    double single_peak_bytes, most_mapped_bytes; /* of any one process */
    /* The last count of shared pages, the plain sum at that time, and when the next is due. */
    double counted_bytes, counted_sum_bytes, count_due_s;
};

struct counters process_tree_read(struct process_tree *tree);
/* The CPU time and disk traffic of a process's reaped children. */
struct counters process_reaped(pid_t pid);
/* The most memory that one process has had, even between readings; NAN if mapped files blur that.
 */
double process_tree_single_peak_bytes(const struct process_tree *tree);

/* 0 if it is not known. */
pid_t process_parent(pid_t pid);

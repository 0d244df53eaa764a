/* Adding runs to the store so that each is there once. */
#pragma once

#include "store/run_set.h"
#include "store/store_writer.h"

/* No file has more, which bounds the memory and the time that it takes to rewrite one. */
enum { STORE_FILE_RUNS = 122880 };

struct merge_counts {
    int64_t added;   /* runs that the store did not have */
    int64_t updated; /* runs of which it now knows more */
};

/* Adds to COUNTS. It uses INCOMING up. Readers see nothing of it until store_commit();
 * after a failure, call store_roll_back(). */
int store_merge(struct store_writer *writer, struct run_set *incoming, struct merge_counts *counts,
                struct error *err);
/* Queues a file of RUNS, which are in order, of that month, and not none. */
int store_queue_runs(struct store_writer *writer, const char *month, struct run *const *runs,
                     size_t count, struct error *err);

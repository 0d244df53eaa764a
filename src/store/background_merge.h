/* Merges one batch of runs into the store while the next is being read. */
#pragma once

#include "store/store_merge.h"

#include <pthread.h>

/* All zeros is idle. While it is not, the writer and the counts are its own. */
struct background_merge {
    struct store_writer *writer;
    struct run_set batch;
    struct merge_counts *counts;
    pthread_t thread;
    bool is_running;
    int rc;
    struct error err;
};

/* For an idle one. It takes the batch over, arena and all. */
void background_merge_start(struct background_merge *merge, struct store_writer *writer,
                            struct run_set batch, struct merge_counts *counts);
/* Leaves it idle, and gives the outcome of any merge that was started. */
int background_merge_wait(struct background_merge *merge, struct error *err);

#include "store/background_merge.h"

static void *work(void *context)
{
    struct background_merge *merge = context;

    merge->rc = store_merge(merge->writer, &merge->batch, merge->counts, &merge->err);
    arena_destroy(merge->batch.arena);
    return NULL;
}

void background_merge_start(struct background_merge *merge, struct store_writer *writer,
                            struct run_set batch, struct merge_counts *counts)
{
    *merge = (struct background_merge){.writer = writer, .batch = batch, .counts = counts};
    merge->is_running = pthread_create(&merge->thread, NULL, work, merge) == 0;
    if (!merge->is_running)
        work(merge);
}

int background_merge_wait(struct background_merge *merge, struct error *err)
{
    int rc;

    if (merge->is_running)
        pthread_join(merge->thread, NULL);
    rc = merge->rc;
    if (rc < 0)
        *err = merge->err;
    *merge = (struct background_merge){0};
    return rc;
}

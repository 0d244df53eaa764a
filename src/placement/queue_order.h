/* The waiting jobs that the scheduler would consider before a given one. */
#pragma once

#include "model/filter.h"

/* Jobs that are held, capped or waiting on another job take nobody's turn, and do not count. */
struct ahead {
    int64_t jobs;        /* in a partition of the job's, counting each array task */
    int64_t rivals;      /* those of them that could take the same GPUs; all, for a job with none */
    int64_t first_start; /* the scheduler's earliest estimate among the rivals, or UNKNOWN */
};

struct queue_order *queue_order_create(struct arena *arena, const struct snapshot *snapshot);
/* By priority, then by submission. A job without an id joins at the end. */
struct ahead queue_order_ahead(struct queue_order *order, const struct job *job);

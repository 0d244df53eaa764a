/* The waiting jobs that the scheduler would consider before a given one. */
#pragma once

#include "placement/diagnosis.h"

/* Jobs that are held, capped, waiting on another job or unable ever to start take nobody's turn,
 * and do not count. */
struct ahead {
    int64_t jobs;        /* in a partition of the job's, counting each array task */
    int64_t rivals;      /* those of them that could take the same GPUs; all, for a job with none */
    int64_t first_start; /* the scheduler's earliest estimate among the rivals, or UNKNOWN */
};

/* The diagnoser must know all that it will by the first call of queue_order_ahead(). */
struct queue_order *queue_order_create(struct diagnoser *diagnoser);
/* Whether, by the scheduler's reason, it waits only for its turn or for room. */
bool queue_order_has_turn(const struct job *job);
/* Below 0 if A goes first. */
int queue_order_compare(const struct job *a, const struct job *b);
/* By priority, then by submission. A job without an id joins at the end. */
struct ahead queue_order_ahead(struct queue_order *order, const struct job *job);

/* The waiting jobs. Those of one order stand in one line, and only a line's first needs a look: if
 * it cannot start, neither can the others. */
#pragma once

#include "replay/setup.h"

/* A job that waits, or its rest. */
struct ticket {
    int64_t since;
    int32_t job, left_s;
    int32_t next; /* the queue's own */
};

struct line {
    int64_t rank; /* the lower goes first, and then the lower job */
    int32_t job;  /* its first */
    int32_t order, need, pool;
    uint64_t mark; /* the caller's; 0 whenever the line gets a new rank */
};

/* How much earlier the jobs of an order count as having come. */
typedef int64_t queue_favour(const void *context, int32_t order);

struct queue {
    VECTOR(struct line) lines; /* by rank */

    struct arena *arena;
    const struct setup *setup;
    queue_favour *favour;
    const void *context;
    VECTOR(struct ticket) tickets; /* the one at 0 stands for none */
    int32_t free_ticket;
    int32_t *firsts, *lasts; /* tickets, by order */
};

struct queue *queue_create(struct arena *arena, const struct setup *setup, queue_favour *favour,
                           const void *context);
void queue_add(struct queue *queue, struct ticket ticket);
const struct ticket *queue_first(const struct queue *queue, const struct line *line);
/* Takes the first job of the line at PLACE. That line goes, or moves back; those before it stay. */
struct ticket queue_take(struct queue *queue, size_t place);
/* Call it when the favours have changed. */
void queue_rank(struct queue *queue);

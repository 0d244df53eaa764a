/* Keeps nodes for the first jobs that lack room, so that later ones pass them only if they delay
 * none of them. What is kept lasts for one pass over the queue. */
#pragma once

#include "replay/machines.h"
#include "replay/queue.h"

/* DEPTH is how many waiting jobs may have nodes of one kind kept. With REUSES, a job's plan for a
 * large pool of nodes is used again for a short while. */
struct backfill *backfill_create(struct arena *arena, const struct setup *setup,
                                 struct machines *machines, int depth, bool reuses);
void backfill_begin_pass(struct backfill *backfill, int64_t now);
/* The line's first job lacks room. */
void backfill_keep_for(struct backfill *backfill, const struct line *line);
/* Like machines_find() on an empty list, for a job that ends by LATEST_END. It takes kept nodes
 * first, if it is done before they are needed, and never otherwise. */
bool backfill_find(struct backfill *backfill, const struct node_need *need, int64_t latest_end,
                   node_filter *filter, void *context, number_list *nodes);
/* False if no node of the pool is kept, nor will be once a job asks. */
bool backfill_keeps_any(const struct backfill *backfill, int32_t pool);

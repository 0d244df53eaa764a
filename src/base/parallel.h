/* Spreads independent pieces of work over threads. */
#pragma once

#include "base/arena.h"

/* ARENA is the calling thread's own. */
typedef void parallel_work(void *context, struct arena *arena, size_t index);

/* Calls WORK for each index below COUNT, and returns when all is done. What that allocates lasts as
 * long as OWNER. */
void parallel_each(struct arena *owner, size_t threads, size_t count, parallel_work *work,
                   void *context);

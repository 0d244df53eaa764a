/* Nodes that the scheduler keeps for waiting jobs. A job that comes later in the queue gets such a
 * node only if it would be done in time, whichever partition it is in. */
#pragma once

#include "model/snapshot.h"

struct plans *plans_create(struct arena *arena, const struct snapshot *snapshot);
/* How many of the jobs with a plan go before JOB. One without an id joins at the end of its tier.
 */
size_t plans_ahead_of(const struct plans *plans, const struct job *job);
/* Of the first AHEAD jobs with a plan, the one that is to start soonest on a node; or NULL. PLACE
 * is the node's in the snapshot. */
const struct job *plans_next_on(const struct plans *plans, size_t place, size_t ahead);

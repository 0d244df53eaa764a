/* Who waits now for the kind of GPU that a running job holds. */
#pragma once

#include "model/filter.h"

struct waiters *waiters_create(struct arena *arena, const struct snapshot *snapshot);
/* The people other than its owner who have a job that lacks only its turn, and could run on
 * HOLDER's type of GPU in a partition of HOLDER's node. */
int64_t waiters_count(struct waiters *waiters, const struct job *holder);

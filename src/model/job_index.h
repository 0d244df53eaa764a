/* Finds queued jobs by the ids that people and dependencies use. */
#pragma once

#include "model/filter.h"

struct job_index *job_index_create(struct arena *arena, const struct snapshot *snapshot);
/* "11" gives all parts of an array, a cluster or a heterogeneous job, and "11_5" the record that
 * holds that task. The scheduler's own number for a part works too. */
job_list job_index_find(struct job_index *index, const char *id);

/* The queue, from squeue. */
#pragma once

#include "model/snapshot.h"

const char *squeue_format(struct arena *arena);
/* Cuts TEXT up, and the jobs point into it. *TOTALS_TRACKED says whether the site's accounting
 * counts GPUs; if not, the jobs' GPUs are only what they asked for. */
int squeue_read(struct arena *arena, char *text, size_t length, struct snapshot *snapshot,
                bool *totals_tracked, struct error *err);

/* Finds the times in which a cluster was closed, as its record of jobs shows them. */
#pragma once

#include "replay/site.h"
#include "replay/workload.h"

/* The stretches in which nothing ran although several people's jobs waited. Each counts as
 * announced once the last job had started whose limit reached past it. */
closure_list closures_find(struct arena *arena, const struct workload *recorded);

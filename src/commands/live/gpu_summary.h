/* How the cluster's GPUs stand: the part that `who`, `nodes` and others share. */
#pragma once

#include "document/document.h"
#include "model/capacity.h"

/* A line of totals, what keeps free GPUs from being used, and the tables `gpu_types` and `totals`.
 * At most MOST_REASONS reasons are listed. FILTER may be NULL. */
void gpu_summary_add(struct document *doc, const node_list *nodes, const struct filter *filter,
                     size_t most_reasons);
/* Says how many of the GPUs are MIG slices, if any are. */
void gpu_summary_note_mig(struct document *doc, int64_t mig_slices);

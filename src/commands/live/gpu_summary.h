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
/* "a100:2,v100:1": what a job could get on these nodes now. NULL for nothing, or for no known type.
 */
const char *gpu_summary_usable_types(struct arena *arena, const node_list *nodes,
                                     const struct filter *filter);
/* Opens a terminal's page with how many of each type are usable. */
void gpu_summary_lead(struct document *doc, const node_list *nodes, const struct filter *filter);

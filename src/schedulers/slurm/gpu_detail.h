/* The GPUs that squeue leaves open: it shows only what AccountingStorageTRES lists. */
#pragma once

#include "model/snapshot.h"

/* Fills in what follows from the jobs' nodes, in a linked snapshot. True if that settles all. */
bool gpu_detail_infer(struct arena *arena, struct snapshot *snapshot, bool totals_tracked);
/* Takes the running jobs' GPUs, and nothing else, from scontrol -d show job. Cuts TEXT up. */
void gpu_detail_apply(struct arena *arena, char *text, struct snapshot *snapshot);

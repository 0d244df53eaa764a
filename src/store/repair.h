/* What a writer does about damage. A damaged file of runs stays in the manifest, and so keeps
 * reports from giving too little, until as many of its runs have been ingested again as it had. */
#pragma once

#include "store/run_set.h"
#include "store/store_writer.h"

/* Reads every file once, and marks the damaged ones in writer->store; those of small tables are
 * dropped. Call it again whenever that store is read anew. */
int repair_examine(struct store_writer *writer, struct error *err);
/* Counts the runs that the store did not have towards the damaged files that they were in. */
void repair_count_restored(struct store_writer *writer, const run_list *runs);
/* Takes the damaged files out, with whatever they still lack. */
void repair_give_up(struct store_writer *writer);

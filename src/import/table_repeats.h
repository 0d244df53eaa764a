/* A table file is queried where it lies, and may have a run more than once. */
#pragma once

#include "engine/database.h"

/* After table_file_attach(): makes source_runs() and window_source_runs() give each run once, by
 * the store's rules. Returns 1; or 0 if too many rows share their ids to be compared in memory. */
int table_merge_repeats(struct database *database, struct error *err);

/* The store's derived tables: what query/rollup.h works out from the runs, a year at a time.
 *
 * They are of exactly the files of runs that the same manifest names, or they are absent. Nothing
 * needs them, so whatever is wrong with one only makes it unusable. */
#pragma once

#include "store/store.h"

/* Leaves the store without any, unless ENTRIES are well formed and cover all its runs. */
void derived_read(struct arena *arena, const json_t *entries, struct store *store);
json_t *derived_json(const struct store *store);

/* "2026", or "undated". */
const char *derived_year_of(struct arena *arena, const struct store_file *runs);
/* NULL unless YEAR has a sound file of that table, made by that RECIPE. */
const struct store_file *derived_find(struct arena *arena, const struct store *store,
                                      const struct derived_year *year, const char *table,
                                      int64_t recipe);

/* From DuckDB's vectors to our cells. */
#pragma once

#include "engine/database.h"

/* Adds all rows to TABLE. Each of its columns must be in the result, under its name. */
int result_fill(duckdb_result *result, struct table *table, struct error *err);
/* All rows, in a new table with the result's own columns. */
int result_table(struct arena *arena, duckdb_result *result, struct table **table,
                 struct error *err);
/* A copy of one value of a VARCHAR vector; NULL for NULL. */
const char *vector_text(struct arena *arena, duckdb_vector vector, idx_t row);

/* Records of the model into a DuckDB table, and rows of a query back into records. */
#pragma once

#include "engine/database.h"
#include "engine/record.h"

/* Creates the connection's table NAME, in place of any other. RECORDS is an array of COUNT
 * pointers. */
int table_load(struct database *database, const char *name, const struct record_type *type,
               const void *records, size_t count, struct error *err);

/* The record and what it points to last only for the call. */
typedef int record_taker(void *context, const void *record, struct error *err);

/* Streams the rows of a SELECT without a semicolon, which has a column for each of the
 * fields. TAKE must not use the same database. */
int query_unload(struct database *database, const char *sql, const struct binding *bindings,
                 const struct record_type *type, record_taker *take, void *context,
                 struct error *err);

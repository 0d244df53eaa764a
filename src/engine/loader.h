/* Records of the model into a DuckDB table, and rows of a query back into records. */
#pragma once

#include "engine/database.h"
#include "engine/record.h"

/* Creates the connection's table NAME, in place of any other. RECORDS is an array of COUNT
 * pointers. */
int table_load(struct database *database, const char *name, const struct record_type *type,
               const void *records, size_t count, struct error *err);

/* Fills in OUTPUT, which comes unknown. Called from several threads at once. */
typedef void record_mapper(const void *input, void *output);

/* Defines the SQL function NAME from one struct to another. TO has neither text nor lists. All that
 * is passed must last as long as the database. */
int function_define(struct database *database, const char *name, const struct record_type *from,
                    const struct record_type *to, record_mapper *map, struct error *err);

/* The record and what it points to last only for the call. */
typedef int record_taker(void *context, const void *record, struct error *err);

/* Streams the rows of a SELECT without a semicolon, which has a column for each of the
 * fields. TAKE must not use the same database. */
int query_unload(struct database *database, const char *sql, const struct binding *bindings,
                 const struct record_type *type, record_taker *take, void *context,
                 struct error *err);

/* Called from several threads at once. RECORDS is an array of COUNT; it lasts only for the call, as
 * does SCRATCH. */
typedef void records_visitor(void *context, struct arena *scratch, const void *records,
                             size_t count);

/* Like query_unload(), for millions of rows whose order does not matter. */
int query_visit(struct database *database, const char *sql, const struct record_type *type,
                records_visitor *visitor, void *context, struct error *err);

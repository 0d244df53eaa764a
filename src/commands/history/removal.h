/* What `forget` and `ingest --undo` share: each shows what would go, and waits to be confirmed. */
#pragma once

#include "request/command.h"
#include "store/store_writer.h"

/* Locks the request's store, which must have something in it. */
int removal_open(struct request *request, struct store_writer **writer, struct error *err);
struct table *removal_table(struct document *doc);
/* Adds a row for each cluster among ROWS_SQL, a query with the table's columns. */
int removal_summarise(struct store_writer *writer, enum store_table table, const char *rows_sql,
                      const char *change, struct table *summary, struct error *err);
/* A query for the rows of FILES; NULL if there are none. */
const char *removal_rows_sql(const struct store_writer *writer, enum store_table table,
                             const store_files *files);
/* Returns 1 after --yes, or a yes at the terminal. Otherwise the document says that nothing was
 * changed, and has failed. */
int removal_confirm(const struct request *request, struct document *doc, const char *question,
                    struct error *err);
/* Commits, and notes any damaged table that went with it. */
int removal_commit(const struct request *request, struct store_writer *writer, struct document *doc,
                   struct error *err);

int undo_build(struct request *request, struct document *doc, struct error *err);

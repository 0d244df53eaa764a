/* Loads records of the model into a DuckDB table, a chunk at a time. */
#pragma once

#include "history/database.h"
#include "history/schema.h"

struct loader;

/* Creates the table NAME, in place of any other. The loader lives in the database's arena. */
int loader_open(struct database *database, const char *name, const struct record_type *type,
                struct loader **loader, struct error *err);
int loader_add(struct loader *loader, const void *record, struct error *err);
/* Makes all that was added visible to queries. */
int loader_flush(struct loader *loader, struct error *err);

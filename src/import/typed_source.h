/* A table from elsewhere, whose columns may be missing or of other types than ours. */
#pragma once

#include "base/buffer.h"
#include "engine/database.h"

struct source {
    struct database *database;
    const char *sql;       /* what follows FROM */
    struct table *columns; /* as DESCRIBE gives them */
};

/* Fills in the columns. */
int source_describe(struct source *source, struct error *err);
/* In any letter case. NULL if there is no such column. */
const char *source_column_type(const struct source *source, const char *name);
/* Adds to a SELECT list the column NAME as TYPE, whatever the source made of it. */
void source_add_column(const struct source *source, const char *name, const char *type,
                       struct buffer *sql);

/* Defines source_runs() over a source whose columns are named as the store's, and
 * window_source_runs() over WINDOW_SQL, which has the same columns. file_runs() and
 * window_file_runs() are the same, and stay so when repeated runs are merged. */
int source_define_runs(const struct source *source, const char *window_sql, struct error *err);

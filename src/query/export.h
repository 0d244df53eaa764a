/* Rows out of the history and into a file, streamed by DuckDB. */
#pragma once

#include "query/history.h"

#include <stdio.h>

enum export_layout { LAYOUT_MUSTER, LAYOUT_UNITY };
enum export_format { EXPORT_CSV, EXPORT_TSV, EXPORT_JSONL, EXPORT_PARQUET, EXPORT_DUCKDB };

struct export
{
    enum export_layout layout;
    enum export_format format;
};

/* Writes the selected runs to OUT, and counts them. */
int export_runs(struct history *history, const struct export *export, const struct config *config,
                FILE *out, int64_t *runs, struct error *err);
/* Writes each table of the DuckDB file at PATH as CSV into FOLDER, and adds a row of table, rows
 * and file to WRITTEN for each. */
int export_tables(struct database *database, const char *path, const char *folder,
                  struct table *written, struct error *err);

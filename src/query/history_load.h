/* Gives a history runs that are in no store. Call one of these before history_prepare(). */
#pragma once

#include "import/intake.h"
#include "query/history.h"

/* The runs that were sent to an intake without a store. */
int history_load_intake(struct history *history, struct intake *intake, struct error *err);
/* A DuckDB or Parquet file is queried where it lies; any other goes through the intake. */
int history_load_file(struct history *history, struct intake *intake, const char *path,
                      struct error *err);

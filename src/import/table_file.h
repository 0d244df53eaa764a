/* DuckDB and Parquet files, in the Unity layout or in muster's own, queried where they lie. */
#pragma once

#include "base/input.h"
#include "base/zone.h"
#include "engine/database.h"

/* Whether a file that starts so is one of the two. */
bool table_file_starts(const char *start, size_t length);
/* The input's own path; or, if it is gzipped or a pipe, a copy that lasts as long as the arena. */
int table_file_path(struct arena *arena, struct input *input, const struct config *config,
                    const char **path, struct error *err);
/* Opens it read-only, and defines source_runs() and window_source_runs() over it. ZONE is that of
 * the Unity layout's times. */
int table_file_attach(struct database *database, const char *path, const struct zone *zone,
                      struct error *err);

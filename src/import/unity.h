/* The layout of the Unity cluster's table of jobs. import/unity.sql says what its columns mean,
 * whether they come from DuckDB, Parquet or CSV. */
#pragma once

#include "import/typed_source.h"
#include "schedulers/feed.h"

/* Defines source_runs() and window_source_runs() over it. ZONE is that of its times. */
int unity_define_runs(const struct source *source, const struct zone *zone, struct error *err);
/* Returns 1; or 0, with nothing taken from the input, if it is not of this layout; or -1. */
int unity_read_csv(struct input *input, const struct reading *reading, const struct config *config,
                   struct run_sink *sink, struct error *err);

/* The Unity layout as CSV. import/unity.sql reads the same columns from DuckDB and Parquet. */
#pragma once

#include "schedulers/feed.h"

/* Returns 1; or 0, with nothing taken from the input, if it is not of this layout; or -1. */
int unity_read_csv(struct input *input, const struct reading *reading, struct run_sink *sink,
                   struct error *err);

/* Keeps a store's rollups (query/rollup.h) true to its runs. */
#pragma once

#include "store/store_writer.h"

/* Like store_writer_open(). Each commit then sums the files that are new, and all of a year whose
 * rollups are damaged, or were made by another release, configuration or time zone. */
int rollup_open_writer(struct arena *owner, const char *path, const struct config *config,
                       struct store_writer *writer, struct error *err);

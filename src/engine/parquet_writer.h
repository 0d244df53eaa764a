/* Records into Parquet files, several side by side: DuckDB gives each small file only one thread.
 */
#pragma once

#include "engine/loader.h"

struct parquet_file {
    const char *path;
    const struct record_type *type;
    const void *records; /* as for table_load() */
    size_t count;
};

/* Uses up to THREADS connections of its own to DATABASE. After a failure, any file may be partial.
 */
int parquet_write_all(const struct database *database, const struct parquet_file *files,
                      size_t count, size_t threads, struct error *err);

#include "engine/parquet_writer.h"

#include "base/asset.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <sys/param.h>

/* Each holds a whole file in memory. */
enum { MOST_THREADS = 4 };

struct queue {
    duckdb_database instance;
    const struct parquet_file *files;
    atomic_bool failed;
    struct error *err; /* belongs to whoever sets `failed` */
};

static int write_file(struct database *database, const struct parquet_file *file, struct error *err)
{
    if (table_load(database, "outgoing", file->type, file->records, file->count, err) < 0)
        return -1;
    return database_run(
        database, asset_text("engine/parquet_write.sql"),
        BINDINGS(BIND_TEXT("path", database_file_path(database->arena, file->path))), err);
}

static void work(void *context, struct arena *arena, size_t index)
{
    struct queue *queue = context;
    struct database database = {.arena = arena, .instance = queue->instance};
    struct error err;
    int rc;

    if (queue->failed)
        return;
    if (duckdb.connect(database.instance, &database.connection) == DuckDBError)
        rc = error_set(&err, "cannot connect to DuckDB");
    else
        rc = write_file(&database, &queue->files[index], &err);
    if (rc < 0 && !atomic_exchange(&queue->failed, true))
        *queue->err = err;
    duckdb.disconnect(&database.connection);
}

int parquet_write_all(const struct database *database, const struct parquet_file *files,
                      size_t count, size_t threads, struct error *err)
{
    struct queue queue = {database->instance, files, .err = err};
    struct arena *arena = arena_create();

    parallel_each(arena, MIN(threads, MOST_THREADS), count, work, &queue);
    arena_destroy(arena);
    return queue.failed ? -1 : 0;
}

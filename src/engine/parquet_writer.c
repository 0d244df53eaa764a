#include "engine/parquet_writer.h"

#include "base/asset.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

enum { MOST_THREADS = 4 };

struct queue {
    duckdb_database instance;
    const struct parquet_file *files;
    size_t count;
    atomic_size_t next;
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

static void *work(void *context)
{
    struct queue *queue = context;
    struct database database = {.arena = arena_create(), .instance = queue->instance};
    struct error err;
    size_t index;
    int rc = 0;

    if (duckdb_connect(database.instance, &database.connection) == DuckDBError)
        rc = error_set(&err, "cannot connect to DuckDB");
    while (rc == 0 && !queue->failed && (index = queue->next++) < queue->count)
        rc = write_file(&database, &queue->files[index], &err);
    if (rc < 0 && !atomic_exchange(&queue->failed, true))
        *queue->err = err;
    duckdb_disconnect(&database.connection);
    arena_destroy(database.arena);
    return NULL;
}

int parquet_write_all(const struct database *database, const struct parquet_file *files,
                      size_t count, size_t threads, struct error *err)
{
    struct queue queue = {database->instance, files, count, .err = err};
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;

    while (started + 1 < MIN(MIN(threads, count), MOST_THREADS) &&
           pthread_create(&helpers[started], NULL, work, &queue) == 0)
        started++;
    work(&queue);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return queue.failed ? -1 : 0;
}

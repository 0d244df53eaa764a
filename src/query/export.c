#include "query/export.h"

#include "base/asset.h"
#include "base/inputs_seen.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum { RELAY_BYTES = 1 << 16 };
/* For each thread; DuckDB would keep all that it wrote to a database. */
#define DATABASE_BYTES (64 * MIB)

static const char *const format_options[] = {
    [EXPORT_CSV] = "FORMAT csv",
    [EXPORT_TSV] = "FORMAT csv, DELIMITER '\t'",
    [EXPORT_JSONL] = "FORMAT json",
    [EXPORT_PARQUET] = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768",
};

struct relay {
    int from;
    FILE *to;
    int failure; /* an errno */
};

/* A terminal obeys control characters in a job's name. Those of UTF-8 are C2 80 to C2 9F. */
static void mask_controls(char *bytes, size_t length, unsigned char *previous)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];

        if (*previous == 0xC2 && byte < 0xA0)
            bytes[i] = (char)0xBF; /* an inverted question mark */
        else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F)
            bytes[i] = '?';
        *previous = byte;
    }
}

/* Closes its input at the end, or at a failure, which stops whoever writes to it. */
static void *relay_bytes(void *argument)
{
    struct relay *relay = argument;
    bool to_terminal = isatty(fileno(relay->to));
    unsigned char previous = 0;
    char bytes[RELAY_BYTES];
    ssize_t length;

    while (!relay->failure && (length = read(relay->from, bytes, sizeof(bytes))) != 0) {
        if (to_terminal && length > 0)
            mask_controls(bytes, (size_t)length, &previous);
        if (length < 0 ? errno != EINTR
                       : fwrite(bytes, 1, (size_t)length, relay->to) != (size_t)length)
            relay->failure = errno;
    }
    close(relay->from);
    return NULL;
}

static int relay_outcome(const struct relay *relay, struct error *err)
{
    errno = relay->failure;
    return relay->failure ? error_output(err) : 0;
}

static int run_counted(struct database *database, const char *sql, const struct binding *bindings,
                       int64_t *rows, struct error *err)
{
    struct table *count;

    if (database_table(database, sql, bindings, &count, err) < 0)
        return -1;
    *rows = table_integer(count, 0, "Count");
    return 0;
}

/* DuckDB writes only to paths, and would empty a file that OUT appends to. So it gets a pipe. */
static int copy_to_stream(struct database *database, const char *relation, const char *options,
                          FILE *out, int64_t *rows, struct error *err)
{
    struct relay relay = {.to = out};
    pthread_t thread;
    int ends[2], rc;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_system(err, "cannot make a pipe");
    relay.from = ends[0];
    errno = pthread_create(&thread, NULL, relay_bytes, &relay);
    if (errno) {
        error_system(err, "cannot start a thread");
        close(ends[0]);
        close(ends[1]);
        return -1;
    }
    rc = run_counted(database,
                     arena_printf(database->arena,
                                  "COPY (FROM %s) TO '/dev/fd/%d' (%s, USE_TMP_FILE false)",
                                  relation, ends[1], options),
                     NULL, rows, err);
    close(ends[1]);
    pthread_join(thread, NULL);
    return relay_outcome(&relay, err) < 0 ? -1 : rc;
}

/* RELATION as a spreadsheet may see it; needs define_guard(). */
static const char *guarded(struct arena *arena, const char *relation)
{
    return arena_printf(arena, "(SELECT guarded(COLUMNS(*)) FROM %s)", relation);
}

static int define_guard(struct database *database, struct error *err)
{
    return database_run(database, asset_text("query/export_guard.sql"), NULL, err);
}

/* A DuckDB file is not written front to back, so it is made aside and then passed on. */
static int copy_as_database(struct database *database, const char *table,
                            const struct config *config, FILE *out, int64_t *rows,
                            struct error *err)
{
    struct arena *arena = database->arena;
    struct relay relay = {.to = out};
    const char *fill = arena_printf(arena, "CREATE TABLE target.%s AS FROM exported", table);
    const char *folder, *path;

    if (folder_temporary(arena, config_text(config, "engine.temporary_dir", NULL), &folder, err) <
        0)
        return -1;
    path = arena_printf(arena, "%s/export.duckdb", folder);
    if (database_run(database,
                     arena_printf(arena, "ATTACH %s AS target (ROW_GROUP_SIZE 32768)",
                                  database_literal(arena, path)),
                     NULL, err) < 0 ||
        database_spill_sooner(database, config, DATABASE_BYTES, err) < 0 ||
        (run_counted(database, fill, NULL, rows, err) < 0 &&
         (!database_may_retry(database, config, err) ||
          run_counted(database, fill, NULL, rows, err) < 0)) ||
        database_run(database, "DETACH target", NULL, err) < 0)
        return -1;
    relay.from = open(path, O_RDONLY | O_CLOEXEC);
    if (relay.from < 0)
        return error_system(err, "cannot read '%s'", path);
    relay_bytes(&relay);
    return relay_outcome(&relay, err);
}

int export_runs(struct history *history, const struct export *export, const struct config *config,
                FILE *out, int64_t *runs, struct error *err)
{
    struct database *database = history->database;
    bool unity = export->layout == LAYOUT_UNITY, text = export->format <= EXPORT_JSONL;
    bool flat = export->format <= EXPORT_TSV;

    /* To keep the order, further threads would hold their files' rows in memory. */
    if (database_run(database, "SET threads = 1", NULL, err) < 0 ||
        define_guard(database, err) < 0 ||
        history_fill(history, "query/jobs_view.sql", NULL, NULL, err) < 0 ||
        history_fill(history,
                     unity  ? "query/export_unity.sql"
                     : flat ? "query/export_flat.sql"
                            : "query/export_muster.sql",
                     NULL, NULL, err) < 0)
        return -1;
    if (export->format == EXPORT_DUCKDB)
        return copy_as_database(database, unity ? "Jobs" : "jobs", config, out, runs, err);
    return copy_to_stream(
        database, flat ? guarded(database->arena, "exported") : "exported",
        arena_printf(database->arena, "%s%s", format_options[export->format],
                     text && !unity ? ", TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ'" : ""),
        out, runs, err);
}

static int export_table(struct database *database, const char *sql_name, const char *path,
                        int64_t *rows, struct error *err)
{
    struct arena *arena = database->arena;
    struct atomic_file file;

    if (output_file_open(arena, &file, path, 0666, err) < 0)
        return -1;
    if (copy_to_stream(database, guarded(arena, arena_printf(arena, "source.%s", sql_name)),
                       format_options[EXPORT_CSV], file.stream, rows, err) == 0)
        return atomic_file_commit(&file, err);
    atomic_file_abandon(&file);
    return error_prefix(err, "%s", path);
}

int export_tables(struct database *database, const char *path, const char *folder,
                  struct table *written, struct error *err)
{
    struct arena *arena = database->arena;
    struct table *tables;

    if (database_run(database,
                     arena_printf(arena, "ATTACH %s AS source (READ_ONLY, TYPE duckdb)",
                                  database_literal(arena, database_file_path(arena, path))),
                     NULL, err) < 0 ||
        database_table(database, asset_text("query/export_tables.sql"), NULL, &tables, err) < 0)
        return error_prefix(err, "cannot read '%s' as a DuckDB file", path);
    if (define_guard(database, err) < 0 || folder_make(arena, folder, 0777, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(tables); row++) {
        const char *file = arena_printf(arena, "%s/%s", folder, table_text(tables, row, "file"));
        int64_t rows = 0;

        if (export_table(database, table_text(tables, row, "sql_name"), file, &rows, err) < 0)
            return -1;
        table_put_text(written, table_text(tables, row, "name"));
        table_put_integer(written, rows);
        table_put_text(written, file);
    }
    return 0;
}

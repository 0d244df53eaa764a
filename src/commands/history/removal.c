#include "commands/history/removal.h"

#include "base/text.h"
#include "query/rollup_writer.h"
#include "request/history_source.h"
#include "request/output.h"

#include <unistd.h>

static const struct column columns[] = {
    {"change", COLUMN_TEXT, 0, "'removed', or 'restored' to what it was before an ingest"},
    {"table", COLUMN_TEXT, 0, "the store's table"},
    {"cluster", COLUMN_TEXT, COLUMN_OPTIONAL, "the cluster, where the source names it"},
    {"rows", COLUMN_COUNT, 0, "runs, or rows of another table"},
    {"users", COLUMN_COUNT, COLUMN_OPTIONAL, "the people whose runs they are"},
    {"first_time", COLUMN_TIME, COLUMN_OPTIONAL, "the first start among those runs"},
    {"last_time", COLUMN_TIME, COLUMN_OPTIONAL, "their last end"},
    {"cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "the CPU hours that they record"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "the GPU hours that they record"},
};

int removal_open(struct request *request, struct store_writer **writer, struct error *err)
{
    struct store store;
    const char *path;

    *writer = ARENA_NEW(request->arena, struct store_writer);
    if (request->demo_store)
        return error_usage(err, "the demo's store stays as it is");
    if (request_store_path(request, &path, err) < 0 ||
        store_open(request->arena, path, &store, err) < 0)
        return -1;
    if (!store.exists && !store.undo)
        return error_set(err, "no history in '%s'", path);
    return rollup_open_writer(request->arena, path, request->config, *writer, err);
}

struct table *removal_table(struct document *doc)
{
    return DOCUMENT_TABLE(doc, "changes", columns);
}

int removal_summarise(struct store_writer *writer, enum store_table table, const char *rows_sql,
                      const char *change, struct table *summary, struct error *err)
{
    const char *figures =
        table == STORE_RUNS
            ? "count(DISTINCT \"user\") AS users, min(coalesce(start_time, submit_time)) AS "
              "first_time, "
              "max(coalesce(end_time, start_time, submit_time)) AS last_time, "
              "sum(cpus * (elapsed_s / 3600)) AS cpu_hours, sum(gpus * (elapsed_s / 3600)) AS "
              "gpu_hours"
            : "NULL::BIGINT AS users, NULL::TIMESTAMP AS first_time, NULL::TIMESTAMP AS last_time, "
              "NULL::DOUBLE AS cpu_hours, NULL::DOUBLE AS gpu_hours";
    const char *sql = arena_printf(
        writer->arena,
        "SELECT $change::VARCHAR AS change, $name::VARCHAR AS \"table\", %s AS cluster, count(*) "
        "AS rows, %s "
        "FROM (%s) GROUP BY 3 ORDER BY 3",
        schema_has_column(table, "cluster") ? "cluster" : "NULL::VARCHAR", figures, rows_sql);

    return database_fill(
        writer->database, sql,
        BINDINGS(BIND_TEXT("change", change), BIND_TEXT("name", store_schemas[table].name)),
        summary, err);
}

const char *removal_rows_sql(const struct store_writer *writer, enum store_table table,
                             const store_files *files)
{
    struct arena *arena = writer->arena;
    text_list paths = {0};

    VECTOR_EACH (file, *files)
        *VECTOR_PUSH(arena, paths) = database_literal(
            arena,
            database_file_pattern(arena, store_file_path(arena, &writer->store, file->name)));
    return paths.count
               ? store_rows_sql(arena, table,
                                arena_printf(arena, "[%s]", text_join(arena, &paths, ", ")), false)
               : NULL;
}

int removal_confirm(const struct request *request, struct document *doc, const char *question,
                    struct error *err)
{
    char answer[16];

    if (args_switch(&request->args, "yes"))
        return 1;
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        if (output_to_person(doc, err) < 0)
            return -1;
        fprintf(stderr, "\n%s [y/N] ", question);
        if (fgets(answer, sizeof(answer), stdin) &&
            text_in_list("y,Y,yes,Yes,YES", text_trim(answer))) {
            if (isatty(STDOUT_FILENO) && !args_given(&request->args, "output"))
                doc->main_table->detail = true; /* it is on the screen already */
            return 1;
        }
        return error_set(err, "nothing was changed");
    }
    document_note(doc, "Nothing was changed: add --yes to confirm.");
    doc->failed = true;
    return 0;
}

int removal_commit(const struct request *request, struct store_writer *writer, struct document *doc,
                   struct error *err)
{
    int rc = store_commit(writer, request->now, err);

    VECTOR_EACH (loss, writer->losses)
        document_note(doc, "%s", *loss);
    return rc;
}

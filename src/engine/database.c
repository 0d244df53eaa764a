#include "engine/database.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/result.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_THREADS = 4, MICROSECONDS = 1000000 };
#define DEFAULT_MEMORY_BYTES (2 * GIB)

const struct config_key database_config_keys[] = {
    {"engine.threads", CONFIG_INTEGER, "threads for queries (the cores, 4 at most)"},
    {"engine.memory", CONFIG_BYTES, "memory for queries, beyond which they spill to disk (2G)"},
    {"engine.temporary_dir", CONFIG_TEXT, "where the private spill folder goes (TMPDIR)"},
    {0},
};

int database_error(const char *message, struct error *err)
{
    if (!message)
        return error_set(err, "DuckDB failed without a reason");
    return error_set(err, "%.*s", (int)strcspn(message, "\n"), message);
}

static void close_database(void *resource)
{
    struct database *database = resource;

    duckdb.disconnect(&database->connection);
    duckdb.close(&database->instance);
}

size_t database_threads(const struct config *config)
{
    int64_t usual = MIN(sysconf(_SC_NPROCESSORS_ONLN), MOST_THREADS);

    return (size_t)MAX(config_integer(config, "engine.threads", usual), 1);
}

static int start_instance(struct database *database, const struct config *config,
                          const char *spill_dir, struct error *err)
{
    int64_t memory_bytes = config_integer(config, "engine.memory", DEFAULT_MEMORY_BYTES);
    const char *const settings[][2] = {
        {"threads", arena_printf(database->arena, "%zu", database_threads(config))},
        {"memory_limit", arena_printf(database->arena, "%" PRId64 "B", memory_bytes)},
        {"temp_directory", spill_dir},
        {"enable_external_file_cache", "false"}, /* the kernel has one */
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
    };
    duckdb_config options;
    char *message = NULL;
    int rc = 0;

    duckdb.create_config(&options);
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(settings); i++) {
        if (duckdb.set_config(options, settings[i][0], settings[i][1]) == DuckDBError)
            rc = error_set(err, "DuckDB refuses %s=%s", settings[i][0], settings[i][1]);
    }
    if (rc == 0 && duckdb.open_ext(NULL, &database->instance, options, &message) == DuckDBError)
        rc = database_error(message, err);
    duckdb.free(message);
    duckdb.destroy_config(&options);
    return rc;
}

int database_open(struct arena *arena, const struct config *config, struct database **database,
                  struct error *err)
{
    struct database *opened = ARENA_NEW(arena, struct database);
    const char *spill_dir;

    opened->arena = arena;
    if (libduckdb_load(err) < 0 ||
        folder_temporary(arena, config_text(config, "engine.temporary_dir", NULL), &spill_dir,
                         err) < 0)
        return -1;
    arena_defer(arena, close_database, opened);
    if (start_instance(opened, config, spill_dir, err) < 0)
        return -1;
    if (duckdb.connect(opened->instance, &opened->connection) == DuckDBError)
        return error_set(err, "cannot connect to DuckDB");
    *database = opened;
    return 0;
}

static int limit_memory(struct database *database, int64_t bytes, struct error *err)
{
    return database_run(database,
                        arena_printf(database->arena, "SET memory_limit = '%" PRId64 "B'", bytes),
                        NULL, err);
}

bool database_may_retry(struct database *database, const struct config *config,
                        const struct error *failure)
{
    struct error ignored;

    return strstr(failure->text, "Out of Memory") &&
           limit_memory(database, config_integer(config, "engine.memory", DEFAULT_MEMORY_BYTES),
                        &ignored) == 0;
}

int database_spill_sooner(struct database *database, const struct config *config,
                          int64_t thread_bytes, struct error *err)
{
    int64_t bytes = thread_bytes * (int64_t)MAX(database_threads(config), 2);

    if (config_get(config, "engine.memory") || bytes > DEFAULT_MEMORY_BYTES)
        return 0;
    /* Otherwise DuckDB keeps hundreds of megabytes that it has freed. */
    if (database_run(database,
                     "SET allocator_flush_threshold = '4MB';"
                     "SET allocator_bulk_deallocation_flush_threshold = '4MB'",
                     NULL, err) < 0)
        return -1;
    return limit_memory(database, bytes, err);
}

static duckdb_value list_value(struct arena *arena, const text_list *list)
{
    duckdb_logical_type type = duckdb.create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_value *items = ARENA_ARRAY(arena, duckdb_value, list->count + 1);
    duckdb_value value;

    for (size_t i = 0; i < list->count; i++)
        items[i] = duckdb.create_varchar(utf8_repair(arena, list->items[i]));
    value = duckdb.create_list_value(type, items, list->count);
    for (size_t i = 0; i < list->count; i++)
        duckdb.destroy_value(&items[i]);
    duckdb.destroy_logical_type(&type);
    return value;
}

static duckdb_value bound_value(struct arena *arena, const struct binding *binding)
{
    if (binding->list)
        return list_value(arena, binding->list);
    if (!cell_is_known(&(struct column){.type = binding->type}, binding->value))
        return duckdb.create_null_value();
    switch (binding->type) {
    case COLUMN_TEXT:
        return duckdb.create_varchar(utf8_repair(arena, binding->value.text));
    case COLUMN_BOOLEAN:
        return duckdb.create_bool(binding->value.integer != 0);
    case COLUMN_TIME:
        return duckdb.create_timestamp((duckdb_timestamp){binding->value.integer * MICROSECONDS});
    case COLUMN_NUMBER:
        return duckdb.create_double(binding->value.real);
    default:
        return duckdb.create_int64(binding->value.integer);
    }
}

static int bind_all(struct arena *arena, duckdb_prepared_statement statement,
                    const struct binding *bindings, struct error *err)
{
    int rc = 0;

    for (idx_t index = 1; rc == 0 && index <= duckdb.nparams(statement); index++) {
        const char *name = duckdb.parameter_name(statement, index);
        const struct binding *binding = bindings;

        while (binding && binding->name && !text_equal(binding->name, name))
            binding++;
        if (binding && binding->name) {
            duckdb_value value = bound_value(arena, binding);

            duckdb.bind_value(statement, index, value);
            duckdb.destroy_value(&value);
        } else {
            rc = error_set(err, "the query's parameter $%s has no value", name);
        }
        duckdb.free((void *)name);
    }
    return rc;
}

static int execute(struct database *database, duckdb_extracted_statements statements, idx_t index,
                   const struct binding *bindings, duckdb_result *result, struct error *err)
{
    duckdb_prepared_statement statement = NULL;
    int rc;

    if (duckdb.prepare_extracted_statement(database->connection, statements, index, &statement) ==
        DuckDBError)
        rc = database_error(duckdb.prepare_error(statement), err);
    else
        rc = bind_all(database->arena, statement, bindings, err);
    if (rc == 0 && duckdb.execute_prepared(statement, result) == DuckDBError) {
        rc = database_error(duckdb.result_error(result), err);
        duckdb.destroy_result(result);
    }
    duckdb.destroy_prepare(&statement);
    return rc;
}

int database_query(struct database *database, const char *sql, const struct binding *bindings,
                   duckdb_result *result, struct error *err)
{
    duckdb_extracted_statements statements = NULL;
    idx_t count = duckdb.extract_statements(database->connection, sql, &statements);
    int rc = count ? 0 : database_error(duckdb.extract_statements_error(statements), err);

    for (idx_t index = 0; rc == 0 && index < count; index++) {
        if (index)
            duckdb.destroy_result(result);
        rc = execute(database, statements, index, bindings, result, err);
    }
    duckdb.destroy_extracted(&statements);
    return rc;
}

int database_stream(struct database *database, const char *sql, const struct binding *bindings,
                    duckdb_result *result, struct error *err)
{
    duckdb_prepared_statement statement = NULL;
    int rc;

    if (duckdb.prepare(database->connection, sql, &statement) == DuckDBError)
        rc = database_error(duckdb.prepare_error(statement), err);
    else
        rc = bind_all(database->arena, statement, bindings, err);
    if (rc == 0 && duckdb.execute_prepared_streaming(statement, result) == DuckDBError) {
        rc = database_error(duckdb.result_error(result), err);
        duckdb.destroy_result(result);
    }
    duckdb.destroy_prepare(&statement);
    return rc;
}

int database_fill(struct database *database, const char *sql, const struct binding *bindings,
                  struct table *table, struct error *err)
{
    duckdb_result result;
    int rc;

    if (database_query(database, sql, bindings, &result, err) < 0)
        return -1;
    rc = table ? result_fill(&result, table, err) : 0;
    duckdb.destroy_result(&result);
    return rc;
}

int database_table(struct database *database, const char *sql, const struct binding *bindings,
                   struct table **table, struct error *err)
{
    duckdb_result result;
    int rc;

    if (database_query(database, sql, bindings, &result, err) < 0)
        return -1;
    rc = result_table(database->arena, &result, table, err);
    duckdb.destroy_result(&result);
    return rc;
}

int database_run(struct database *database, const char *sql, const struct binding *bindings,
                 struct error *err)
{
    return database_fill(database, sql, bindings, NULL, err);
}

const char *database_file_path(struct arena *arena, const char *path)
{
    return *path == '/' ? path : arena_printf(arena, "./%s", path);
}

const char *database_file_pattern(struct arena *arena, const char *path)
{
    struct buffer pattern = {0};

    for (path = database_file_path(arena, path); *path; path++) {
        if (strchr("*?[", *path))
            buffer_printf(&pattern, "[%c]", *path);
        else
            buffer_add_char(&pattern, *path);
    }
    return buffer_finish(&pattern, arena);
}

const char *database_literal(struct arena *arena, const char *text)
{
    struct buffer literal = {0};

    buffer_add_char(&literal, '\'');
    for (; *text; text++)
        buffer_add(&literal, *text == '\'' ? "''" : text, 1 + (*text == '\''));
    buffer_add_char(&literal, '\'');
    return buffer_finish(&literal, arena);
}

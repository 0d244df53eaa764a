#include "import/table_file.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "store/schema.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MICROSECONDS = 1000000, DUCKDB_MAGIC_AT = 8 };

static const struct {
    const char *name, *type;
} unity_columns[] = {
    {"JobID", "BIGINT"},
    {"ArrayID", "BIGINT"},
    {"IsArray", "BOOLEAN"},
    {"JobName", "VARCHAR"},
    {"Account", "VARCHAR"},
    {"User", "VARCHAR"},
    {"QOS", "VARCHAR"},
    {"Partition", "VARCHAR"},
    {"Interactive", "VARCHAR"},
    {"Preempted", "BOOLEAN"},
    {"Status", "VARCHAR"},
    {"ExitCode", "VARCHAR"},
    {"Constraints", "VARCHAR[]"},
    {"SubmitTime", "TIMESTAMP"},
    {"StartTime", "TIMESTAMP"},
    {"EndTime", "TIMESTAMP"},
    {"Elapsed", "BIGINT"},
    {"TimeLimit", "BIGINT"},
    {"Nodes", "VARCHAR"},
    {"NodeList", "VARCHAR[]"},
    {"CPUs", "BIGINT"},
    {"Memory", "BIGINT"},
    {"GPUMemUsage", "DOUBLE"},
    {"CPUMemUsage", "DOUBLE"},
    {"GPUComputeUsage", "DOUBLE"},
    {"CPUComputeUsage", "DOUBLE"},
};

/* The table in a file, as SQL and as DESCRIBE gives it. */
struct source {
    struct database *database;
    const char *sql;
    struct table *columns;
};

static bool is_duckdb(const char *start, size_t length)
{
    return length >= DUCKDB_MAGIC_AT + 5 && memcmp(start + DUCKDB_MAGIC_AT, "DUCK", 4) == 0 &&
           start[DUCKDB_MAGIC_AT + 7] == '\0';
}

bool table_file_starts(const char *start, size_t length)
{
    return length > 16 && (is_duckdb(start, length) || memcmp(start, "PAR1", 4) == 0);
}

int table_file_path(struct arena *arena, struct input *input, const struct config *config,
                    const char **path, struct error *err)
{
    struct atomic_file copy;
    const char *folder, *bytes;
    size_t length;

    *path = input_plain_path(input);
    if (*path)
        return 0;
    if (folder_temporary(arena, config_text(config, "engine.temporary_dir", NULL), &folder, err) <
        0)
        return -1;
    *path = arena_printf(arena, "%s/input", folder);
    if (atomic_file_open(arena, &copy, *path, 0600, err) < 0)
        return -1;
    do {
        if (input_peek(input, 1, &bytes, &length, err) < 0) {
            atomic_file_abandon(&copy);
            return -1;
        }
        input_skip(input, length);
    } while (length && fwrite(bytes, 1, length, copy.stream) == length);
    return atomic_file_commit(&copy, err);
}

static int attach_database(struct source *source, const char *path, struct error *err)
{
    struct arena *arena = source->database->arena;
    struct table *names;

    if (database_run(source->database,
                     arena_printf(arena, "ATTACH %s AS source (READ_ONLY, TYPE duckdb)",
                                  database_literal(arena, database_file_path(arena, path))),
                     NULL, err) < 0 ||
        database_table(source->database, asset_text("import/table_file_tables.sql"), NULL, &names,
                       err) < 0)
        return -1;
    if (!table_rows(names))
        return error_set(err, "it is a DuckDB database without a table of jobs");
    source->sql = arena_printf(arena, "source.%s", table_text(names, 0, "name"));
    return 0;
}

static int open_source(struct source *source, const char *path, struct error *err)
{
    struct arena *arena = source->database->arena;
    char start[DUCKDB_MAGIC_AT + 8] = {0};
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(start, 1, sizeof(start), file) : 0;

    if (!file)
        return error_system(err, "cannot read it");
    fclose(file);
    source->sql = arena_printf(arena, "read_parquet(%s, hive_partitioning = false)",
                               database_literal(arena, database_file_pattern(arena, path)));
    if (is_duckdb(start, length) && attach_database(source, path, err) < 0)
        return -1;
    return database_table(source->database, arena_printf(arena, "DESCRIBE FROM %s", source->sql),
                          NULL, &source->columns, err);
}

/* NULL if there is no such column. */
static const char *type_of(const struct source *source, const char *name)
{
    for (size_t row = 0; row < table_rows(source->columns); row++) {
        if (strcasecmp(table_text(source->columns, row, "column_name"), name) == 0)
            return table_text(source->columns, row, "column_type");
    }
    return NULL;
}

/* Adds the column NAME as TYPE, whatever the file made of it. */
static void add_column(const struct source *source, const char *name, const char *type,
                       struct buffer *sql)
{
    const char *found = type_of(source, name);

    buffer_separate(sql, ", ");
    if (!found)
        buffer_printf(sql, "NULL::%s", type);
    else if (text_equal(found, "TIMESTAMP WITH TIME ZONE"))
        buffer_printf(sql, "make_timestamp(epoch_us(\"%s\"))", name);
    else if (text_equal(found, "INTERVAL"))
        buffer_printf(sql, "epoch(\"%s\")::BIGINT%s", name,
                      text_equal(name, "TimeLimit") ? " // 60" : "");
    else if (text_equal(found, "VARCHAR") && text_starts(type, "STRUCT"))
        buffer_printf(sql, "\"%s\"::JSON::%s", name, type);
    else if (text_equal(found, "VARCHAR") && text_equal(type, "VARCHAR[]"))
        buffer_printf(sql, "coalesce(TRY_CAST(\"%s\" AS VARCHAR[]), string_split(\"%s\", ','))",
                      name, name);
    else
        buffer_printf(sql, "\"%s\"::%s", name, type);
    buffer_printf(sql, " AS \"%s\"", name);
}

static int define_plain(const struct source *source, struct error *err)
{
    struct arena *arena = source->database->arena;
    struct buffer columns = {0};

    for (const struct field *field = run_type.fields; field < fields_end(&run_type); field++)
        add_column(source, field->name, field_type_sql(arena, field), &columns);
    return database_run(
        source->database,
        arena_printf(arena,
                     "CREATE MACRO source_runs() AS TABLE SELECT %s FROM %s;"
                     "CREATE MACRO window_source_runs() AS TABLE FROM source_runs()",
                     buffer_finish(&columns, arena), source->sql),
        NULL, err);
}

/* Older files list the types, in our own exports once for each GPU; newer ones count them. */
static const char *gpu_type_columns(const char *type)
{
    if (type && text_starts(type, "MAP"))
        return "map_keys(GPUType)[1]::VARCHAR AS first_gpu_type, counted_types(GPUType)";
    if (type && text_ends(type, "[]"))
        return "GPUType[1]::VARCHAR AS first_gpu_type, listed_types(GPUType, GPUs)";
    if (type && text_starts(type, "STRUCT"))
        return "map_keys(present_types(GPUType))[1] AS first_gpu_type, "
               "counted_types(present_types(GPUType))";
    if (type)
        return "first_word(GPUType::VARCHAR) AS first_gpu_type, no_types()";
    return "NULL::VARCHAR AS first_gpu_type, no_types()";
}

static void find_moments(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct zone *zone = duckdb_scalar_function_get_extra_info(info);
    duckdb_vector walls = duckdb_data_chunk_get_vector(input, 0);
    duckdb_vector bounds = duckdb_data_chunk_get_vector(input, 1);
    const int64_t *wall = duckdb_vector_get_data(walls), *bound = duckdb_vector_get_data(bounds);
    uint64_t *has_wall = duckdb_vector_get_validity(walls);
    uint64_t *has_bound = duckdb_vector_get_validity(bounds);
    int64_t *moment = duckdb_vector_get_data(output);
    idx_t rows = duckdb_data_chunk_get_size(input);

    duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < rows; row++) {
        struct moments time = MOMENTS_OF(UNKNOWN);
        bool is_late;

        if (duckdb_validity_row_is_valid(has_wall, row))
            time = zone_moments(zone, wall[row] / MICROSECONDS);
        is_late = time.early != time.late && duckdb_validity_row_is_valid(has_bound, row) &&
                  time.early < bound[row] / MICROSECONDS;
        moment[row] = known_product(is_late ? time.late : time.early, MICROSECONDS);
        if (!known(moment[row]))
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
    }
}

static int define_moment(const struct source *source, const struct zone *zone, struct error *err)
{
    duckdb_scalar_function function;
    duckdb_logical_type time;
    duckdb_state state;

    if (zone_is_utc(zone) || text_equal(type_of(source, "StartTime"), "TIMESTAMP WITH TIME ZONE"))
        return database_run(source->database, "CREATE MACRO moment(wall, earliest) AS wall", NULL,
                            err);
    time = duckdb_create_logical_type(DUCKDB_TYPE_TIMESTAMP);
    function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, "moment");
    duckdb_scalar_function_add_parameter(function, time);
    duckdb_scalar_function_add_parameter(function, time);
    duckdb_scalar_function_set_return_type(function, time);
    duckdb_scalar_function_set_special_handling(function);
    duckdb_scalar_function_set_extra_info(function, (void *)zone, NULL);
    duckdb_scalar_function_set_function(function, find_moments);
    state = duckdb_register_scalar_function(source->database->connection, function);
    duckdb_destroy_scalar_function(&function);
    duckdb_destroy_logical_type(&time);
    return state == DuckDBError ? error_set(err, "DuckDB refuses the time zone") : 0;
}

static int define_unity(const struct source *source, const struct zone *zone, struct error *err)
{
    struct arena *arena = source->database->arena;
    const char *end_type = type_of(source, "EndTime");
    struct buffer columns = {0};

    for (size_t i = 0; i < ARRAY_LEN(unity_columns); i++)
        add_column(source, unity_columns[i].name, unity_columns[i].type, &columns);
    buffer_printf(&columns,
                  ", %s AS GPUs, %s AS mixed_gpu_types, %s AS has_interactive, %s AS stored_end",
                  type_of(source, "GPUs") ? "coalesce(GPUs::BIGINT, 0)" : "NULL::BIGINT",
                  gpu_type_columns(type_of(source, "GPUType")),
                  type_of(source, "Interactive") ? "true" : "false",
                  end_type && text_in_list("TIMESTAMP,TIMESTAMP_NS", end_type) ? "EndTime"
                                                                               : "NULL::TIMESTAMP");
    if (database_run(source->database, asset_text("import/unity_gpu_types.sql"), NULL, err) < 0 ||
        database_run(source->database,
                     arena_printf(arena, "CREATE MACRO unity_jobs() AS TABLE SELECT %s FROM %s",
                                  buffer_finish(&columns, arena), source->sql),
                     NULL, err) < 0 ||
        define_moment(source, zone, err) < 0)
        return -1;
    return database_run(source->database, asset_text("import/unity.sql"), NULL, err);
}

int table_file_attach(struct database *database, const char *path, const struct zone *zone,
                      struct error *err)
{
    struct source source = {database};

    if (open_source(&source, path, err) < 0)
        return -1;
    if (type_of(&source, "id") && type_of(&source, "source_id"))
        return define_plain(&source, err);
    if (type_of(&source, "JobID"))
        return define_unity(&source, zone, err);
    return error_set(err, "it is a Parquet file, but has no JobID and is no export of muster");
}

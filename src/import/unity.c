#include "import/unity.h"

#include "base/asset.h"
#include "base/text.h"
#include "engine/loader.h"
#include "engine/sql_function.h"
#include "import/text_table.h"
#include "store/schema.h"

enum { MICROSECONDS = 1000000, ROWS_AT_ONCE = 50000 };

/* The members are named as the columns are. In CSV, lists are text. */
struct unity_job {
    const char *JobName, *Account, *User, *QOS, *Partition, *Interactive, *Status, *ExitCode,
        *Constraints, *Nodes, *NodeList, *GPUType;
    int64_t JobID, ArrayID, Elapsed, TimeLimit, CPUs, Memory, GPUs;
    int64_t SubmitTime, StartTime, EndTime;
    enum truth IsArray, Preempted;
    double GPUMemUsage, CPUMemUsage, GPUComputeUsage, CPUComputeUsage;
};

static const struct field unity_job_fields[] = {
    FIELD(unity_job, JobID, INTEGER),
    FIELD(unity_job, ArrayID, INTEGER),
    FIELD(unity_job, IsArray, TRUTH),
    FIELD(unity_job, JobName, TEXT),
    FIELD(unity_job, Account, TEXT),
    FIELD(unity_job, User, TEXT),
    FIELD(unity_job, QOS, TEXT),
    FIELD(unity_job, Partition, TEXT),
    FIELD(unity_job, Interactive, TEXT),
    FIELD(unity_job, Preempted, TRUTH),
    FIELD(unity_job, Status, TEXT),
    FIELD(unity_job, ExitCode, TEXT),
    FIELD(unity_job, Constraints, TEXT),
    FIELD(unity_job, SubmitTime, TIME),
    FIELD(unity_job, StartTime, TIME),
    FIELD(unity_job, EndTime, TIME),
    FIELD(unity_job, Elapsed, INTEGER),
    FIELD(unity_job, TimeLimit, INTEGER),
    FIELD(unity_job, Nodes, TEXT),
    FIELD(unity_job, NodeList, TEXT),
    FIELD(unity_job, CPUs, INTEGER),
    FIELD(unity_job, Memory, INTEGER),
    FIELD(unity_job, GPUs, INTEGER),
    FIELD(unity_job, GPUType, TEXT),
    FIELD(unity_job, GPUMemUsage, REAL),
    FIELD(unity_job, CPUMemUsage, REAL),
    FIELD(unity_job, GPUComputeUsage, REAL),
    FIELD(unity_job, CPUComputeUsage, REAL),
};
static const struct record_type unity_job_type = RECORD_TYPE(unity_job);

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
        return "written_first_type(GPUType::VARCHAR) AS first_gpu_type, "
               "written_types(GPUType::VARCHAR, GPUs)";
    return "NULL::VARCHAR AS first_gpu_type, no_types()";
}

static void find_moments(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct zone *zone = duckdb.scalar_function_get_extra_info(info);
    duckdb_vector walls = duckdb.data_chunk_get_vector(input, 0);
    duckdb_vector bounds = duckdb.data_chunk_get_vector(input, 1);
    const int64_t *wall = duckdb.vector_get_data(walls), *bound = duckdb.vector_get_data(bounds);
    uint64_t *has_wall = duckdb.vector_get_validity(walls);
    uint64_t *has_bound = duckdb.vector_get_validity(bounds);
    int64_t *moment = duckdb.vector_get_data(output);
    idx_t rows = duckdb.data_chunk_get_size(input);

    duckdb.vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < rows; row++) {
        struct moments time = MOMENTS_OF(UNKNOWN);
        bool is_late;

        if (duckdb.validity_row_is_valid(has_wall, row))
            time = zone_moments(zone, wall[row] / MICROSECONDS);
        is_late = time.early != time.late && duckdb.validity_row_is_valid(has_bound, row) &&
                  time.early < bound[row] / MICROSECONDS;
        moment[row] = known_product(is_late ? time.late : time.early, MICROSECONDS);
        if (!known(moment[row]))
            duckdb.validity_set_row_invalid(duckdb.vector_get_validity(output), row);
    }
}

static int define_moment(const struct source *source, const struct zone *zone, struct error *err)
{
    struct sql_function function = {
        .name = "moment", .call = find_moments, .context = (void *)zone, .takes_null = true};
    int rc;

    if (zone_is_utc(zone) ||
        text_equal(source_column_type(source, "StartTime"), "TIMESTAMP WITH TIME ZONE"))
        return database_run(source->database, "CREATE MACRO moment(wall, earliest) AS wall", NULL,
                            err);
    function.result = duckdb.create_logical_type(DUCKDB_TYPE_TIMESTAMP);
    function.parameters[0] = function.parameters[1] = function.result;
    rc = sql_function_register(source->database, &function, err);
    duckdb.destroy_logical_type(&function.result);
    return rc;
}

static void add_typed_column(const struct source *source, const struct field *field,
                             struct buffer *columns)
{
    bool is_list = text_in_list("Constraints,NodeList", field->name);

    if (is_list && text_equal(source_column_type(source, field->name), "VARCHAR"))
        buffer_printf(columns, ", written_items(\"%s\") AS \"%s\"", field->name, field->name);
    else if (!text_in_list("GPUs,GPUType", field->name))
        source_add_column(source, field->name,
                          is_list ? "VARCHAR[]" : field_type_sql(source->database->arena, field),
                          columns);
}

int unity_define_runs(const struct source *source, const struct zone *zone, struct error *err)
{
    struct arena *arena = source->database->arena;
    const char *end_type = source_column_type(source, "EndTime");
    struct source runs = {source->database, "unity_runs(NULL::TIMESTAMP)"};
    struct buffer columns = {0};

    for (size_t i = 0; i < ARRAY_LEN(unity_job_fields); i++)
        add_typed_column(source, &unity_job_fields[i], &columns);
    buffer_printf(&columns,
                  ", %s AS GPUs, %s AS mixed_gpu_types, %s AS has_interactive, %s AS stored_end, "
                  "%s AS scheduler",
                  source_column_type(source, "GPUs") ? "coalesce(GPUs::BIGINT, 0)" : "NULL::BIGINT",
                  gpu_type_columns(source_column_type(source, "GPUType")),
                  source_column_type(source, "Interactive") ? "true" : "false",
                  end_type && text_in_list("TIMESTAMP,TIMESTAMP_NS", end_type) ? "EndTime"
                                                                               : "NULL::TIMESTAMP",
                  database_literal(arena, scheduler_of_layout("unity")->name));
    if (database_run(source->database,
                     arena_printf(arena, "%s CREATE MACRO unity_jobs() AS TABLE SELECT %s FROM %s",
                                  asset_text("import/unity_gpu_types.sql"),
                                  buffer_finish(&columns, arena), source->sql),
                     NULL, err) < 0 ||
        define_moment(source, zone, err) < 0)
        return -1;
    if (database_run(source->database, asset_text("import/unity.sql"), NULL, err) < 0 ||
        source_describe(&runs, err) < 0)
        return -1;
    return source_define_runs(&runs,
                              "unity_runs(struct_extract(getvariable('selection'), 'since'))", err);
}

/* Rows of CSV gather in a table with the file's columns, which is then read like any other. */
struct csv_rows {
    struct run_relay relay; /* first, so that add_row() finds the rest */
    const struct config *config;
    const struct zone *zone;
    struct arena *arena, *rows_arena;
    struct source source;
    VECTOR(struct field) fields;
    VECTOR(struct unity_job *) rows;
    struct unity_job row; /* the one being read */
};

static int read_row(const struct csv_row *row, struct run *run, struct error *err)
{
    struct csv_rows *csv = (struct csv_rows *)row->sink;
    bool is_first = !csv->fields.count;

    for (size_t i = 0; is_first && i < ARRAY_LEN(unity_job_fields); i++) {
        if (csv_row_has(row, i))
            *VECTOR_PUSH(csv->arena, csv->fields) = unity_job_fields[i];
    }
    record_clear(&unity_job_type, &csv->row);
    for (size_t i = 0; i < ARRAY_LEN(unity_job_fields); i++) {
        const struct field *field = &unity_job_fields[i];
        const char *text = text_equal(field->name, "JobName") ? csv_field(row->csv, row->columns[i])
                                                              : csv_row_text(row, i);
        int64_t *time = (int64_t *)(void *)((char *)&csv->row + field->offset);

        if (!text || (text_equal(field->name, "ArrayID") && text_equal(text, "-1")))
            continue;
        if (record_read_cell(row, &unity_job_type, i, &csv->row, err) < 0)
            return -1;
        if (field->type == FIELD_TIME && known(*time)) /* the layout's times are local */
            *time += zone_offset_s(csv->zone, *time);
    }
    run->id = csv_row_text(row, 0);
    return 0;
}

static int pass_on(void *sink, const void *run, struct error *err)
{
    struct run typed = *(const struct run *)run;

    typed.line = UNKNOWN;
    return ((struct run_sink *)sink)->add(sink, &typed, err);
}

static int flush_rows(struct csv_rows *csv, struct error *err)
{
    const struct record_type type = {csv->fields.items, csv->fields.count, unity_job_type.bytes};
    struct source *source = &csv->source;
    bool is_first = !source->database;

    if ((is_first && database_open(csv->arena, csv->config, &source->database, err) < 0) ||
        table_load(source->database, source->sql, &type, csv->rows.items, csv->rows.count, err) <
            0 ||
        (is_first &&
         (source_describe(source, err) < 0 || unity_define_runs(source, csv->zone, err) < 0)))
        return -1;
    csv->rows.count = 0;
    arena_reset(csv->rows_arena);
    return query_unload(source->database, "FROM source_runs()", NULL, &run_type, pass_on,
                        csv->relay.next, err);
}

static int add_row(struct run_sink *sink, const struct run *run, struct error *err)
{
    struct csv_rows *csv = (struct csv_rows *)sink;

    (void)run;
    *VECTOR_PUSH(csv->arena, csv->rows) = record_copy(csv->rows_arena, &unity_job_type, &csv->row);
    return csv->rows.count == ROWS_AT_ONCE ? flush_rows(csv, err) : 0;
}

int unity_read_csv(struct input *input, const struct reading *reading, const struct config *config,
                   struct run_sink *sink, struct error *err)
{
    struct csv_rows csv = {
        run_relay_to(sink, add_row), config, reading->times.zone, arena_create(), arena_create(),
        {.sql = "csv_rows"}};
    /* The marks are those of its headings that no scheduler's dump has. */
    const struct csv_layout layout = {
        "JobID", "SubmitTime,StartTime,EndTime,Status,GPUType,GPUMemUsage,GPUs,CPUs,IsArray",
        record_headings(csv.arena, &unity_job_type), unity_job_type.field_count, read_row};
    int rc = csv_runs_read(&layout, NULL, input, reading, &csv.relay.sink, err);

    if (rc > 0 && csv.rows.count && flush_rows(&csv, err) < 0)
        rc = -1;
    arena_destroy(csv.rows_arena);
    arena_destroy(csv.arena);
    return rc;
}

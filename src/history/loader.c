#include "history/loader.h"

#include "base/utf8.h"
#include "model/run.h"

#include <math.h>
#include <string.h>

struct loader {
    const struct record_type *type;
    struct arena *scratch;
    duckdb_appender appender;
    duckdb_data_chunk chunk;
    idx_t rows;
};

typedef VECTOR(char) any_vector;

static void close_loader(void *resource)
{
    struct loader *loader = resource;

    duckdb_destroy_data_chunk(&loader->chunk);
    duckdb_appender_destroy(&loader->appender);
    arena_destroy(loader->scratch);
}

int loader_open(struct database *database, const char *name, const struct record_type *type,
                struct loader **loader, struct error *err)
{
    struct arena *arena = database->arena;
    struct loader *opened = ARENA_NEW(arena, struct loader);
    duckdb_logical_type *types = ARENA_ARRAY(arena, duckdb_logical_type, type->field_count);
    const char *sql = arena_printf(arena, "CREATE OR REPLACE TABLE %s (%s)", name,
                                   schema_columns_sql(arena, type));

    if (database_run(database, sql, NULL, err) < 0)
        return -1;
    *opened = (struct loader){.type = type, .scratch = arena_create()};
    arena_defer(arena, close_loader, opened);
    if (duckdb_appender_create(database->connection, NULL, name, &opened->appender) == DuckDBError)
        return database_error(duckdb_appender_error(opened->appender), err);
    for (size_t i = 0; i < type->field_count; i++)
        types[i] = duckdb_appender_column_type(opened->appender, i);
    opened->chunk = duckdb_create_data_chunk(types, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        duckdb_destroy_logical_type(&types[i]);
    *loader = opened;
    return 0;
}

static void write_field(struct loader *loader, const struct field *field, const char *record,
                        duckdb_vector vector, idx_t row);

static bool write_list(struct loader *loader, const struct record_type *type, const void *place,
                       duckdb_vector vector, idx_t row)
{
    idx_t first = duckdb_list_vector_get_size(vector);
    any_vector list;

    memcpy(&list, place, sizeof(list));
    ((duckdb_list_entry *)duckdb_vector_get_data(vector))[row] =
        (duckdb_list_entry){first, list.count};
    if (!list.count)
        return false;
    duckdb_list_vector_reserve(vector, first + list.count);
    duckdb_list_vector_set_size(vector, first + list.count);
    for (size_t f = 0; f < type->field_count; f++) {
        duckdb_vector member =
            duckdb_struct_vector_get_child(duckdb_list_vector_get_child(vector), f);

        for (size_t i = 0; i < list.count; i++)
            write_field(loader, &type->fields[f], list.items + i * type->bytes, member, first + i);
    }
    return true;
}

/* False if the value is unknown. */
static bool write_value(struct loader *loader, const struct field *field, const void *place,
                        duckdb_vector vector, idx_t row)
{
    void *data = duckdb_vector_get_data(vector);
    const char *text;

    switch (field->type) {
    case FIELD_TEXT:
        text = utf8_repair(loader->scratch, *(const char *const *)place);
        if (text)
            duckdb_vector_assign_string_element(vector, row, text);
        return text != NULL;
    case FIELD_INTEGER:
        return known(((int64_t *)data)[row] = *(const int64_t *)place);
    case FIELD_TIME:
        return known(((int64_t *)data)[row] = known_product(*(const int64_t *)place, 1000000));
    case FIELD_REAL:
        return isfinite(((double *)data)[row] = *(const double *)place);
    case FIELD_TRUTH:
        ((bool *)data)[row] = *(const enum truth *)place == TRUTH_YES;
        return *(const enum truth *)place != TRUTH_UNKNOWN;
    default:
        return write_list(loader, field->items, place, vector, row);
    }
}

static void write_field(struct loader *loader, const struct field *field, const char *record,
                        duckdb_vector vector, idx_t row)
{
    if (!write_value(loader, field, record + field->offset, vector, row)) {
        duckdb_vector_ensure_validity_writable(vector);
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
    }
}

static int append_chunk(struct loader *loader, struct error *err)
{
    duckdb_data_chunk_set_size(loader->chunk, loader->rows);
    if (duckdb_append_data_chunk(loader->appender, loader->chunk) == DuckDBError)
        return database_error(duckdb_appender_error(loader->appender), err);
    duckdb_data_chunk_reset(loader->chunk);
    arena_reset(loader->scratch);
    loader->rows = 0;
    return 0;
}

int loader_add(struct loader *loader, const void *record, struct error *err)
{
    for (size_t i = 0; i < loader->type->field_count; i++)
        write_field(loader, &loader->type->fields[i], record,
                    duckdb_data_chunk_get_vector(loader->chunk, i), loader->rows);
    return ++loader->rows == duckdb_vector_size() ? append_chunk(loader, err) : 0;
}

int loader_flush(struct loader *loader, struct error *err)
{
    if (append_chunk(loader, err) < 0)
        return -1;
    if (duckdb_appender_flush(loader->appender) == DuckDBError)
        return database_error(duckdb_appender_error(loader->appender), err);
    return 0;
}

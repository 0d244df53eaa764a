#include "engine/result.h"

#include "base/text.h"

#include <math.h>

struct source {
    idx_t index;
    duckdb_type type;
    /* Of the present chunk. */
    duckdb_vector vector;
    const void *data;
    const uint64_t *validity;
};

static bool is_null(duckdb_vector vector, idx_t row)
{
    return !duckdb.validity_row_is_valid(duckdb.vector_get_validity(vector), row);
}

const char *vector_text(struct arena *arena, duckdb_vector vector, idx_t row)
{
    duckdb_string_t *text = (duckdb_string_t *)duckdb.vector_get_data(vector) + row;

    if (is_null(vector, row))
        return NULL;
    return arena_strndup(arena, duckdb.string_t_data(text), duckdb.string_t_length(*text));
}

/* False if the type is not a whole number or a time. */
static bool read_integer(duckdb_type type, const void *data, idx_t row, int64_t *integer)
{
    switch (type) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_UTINYINT:
        *integer = ((const uint8_t *)data)[row];
        return true;
    case DUCKDB_TYPE_SMALLINT:
        *integer = ((const int16_t *)data)[row];
        return true;
    case DUCKDB_TYPE_INTEGER:
        *integer = ((const int32_t *)data)[row];
        return true;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UBIGINT:
        *integer = ((const int64_t *)data)[row];
        return true;
    case DUCKDB_TYPE_DATE:
        *integer = ((const int32_t *)data)[row] * DAY_S;
        return true;
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        *integer = ((const int64_t *)data)[row] / 1000000;
        return true;
    case DUCKDB_TYPE_HUGEINT: {
        duckdb_hugeint huge = ((const duckdb_hugeint *)data)[row];

        *integer = huge.upper == -((int64_t)huge.lower < 0) ? (int64_t)huge.lower : UNKNOWN;
        return true;
    }
    default:
        return false;
    }
}

/* False if the result's type does not suit the column. */
static bool put_value(struct table *table, const struct column *column, const struct source *source,
                      idx_t row)
{
    const void *data = source->data;
    duckdb_type type = source->type;
    int64_t integer = UNKNOWN;
    double real;

    if (source->validity && !(source->validity[row / 64] >> row % 64 & 1)) {
        table_put_unknown(table);
        return true;
    }
    if (column->type == COLUMN_TEXT) {
        if (type == DUCKDB_TYPE_VARCHAR)
            table_put_text(table, vector_text(table->arena, source->vector, row));
        return type == DUCKDB_TYPE_VARCHAR;
    }
    if (type == DUCKDB_TYPE_DOUBLE || type == DUCKDB_TYPE_FLOAT) {
        real =
            type == DUCKDB_TYPE_DOUBLE ? ((const double *)data)[row] : ((const float *)data)[row];
        integer = !column_is_real(column) && fabs(real) < 9e18 ? llround(real) : UNKNOWN;
    } else if (read_integer(type, data, row, &integer)) {
        real = real_of(integer);
    } else {
        return false;
    }
    if (column_is_real(column))
        table_put_real(table, real);
    else
        table_put_integer(table, integer);
    return true;
}

static int fill_chunk(duckdb_data_chunk chunk, struct source *sources, struct table *table,
                      struct error *err)
{
    idx_t rows = duckdb.data_chunk_get_size(chunk);

    for (struct source *source = sources; source < sources + table->column_count; source++) {
        source->vector = duckdb.data_chunk_get_vector(chunk, source->index);
        source->data = duckdb.vector_get_data(source->vector);
        source->validity = duckdb.vector_get_validity(source->vector);
    }
    for (idx_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (!put_value(table, &table->columns[i], &sources[i], row))
                return error_set(err, "the query's column '%s' has the wrong type",
                                 table->columns[i].name);
        }
    }
    return 0;
}

int result_fill(duckdb_result *result, struct table *table, struct error *err)
{
    struct source *sources = ARENA_ARRAY(table->arena, struct source, table->column_count);
    duckdb_data_chunk chunk;
    int rc = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        idx_t index = 0, count = duckdb.column_count(result);

        while (index < count &&
               !text_equal(duckdb.column_name(result, index), table->columns[i].name))
            index++;
        if (index == count)
            return error_set(err, "the query gives no column '%s'", table->columns[i].name);
        sources[i] = (struct source){index, duckdb.column_type(result, index)};
    }
    while (rc == 0 && (chunk = duckdb.fetch_chunk(*result))) {
        rc = fill_chunk(chunk, sources, table, err);
        duckdb.destroy_data_chunk(&chunk);
    }
    return rc;
}

static enum column_type column_type_of(duckdb_type type)
{
    switch (type) {
    case DUCKDB_TYPE_VARCHAR:
        return COLUMN_TEXT;
    case DUCKDB_TYPE_DOUBLE:
    case DUCKDB_TYPE_FLOAT:
        return COLUMN_NUMBER;
    case DUCKDB_TYPE_BOOLEAN:
        return COLUMN_BOOLEAN;
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return COLUMN_TIME;
    default:
        return COLUMN_COUNT;
    }
}

int result_table(struct arena *arena, duckdb_result *result, struct table **table,
                 struct error *err)
{
    size_t count = duckdb.column_count(result);
    struct column *columns = ARENA_ARRAY(arena, struct column, count);

    for (size_t i = 0; i < count; i++)
        columns[i] = (struct column){.name = arena_strdup(arena, duckdb.column_name(result, i)),
                                     .type = column_type_of(duckdb.column_type(result, i))};
    *table = table_create(arena, "result", columns, count);
    return result_fill(result, *table, err);
}

/* Both directions work a column at a time, as each call into DuckDB costs more than a value. */
#include "engine/loader.h"

#include "base/text.h"
#include "base/utf8.h"
#include "engine/record.h"
#include "engine/sql_function.h"
#include "model/run.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MICROSECONDS = 1000000, LONGEST_INLINE_TEXT = 12 };

static void write_column(struct arena *arena, const struct field *field, const char *const *records,
                         size_t count, duckdb_vector vector);

/* DuckDB copies the text when the chunk is appended, so until then it may borrow ours. */
static bool write_text(struct arena *arena, const char *text, duckdb_string_t *value)
{
    size_t length;

    *value = (duckdb_string_t){0};
    if (!text)
        return false;
    text = utf8_repair(arena, text);
    length = strlen(text);
    value->value.inlined.length = (uint32_t)length;
    if (length <= LONGEST_INLINE_TEXT) {
        memcpy(value->value.inlined.inlined, text, length);
    } else {
        memcpy(value->value.pointer.prefix, text, sizeof(value->value.pointer.prefix));
        value->value.pointer.ptr = (char *)text;
    }
    return true;
}

/* False if the value is unknown. */
static bool write_value(struct arena *arena, enum field_type type, const void *place, void *data,
                        size_t row)
{
    duckdb_list_entry *entries = data;

    switch (type) {
    case FIELD_TEXT:
        return write_text(arena, *(const char *const *)place, (duckdb_string_t *)data + row);
    case FIELD_INTEGER:
        return known(((int64_t *)data)[row] = *(const int64_t *)place);
    case FIELD_TIME:
        return known(((int64_t *)data)[row] = known_product(*(const int64_t *)place, MICROSECONDS));
    case FIELD_REAL:
        return isfinite(((double *)data)[row] = *(const double *)place);
    case FIELD_TRUTH:
        ((bool *)data)[row] = *(const enum truth *)place == TRUTH_YES;
        return *(const enum truth *)place != TRUTH_UNKNOWN;
    default:
        entries[row].offset = row ? entries[row - 1].offset + entries[row - 1].length : 0;
        entries[row].length = ((const record_list *)place)->count;
        return entries[row].length > 0;
    }
}

static void write_items(struct arena *arena, const struct field *field, const char *const *records,
                        size_t count, duckdb_vector vector)
{
    const struct record_type *type = field->items;
    VECTOR(const char *) items = {0};

    for (size_t row = 0; row < count; row++) {
        const record_list *list = (const record_list *)(records[row] + field->offset);

        for (size_t i = 0; i < list->count; i++)
            *VECTOR_PUSH(arena, items) = list->items + i * type->bytes;
    }
    duckdb.list_vector_reserve(vector, items.count);
    duckdb.list_vector_set_size(vector, items.count);
    for (size_t i = 0; items.count && i < type->field_count; i++)
        write_column(arena, &type->fields[i], items.items, items.count,
                     duckdb.struct_vector_get_child(duckdb.list_vector_get_child(vector), i));
}

static void write_column(struct arena *arena, const struct field *field, const char *const *records,
                         size_t count, duckdb_vector vector)
{
    void *data = duckdb.vector_get_data(vector);
    uint64_t *validity = NULL;

    for (size_t row = 0; row < count; row++) {
        if (write_value(arena, field->type, records[row] + field->offset, data, row))
            continue;
        if (!validity) {
            duckdb.vector_ensure_validity_writable(vector);
            validity = duckdb.vector_get_validity(vector);
        }
        validity[row / 64] &= ~((uint64_t)1 << row % 64);
    }
    if (field->type == FIELD_LIST)
        write_items(arena, field, records, count, vector);
}

static duckdb_data_chunk create_chunk(struct arena *arena, duckdb_appender appender, size_t columns)
{
    duckdb_logical_type *types = ARENA_ARRAY(arena, duckdb_logical_type, columns);
    duckdb_data_chunk chunk;

    for (size_t i = 0; i < columns; i++)
        types[i] = duckdb.appender_column_type(appender, i);
    chunk = duckdb.create_data_chunk(types, columns);
    for (size_t i = 0; i < columns; i++)
        duckdb.destroy_logical_type(&types[i]);
    return chunk;
}

static duckdb_state append_all(struct arena *arena, duckdb_appender appender,
                               const struct record_type *type, const char *const *records,
                               size_t count)
{
    duckdb_data_chunk chunk = create_chunk(arena, appender, type->field_count);
    duckdb_state state = DuckDBSuccess;

    for (size_t first = 0; state == DuckDBSuccess && first < count; first += duckdb.vector_size()) {
        size_t rows = MIN(count - first, duckdb.vector_size());

        arena_reset(arena);
        duckdb.data_chunk_reset(chunk);
        for (size_t i = 0; i < type->field_count; i++)
            write_column(arena, &type->fields[i], records + first, rows,
                         duckdb.data_chunk_get_vector(chunk, i));
        duckdb.data_chunk_set_size(chunk, rows);
        state = duckdb.append_data_chunk(appender, chunk);
    }
    duckdb.destroy_data_chunk(&chunk);
    return state == DuckDBSuccess ? duckdb.appender_flush(appender) : state;
}

int table_load(struct database *database, const char *name, const struct record_type *type,
               const void *records, size_t count, struct error *err)
{
    struct arena *arena = arena_create();
    duckdb_appender appender = NULL;
    int rc = database_run(database,
                          arena_printf(arena, "CREATE OR REPLACE TEMP TABLE %s (%s)", name,
                                       record_columns_sql(arena, type)),
                          NULL, err);

    if (rc == 0 && count &&
        (duckdb.appender_create(database->connection, NULL, name, &appender) == DuckDBError ||
         append_all(arena, appender, type, records, count) == DuckDBError))
        rc = database_error(duckdb.appender_error(appender), err);
    duckdb.appender_destroy(&appender);
    arena_destroy(arena);
    return rc;
}

static char *read_records(struct arena *arena, const struct record_type *type, size_t count,
                          duckdb_data_chunk chunk, duckdb_vector structs);

/* A short text lies in the vector, padded with zeros, so the record may borrow it. */
static const char *read_text(struct arena *arena, const duckdb_string_t *text)
{
    uint32_t length = text->value.inlined.length;

    if (length < LONGEST_INLINE_TEXT && !text->value.inlined.inlined[length])
        return text->value.inlined.inlined;
    return arena_strndup(arena,
                         length <= LONGEST_INLINE_TEXT ? text->value.inlined.inlined
                                                       : text->value.pointer.ptr,
                         length);
}

static inline void read_value(struct arena *arena, enum field_type type, const void *data,
                              size_t row, const struct field *field, char *items, void *place)
{
    const duckdb_list_entry *entry = (const duckdb_list_entry *)data + row;

    switch (type) {
    case FIELD_TEXT:
        *(const char **)place = read_text(arena, (const duckdb_string_t *)data + row);
        break;
    case FIELD_INTEGER:
        *(int64_t *)place = ((const int64_t *)data)[row];
        break;
    case FIELD_TIME:
        *(int64_t *)place = ((const int64_t *)data)[row] / MICROSECONDS;
        break;
    case FIELD_REAL:
        *(double *)place = ((const double *)data)[row];
        break;
    case FIELD_TRUTH:
        *(enum truth *)place = ((const bool *)data)[row] ? TRUTH_YES : TRUTH_NO;
        break;
    default:
        *(record_list *)place = (record_list){items + entry->offset * field->items->bytes,
                                              entry->length, entry->length};
    }
}

static void read_column(struct arena *arena, const struct field *field, duckdb_vector vector,
                        char *records, size_t record_bytes, size_t count)
{
    const uint64_t *validity = duckdb.vector_get_validity(vector);
    const void *data = duckdb.vector_get_data(vector);
    const enum field_type type = field->type;
    const size_t offset = field->offset;
    char *items = NULL;

    if (field->type == FIELD_LIST)
        items = read_records(arena, field->items, duckdb.list_vector_get_size(vector), NULL,
                             duckdb.list_vector_get_child(vector));
    for (size_t first = 0; first < count; first += 64) {
        uint64_t rows = (validity ? validity[first / 64] : UINT64_MAX) &
                        (UINT64_MAX >> (64 - MIN(count - first, 64)));

        for (; rows; rows &= rows - 1) {
            size_t row = first + (size_t)__builtin_ctzll(rows);

            read_value(arena, type, data, row, field, items, records + row * record_bytes + offset);
        }
    }
}

/* From the columns of CHUNK, or if that is NULL from the members of STRUCTS. */
static char *read_records(struct arena *arena, const struct record_type *type, size_t count,
                          duckdb_data_chunk chunk, duckdb_vector structs)
{
    char *records = arena_take(arena, count * type->bytes);

    if (!count)
        return records;
    if (type->blank)
        memcpy(records, type->blank, type->bytes);
    else
        record_clear(type, records);
    for (size_t row = 1; row < count; row++)
        memcpy(records + row * type->bytes, records, type->bytes);
    for (size_t i = 0; i < type->field_count; i++)
        read_column(arena, &type->fields[i],
                    chunk ? duckdb.data_chunk_get_vector(chunk, i)
                          : duckdb.struct_vector_get_child(structs, i),
                    records, type->bytes, count);
    return records;
}

/* The casts make sure of the types, whatever a damaged or foreign file holds. */
static const char *typed_columns(struct arena *arena, const struct record_type *type)
{
    text_list columns = {0};

    for (const struct field *field = type->fields; field < fields_end(type); field++)
        *VECTOR_PUSH(arena, columns) =
            arena_printf(arena, "\"%s\"::%s", field->name, field_type_sql(arena, field));
    return text_join(arena, &columns, ", ");
}

int query_unload(struct database *database, const char *sql, const struct binding *bindings,
                 const struct record_type *type, record_taker *take, void *context,
                 struct error *err)
{
    struct arena *arena = arena_create();
    duckdb_data_chunk chunk;
    duckdb_result result;
    int rc = database_stream(
        database, arena_printf(arena, "SELECT %s FROM (%s\n)", typed_columns(arena, type), sql),
        bindings, &result, err);
    bool has_result = rc == 0;

    while (rc == 0 && (chunk = duckdb.fetch_chunk(result))) {
        size_t count = duckdb.data_chunk_get_size(chunk);
        const char *records;

        arena_reset(arena);
        records = read_records(arena, type, count, chunk, NULL);
        for (size_t row = 0; rc == 0 && row < count; row++)
            rc = take(context, records + row * type->bytes, err);
        duckdb.destroy_data_chunk(&chunk);
    }
    if (rc == 0 && duckdb.result_error(&result))
        rc = database_error(duckdb.result_error(&result), err);
    if (has_result)
        duckdb.destroy_result(&result);
    arena_destroy(arena);
    return rc;
}

struct function {
    const struct record_type *from, *to;
    record_mapper *map;
};

static duckdb_logical_type struct_type(struct arena *arena, const struct record_type *type)
{
    static const duckdb_type plain[] = {[FIELD_TEXT] = DUCKDB_TYPE_VARCHAR,
                                        [FIELD_INTEGER] = DUCKDB_TYPE_BIGINT,
                                        [FIELD_REAL] = DUCKDB_TYPE_DOUBLE,
                                        [FIELD_TRUTH] = DUCKDB_TYPE_BOOLEAN,
                                        [FIELD_TIME] = DUCKDB_TYPE_TIMESTAMP};
    duckdb_logical_type *members = ARENA_ARRAY(arena, duckdb_logical_type, type->field_count),
                        whole;
    const char **names = ARENA_ARRAY(arena, const char *, type->field_count);

    for (size_t i = 0; i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        duckdb_logical_type item = field->items ? struct_type(arena, field->items) : NULL;

        names[i] = field->name;
        members[i] =
            item ? duckdb.create_list_type(item) : duckdb.create_logical_type(plain[field->type]);
        duckdb.destroy_logical_type(&item);
    }
    whole = duckdb.create_struct_type(members, names, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        duckdb.destroy_logical_type(&members[i]);
    return whole;
}

static void call_function(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct function *function = duckdb.scalar_function_get_extra_info(info);
    const struct record_type *to = function->to;
    struct arena *arena = arena_create();
    size_t count = duckdb.data_chunk_get_size(input);
    const char *inputs =
        read_records(arena, function->from, count, NULL, duckdb.data_chunk_get_vector(input, 0));
    const char **rows = ARENA_ARRAY(arena, const char *, count);
    char *outputs = arena_alloc(arena, count * to->bytes);

    for (size_t row = 0; row < count; row++) {
        rows[row] = outputs + row * to->bytes;
        record_clear(to, outputs + row * to->bytes);
        function->map(inputs + row * function->from->bytes, outputs + row * to->bytes);
    }
    for (size_t i = 0; i < to->field_count; i++)
        write_column(arena, &to->fields[i], rows, count, duckdb.struct_vector_get_child(output, i));
    arena_destroy(arena);
}

int function_define(struct database *database, const char *name, const struct record_type *from,
                    const struct record_type *to, record_mapper *map, struct error *err)
{
    struct function *bound = ARENA_NEW(database->arena, struct function);
    struct sql_function function = {.name = name,
                                    .parameters = {struct_type(database->arena, from)},
                                    .result = struct_type(database->arena, to),
                                    .call = call_function,
                                    .context = bound};
    int rc;

    *bound = (struct function){from, to, map};
    rc = sql_function_register(database, &function, err);
    duckdb.destroy_logical_type(&function.parameters[0]);
    duckdb.destroy_logical_type(&function.result);
    return rc;
}

struct visit {
    const struct record_type *type;
    records_visitor *visitor;
    void *context;
};

static void call_visitor(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const struct visit *visit = duckdb.scalar_function_get_extra_info(info);
    size_t count = duckdb.data_chunk_get_size(input);
    struct arena *arena = arena_create();

    visit->visitor(visit->context, arena, read_records(arena, visit->type, count, input, NULL),
                   count);
    memset(duckdb.vector_get_data(output), 0, count * sizeof(bool));
    arena_destroy(arena);
}

/* DuckDB's threads call a function as they scan, where a result would go through one of them. */
int query_visit(struct database *database, const char *sql, const struct record_type *type,
                records_visitor *visitor, void *context, struct error *err)
{
    struct arena *arena = database->arena;
    const char *name = arena_printf(arena, "visit_%d", database->visits++);
    struct visit *visit = ARENA_NEW(arena, struct visit);
    struct sql_function function = {.name = name,
                                    .repeated = duckdb.create_logical_type(DUCKDB_TYPE_ANY),
                                    .result = duckdb.create_logical_type(DUCKDB_TYPE_BOOLEAN),
                                    .call = call_visitor,
                                    .context = visit,
                                    .takes_null = true,
                                    .has_side_effects = true};
    int rc;

    *visit = (struct visit){type, visitor, context};
    rc = sql_function_register(database, &function, err);
    duckdb.destroy_logical_type(&function.repeated);
    duckdb.destroy_logical_type(&function.result);
    if (rc < 0)
        return -1;
    return database_run(database,
                        arena_printf(arena, "SELECT bool_or(%s(%s)) FROM (%s\n)", name,
                                     typed_columns(arena, type), sql),
                        NULL, err);
}

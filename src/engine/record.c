#include "engine/record.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/run.h"

#include <math.h>
#include <string.h>

#define PLACE(value_type, record, field) ((value_type *)((char *)(record) + (field)->offset))

void record_clear(const struct record_type *type, void *record)
{
    memset(record, 0, type->bytes);
    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        if (field->type == FIELD_INTEGER || field->type == FIELD_TIME)
            *PLACE(int64_t, record, field) = UNKNOWN;
        else if (field->type == FIELD_REAL)
            *PLACE(double, record, field) = NAN;
    }
}

/* Text is repaired here, so that a copy equals what comes back from the store. */
static void copy_borrowed(struct arena *arena, const struct record_type *type, void *record)
{
    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        const char **text = PLACE(const char *, record, field);
        record_list *list = PLACE(record_list, record, field);

        if (field->type == FIELD_TEXT && *text) {
            *text = utf8_repair(arena, arena_strdup(arena, *text));
        } else if (field->type == FIELD_LIST && list->count) {
            size_t bytes = list->count * field->items->bytes;

            list->items = memcpy(arena_alloc(arena, bytes), list->items, bytes);
            list->capacity = list->count;
            for (size_t at = 0; at < bytes; at += field->items->bytes)
                copy_borrowed(arena, field->items, list->items + at);
        } else if (field->type == FIELD_LIST) {
            *list = (record_list){0};
        }
    }
}

void *record_copy(struct arena *arena, const struct record_type *type, const void *record)
{
    void *copy = memcpy(arena_alloc(arena, type->bytes), record, type->bytes);

    copy_borrowed(arena, type, copy);
    return copy;
}

static bool lists_equal(const struct record_type *type, const record_list *a, const record_list *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++) {
        if (!record_equal(type, a->items + i * type->bytes, b->items + i * type->bytes))
            return false;
    }
    return a->count == b->count;
}

static bool fields_equal(const struct field *field, const void *a, const void *b)
{
    switch (field->type) {
    case FIELD_TEXT:
        return text_equal(*PLACE(const char *, a, field), *PLACE(const char *, b, field));
    case FIELD_REAL:
        return *PLACE(double, a, field) == *PLACE(double, b, field) ||
               (isnan(*PLACE(double, a, field)) && isnan(*PLACE(double, b, field)));
    case FIELD_TRUTH:
        return *PLACE(enum truth, a, field) == *PLACE(enum truth, b, field);
    case FIELD_LIST:
        return lists_equal(field->items, PLACE(record_list, a, field),
                           PLACE(record_list, b, field));
    default:
        return *PLACE(int64_t, a, field) == *PLACE(int64_t, b, field);
    }
}

bool record_equal(const struct record_type *type, const void *a, const void *b)
{
    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        if (!fields_equal(field, a, b))
            return false;
    }
    return true;
}

static void fill_field(const struct field *field, void *record, const void *other)
{
    switch (field->type) {
    case FIELD_TEXT:
        if (!*PLACE(const char *, record, field))
            *PLACE(const char *, record, field) = *PLACE(const char *, other, field);
        break;
    case FIELD_REAL:
        if (isnan(*PLACE(double, record, field)))
            *PLACE(double, record, field) = *PLACE(double, other, field);
        break;
    case FIELD_TRUTH:
        if (*PLACE(enum truth, record, field) == TRUTH_UNKNOWN)
            *PLACE(enum truth, record, field) = *PLACE(enum truth, other, field);
        break;
    case FIELD_LIST:
        if (!PLACE(record_list, record, field)->count)
            *PLACE(record_list, record, field) = *PLACE(record_list, other, field);
        break;
    default:
        if (!known(*PLACE(int64_t, record, field)))
            *PLACE(int64_t, record, field) = *PLACE(int64_t, other, field);
    }
}

bool record_knows(const struct field *field, const void *record)
{
    switch (field->type) {
    case FIELD_TEXT:
        return *PLACE(const char *const, record, field) != NULL;
    case FIELD_REAL:
        return !isnan(*PLACE(const double, record, field));
    case FIELD_TRUTH:
        return *PLACE(const enum truth, record, field) != TRUTH_UNKNOWN;
    case FIELD_LIST:
        return PLACE(const record_list, record, field)->count > 0;
    default:
        return known(*PLACE(const int64_t, record, field));
    }
}

void record_fill(const struct record_type *type, void *record, const void *other)
{
    for (const struct field *field = type->fields; field < fields_end(type); field++)
        fill_field(field, record, other);
}

void record_take_group(const struct record_type *type, void *record, const void *other, int group)
{
    static const size_t bytes[] = {
        [FIELD_TEXT] = sizeof(char *),  [FIELD_INTEGER] = sizeof(int64_t),
        [FIELD_REAL] = sizeof(double),  [FIELD_TRUTH] = sizeof(enum truth),
        [FIELD_TIME] = sizeof(int64_t), [FIELD_LIST] = sizeof(record_list)};

    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        if (field->group == group)
            memcpy(PLACE(char, record, field), PLACE(char, other, field), bytes[field->type]);
    }
}

const char *field_type_sql(struct arena *arena, const struct field *field)
{
    static const char *const sql_types[] = {
        [FIELD_TEXT] = "VARCHAR",  [FIELD_INTEGER] = "BIGINT", [FIELD_REAL] = "DOUBLE",
        [FIELD_TRUTH] = "BOOLEAN", [FIELD_TIME] = "TIMESTAMP",
    };

    if (field->type == FIELD_LIST)
        return arena_printf(arena, "STRUCT(%s)[]", record_columns_sql(arena, field->items));
    return sql_types[field->type];
}

const char *record_columns_sql(struct arena *arena, const struct record_type *type)
{
    struct buffer sql = {0};

    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        buffer_separate(&sql, ", ");
        buffer_printf(&sql, "\"%s\" %s", field->name, field_type_sql(arena, field));
    }
    return buffer_finish(&sql, arena);
}

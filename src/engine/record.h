/* C structs described field by field, so that they can be copied, compared and put into tables. */
#pragma once

#include "base/error.h"

enum field_type { FIELD_TEXT, FIELD_INTEGER, FIELD_REAL, FIELD_TRUTH, FIELD_TIME, FIELD_LIST };

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const struct record_type *items; /* of a FIELD_LIST, which is a VECTOR; empty is NULL */
    int group; /* fields that only make sense together share a number other than 0 */
};

struct record_type {
    const struct field *fields;
    size_t field_count;
    size_t bytes;
    const void *blank; /* if the fields are only some of a struct's: one that knows nothing */
};

static inline const struct field *fields_end(const struct record_type *type)
{
    return type->fields + type->field_count;
}

/* For `struct NAME`, whose fields are listed in NAME_fields[]. */
#define FIELD(record, name, type)                                \
    {                                                            \
#name, FIELD_##type, offsetof(struct record, name), NULL \
    }
#define LIST(record, name, items)                                  \
    {                                                              \
#name, FIELD_LIST, offsetof(struct record, name), &(items) \
    }
#define GROUPED_FIELD(record, name, type, items, group)                  \
    {                                                                    \
#name, FIELD_##type, offsetof(struct record, name), items, group \
    }
#define RECORD_TYPE(record)                                                \
    {                                                                      \
        record##_fields, ARRAY_LEN(record##_fields), sizeof(struct record) \
    }

/* How every FIELD_LIST is laid out. */
typedef VECTOR(char) record_list;

/* Makes every field unknown. */
void record_clear(const struct record_type *type, void *record);
/* A copy that shares nothing with RECORD. */
void *record_copy(struct arena *arena, const struct record_type *type, const void *record);
bool record_equal(const struct record_type *type, const void *a, const void *b);
bool record_knows(const struct field *field, const void *record);
/* Gives each unknown field of RECORD the value in OTHER, which it then borrows. */
void record_fill(const struct record_type *type, void *record, const void *other);

/* Gives the fields of GROUP the values in OTHER, which RECORD then borrows. */
void record_take_group(const struct record_type *type, void *record, const void *other, int group);

/* "name TYPE, ..." for CREATE TABLE. */
const char *record_columns_sql(struct arena *arena, const struct record_type *type);
/* Such as "BIGINT". */
const char *field_type_sql(struct arena *arena, const struct field *field);

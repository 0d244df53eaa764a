/* The store's columns, and where the model keeps each. docs/store.md explains them. */
#pragma once

#include "base/arena.h"

enum field_type { FIELD_TEXT, FIELD_INTEGER, FIELD_REAL, FIELD_TRUTH, FIELD_TIME, FIELD_LIST };

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const struct record_type *items; /* of a FIELD_LIST, which is a VECTOR; empty is NULL */
};

struct record_type {
    const struct field *fields;
    size_t field_count;
    size_t bytes;
};

static inline const struct field *fields_end(const struct record_type *type)
{
    return type->fields + type->field_count;
}

extern const struct record_type run_type, node_shape_type;

/* "name TYPE, ..." for CREATE TABLE. */
const char *schema_columns_sql(struct arena *arena, const struct record_type *type);
/* Such as "BIGINT". */
const char *schema_type_sql(struct arena *arena, const struct field *field);

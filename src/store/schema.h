/* The store's tables and columns, and where the model keeps each. docs/store.md explains them.
 *
 * A new column goes at the end of its table, and older files read as unknown there. A release that
 * adds a column or a table raises STORE_FORMAT, so that no older one drops it. */
#pragma once

#include "engine/record.h"

#include <stdbool.h>
#include <stdint.h>

enum store_table {
    STORE_RUNS,
    STORE_NODE_SHAPES,
    STORE_OUTAGES,
    STORE_ACCOUNTS,
    STORE_REJECTIONS,
    STORE_LIMITS,
    STORE_TABLES
};

struct table_schema {
    const char *name;
    const struct record_type *type;
};

/* The groups of a run's fields of use. Each of the first three has one source. */
enum use_group { USE_CPU = 1, USE_MEMORY, USE_GPU, USE_OTHER };

extern const struct record_type run_type, node_shape_type;
extern const struct table_schema store_schemas[STORE_TABLES];

bool schema_has_column(enum store_table table, const char *name);
/* A number that changes when the table's columns do. */
int64_t schema_layout(enum store_table table);

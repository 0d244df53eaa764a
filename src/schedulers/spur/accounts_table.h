/* The tables of spur accounts show, with -P or aligned. */
#pragma once

#include "base/error.h"

struct accounts_table {
    text_list headings;
    VECTOR(const char **) rows; /* a cell for each heading; an empty one is NULL */
};

/* Cuts TEXT up. */
int accounts_table_read(struct arena *arena, char *text, struct accounts_table *table,
                        struct error *err);
/* The cell under the first of the comma list HEADINGS that the table has, or NULL. */
const char *accounts_table_cell(const struct accounts_table *table, const char *const *row,
                                const char *headings);

/* The store's small tables, which are read whole and replaced whole. */
#pragma once

#include "store/store_writer.h"

/* Records of one table's type. */
typedef VECTOR(void *) small_table;

/* Adds copies of the table's rows, in ARENA. */
int small_table_read(struct arena *arena, struct database *database, const struct store *store,
                     enum store_table table, small_table *rows, struct error *err);
/* Without committing. A table that has just these rows is left alone. */
int small_table_write(struct store_writer *writer, enum store_table table, const small_table *rows,
                      struct error *err);

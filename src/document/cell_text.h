/* Cells and columns as text, shared by the renderers. */
#pragma once

#include "base/buffer.h"
#include "document/table.h"

/* For people: rounded, with units, in local time and free of control characters. Unknown is "-". */
const char *cell_display(struct arena *arena, const struct column *column, union cell cell);
/* For programs: a known cell that is not text, unrounded; times as RFC 3339. */
void cell_add_exact(struct buffer *out, const struct column *column, union cell cell);

/* The name less a unit that the cells show themselves: "mem" for mem_bytes. */
const char *column_heading(struct arena *arena, const struct column *column);
bool column_aligns_right(const struct column *column);

enum alert { ALERT_NONE, ALERT_NEAR, ALERT_FULL };
enum alert cell_alert(const struct column *column, union cell cell);
/* "!" or "!!", so that an alert does not rest on colour. */
const char *alert_mark(enum alert alert);

typedef VECTOR(size_t) index_vector;

/* What people see of a table, by its flags. */
bool table_shows_column(const struct table *table, size_t column);
index_vector table_shown_columns(const struct table *table);
size_t table_shown_rows(const struct table *table);
const char *table_empty_text(const struct table *table);
/* "... and 12 more.", or NULL if all rows are shown. */
const char *table_rest_text(struct arena *arena, const struct table *table);

/* To one decimal, but never "100.0%" for what is less than the whole. */
const char *percent_text(struct arena *arena, double pct);

/* A table of typed cells. It borrows its text, which must outlive it. */
#pragma once

#include "base/error.h"
#include "base/units.h"

enum column_type {
    COLUMN_TEXT,
    /* Put with table_put_integer(). */
    COLUMN_COUNT,
    COLUMN_BYTES,
    COLUMN_SECONDS,
    COLUMN_TIME,
    COLUMN_BOOLEAN,
    /* Put with table_put_real(). */
    COLUMN_NUMBER,
    COLUMN_PERCENT,
};

/* These shape what people see. CSV and JSON always have every column, and --columns overrides. */
enum column_flag {
    COLUMN_DETAIL = 1 << 0,   /* not shown */
    COLUMN_OPTIONAL = 1 << 1, /* shown only if some row has a value other than 0 */
    COLUMN_MINOR = 1 << 2,    /* dropped, from the right, when the terminal is narrow */
    COLUMN_PROSE = 1 << 3,    /* wrapped, where other text is shortened */
    COLUMN_ALERT = 1 << 4,    /* a percentage of a cap: marked from 80 and from 100 */
    COLUMN_PRECISE = 1 << 5,  /* a number shown with four significant digits, not one decimal */
    COLUMN_LOOSE = 1 << 6,    /* free text, such as a job's name: shortened before other text is */
    COLUMN_AMOUNT = 1 << 7,   /* text that is a number with its unit: aligned as numbers are */
};

struct column {
    const char *name; /* with its unit: mem_bytes, elapsed_s, used_pct */
    enum column_type type;
    unsigned flags;
    const char *help;
};

/* Unknown is NULL, UNKNOWN or NAN. */
union cell {
    const char *text;
    int64_t integer;
    double real;
};

struct table {
    struct arena *arena;
    const char *name;
    const char *title;       /* may be NULL */
    const char *when_empty;  /* the sentence that stands in for no rows; may be NULL */
    bool detail;             /* shown to people only when asked for with --table */
    bool as_cards;           /* shown to people as "name  value" lines for each row */
    size_t preview_rows;     /* if not 0, people see only this many unless they ask with --table */
    const char *more_rows;   /* says how to see the rest; may be NULL */
    size_t rows_not_copied;  /* of a copy for the screen: those beyond the preview */
    struct table *on_screen; /* see document/on_screen.h; may be NULL */

    struct column *columns; /* the table's own copy */
    size_t column_count;
    VECTOR(union cell) cells; /* row by row */
};

struct table *table_create(struct arena *arena, const char *name, const struct column *columns,
                           size_t column_count);

/* Adds the columns of MORE, which has as many rows, on the right. */
void table_widen(struct table *table, const struct table *more);

/* Cells are put one after the other, row by row. A value of the wrong type is a bug. */
void table_put_text(struct table *table, const char *text);
void table_put_integer(struct table *table, int64_t integer);
void table_put_real(struct table *table, double real);
void table_put_unknown(struct table *table);

size_t table_rows(const struct table *table);
union cell table_cell(const struct table *table, size_t row, size_t column);
/* -1 if there is none. "-" equals "_", and case does not matter. */
int table_find_column(const struct table *table, const char *name);
/* The same for a column that must exist. */
size_t table_column(const struct table *table, const char *name);
/* A cell by its column's name, which must exist. Whole and real numbers are converted. */
const char *table_text(const struct table *table, size_t row, const char *column);
int64_t table_integer(const struct table *table, size_t row, const char *column);
double table_real(const struct table *table, size_t row, const char *column);

/* The sum of a column's known cells; NAN if it has rows and none is known. */
double table_sum(const struct table *table, const char *column);
/* Adds to TO its next cell, a row, or all rows, from the columns of the same names in FROM. */
void table_copy_cell(struct table *to, const struct table *from, size_t row);
void table_copy_row(struct table *to, const struct table *from, size_t row);
void table_copy_rows(struct table *to, const struct table *from);

bool column_is_real(const struct column *column);
bool cell_is_known(const struct column *column, union cell cell);

/* KEYS is a comma list of columns; a leading "-" sorts downwards. Stable; unknown comes last. */
int table_sort(struct table *table, const char *keys, struct error *err);
/* Keeps the columns of the comma list NAMES, in that order, and shows them all. */
int table_select(struct table *table, const char *names, struct error *err);
/* Keeps at most COUNT rows, from row FIRST on. */
void table_slice(struct table *table, size_t first, size_t count);

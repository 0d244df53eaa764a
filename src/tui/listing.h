/* A table's rows in some order, narrowed by a search, with one of them selected. It borrows the
 * table, and changes nothing in it. */
#pragma once

#include "document/table.h"
#include "tui/cursor.h"

enum { LISTING_MOST_COLUMNS = 16 };

struct listing {
    /* Set once. The first column tells the rows apart. */
    const char *names;     /* a comma list of the columns to show, the most needed first */
    const char *sorted_by; /* one of them */
    bool downwards;

    const struct table *table;
    struct arena *arena;
    size_t columns[LISTING_MOST_COLUMNS]; /* of the table: those with something to show */
    int widths[LISTING_MOST_COLUMNS];     /* only ever grow, so that scrolling is calm */
    size_t column_count;
    size_t *order; /* all rows */
    size_t *rows;  /* those that are let through */
    size_t count;
    struct cursor cursor;
};

/* Which rows are let through. */
struct sieve {
    const char *search; /* in any text that is shown, in any letter case */
    const char *column; /* must have one of VALUES, unless it is NULL */
    text_list values;
};

/* The selection stays on the same job or user if that is still there, so the old table must be. */
void listing_load(struct listing *listing, const struct table *table, const struct sieve *sieve);
void listing_sift(struct listing *listing, const struct sieve *sieve);
/* By the column STEP places further on, or with 0 by the same one the other way round. */
void listing_sort(struct listing *listing, int step, const struct sieve *sieve);
/* False if there are no rows. */
bool listing_selected(const struct listing *listing, size_t *row);
void listing_free(struct listing *listing);

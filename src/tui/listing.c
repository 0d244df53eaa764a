#include "tui/listing.h"

#include "base/map.h"
#include "base/text.h"

#include <string.h>

struct keyed_row {
    int64_t key;
    size_t row;
};

struct distinct {
    const char *text;
    int64_t rank;
};

static int compare_rows(const void *left, const void *right)
{
    const struct keyed_row *a = left, *b = right;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->row < b->row ? -1 : 1;
}

static int compare_distinct(const void *a, const void *b)
{
    return text_compare((*(struct distinct *const *)a)->text, (*(struct distinct *const *)b)->text);
}

/* Comparing text is slow, so each distinct text is given a rank first. */
static void rank_texts(struct arena *arena, const struct table *table, size_t column,
                       struct keyed_row *rows)
{
    size_t count = table_rows(table);
    struct distinct **of_row = ARENA_ARRAY(arena, struct distinct *, count);
    VECTOR(struct distinct *) all = {0};
    struct map by_text = {0};

    for (size_t row = 0; row < count; row++) {
        const char *text = table_cell(table, row, column).text;
        void **place = map_place(arena, &by_text, text);

        if (!*place) {
            *place = *VECTOR_PUSH(arena, all) = ARENA_NEW(arena, struct distinct);
            all.items[all.count - 1]->text = text;
        }
        of_row[row] = *place;
    }
    VECTOR_SORT(all, compare_distinct);
    for (size_t rank = 0; rank < all.count; rank++)
        all.items[rank]->rank = all.items[rank]->text ? (int64_t)rank : UNKNOWN;
    for (size_t row = 0; row < count; row++)
        rows[row].key = of_row[row]->rank;
}

/* Ids are all distinct, but most schedulers' start with a number. False if some id does not. */
static bool number_ids(const struct table *table, size_t column, struct keyed_row *rows)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        const char *id = table_cell(table, row, column).text;

        if (!id || digits_scan(&id, &rows[row].key) < 0)
            return false;
    }
    return true;
}

/* Stable, with unknown last. */
static void sort_rows(struct listing *listing)
{
    const struct table *table = listing->table;
    size_t count = table_rows(table), column = (size_t)table_find_column(table, listing->sorted_by);
    struct arena *scratch = arena_create();
    struct keyed_row *rows = ARENA_ARRAY(scratch, struct keyed_row, count);
    bool is_text = table->columns[column].type == COLUMN_TEXT;

    if (is_text && !(text_equal(listing->sorted_by, "id") && number_ids(table, column, rows)))
        rank_texts(scratch, table, column, rows);
    for (size_t row = 0; row < count; row++) {
        int64_t key = is_text ? rows[row].key : table_cell(table, row, column).integer;

        rows[row] = (struct keyed_row){
            known(key) && listing->downwards ? -key : known_or(key, INT64_MAX), row};
    }
    vector_sort(rows, count, sizeof(*rows), compare_rows);
    for (size_t i = 0; i < count; i++)
        listing->order[i] = rows[i].row;
    arena_destroy(scratch);
}

static bool has_value(const struct table *table, size_t row, int column, const text_list *values)
{
    VECTOR_EACH (value, *values) {
        if (text_equal(table_cell(table, row, (size_t)column).text, *value))
            return true;
    }
    return false;
}

/* Most cells lack even the first two letters, and looking for those is many times quicker. */
static bool contains(const char *text, const char *search)
{
    const char any_case = 'a' - 'A';

    for (; *text; text++) {
        if ((*text | any_case) == (*search | any_case) &&
            (!search[1] || (text[1] | any_case) == (search[1] | any_case)))
            return strcasestr(text, search);
    }
    return false;
}

static bool has_text(const struct listing *listing, size_t row, const char *search)
{
    for (size_t i = 0; i < listing->column_count; i++) {
        size_t column = listing->columns[i];
        const char *text = listing->table->columns[column].type == COLUMN_TEXT
                               ? table_cell(listing->table, row, column).text
                               : NULL;

        if (text && contains(text, search))
            return true;
    }
    return false;
}

static const char *selected_key(const struct listing *listing)
{
    size_t row;

    return listing_selected(listing, &row)
               ? table_cell(listing->table, row, listing->columns[0]).text
               : NULL;
}

static void select_key(struct listing *listing, const char *key)
{
    for (size_t i = 0; key && i < listing->count; i++) {
        if (text_equal(table_cell(listing->table, listing->rows[i], listing->columns[0]).text, key))
            listing->cursor.at = i;
    }
}

/* Goes through the table in its own order, which is the order in memory. */
void listing_sift(struct listing *listing, const struct sieve *sieve)
{
    const struct table *table = listing->table;
    int column = sieve->column ? table_find_column(table, sieve->column) : -1;
    struct arena *scratch = arena_create();
    size_t count = table_rows(table);
    bool *passes = ARENA_ARRAY(scratch, bool, count);

    for (size_t row = 0; row < count; row++)
        passes[row] = (column < 0 || has_value(table, row, column, &sieve->values)) &&
                      (!*sieve->search || has_text(listing, row, sieve->search));
    listing->count = listing->cursor.at = 0;
    for (size_t i = 0; i < count; i++) {
        if (passes[listing->order[i]])
            listing->rows[listing->count++] = listing->order[i];
    }
    arena_destroy(scratch);
}

static bool has_something(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        if (cell_is_known(&table->columns[column], table_cell(table, row, column)))
            return true;
    }
    return !(table->columns[column].flags & COLUMN_OPTIONAL);
}

void listing_load(struct listing *listing, const struct table *table, const struct sieve *sieve)
{
    size_t at = listing->cursor.at;
    /* Someone at the top wants to stay at the top. */
    const char *key = at ? selected_key(listing) : NULL;
    text_list names;

    listing_free(listing);
    listing->arena = arena_create();
    listing->table = table;
    listing->order = ARENA_ARRAY(listing->arena, size_t, table_rows(table));
    listing->rows = ARENA_ARRAY(listing->arena, size_t, table_rows(table));
    listing->column_count = 0;
    names = text_split(listing->arena, listing->names, ',');
    VECTOR_EACH (name, names) {
        size_t column = (size_t)table_find_column(table, *name);

        if (text_equal(*name, listing->sorted_by) || has_something(table, column))
            listing->columns[listing->column_count++] = column;
    }
    sort_rows(listing);
    listing_sift(listing, sieve);
    listing->cursor.at = at < listing->count ? at : 0;
    select_key(listing, key);
}

void listing_sort(struct listing *listing, int step, const struct sieve *sieve)
{
    const struct column *columns = listing->table->columns, *next;
    int count = (int)listing->column_count, place = 0;

    while (!text_equal(columns[listing->columns[place]].name, listing->sorted_by))
        place++;
    next = &columns[listing->columns[(place + step + count) % count]];
    listing->sorted_by = next->name;
    listing->downwards = step ? next->type != COLUMN_TEXT : !listing->downwards;
    sort_rows(listing);
    listing_sift(listing, sieve);
}

bool listing_selected(const struct listing *listing, size_t *row)
{
    if (listing->cursor.at >= listing->count)
        return false;
    *row = listing->rows[listing->cursor.at];
    return true;
}

void listing_free(struct listing *listing)
{
    arena_destroy(listing->arena);
    listing->arena = NULL;
}

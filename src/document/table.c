#include "document/table.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct table *table_create(struct arena *arena, const char *name, const struct column *columns,
                           size_t column_count)
{
    struct table *table = ARENA_NEW(arena, struct table);

    *table = (struct table){.arena = arena, .name = name, .column_count = column_count};
    table->columns = ARENA_ARRAY(arena, struct column, column_count);
    memcpy(table->columns, columns, column_count * sizeof(*columns));
    return table;
}

void table_widen(struct table *table, const struct table *more)
{
    size_t rows = table_rows(table), left = table->column_count, right = more->column_count;
    struct column *columns = ARENA_ARRAY(table->arena, struct column, left + right);

    if (table_rows(more) != rows)
        BUG("the new columns of %s have other rows", table->name);
    memcpy(mempcpy(columns, table->columns, left * sizeof(*columns)), more->columns,
           right * sizeof(*columns));
    table->columns = columns;
    table->column_count += right;
    for (size_t i = 0; i < more->cells.count; i++)
        (void)VECTOR_PUSH(table->arena, table->cells);
    /* In place and from the end, as a queue's table may be very large. */
    while (rows--) {
        union cell *row = table->cells.items + rows * (left + right);

        memmove(row, table->cells.items + rows * left, left * sizeof(*row));
        memcpy(row + left, more->cells.items + rows * right, right * sizeof(*row));
    }
}

bool column_is_real(const struct column *column)
{
    return column->type == COLUMN_NUMBER || column->type == COLUMN_PERCENT;
}

bool cell_is_known(const struct column *column, union cell cell)
{
    if (column->type == COLUMN_TEXT)
        return cell.text != NULL;
    return column_is_real(column) ? isfinite(cell.real) : known(cell.integer);
}

static const struct column *next_column(const struct table *table)
{
    return &table->columns[(uint32_t)table->cells.count % (uint32_t)table->column_count];
}

static void put(struct table *table, bool is_text, bool is_real, union cell cell)
{
    const struct column *column = next_column(table);

    if (is_text != (column->type == COLUMN_TEXT) || is_real != column_is_real(column))
        BUG("a value of the wrong type for %s.%s", table->name, column->name);
    if (table->cells.count < table->cells.capacity)
        table->cells.items[table->cells.count++] = cell;
    else
        *VECTOR_PUSH(table->arena, table->cells) = cell;
}

void table_put_text(struct table *table, const char *text)
{
    put(table, true, false, (union cell){.text = text});
}

void table_put_integer(struct table *table, int64_t integer)
{
    put(table, false, false, (union cell){.integer = integer});
}

void table_put_real(struct table *table, double real)
{
    put(table, false, true, (union cell){.real = real});
}

void table_put_unknown(struct table *table)
{
    if (next_column(table)->type == COLUMN_TEXT)
        table_put_text(table, NULL);
    else if (column_is_real(next_column(table)))
        table_put_real(table, NAN);
    else
        table_put_integer(table, UNKNOWN);
}

size_t table_rows(const struct table *table)
{
    if (table->cells.count % table->column_count)
        BUG("the last row of %s is not complete", table->name);
    return table->cells.count / table->column_count;
}

union cell table_cell(const struct table *table, size_t row, size_t column)
{
    return table->cells.items[row * table->column_count + column];
}

int table_find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (text_equal(table->columns[i].name, name))
            return (int)i;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const char *a = table->columns[i].name, *b = name;

        while (*a && tolower((unsigned char)*a) == (*b == '-' ? '_' : tolower((unsigned char)*b)))
            a++, b++;
        if (!*a && !*b)
            return (int)i;
    }
    return -1;
}

size_t table_column(const struct table *table, const char *name)
{
    int column = table_find_column(table, name);

    if (column < 0)
        BUG("%s has no column %s", table->name, name);
    return (size_t)column;
}

const char *table_text(const struct table *table, size_t row, const char *column)
{
    size_t index = table_column(table, column);

    /* A query's column that is all NULL has no type to speak of. */
    return table->columns[index].type == COLUMN_TEXT ? table_cell(table, row, index).text : NULL;
}

int64_t table_integer(const struct table *table, size_t row, const char *column)
{
    size_t index = table_column(table, column);
    union cell cell = table_cell(table, row, index);

    if (!column_is_real(&table->columns[index]))
        return cell.integer;
    return fabs(cell.real) < 9e18 ? llround(cell.real) : UNKNOWN;
}

double table_real(const struct table *table, size_t row, const char *column)
{
    size_t index = table_column(table, column);
    union cell cell = table_cell(table, row, index);

    if (column_is_real(&table->columns[index]))
        return cell.real;
    return real_of(cell.integer);
}

double table_sum(const struct table *table, const char *column)
{
    double sum = table_rows(table) ? NAN : 0;

    for (size_t row = 0; row < table_rows(table); row++) {
        double value = table_real(table, row, column);

        if (!isnan(value))
            sum = isnan(sum) ? value : sum + value;
    }
    return sum;
}

void table_copy_cell(struct table *to, const struct table *from, size_t row)
{
    const struct column *column = next_column(to);

    if (column->type == COLUMN_TEXT)
        table_put_text(to, table_text(from, row, column->name));
    else if (column_is_real(column))
        table_put_real(to, table_real(from, row, column->name));
    else
        table_put_integer(to, table_integer(from, row, column->name));
}

void table_copy_row(struct table *to, const struct table *from, size_t row)
{
    for (size_t i = 0; i < to->column_count; i++)
        table_copy_cell(to, from, row);
}

void table_copy_rows(struct table *to, const struct table *from)
{
    for (size_t row = 0; row < table_rows(from); row++)
        table_copy_row(to, from, row);
}

/* The column that a user named, or -1 with an error that helps. */
static int column_typed(const struct table *table, const char *name, struct error *err)
{
    int column = table_find_column(table, name);
    text_list names = {0};

    if (column >= 0)
        return column;
    for (size_t i = 0; i < table->column_count; i++)
        *VECTOR_PUSH(table->arena, names) = table->columns[i].name;
    if (text_nearest(name, &names))
        return error_usage(err, "table '%s' has no column '%s'%s", table->name, name,
                           text_suggest(table->arena, name, &names));
    return error_usage(err, "table '%s' has no column '%s'; it has %s", table->name, name,
                       text_join(table->arena, &names, ", "));
}

struct sort_key {
    size_t column;
    int direction;
};

struct ordering {
    const struct table *table;
    VECTOR(struct sort_key) keys;
};

static int compare_cells(const struct column *column, union cell a, union cell b, int direction)
{
    if (!cell_is_known(column, a) || !cell_is_known(column, b))
        return cell_is_known(column, b) - cell_is_known(column, a);
    if (column->type == COLUMN_TEXT)
        return direction * text_compare(a.text, b.text);
    if (column_is_real(column))
        return direction * ((a.real > b.real) - (a.real < b.real));
    return direction * integer_compare(a.integer, b.integer);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    const struct table *table = ordering->table;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;

    VECTOR_EACH (key, ordering->keys) {
        int order = compare_cells(&table->columns[key->column], table_cell(table, a, key->column),
                                  table_cell(table, b, key->column), key->direction);

        if (order)
            return order;
    }
    return (a > b) - (a < b);
}

int table_sort(struct table *table, const char *keys, struct error *err)
{
    text_list names = text_split(table->arena, keys, ',');
    struct ordering ordering = {.table = table};
    size_t rows = table_rows(table);
    size_t *order = ARENA_ARRAY(table->arena, size_t, rows);
    struct table unsorted = *table;

    VECTOR_EACH (name, names) {
        int column = column_typed(table, *name + (**name == '-' || **name == '+'), err);

        if (column < 0)
            return -1;
        *VECTOR_PUSH(table->arena, ordering.keys) =
            (struct sort_key){(size_t)column, **name == '-' ? -1 : 1};
    }
    for (size_t row = 0; row < rows; row++)
        order[row] = row;
    qsort_r(order, rows, sizeof(*order), compare_rows, &ordering);
    memset(&table->cells, 0, sizeof(table->cells));
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < table->column_count; column++)
            *VECTOR_PUSH(table->arena, table->cells) = table_cell(&unsorted, order[row], column);
    }
    return 0;
}

int table_select(struct table *table, const char *names, struct error *err)
{
    text_list wanted = text_split(table->arena, names, ',');
    struct column *columns = ARENA_ARRAY(table->arena, struct column, wanted.count);
    size_t *sources = ARENA_ARRAY(table->arena, size_t, wanted.count);
    struct table whole = *table;

    if (!wanted.count)
        return error_usage(err, "no column is named");
    for (size_t i = 0; i < wanted.count; i++) {
        int column = column_typed(table, wanted.items[i], err);

        if (column < 0)
            return -1;
        sources[i] = (size_t)column;
        columns[i] = table->columns[column];
        columns[i].flags &= ~(unsigned)(COLUMN_DETAIL | COLUMN_OPTIONAL | COLUMN_MINOR);
    }
    table->columns = columns;
    table->column_count = wanted.count;
    memset(&table->cells, 0, sizeof(table->cells));
    for (size_t row = 0; row < table_rows(&whole); row++) {
        for (size_t i = 0; i < wanted.count; i++)
            *VECTOR_PUSH(table->arena, table->cells) = table_cell(&whole, row, sources[i]);
    }
    return 0;
}

void table_slice(struct table *table, size_t first, size_t count)
{
    size_t rows = table_rows(table);

    first = MIN(first, rows);
    table->cells.count = MIN(count, rows - first) * table->column_count;
    if (first && table->cells.count)
        memmove(table->cells.items, table->cells.items + first * table->column_count,
                table->cells.count * sizeof(union cell));
}

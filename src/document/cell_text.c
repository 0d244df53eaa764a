#include "document/cell_text.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NEAR_PCT = 80, FULL_PCT = 100, MOST_DECIMALS = 9 };
/* What the rounding errors of a sum may take from a percentage. */
static const double SLACK_PCT = 1e-9;

const char *percent_text(struct arena *arena, double pct)
{
    bool falls_short = pct > FULL_PCT - 0.1 && pct < FULL_PCT - SLACK_PCT;

    return arena_printf(arena, "%s%%", real_format(arena, falls_short ? FULL_PCT - 0.1 : pct, 1));
}

static int decimals_for(const struct column *column, double real)
{
    if (!(column->flags & COLUMN_PRECISE) || real == 0)
        return 1;
    return (int)fmin(fmax(3 - floor(log10(fabs(real))), 0), MOST_DECIMALS);
}

const char *cell_display(struct arena *arena, const struct column *column, union cell cell)
{
    if (!cell_is_known(column, cell))
        return "-";
    switch (column->type) {
    case COLUMN_TEXT:
        return utf8_clean(arena, cell.text);
    case COLUMN_COUNT:
        return count_format(arena, cell.integer);
    case COLUMN_BYTES:
        return bytes_format(arena, cell.integer);
    case COLUMN_SECONDS:
        return duration_format(arena, cell.integer);
    case COLUMN_TIME:
        return time_format(arena, cell.integer);
    case COLUMN_BOOLEAN:
        return cell.integer ? "yes" : "no";
    case COLUMN_PERCENT:
        return percent_text(arena, cell.real);
    default:
        return real_format(arena, cell.real, decimals_for(column, cell.real));
    }
}

/* The shortest digits that read back as the same finite number. */
static void real_add_exact(struct buffer *out, double real)
{
    char digits[32];

    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof(digits), "%.*g", precision, real);
        if (strtod(digits, NULL) == real)
            break;
    }
    buffer_add_text(out, digits);
}

/* Without printf, which is most of the time that a table of 100,000 jobs takes. */
static void integer_add(struct buffer *out, int64_t integer)
{
    char digits[24], *end = digits + sizeof(digits), *at = end;
    uint64_t rest = (uint64_t)llabs(integer);

    do {
        *--at = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (integer < 0)
        *--at = '-';
    buffer_add(out, at, (size_t)(end - at));
}

void cell_add_exact(struct buffer *out, const struct column *column, union cell cell)
{
    char time[TIME_TEXT_BYTES];

    if (column_is_real(column)) {
        real_add_exact(out, cell.real);
    } else if (column->type == COLUMN_TIME) {
        time_format_utc(cell.integer, time);
        buffer_add_text(out, time);
    } else if (column->type == COLUMN_BOOLEAN) {
        buffer_add_text(out, cell.integer ? "true" : "false");
    } else {
        integer_add(out, cell.integer);
    }
}

const char *column_heading(struct arena *arena, const struct column *column)
{
    const char *name = utf8_clean(arena, column->name), *unit = "";

    if (column->type == COLUMN_BYTES)
        unit = "_bytes";
    else if (column->type == COLUMN_SECONDS)
        unit = "_s";
    return text_ends(name, unit) ? arena_strndup(arena, name, strlen(name) - strlen(unit)) : name;
}

bool column_aligns_right(const struct column *column)
{
    if (column->type == COLUMN_TEXT)
        return column->flags & COLUMN_AMOUNT;
    return column->type != COLUMN_TIME && column->type != COLUMN_BOOLEAN;
}

enum alert cell_alert(const struct column *column, union cell cell)
{
    if (!(column->flags & COLUMN_ALERT) || !(cell.real >= NEAR_PCT - SLACK_PCT))
        return ALERT_NONE;
    return cell.real >= FULL_PCT - SLACK_PCT ? ALERT_FULL : ALERT_NEAR;
}

const char *alert_mark(enum alert alert)
{
    static const char *const marks[] = {
        [ALERT_NONE] = "",
        [ALERT_NEAR] = "!",
        [ALERT_FULL] = "!!",
    };

    return marks[alert];
}

size_t table_shown_rows(const struct table *table)
{
    size_t rows = table_rows(table);

    return table->preview_rows && table->preview_rows < rows ? table->preview_rows : rows;
}

bool table_shows_column(const struct table *table, size_t column)
{
    const struct column *about = &table->columns[column];
    size_t rows = table_shown_rows(table);

    if (about->flags & COLUMN_DETAIL)
        return false;
    for (size_t row = 0; (about->flags & COLUMN_OPTIONAL) && row < rows; row++) {
        union cell cell = table_cell(table, row, column);

        if (cell_is_known(about, cell) &&
            (about->type == COLUMN_TEXT ||
             (column_is_real(about) ? cell.real != 0 : cell.integer != 0)))
            return true;
    }
    return !(about->flags & COLUMN_OPTIONAL);
}

index_vector table_shown_columns(const struct table *table)
{
    index_vector shown = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        if (table_shows_column(table, i))
            *VECTOR_PUSH(table->arena, shown) = i;
    }
    return shown;
}

const char *table_empty_text(const struct table *table)
{
    return table->when_empty ? table->when_empty : "None.";
}

const char *table_rest_text(struct arena *arena, const struct table *table)
{
    int64_t rest = (int64_t)(table_rows(table) + table->rows_not_copied - table_shown_rows(table));

    if (!rest)
        return NULL;
    if (table->more_rows)
        return arena_printf(arena, "... and %s more; %s.", count_format(arena, rest),
                            table->more_rows);
    return arena_printf(arena, "... and %s more; --table %s lists them all.",
                        count_format(arena, rest), table->name);
}

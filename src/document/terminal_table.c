#include "document/terminal_table.h"

#include "base/utf8.h"
#include "document/cell_text.h"

#include <ctype.h>
#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GAP = 2, ROOMY_TEXT = 16, ROOMY_PROSE = 30, CRAMPED_TEXT = 6 };

struct fitted {
    const struct column *column;
    size_t index;
    const char *heading;
    const char **texts; /* one for each row */
    size_t natural_width;
    size_t width;
};

struct layout {
    struct arena *arena;
    const struct table *table;
    const struct render_options *options;
    size_t rows;
    VECTOR(struct fitted) columns;
};

static void add_column(struct layout *layout, size_t index)
{
    static const char *const alert_marks[] = {"", "! ", "!! "};
    const struct column *column = &layout->table->columns[index];
    struct fitted *fitted = VECTOR_PUSH(layout->arena, layout->columns);
    char *heading = arena_strdup(layout->arena, column_heading(layout->arena, column));

    for (char *c = heading; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    *fitted = (struct fitted){.column = column, .index = index, .heading = heading};
    fitted->texts = ARENA_ARRAY(layout->arena, const char *, layout->rows);
    fitted->natural_width = utf8_width(heading);
    for (size_t row = 0; row < layout->rows; row++) {
        union cell cell = table_cell(layout->table, row, index);
        const char *text = cell_display(layout->arena, column, cell);
        size_t width;

        if (cell_alert(column, cell))
            text = arena_printf(layout->arena, "%s%s", alert_marks[cell_alert(column, cell)], text);
        fitted->texts[row] = text;
        width = utf8_width(text);
        fitted->natural_width = MAX(fitted->natural_width, width);
    }
}

static size_t total_width(const struct layout *layout)
{
    size_t width = 0;

    VECTOR_EACH (fitted, layout->columns)
        width += fitted->width + GAP;
    return width - GAP;
}

/* Narrows the widest text columns until the table fits, down to the given widths. The first
 * column says what a row is about, and gives way only when it is cramped. */
static bool squeeze(struct layout *layout, size_t least_text, size_t least_prose)
{
    VECTOR_EACH (fitted, layout->columns)
        fitted->width = MIN(fitted->natural_width, layout->options->width);
    while (total_width(layout) > layout->options->width) {
        struct fitted *widest = NULL;
        size_t most_slack = 0;

        VECTOR_EACH (fitted, layout->columns) {
            size_t least = fitted->column->flags & COLUMN_PROSE ? least_prose : least_text;

            if (fitted == layout->columns.items)
                least = least_text == CRAMPED_TEXT ? ROOMY_TEXT : ROOMY_PROSE;
            if (fitted->column->type == COLUMN_TEXT && fitted->width > least + most_slack) {
                widest = fitted;
                most_slack = fitted->width - least;
            }
        }
        if (!widest)
            return false;
        widest->width--;
    }
    return true;
}

static bool drop_minor_column(struct layout *layout)
{
    for (size_t i = layout->columns.count - 1; i > 0; i--) {
        struct fitted *fitted = &layout->columns.items[i];

        if (fitted->column->flags & COLUMN_MINOR) {
            memmove(fitted, fitted + 1, (--layout->columns.count - i) * sizeof(*fitted));
            return true;
        }
    }
    return false;
}

/* False if even cramped columns do not fit. */
static bool fit(struct layout *layout)
{
    if (!layout->options->width) {
        VECTOR_EACH (fitted, layout->columns)
            fitted->width = fitted->natural_width;
        return true;
    }
    while (!squeeze(layout, ROOMY_TEXT, ROOMY_PROSE)) {
        if (!drop_minor_column(layout))
            return squeeze(layout, CRAMPED_TEXT, ROOMY_TEXT);
    }
    return true;
}

static text_list cell_lines(const struct layout *layout, const struct fitted *fitted, size_t row)
{
    text_list lines = {0};

    if (fitted->column->flags & COLUMN_PROSE)
        return utf8_wrap(layout->arena, fitted->texts[row], fitted->width);
    *VECTOR_PUSH(layout->arena, lines) =
        utf8_shorten(layout->arena, fitted->texts[row], fitted->width, layout->options->ascii);
    return lines;
}

static void add_row(const struct layout *layout, struct libscols_table *grid, size_t row)
{
    static const char *const alert_colours[] = {NULL, "\033[33m", "\033[1;31m"};
    VECTOR(struct libscols_line *) lines = {0};

    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct fitted *fitted = &layout->columns.items[i];
        enum alert alert =
            cell_alert(fitted->column, table_cell(layout->table, row, fitted->index));
        text_list texts = cell_lines(layout, fitted, row);

        for (size_t n = 0; n < texts.count; n++) {
            if (n == lines.count)
                *VECTOR_PUSH(layout->arena, lines) = scols_table_new_line(grid, NULL);
            scols_line_set_data(lines.items[n], i, texts.items[n]);
            if (alert)
                scols_cell_set_color(scols_line_get_cell(lines.items[n], i), alert_colours[alert]);
        }
    }
}

static void print_without_trailing_blanks(const char *text, FILE *out)
{
    while (text && *text) {
        size_t length = strcspn(text, "\n"), kept = length;

        while (kept && text[kept - 1] == ' ')
            kept--;
        fprintf(out, "%.*s\n", (int)kept, text);
        text += length + (text[length] == '\n');
    }
}

static void print_grid(const struct layout *layout, FILE *out)
{
    struct libscols_table *grid = scols_new_table();
    char *text = NULL;

    scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid, "  ");
    scols_table_enable_noencoding(grid, true);
    scols_table_enable_colors(grid, layout->options->colour);
    VECTOR_EACH (fitted, layout->columns) {
        struct libscols_column *column = scols_table_new_column(
            grid,
            utf8_shorten(layout->arena, fitted->heading, fitted->width, layout->options->ascii), 0,
            column_aligns_right(fitted->column) ? SCOLS_FL_RIGHT : 0);

        scols_cell_set_color(scols_column_get_header(column), "\033[1m");
    }
    for (size_t row = 0; row < layout->rows; row++)
        add_row(layout, grid, row);
    scols_print_table_to_string(grid, &text);
    print_without_trailing_blanks(text, out);
    free(text);
    scols_unref_table(grid);
}

static void print_cards(const struct layout *layout, FILE *out)
{
    size_t label_width = 0, room = SIZE_MAX;

    VECTOR_EACH (fitted, layout->columns)
        label_width = MAX(label_width, utf8_width(fitted->heading));
    if (layout->options->width > label_width + GAP)
        room = layout->options->width - label_width - GAP;
    for (size_t row = 0; row < layout->rows; row++) {
        fputs(row ? "\n" : "", out);
        VECTOR_EACH (fitted, layout->columns) {
            text_list lines = utf8_wrap(layout->arena, fitted->texts[row], room);

            VECTOR_EACH (line, lines)
                fprintf(out, "%-*s%s\n", (int)(label_width + GAP),
                        line == lines.items ? fitted->heading : "", *line);
        }
    }
}

void terminal_table_print(const struct table *table, const struct render_options *options,
                          FILE *out)
{
    struct layout layout = {arena_create(), table, options, table_shown_rows(table), {0}};

    for (size_t i = 0; i < table->column_count; i++) {
        if (table_shows_column(table, i))
            add_column(&layout, i);
    }
    if (layout.columns.count && !table->as_cards && fit(&layout))
        print_grid(&layout, out);
    else
        print_cards(&layout, out);
    arena_destroy(layout.arena);
}

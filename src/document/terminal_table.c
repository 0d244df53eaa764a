#include "document/terminal_table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "document/cell_text.h"

#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { GAP = 2, LONGEST_WHOLE_WORD = 32 };

#define BOLD "\033[1m"

/* How narrow each kind of text column may get. The first says what a row is about. */
struct limits {
    size_t first, identifier, loose, prose;
};

static const struct limits roomy = {48, 32, 16, 20};
static const struct limits tight = {48, 32, 10, 16};
static const struct limits cramped = {16, 6, 6, 16};

struct fitted {
    const struct column *column;
    size_t index;
    const char *heading;
    const char *upper, *lower; /* the heading on two lines; UPPER is "" if that saves nothing */
    const char **texts;        /* one for each row */
    size_t text_width;
    size_t word_width; /* of prose: its longest word, which would misread if it were broken */
    size_t width;
};

struct layout {
    struct arena *arena;
    const struct table *table;
    const struct render_options *options;
    size_t rows;
    bool folded; /* headings take two lines */
    VECTOR(struct fitted) columns;
};

static size_t natural_width(const struct fitted *fitted, bool folded)
{
    size_t upper = folded ? utf8_width(fitted->upper) : 0;
    size_t lower = utf8_width(folded ? fitted->lower : fitted->heading);

    return MAX(fitted->text_width, MAX(upper, lower));
}

static size_t folded_heading_width(const struct fitted *fitted)
{
    return MAX(utf8_width(fitted->upper), utf8_width(fitted->lower));
}

/* Breaks the heading at the "_" that leaves it narrowest, as its column may yet be squeezed. */
static void fold_heading(struct arena *arena, struct fitted *fitted)
{
    fitted->upper = "";
    fitted->lower = fitted->heading;
    for (const char *at = strchr(fitted->heading, '_'); at; at = strchr(at + 1, '_')) {
        struct fitted trial = *fitted;

        trial.upper = arena_strndup(arena, fitted->heading, (size_t)(at - fitted->heading));
        trial.lower = at + 1;
        if (folded_heading_width(&trial) < folded_heading_width(fitted))
            *fitted = trial;
    }
}

/* In bytes, which are at least as many as its columns. It keeps the comma that ends it. */
static size_t longest_word(const char *text)
{
    size_t longest = 0;

    while (*text) {
        size_t length = strcspn(text, " ,");

        length += text[length] == ',';
        if (length <= LONGEST_WHOLE_WORD)
            longest = MAX(longest, length);
        text += length + (text[length] == ' ');
    }
    return longest;
}

static void add_column(struct layout *layout, size_t index)
{
    const struct column *column = &layout->table->columns[index];
    struct fitted *fitted = VECTOR_PUSH(layout->arena, layout->columns);
    char *heading = text_upper(layout->arena, column_heading(layout->arena, column));

    *fitted = (struct fitted){.column = column, .index = index, .heading = heading};
    fitted->texts = ARENA_ARRAY(layout->arena, const char *, layout->rows);
    for (size_t row = 0; row < layout->rows; row++) {
        union cell cell = table_cell(layout->table, row, index);
        const char *text = cell_display(layout->arena, column, cell);
        size_t width;

        if (cell_alert(column, cell))
            text = arena_printf(layout->arena, "%s %s", alert_mark(cell_alert(column, cell)), text);
        fitted->texts[row] = text;
        width = utf8_width(text);
        fitted->text_width = MAX(fitted->text_width, width);
        if (column->flags & COLUMN_PROSE)
            fitted->word_width = MAX(fitted->word_width, longest_word(text));
    }
    fold_heading(layout->arena, fitted);
}

static size_t total_width(const struct layout *layout)
{
    size_t width = 0;

    VECTOR_EACH (fitted, layout->columns)
        width += fitted->width + GAP;
    return width - GAP;
}

static bool fits_whole(struct layout *layout, bool folded)
{
    layout->folded = folded;
    VECTOR_EACH (fitted, layout->columns)
        fitted->width = natural_width(fitted, folded);
    return !layout->options->width || total_width(layout) <= layout->options->width;
}

static size_t least_width(const struct layout *layout, const struct fitted *fitted,
                          const struct limits *limits)
{
    if (fitted->column->type != COLUMN_TEXT)
        return fitted->width;
    if (fitted->column->flags & COLUMN_PROSE)
        return MAX(limits->prose, fitted->word_width);
    if (fitted->column->flags & COLUMN_LOOSE)
        return limits->loose;
    return fitted == layout->columns.items ? limits->first : limits->identifier;
}

/* Narrows the text columns that have most to spare, until the table fits. */
static bool squeeze(struct layout *layout, const struct limits *limits)
{
    VECTOR_EACH (fitted, layout->columns) {
        if (fitted->column->type == COLUMN_TEXT)
            fitted->width = MIN(fitted->width, layout->options->width);
    }
    while (total_width(layout) > layout->options->width) {
        struct fitted *widest = NULL;
        size_t most_slack = 0;

        VECTOR_EACH (fitted, layout->columns) {
            size_t least = least_width(layout, fitted, limits);

            if (fitted->width > least + most_slack) {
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
    do {
        if (fits_whole(layout, false) || fits_whole(layout, true) || squeeze(layout, &roomy))
            return true;
    } while (drop_minor_column(layout));
    return squeeze(layout, &tight) || squeeze(layout, &cramped);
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
    static const char *const alert_colours[] = {
        [ALERT_NONE] = NULL,
        [ALERT_NEAR] = "\033[33m",
        [ALERT_FULL] = "\033[1;31m",
    };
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

static void add_headings(const struct layout *layout, struct libscols_table *grid, bool upper)
{
    struct libscols_line *line = NULL;

    for (size_t i = 0; i < layout->columns.count; i++) {
        const struct fitted *fitted = &layout->columns.items[i];
        bool folded = layout->folded && utf8_width(fitted->heading) > fitted->width;
        const char *text = folded ? fitted->lower : fitted->heading;

        if (upper && !(folded && *fitted->upper))
            continue;
        if (!line)
            line = scols_table_new_line(grid, NULL);
        scols_line_set_data(line, i,
                            utf8_shorten(layout->arena, upper ? fitted->upper : text, fitted->width,
                                         layout->options->ascii));
        scols_cell_set_color(scols_line_get_cell(line, i), BOLD);
    }
}

static size_t print_without_trailing_blanks(const char *text, FILE *out)
{
    size_t lines = 0;

    for (; text && *text; lines++) {
        size_t length = strcspn(text, "\n"), kept = length;

        while (kept && text[kept - 1] == ' ')
            kept--;
        fprintf(out, "%.*s\n", (int)kept, text);
        text += length + (text[length] == '\n');
    }
    return lines;
}

static size_t print_grid(const struct layout *layout, FILE *out)
{
    struct libscols_table *grid = scols_new_table();
    char *text = NULL;
    size_t lines;

    scols_table_set_termforce(grid, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid, "  ");
    scols_table_enable_noencoding(grid, true);
    scols_table_enable_noheadings(grid, true);
    scols_table_enable_colors(grid, layout->options->colour);
    VECTOR_EACH (fitted, layout->columns)
        scols_table_new_column(grid, "", 0,
                               column_aligns_right(fitted->column) ? SCOLS_FL_RIGHT : 0);
    add_headings(layout, grid, true);
    add_headings(layout, grid, false);
    for (size_t row = 0; row < layout->rows; row++)
        add_row(layout, grid, row);
    scols_print_table_to_string(grid, &text);
    lines = print_without_trailing_blanks(text, out);
    free(text);
    scols_unref_table(grid);
    return lines;
}

static size_t print_cards(const struct layout *layout, FILE *out)
{
    size_t label_width = 0, room = SIZE_MAX, printed = layout->rows - 1;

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
            printed += lines.count;
        }
    }
    return printed;
}

size_t terminal_table_print(const struct table *table, const struct render_options *options,
                            FILE *out)
{
    struct layout layout = {arena_create(), table, options, table_shown_rows(table)};
    index_vector shown = table_shown_columns(table);
    size_t lines = 0;

    VECTOR_EACH (index, shown)
        add_column(&layout, *index);
    if (layout.columns.count && !table->as_cards && fit(&layout))
        lines = print_grid(&layout, out);
    else if (layout.rows)
        lines = print_cards(&layout, out);
    arena_destroy(layout.arena);
    return lines;
}

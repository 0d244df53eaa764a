/* A document as GitHub-flavoured Markdown that also reads well as plain text. */
#include "base/utf8.h"
#include "document/chart/terminal_chart.h"
#include "document/markup.h"
#include "document/render.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { LEAST_COLUMN = 3, WIDEST_PADDING = 40 };

struct page {
    struct arena *arena;
    const struct render_options *options;
    FILE *out;
};

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c);
}

/* Whether the byte AT would begin markup, or make an address into a link. */
static bool is_active(const char *text, const char *at)
{
    switch (*at) {
    case '_':
        return at == text || !is_word_byte(at[-1]) || !is_word_byte(at[1]);
    case ':':
        return at[1] == '/';
    case '.':
        return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*[]|~$#", *at);
    }
}

/* Entities for what could be HTML, since not every Markdown takes a backslash before those. */
static const char *escaped(struct arena *arena, const char *raw)
{
    const char *text = utf8_clean(arena, raw);
    struct buffer out = {0};

    if (!strpbrk(text, "\\`*[]|~$#_:.<>&"))
        return text;
    for (const char *at = text; *at; at++) {
        if (strchr("<>&", *at)) {
            markup_add_text(arena, &out, (char[]){*at, '\0'});
            continue;
        }
        if (is_active(text, at))
            buffer_add_char(&out, '\\');
        buffer_add_char(&out, *at);
    }
    return buffer_finish(&out, arena);
}

/* At the start of a line, more could be taken for markup: a list's marker, a rule or an indent. */
static void print_line(const struct page *page, const char *marker, const char *raw)
{
    const char *text = escaped(page->arena, raw);
    size_t digits;
    bool begins_list;

    text += strspn(text, " ");
    digits = strspn(text, "0123456789");
    begins_list = text[digits] && (digits ? strchr(".)", text[digits]) && text[digits + 1] == ' '
                                          : strchr("-+=", *text) != NULL);
    fprintf(page->out, "%s%.*s%s%s\n", marker, (int)digits, text, begins_list ? "\\" : "",
            text + digits);
}

static void print_paragraph(const struct page *page, const char *marker, const char *text)
{
    fputc('\n', page->out);
    print_line(page, marker, text);
}

/* The fence is longer than any run of backticks within. */
static void print_fenced(const struct page *page, const text_list *lines)
{
    size_t length = 3;
    char *fence;

    VECTOR_EACH (line, *lines) {
        for (const char *at = strchr(*line, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
            length = MAX(length, strspn(at, "`") + 1);
    }
    fence = memset(arena_alloc(page->arena, length + 1), '`', length);
    fprintf(page->out, "\n%stext\n", fence);
    VECTOR_EACH (line, *lines)
        fprintf(page->out, "%s\n", *line);
    fprintf(page->out, "%s\n", fence);
}

/* As a terminal would draw it, since Markdown has no pictures of its own. */
static void print_figure(const struct page *page, chart_list charts)
{
    struct render_options options = {.ascii = page->options->ascii};
    text_list lines;

    if (!charts.count)
        return;
    lines = terminal_chart_lines(page->arena, &charts, &options);
    print_fenced(page, &lines);
}

struct grid_column {
    text_list cells; /* the heading first */
    bool aligns_right;
    size_t width;
};

static void add_cell(struct arena *arena, struct grid_column *column, const char *text)
{
    size_t width = utf8_width(text);

    *VECTOR_PUSH(arena, column->cells) = text;
    column->width = MAX(MAX(column->width, LEAST_COLUMN), MIN(width, WIDEST_PADDING));
}

static const char *cell_markup(struct arena *arena, const struct column *column, union cell cell)
{
    const char *text = escaped(arena, cell_display(arena, column, cell));
    enum alert alert = cell_alert(column, cell);

    return alert ? arena_printf(arena, "**%s %s**", alert_mark(alert), text) : text;
}

static void print_grid_row(FILE *out, const struct grid_column *columns, size_t count, size_t row)
{
    for (const struct grid_column *column = columns; column < columns + count; column++) {
        size_t width = utf8_width(column->cells.items[row]);
        int padding = (int)(MAX(column->width, width) - width);

        fprintf(out, "| %*s%s%*s ", column->aligns_right ? padding : 0, "",
                column->cells.items[row], column->aligns_right ? 0 : padding, "");
    }
    fputs("|\n", out);
}

static void print_grid(FILE *out, const struct grid_column *columns, size_t count)
{
    fputc('\n', out);
    print_grid_row(out, columns, count, 0);
    for (size_t i = 0; i < count; i++) {
        fputs("| ", out);
        for (size_t dash = 1; dash < columns[i].width; dash++)
            fputc('-', out);
        fputs(columns[i].aligns_right ? ": " : "- ", out);
    }
    fputs("|\n", out);
    for (size_t row = 1; row < columns->cells.count && !ferror(out); row++)
        print_grid_row(out, columns, count, row);
}

static void print_rows(const struct page *page, const struct table *table)
{
    index_vector shown = table_shown_columns(table);
    struct grid_column *columns = ARENA_ARRAY(page->arena, struct grid_column, shown.count);

    for (size_t i = 0; i < shown.count; i++) {
        const struct column *column = &table->columns[shown.items[i]];

        columns[i].aligns_right = column_aligns_right(column);
        add_cell(page->arena, &columns[i],
                 escaped(page->arena, markup_column_title(page->arena, column)));
        for (size_t row = 0; row < table_shown_rows(table); row++)
            add_cell(page->arena, &columns[i],
                     cell_markup(page->arena, column, table_cell(table, row, shown.items[i])));
    }
    if (shown.count)
        print_grid(page->out, columns, shown.count);
}

static void print_card(const struct page *page, const struct table *table, size_t row)
{
    index_vector shown = table_shown_columns(table);

    fputc('\n', page->out);
    VECTOR_EACH (index, shown) {
        const struct column *column = &table->columns[*index];

        fprintf(page->out, "- **%s:** %s\n",
                escaped(page->arena, markup_column_title(page->arena, column)),
                cell_markup(page->arena, column, table_cell(table, row, *index)));
    }
}

static void print_table(const struct page *page, const struct table *table)
{
    const char *rest = table_rest_text(page->arena, table);

    if (!table_rows(table))
        print_paragraph(page, "", table_empty_text(table));
    else if (!table->as_cards)
        print_rows(page, table);
    for (size_t row = 0; table->as_cards && row < table_shown_rows(table); row++) {
        fputs(row ? "\n---\n" : "", page->out);
        print_card(page, table, row);
    }
    if (rest)
        print_paragraph(page, "", rest);
}

static void print_section(const struct page *page, const struct section *section)
{
    bool in_list = false;

    if (section->title)
        print_paragraph(page, "## ", section->title);
    VECTOR_EACH (block, section->blocks) {
        text_list lines;

        if (!block_is_shown(block) || block->is_caption)
            continue;
        if (markup_block_title(section, block))
            print_paragraph(page, section->title ? "### " : "## ",
                            markup_block_title(section, block));
        switch (block->kind) {
        case BLOCK_TEXT:
            print_paragraph(page, "", block->text);
            break;
        case BLOCK_BULLET:
            (in_list ? print_line : print_paragraph)(page, "- ", block->text);
            break;
        case BLOCK_CODE:
            lines = block_code_lines(page->arena, block);
            print_fenced(page, &lines);
            break;
        case BLOCK_TABLE:
            print_table(page, block->table);
            break;
        case BLOCK_CHART:
            print_figure(page, section_figure(section, block));
            break;
        }
        in_list = block->kind == BLOCK_BULLET;
    }
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    const struct page page = {doc->arena, options, out};
    fact_list facts = markup_facts(doc);

    (void)err;
    print_line(&page, "# ", markup_title(doc));
    fputc('\n', out);
    VECTOR_EACH (fact, facts)
        fprintf(out, "- **%s:** %s\n", escaped(doc->arena, fact->name),
                escaped(doc->arena, fact->value));
    VECTOR_EACH (section, doc->sections) {
        /* Two lists in a row would merge. */
        if (!section->title && section->blocks.count && section->blocks.items->kind == BLOCK_BULLET)
            fputs("\n---\n", out);
        print_section(&page, section);
    }
    if (doc->notes.count)
        fputs("\n## Notes\n\n", out);
    VECTOR_EACH (note, doc->notes)
        print_line(&page, "- ", *note);
    return 0;
}

const struct renderer markdown_renderer = {"markdown", "md,markdown", "text/markdown", render};

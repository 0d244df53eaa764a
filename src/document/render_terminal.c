/* A document as text for a terminal. The notes are the caller's to print, on standard error. */
#include "base/text.h"
#include "base/utf8.h"
#include "document/cell_text.h"
#include "document/terminal_chart.h"
#include "document/terminal_table.h"

#include <sys/param.h>

enum { PROMPT_LINES = 1, LEAST_FIGURE_LINES = 24, NOTE_PREFIX_CHARS = 6 };

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define HEADING "\033[1;36m"

struct page {
    struct arena *arena;
    const struct render_options *options;
    FILE *out;
    size_t lines;       /* printed so far */
    size_t lines_after; /* that the notes and the prompt will take */
    bool wants_gap;
};

static void print_wrapped(struct page *page, const char *style, const char *marker,
                          const char *text)
{
    size_t indent = utf8_width(marker), width = page->options->width;
    text_list lines = utf8_wrap(page->arena, utf8_clean(page->arena, text),
                                width > indent ? width - indent : SIZE_MAX);
    bool styled = style && page->options->colour;

    VECTOR_EACH (line, lines) {
        fprintf(page->out, "%*s%s%s%s\n", (int)indent, line == lines.items ? marker : "",
                styled ? style : "", *line, styled ? "\033[0m" : "");
    }
    page->lines += lines.count;
}

static void leave_gap(struct page *page)
{
    if (page->wants_gap)
        fputc('\n', page->out);
    page->lines += page->wants_gap;
    page->wants_gap = true;
}

/* Never wrapped, so that it can be copied. */
static void print_code(struct page *page, const struct block *block)
{
    text_list lines = block_code_lines(page->arena, block);

    VECTOR_EACH (line, lines)
        fprintf(page->out, "%s%s\n", **line ? "  " : "", *line);
    page->lines += lines.count;
}

/* A figure of several charts takes what is left of the screen; if that is little, all of it. */
static void print_figure(struct page *page, const chart_list *charts)
{
    struct render_options options = *page->options;
    size_t screen = options.height - MIN(options.height / 4, page->lines_after);
    text_list lines;

    options.height = screen >= page->lines + LEAST_FIGURE_LINES ? screen - page->lines : screen;
    lines = terminal_chart_lines(page->arena, charts, &options);
    VECTOR_EACH (line, lines)
        fprintf(page->out, "%s\n", *line);
    page->lines += lines.count;
}

static void print_table(struct page *page, const struct table *table)
{
    const char *rest = table_rest_text(page->arena, table);

    if (table->title)
        print_wrapped(page, BOLD, "", table->title);
    if (table_rows(table))
        page->lines += terminal_table_print(table, page->options, page->out);
    else
        print_wrapped(page, NULL, "", table_empty_text(table));
    if (rest)
        print_wrapped(page, DIM, "", rest);
}

static void print_section(struct page *page, const struct section *section)
{
    const struct block *previous = NULL;

    if (section->title) {
        leave_gap(page);
        print_wrapped(page, HEADING, "", section->title);
        page->wants_gap = false;
    }
    VECTOR_EACH (block, section->blocks) {
        bool follows_text = previous && previous->text && block->text && block->kind != BLOCK_TEXT;
        chart_list figure = block->chart ? section_figure(section, block) : (chart_list){0};

        if (!block_is_shown(block) || (block->chart && !figure.count))
            continue;
        if (!follows_text)
            leave_gap(page);
        if (block->kind == BLOCK_TABLE)
            print_table(page, block->table);
        else if (block->kind == BLOCK_CHART)
            print_figure(page, &figure);
        else if (block->kind == BLOCK_CODE)
            print_code(page, block);
        else
            print_wrapped(page, NULL, block->kind == BLOCK_BULLET ? "- " : "", block->text);
        previous = block;
    }
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    struct page page = {doc->arena, options, out, .lines_after = PROMPT_LINES};

    (void)err;
    for (size_t i = 0; options->width && i < doc->notes.count; i++)
        page.lines_after +=
            (NOTE_PREFIX_CHARS + utf8_width(doc->notes.items[i])) / options->width + 1;
    VECTOR_EACH (section, doc->sections)
        print_section(&page, section);
    return 0;
}

const struct renderer terminal_renderer = {"table", "txt", "text/plain", render};

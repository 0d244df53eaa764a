/* A document as text for a terminal. The notes are the caller's to print, on standard error. */
#include "base/text.h"
#include "base/utf8.h"
#include "document/cell_text.h"
#include "document/chart/terminal_chart.h"
#include "document/terminal_table.h"

#include <sys/param.h>

enum { PROMPT_LINES = 1, LEAST_FIGURE_LINES = 16, NOTE_PREFIX_CHARS = 6 };

#define BULLET "- "
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define HEADING "\033[1;36m"

struct page {
    struct arena *arena;
    const struct render_options *options;
    FILE *out;
    size_t lines;       /* printed so far */
    size_t lines_after; /* that the verdicts, the notes and the prompt will take */
    bool wants_gap;
    /* A picture's bullets come after it, so that they stay on a screen that it fills. */
    bool defers_bullets;
    text_list verdicts;
};

static text_list wrap(const struct page *page, const char *marker, const char *text)
{
    size_t indent = utf8_width(marker), width = page->options->width;

    return utf8_wrap(page->arena, utf8_clean(page->arena, text),
                     width > indent ? width - indent : SIZE_MAX);
}

static void print_wrapped(struct page *page, const char *style, const char *marker,
                          const char *text)
{
    size_t indent = utf8_width(marker);
    text_list lines = wrap(page, marker, text);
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

/* A figure of several charts takes what is left of the screen. If that is too little, it pushes off
 * what came before it; but it never gets fewer lines than it needs to be read. */
static size_t figure_height(const struct page *page)
{
    size_t screen = page->options->height, least = MIN(screen, LEAST_FIGURE_LINES);

    if (screen >= page->lines + least + page->lines_after)
        return screen - page->lines - page->lines_after;
    return screen >= least + page->lines_after ? screen - page->lines_after : least;
}

static void print_figure(struct page *page, const chart_list *charts)
{
    struct render_options options = *page->options;
    text_list lines;

    options.height = figure_height(page);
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
        const struct table *table = block->table && block->table->on_screen && page->options->width
                                        ? block->table->on_screen
                                        : block->table;
        bool follows_text = previous && previous->text && block->text && block->kind != BLOCK_TEXT;
        chart_list figure = block->chart ? section_figure(section, block) : (chart_list){0};

        if ((table ? table->detail : !block_is_shown(block)) || (block->chart && !figure.count))
            continue;
        if (page->defers_bullets && block->kind == BLOCK_BULLET) {
            *VECTOR_PUSH(page->arena, page->verdicts) = block->text;
            page->lines_after += wrap(page, BULLET, block->text).count;
            continue;
        }
        if (!follows_text)
            leave_gap(page);
        if (block->kind == BLOCK_TABLE)
            print_table(page, table);
        else if (block->kind == BLOCK_CHART)
            print_figure(page, &figure);
        else if (block->kind == BLOCK_CODE)
            print_code(page, block);
        else
            print_wrapped(page, NULL, block->kind == BLOCK_BULLET ? BULLET : "", block->text);
        previous = block;
    }
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    struct page page = {doc->arena, options, out, .lines_after = PROMPT_LINES,
                        .defers_bullets = doc->is_picture};

    (void)err;
    for (size_t i = 0; options->width && i < doc->notes.count; i++)
        page.lines_after +=
            (NOTE_PREFIX_CHARS + utf8_width(doc->notes.items[i])) / options->width + 1;
    if (doc->lead && options->width) {
        leave_gap(&page);
        print_wrapped(&page, BOLD, "", doc->lead);
    }
    VECTOR_EACH (section, doc->sections)
        print_section(&page, section);
    if (page.verdicts.count &&
        (!options->height || page.lines + page.lines_after < options->height))
        leave_gap(&page);
    VECTOR_EACH (verdict, page.verdicts)
        print_wrapped(&page, NULL, BULLET, *verdict);
    return 0;
}

const struct renderer terminal_renderer = {"table", "txt", "text/plain", render};

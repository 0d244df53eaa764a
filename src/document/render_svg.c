/* A document's charts as one picture, with its title, facts and notes. */
#include "base/utf8.h"
#include "document/chart/svg_chart.h"
#include "document/markup.h"
#include "document/render.h"
#include "document/terminal_table.h"

#include <stdlib.h>

enum { MARGIN = 20, GAP = 14, LINE_HEIGHT = 17, LINE_CHARS = 112, TABLE_CHARS = 112 };

#define QUIET "opacity=\".72\""
#define MONOSPACE "font-family=\"monospace\" font-size=\"11\" xml:space=\"preserve\""

struct picture {
    struct arena *arena;
    struct buffer text;
    double height;
    unsigned charts;
};

static void add_line(struct picture *picture, const char *attributes, const char *text)
{
    picture->height += LINE_HEIGHT;
    markup_add_element(picture->arena, &picture->text, "text",
                       arena_printf(picture->arena, "y=\"%.0f\" %s", picture->height, attributes),
                       text);
    buffer_add_char(&picture->text, '\n');
}

static void add_lines(struct picture *picture, const char *attributes, text_list lines)
{
    VECTOR_EACH (line, lines)
        add_line(picture, attributes, *line);
}

static void add_paragraph(struct picture *picture, const char *attributes, const char *text)
{
    add_lines(picture, attributes,
              utf8_wrap(picture->arena, utf8_clean(picture->arena, text), LINE_CHARS));
}

static void add_heading(struct picture *picture, const struct document *doc)
{
    struct buffer facts = {0};

    add_line(picture, "font-size=\"18\" font-weight=\"600\"", markup_title(doc));
    picture->height += 4;
    VECTOR_EACH (fact, doc->facts) {
        buffer_separate(&facts, "  ·  ");
        buffer_printf(&facts, "%s: %s", fact->name, fact->value);
    }
    if (facts.length)
        add_paragraph(picture, QUIET, buffer_finish(&facts, doc->arena));
}

static void add_chart(struct picture *picture, const struct chart *chart)
{
    picture->height += GAP;
    buffer_printf(&picture->text, "<g transform=\"translate(0 %.0f)\">\n", picture->height);
    picture->height += svg_chart_add(picture->arena, &picture->text, chart, ++picture->charts);
    buffer_add_text(&picture->text, "</g>\n");
}

/* As a terminal shows it. */
static void add_table(struct picture *picture, const struct table *table)
{
    struct block lines = {BLOCK_CODE};
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    if (!stream)
        BUG("out of memory");
    terminal_table_print(table, &(struct render_options){.width = TABLE_CHARS}, stream);
    fclose(stream);
    lines.text = text;
    picture->height += GAP / 2.0;
    add_lines(picture, MONOSPACE, block_code_lines(picture->arena, &lines));
    picture->height += GAP / 2.0;
    free(text);
}

static void add_block(struct picture *picture, const struct block *block)
{
    if (block->kind == BLOCK_CHART)
        add_chart(picture, block->chart);
    else if (block->kind == BLOCK_TABLE)
        add_table(picture, block->table);
    else if (block->kind == BLOCK_CODE)
        add_lines(picture, MONOSPACE, block_code_lines(picture->arena, block));
    else
        add_paragraph(picture, "", block->text);
}

static void write_picture(struct picture *picture, const struct document *doc, FILE *out)
{
    struct buffer head = {0};
    double width = SVG_WIDTH + 2 * MARGIN, height = picture->height + 2 * MARGIN;

    buffer_printf(&head,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
                  "viewBox=\"0 0 %.0f %.0f\" color=\"#1c2430\" fill=\"currentColor\" %s>\n",
                  width, height, width, height, SVG_ATTRIBUTES);
    markup_add_element(doc->arena, &head, "title", NULL, markup_title(doc));
    buffer_printf(&head,
                  "\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                  "<g transform=\"translate(%d %d)\">\n",
                  MARGIN, MARGIN);
    markup_flush(&head, out);
    buffer_free(&head);
    markup_flush(&picture->text, out);
    fputs("</g>\n</svg>\n", out);
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    struct picture picture = {doc->arena};

    (void)options;
    add_heading(&picture, doc);
    VECTOR_EACH (section, doc->sections) {
        VECTOR_EACH (block, section->blocks) {
            if (block->kind == BLOCK_CHART || (doc->is_picture && block_is_shown(block)))
                add_block(&picture, block);
        }
    }
    VECTOR_EACH (note, doc->notes)
        add_paragraph(&picture, QUIET, *note);
    if (picture.charts)
        write_picture(&picture, doc, out);
    buffer_free(&picture.text);
    return picture.charts
               ? 0
               : error_usage(err, "'%s' has no chart to write as SVG here; try HTML", doc->command);
}

const struct renderer svg_renderer = {"svg", "svg", "image/svg+xml", render};

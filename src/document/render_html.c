/* A document as one HTML file that fetches nothing. */
#include "base/asset.h"
#include "base/utf8.h"
#include "document/chart/svg_chart.h"
#include "document/markup.h"
#include "document/render.h"

enum { LONGEST_UNBROKEN_TEXT = 32, COLUMNS_OF_WIDE_TABLE = 10 };

struct page {
    struct arena *arena;
    FILE *out;
    struct buffer text;
    unsigned headings, charts; /* counted, for their ids */
};

static void add(struct page *page, const char *markup)
{
    buffer_add_text(&page->text, markup);
}

static void add_element(struct page *page, const char *tag, const char *attributes,
                        const char *text)
{
    markup_add_element(page->arena, &page->text, tag, attributes, text);
}

static void add_line(struct page *page, const char *tag, const char *attributes, const char *text)
{
    add_element(page, tag, attributes, text);
    add(page, "\n");
}

/* A heading that the table of contents lists. */
static void add_heading(struct page *page, const char *text)
{
    add_line(page, "h2", arena_printf(page->arena, "id=\"part-%u\"", ++page->headings), text);
}

static void add_column_title(struct page *page, const char *tag, const char *attributes,
                             const struct column *column)
{
    buffer_printf(&page->text, "<%s%s", tag, attributes);
    if (column->help) {
        add(page, " title=\"");
        markup_add_text(page->arena, &page->text, column->help);
        add(page, "\"");
    }
    add(page, ">");
    markup_add_text(page->arena, &page->text, markup_column_title(page->arena, column));
    buffer_printf(&page->text, "</%s>", tag);
}

static void add_cell(struct page *page, const char *tag, const struct column *column,
                     union cell cell)
{
    const char *text = cell_display(page->arena, column, cell), *attributes = NULL;
    enum alert alert = cell_alert(column, cell);

    if (alert) {
        buffer_printf(
            &page->text, "<%s class=\"number\"><strong class=\"%s\">%s %s</strong></%s>", tag,
            alert == ALERT_FULL ? "full\" title=\"at the cap" : "near\" title=\"near the cap",
            alert_mark(alert), text, tag);
        return;
    }
    if (column_aligns_right(column))
        attributes = "class=\"number\"";
    else if (utf8_width(text) > LONGEST_UNBROKEN_TEXT)
        attributes = "class=\"long\"";
    add_element(page, tag, attributes, text);
}

static void add_rows(struct page *page, const struct table *table)
{
    index_vector shown = table_shown_columns(table);

    buffer_printf(&page->text, "<div class=\"table%s\" tabindex=\"0\"><table>\n<thead><tr>",
                  shown.count >= COLUMNS_OF_WIDE_TABLE ? " wide" : "");
    VECTOR_EACH (index, shown) {
        const struct column *column = &table->columns[*index];

        add_column_title(page, "th",
                         column_aligns_right(column) ? " scope=\"col\" class=\"number\""
                                                     : " scope=\"col\"",
                         column);
    }
    add(page, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table_shown_rows(table) && !ferror(page->out); row++) {
        add(page, "<tr>");
        VECTOR_EACH (index, shown)
            add_cell(page, "td", &table->columns[*index], table_cell(table, row, *index));
        add(page, "</tr>\n");
        markup_flush(&page->text, page->out);
    }
    add(page, "</tbody></table></div>\n");
}

static void add_card(struct page *page, const struct table *table, size_t row)
{
    index_vector shown = table_shown_columns(table);

    add(page, "<dl class=\"card\">\n");
    VECTOR_EACH (index, shown) {
        add(page, "<div>");
        add_column_title(page, "dt", "", &table->columns[*index]);
        add_cell(page, "dd", &table->columns[*index], table_cell(table, row, *index));
        add(page, "</div>\n");
    }
    add(page, "</dl>\n");
}

static void add_table(struct page *page, const struct table *table)
{
    const char *rest = table_rest_text(page->arena, table);

    if (!table_rows(table))
        add_line(page, "p", "class=\"quiet\"", table_empty_text(table));
    else if (!table->as_cards)
        add_rows(page, table);
    for (size_t row = 0; table->as_cards && row < table_shown_rows(table); row++)
        add_card(page, table, row);
    if (rest)
        add_line(page, "p", "class=\"quiet\"", rest);
}

static void add_code(struct page *page, const struct block *block)
{
    text_list lines = block_code_lines(page->arena, block);

    add(page, "<pre><code>");
    VECTOR_EACH (line, lines) {
        markup_add_text(page->arena, &page->text, *line);
        add(page, "\n");
    }
    add(page, "</code></pre>\n");
}

static void add_chart(struct page *page, const struct chart *chart)
{
    struct buffer drawing = {0};
    double height = svg_chart_add(page->arena, &drawing, chart, ++page->charts);

    buffer_printf(&page->text, "<figure><svg viewBox=\"0 0 %d %.0f\" %s role=\"img\" aria-label=\"",
                  SVG_WIDTH, height, SVG_ATTRIBUTES);
    markup_add_text(page->arena, &page->text, chart->title);
    buffer_printf(&page->text, "\">\n%s</svg></figure>\n", drawing.data);
    buffer_free(&drawing);
}

static void add_block(struct page *page, const struct section *section, const struct block *block)
{
    const char *title = markup_block_title(section, block);

    if (title && section->title)
        add_line(page, "h3", NULL, title);
    else if (title)
        add_heading(page, title);
    switch (block->kind) {
    case BLOCK_TEXT:
        add_line(page, "p", NULL, block->text);
        break;
    case BLOCK_BULLET:
        add_line(page, "li", NULL, block->text);
        break;
    case BLOCK_CODE:
        add_code(page, block);
        break;
    case BLOCK_TABLE:
        add_table(page, block->table);
        break;
    case BLOCK_CHART:
        add_chart(page, block->chart);
        break;
    }
}

static void add_section(struct page *page, const struct section *section)
{
    bool in_list = false;

    add(page, "<section>\n");
    if (section->title)
        add_heading(page, section->title);
    VECTOR_EACH (block, section->blocks) {
        if (!block_is_shown(block) || block->is_caption)
            continue;
        if (in_list != (block->kind == BLOCK_BULLET))
            add(page, in_list ? "</ul>\n" : "<ul>\n");
        in_list = block->kind == BLOCK_BULLET;
        add_block(page, section, block);
    }
    add(page, in_list ? "</ul>\n</section>\n" : "</section>\n");
}

static void add_notes(struct page *page, const struct document *doc)
{
    if (!doc->notes.count)
        return;
    add(page, "<section class=\"notes\">\n");
    add_heading(page, "Notes");
    add(page, "<ul>\n");
    VECTOR_EACH (note, doc->notes)
        add_line(page, "li", NULL, *note);
    add(page, "</ul>\n</section>\n");
}

/* In the order in which add_heading() gets them. */
static text_list list_headings(const struct document *doc)
{
    text_list headings = {0};

    VECTOR_EACH (section, doc->sections) {
        if (section->title) {
            *VECTOR_PUSH(doc->arena, headings) = section->title;
            continue;
        }
        VECTOR_EACH (block, section->blocks) {
            const char *title = markup_block_title(section, block);

            if (title)
                *VECTOR_PUSH(doc->arena, headings) = title;
        }
    }
    if (doc->notes.count)
        *VECTOR_PUSH(doc->arena, headings) = "Notes";
    return headings;
}

static void add_contents(struct page *page, const struct document *doc)
{
    text_list headings = list_headings(doc);

    if (headings.count < 2)
        return;
    add(page, "<nav aria-label=\"Contents\"><ol>\n");
    for (size_t i = 0; i < headings.count; i++) {
        add(page, "<li>");
        add_element(page, "a", arena_printf(page->arena, "href=\"#part-%zu\"", i + 1),
                    headings.items[i]);
        add(page, "</li>\n");
    }
    add(page, "</ol></nav>\n");
}

static void add_head(struct page *page, const struct document *doc)
{
    add(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
              "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
              "<meta name=\"generator\" content=\"muster " MUSTER_VERSION "\">\n");
    add_line(page, "title", NULL, markup_title(doc));
    buffer_printf(&page->text, "<style>\n%s</style>\n</head>\n", asset_text("document/page.css"));
}

static void add_header(struct page *page, const struct document *doc)
{
    fact_list facts = markup_facts(doc);

    add(page, "<header>\n");
    add_line(page, "h1", NULL, markup_title(doc));
    add(page, "<dl>\n");
    VECTOR_EACH (fact, facts) {
        add(page, "<div>");
        add_element(page, "dt", NULL, fact->name);
        add_element(page, "dd", NULL, fact->value);
        add(page, "</div>\n");
    }
    add(page, "</dl>\n</header>\n");
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    struct page page = {.arena = doc->arena, .out = out};

    (void)options, (void)err;
    add_head(&page, doc);
    add(&page, "<body>\n");
    add_header(&page, doc);
    add(&page, "<div class=\"page\">\n");
    add_contents(&page, doc);
    add(&page, "<main>\n");
    VECTOR_EACH (section, doc->sections)
        add_section(&page, section);
    add_notes(&page, doc);
    add(&page, "</main>\n</div>\n");
    add_line(&page, "footer", NULL, arena_printf(doc->arena, "Made by muster %s", doc->command));
    buffer_printf(&page.text, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
                  asset_text("document/page.js"));
    markup_flush(&page.text, out);
    buffer_free(&page.text);
    return 0;
}

const struct renderer html_renderer = {"html", "html,htm", "text/html", render};

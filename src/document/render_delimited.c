/* CSV (RFC 4180) and TSV: the main table with all its columns. Unknown is an empty cell. */
#include "base/utf8.h"
#include "document/cell_text.h"
#include "document/render.h"

#include <string.h>

/* A leading apostrophe keeps a spreadsheet from running other people's text as a formula. */
static void add_text(struct arena *arena, struct buffer *line, const char *raw, char separator)
{
    const char *text = utf8_clean(arena, raw);
    const char *first = text + strspn(text, " ");
    bool quoted = separator == ',' ? strpbrk(text, ",\"") != NULL : *text == '"';

    if (quoted)
        buffer_add_char(line, '"');
    if (*first && strchr("=+-@", *first))
        buffer_add_char(line, '\'');
    if (!quoted) {
        buffer_add_text(line, text);
        return;
    }
    for (; *text; text++)
        buffer_add(line, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_add_char(line, '"');
}

static int render(const struct document *doc, char separator, const char *line_end, FILE *out,
                  struct error *err)
{
    const struct table *table = doc->main_table;
    struct buffer line = {0};

    if (!table)
        return error_usage(err, "'%s' gives no table; try --json", doc->command);
    for (size_t row = 0; row <= table_rows(table) && !ferror(out); row++) {
        buffer_clear(&line);
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];

            if (i)
                buffer_add_char(&line, separator);
            if (!row)
                add_text(doc->arena, &line, column->name, separator);
            else if (!cell_is_known(column, table_cell(table, row - 1, i)))
                continue;
            else if (column->type == COLUMN_TEXT)
                add_text(doc->arena, &line, table_cell(table, row - 1, i).text, separator);
            else
                cell_add_exact(&line, column, table_cell(table, row - 1, i));
        }
        buffer_add_text(&line, line_end);
        fputs(line.data, out);
    }
    buffer_free(&line);
    return 0;
}

static int render_csv(const struct document *doc, const struct render_options *options, FILE *out,
                      struct error *err)
{
    (void)options;
    return render(doc, ',', "\r\n", out, err);
}

static int render_tsv(const struct document *doc, const struct render_options *options, FILE *out,
                      struct error *err)
{
    (void)options;
    return render(doc, '\t', "\n", out, err);
}

const struct renderer csv_renderer = {"csv", "csv", "text/csv", render_csv};
const struct renderer tsv_renderer = {"tsv", "tsv", "text/tab-separated-values", render_tsv};

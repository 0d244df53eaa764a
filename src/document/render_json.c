/* JSON, written as it goes. Jansson needs more time and memory for 100,000 rows than a whole live
 * view is allowed; bench/json_bench shows that. */
#include "base/utf8.h"
#include "document/cell_text.h"
#include "document/render.h"

#include <math.h>
#include <string.h>

enum { SCHEMA_VERSION = 1, FLUSH_BYTES = 1 << 16 };

struct writer {
    struct buffer text;
    FILE *out;
    bool needs_comma;
};

static void flush(struct writer *json)
{
    fwrite(json->text.data, 1, json->text.length, json->out);
    buffer_clear(&json->text);
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Control characters are escaped, so the text is exact and still harmless on a terminal. */
static void add_string(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    while (*text) {
        const char *start = text;
        uint32_t code;

        while (is_plain(*text))
            text++;
        buffer_add(out, start, (size_t)(text - start));
        if (!*text)
            break;
        start = text;
        code = utf8_next(&text);
        if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (char)code);
        else if (code < 0xA0 || code == UTF8_REPLACEMENT || (code >= 0x2028 && code <= 0x2069))
            buffer_printf(out, "\\u%04x", code);
        else
            buffer_add(out, start, (size_t)(text - start));
    }
    buffer_add_char(out, '"');
}

/* Begins a value: a member of an object if there is a KEY, else an item of an array. */
static struct buffer *begin(struct writer *json, const char *key)
{
    if (json->text.length > FLUSH_BYTES)
        flush(json);
    if (json->needs_comma)
        buffer_add_text(&json->text, ", ");
    json->needs_comma = true;
    if (key) {
        add_string(&json->text, key);
        buffer_add_text(&json->text, ": ");
    }
    return &json->text;
}

static void new_line(struct writer *json, const char *indent)
{
    buffer_add_text(&json->text, json->needs_comma ? ",\n" : "\n");
    buffer_add_text(&json->text, indent);
    json->needs_comma = false;
}

static void open_value(struct writer *json, const char *key, char bracket)
{
    buffer_add_char(begin(json, key), bracket);
    json->needs_comma = false;
}

static void close_value(struct writer *json, char bracket)
{
    buffer_add_char(&json->text, bracket);
    json->needs_comma = true;
}

static void add_cell(struct buffer *out, const struct column *column, union cell cell)
{
    if (!cell_is_known(column, cell)) {
        buffer_add_text(out, "null");
    } else if (column->type == COLUMN_TEXT) {
        add_string(out, cell.text);
    } else if (column->type == COLUMN_TIME) {
        buffer_add_char(out, '"');
        cell_add_exact(out, column, cell);
        buffer_add_char(out, '"');
    } else {
        cell_add_exact(out, column, cell);
    }
}

static void put(struct writer *json, const char *key, enum column_type type, union cell cell)
{
    add_cell(begin(json, key), &(struct column){.type = type}, cell);
}

static void put_text(struct writer *json, const char *key, const char *text)
{
    put(json, key, COLUMN_TEXT, (union cell){.text = text});
}

static void put_real(struct writer *json, const char *key, double real)
{
    put(json, key, COLUMN_NUMBER, (union cell){.real = real});
}

static void put_boolean(struct writer *json, const char *key, bool value)
{
    put(json, key, COLUMN_BOOLEAN, (union cell){.integer = value});
}

static void put_texts(struct writer *json, const char *key, const text_list *texts)
{
    open_value(json, key, '[');
    VECTOR_EACH (text, *texts)
        put_text(json, NULL, *text);
    close_value(json, ']');
}

static void put_rows(struct writer *json, const struct table *table)
{
    text_list keys = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        struct buffer key = {0};

        buffer_add_text(&key, i ? ", " : "{");
        add_string(&key, table->columns[i].name);
        buffer_add_text(&key, ": ");
        *VECTOR_PUSH(table->arena, keys) = buffer_finish(&key, table->arena);
    }
    open_value(json, table->name, '[');
    for (size_t row = 0; row < table_rows(table) && !ferror(json->out); row++) {
        new_line(json, "   ");
        begin(json, NULL);
        for (size_t i = 0; i < keys.count; i++) {
            buffer_add_text(&json->text, keys.items[i]);
            add_cell(&json->text, &table->columns[i], table_cell(table, row, i));
        }
        close_value(json, '}');
    }
    close_value(json, ']');
}

static void put_axis(struct writer *json, const char *key, const struct axis *axis)
{
    static const char *const scales[] = {
        [AXIS_LINEAR] = "linear",     [AXIS_LOG] = "log",           [AXIS_TIME] = "time",
        [AXIS_DURATION] = "duration", [AXIS_CATEGORY] = "category",
    };

    open_value(json, key, '{');
    put_text(json, "label", axis->label);
    put_text(json, "unit", axis->unit);
    put_text(json, "scale", scales[axis->scale]);
    put_boolean(json, "from_zero", axis->from_zero);
    put_real(json, "min", axis->min < axis->max ? axis->min : NAN);
    put_real(json, "max", axis->min < axis->max ? axis->max : NAN);
    if (axis->scale == AXIS_CATEGORY)
        put_texts(json, "categories", &axis->categories);
    close_value(json, '}');
}

static void put_point(struct writer *json, const struct chart *chart, const struct point *point)
{
    static const char *const names[] = {"low", "q1", "q3", "high"};
    const double extras[] = {point->low, point->q1, point->q3, point->high};

    open_value(json, NULL, '{');
    if (chart->x.scale == AXIS_TIME && isfinite(point->x))
        put(json, "x", COLUMN_TIME, (union cell){.integer = llround(point->x)});
    else
        put_real(json, "x", point->x);
    put_real(json, "y", point->y);
    for (size_t i = 0; i < ARRAY_LEN(extras); i++) {
        if (!isnan(extras[i]))
            put_real(json, names[i], extras[i]);
    }
    if (point->label)
        put_text(json, "label", point->label);
    close_value(json, '}');
}

static void put_chart(struct writer *json, const struct chart *chart)
{
    static const char *const kinds[] = {
        [CHART_LINE] = "line",
        [CHART_SCATTER] = "scatter",
        [CHART_BAR] = "bar",
        [CHART_STACKED_BAR] = "stacked_bar",
        [CHART_HISTOGRAM] = "histogram",
        [CHART_BOX] = "box",
        [CHART_HEAT_MAP] = "heat_map",
    };

    new_line(json, "  ");
    open_value(json, NULL, '{');
    put_text(json, "name", chart->name);
    put_text(json, "title", chart->title);
    put_text(json, "kind", kinds[chart->kind]);
    put_axis(json, "x", &chart->x);
    put_axis(json, "y", &chart->y);
    open_value(json, "series", '[');
    VECTOR_EACH (series, chart->series) {
        new_line(json, "   ");
        open_value(json, NULL, '{');
        put_text(json, "name", (*series)->name);
        put_real(json, "style", (*series)->style);
        put_boolean(json, "guide", (*series)->guide);
        open_value(json, "points", '[');
        VECTOR_EACH (point, (*series)->points)
            put_point(json, chart, point);
        close_value(json, ']');
        close_value(json, '}');
    }
    close_value(json, ']');
    close_value(json, '}');
}

static void put_table_layout(struct writer *json, const struct table *table)
{
    static const char *const types[] = {
        [COLUMN_TEXT] = "text",       [COLUMN_COUNT] = "count",     [COLUMN_BYTES] = "bytes",
        [COLUMN_SECONDS] = "seconds", [COLUMN_TIME] = "time",       [COLUMN_BOOLEAN] = "boolean",
        [COLUMN_NUMBER] = "number",   [COLUMN_PERCENT] = "percent",
    };

    put_text(json, "table", table->name);
    put_text(json, "title", table->title);
    put_text(json, "when_empty", table->when_empty);
    put_boolean(json, "shown", !table->detail);
    put_boolean(json, "as_cards", table->as_cards);
    open_value(json, "columns", '[');
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        open_value(json, NULL, '{');
        put_text(json, "name", column->name);
        put_text(json, "type", types[column->type]);
        put_boolean(json, "shown", table_shows_column(table, i));
        if (column->flags & COLUMN_ALERT)
            put_boolean(json, "alert", true);
        if (column->flags & COLUMN_PRECISE)
            put_boolean(json, "precise", true);
        if (column->flags & COLUMN_MINOR)
            put_boolean(json, "minor", true);
        put_text(json, "help", column->help);
        close_value(json, '}');
    }
    close_value(json, ']');
}

/* The order of things and the sentences between them, for a program that draws the document. */
static void put_section(struct writer *json, const struct section *section)
{
    static const char *const text_keys[] = {
        [BLOCK_TEXT] = "text", [BLOCK_BULLET] = "bullet", [BLOCK_CODE] = "code"};

    new_line(json, "  ");
    open_value(json, NULL, '{');
    put_text(json, "title", section->title);
    open_value(json, "blocks", '[');
    VECTOR_EACH (block, section->blocks) {
        new_line(json, "   ");
        open_value(json, NULL, '{');
        if (block->kind == BLOCK_TABLE)
            put_table_layout(json, block->table);
        else if (block->kind == BLOCK_CHART)
            put_text(json, "chart", block->chart->name);
        else
            put_text(json, text_keys[block->kind], block->text);
        close_value(json, '}');
    }
    close_value(json, ']');
    close_value(json, '}');
}

static void put_heading(struct writer *json, const struct document *doc)
{
    put_real(json, "schema", SCHEMA_VERSION);
    put_text(json, "command", doc->command);
    put(json, "generated_at", COLUMN_TIME, (union cell){.integer = doc->generated_at});
    put_text(json, "title", doc->title);
    new_line(json, " ");
    open_value(json, "facts", '{');
    VECTOR_EACH (fact, doc->facts)
        put_text(json, fact->name, fact->value);
    close_value(json, '}');
    new_line(json, " ");
    put_texts(json, "notes", &doc->notes);
}

static int render(const struct document *doc, const struct render_options *options, FILE *out,
                  struct error *err)
{
    table_list tables = document_tables(doc);
    struct writer json = {.out = out};

    (void)options, (void)err;
    open_value(&json, NULL, '{');
    put_heading(&json, doc);
    new_line(&json, " ");
    open_value(&json, "tables", '{');
    VECTOR_EACH (table, tables) {
        new_line(&json, "  ");
        put_rows(&json, *table);
    }
    close_value(&json, '}');
    new_line(&json, " ");
    open_value(&json, "charts", '[');
    VECTOR_EACH (section, doc->sections) {
        VECTOR_EACH (block, section->blocks) {
            if (block->kind == BLOCK_CHART)
                put_chart(&json, block->chart);
        }
    }
    close_value(&json, ']');
    new_line(&json, " ");
    open_value(&json, "sections", '[');
    VECTOR_EACH (section, doc->sections)
        put_section(&json, section);
    buffer_add_text(&json.text, "]}\n");
    flush(&json);
    buffer_free(&json.text);
    return 0;
}

const struct renderer json_renderer = {"json", "json", "application/json", render};

#include "document/document.h"

#include "base/text.h"
#include "base/utf8.h"

#include <string.h>

struct document *document_create(struct arena *arena, const char *command, int64_t now)
{
    struct document *doc = ARENA_NEW(arena, struct document);

    *doc = (struct document){.arena = arena, .command = command, .generated_at = now};
    return doc;
}

void document_section(struct document *doc, const char *title)
{
    VECTOR_PUSH(doc->arena, doc->sections)->title = title;
}

static void add_block(struct document *doc, struct block block)
{
    struct section *section;

    if (!doc->sections.count)
        document_section(doc, NULL);
    section = &doc->sections.items[doc->sections.count - 1];
    *VECTOR_PUSH(doc->arena, section->blocks) = block;
}

void document_text(struct document *doc, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_block(doc, (struct block){BLOCK_TEXT, .text = arena_vprintf(doc->arena, format, args)});
    va_end(args);
}

void document_bullet(struct document *doc, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_block(doc, (struct block){BLOCK_BULLET, .text = arena_vprintf(doc->arena, format, args)});
    va_end(args);
}

void document_caption(struct document *doc, const char *text)
{
    add_block(doc, (struct block){BLOCK_TEXT, .text = text, .is_caption = true});
}

void document_code(struct document *doc, const char *lines)
{
    add_block(doc, (struct block){BLOCK_CODE, .text = lines});
}

struct table *document_add_table(struct document *doc, struct table *table)
{
    add_block(doc, (struct block){BLOCK_TABLE, .table = table});
    if (!doc->main_table)
        doc->main_table = table;
    return table;
}

struct chart *document_chart(struct document *doc, const char *name, const char *title,
                             enum chart_kind kind)
{
    struct chart *chart = chart_create(doc->arena, name, title, kind);

    add_block(doc, (struct block){BLOCK_CHART, .chart = chart});
    return chart;
}

void document_fact(struct document *doc, const char *name, const char *value)
{
    VECTOR_EACH (fact, doc->facts) {
        if (text_equal(fact->name, name))
            return;
    }
    if (value)
        *VECTOR_PUSH(doc->arena, doc->facts) = (struct fact){name, value};
}

void document_note(struct document *doc, const char *format, ...)
{
    const char *text;
    va_list args;

    va_start(args, format);
    text = arena_vprintf(doc->arena, format, args);
    va_end(args);
    VECTOR_EACH (note, doc->notes) {
        if (text_equal(*note, text))
            return;
    }
    *VECTOR_PUSH(doc->arena, doc->notes) = text;
}

bool block_is_shown(const struct block *block)
{
    return !block->table || !block->table->detail;
}

text_list block_code_lines(struct arena *arena, const struct block *block)
{
    text_list lines = text_lines(arena, block->text);

    VECTOR_EACH (line, lines)
        *line = utf8_clean(arena, *line);
    return lines;
}

static bool continues_figure(const struct section *section, const struct block *block)
{
    return block > section->blocks.items && block < section->blocks.items + section->blocks.count &&
           block->chart && block->chart->place != PLACE_ALONE && block[-1].chart;
}

chart_list section_figure(const struct section *section, const struct block *block)
{
    chart_list charts = {0};

    if (continues_figure(section, block))
        return charts;
    do {
        *VECTOR_PUSH(block->chart->arena, charts) = block->chart;
    } while (continues_figure(section, ++block));
    return charts;
}

table_list document_tables(const struct document *doc)
{
    table_list tables = {0};

    if (doc->main_table)
        *VECTOR_PUSH(doc->arena, tables) = doc->main_table;
    VECTOR_EACH (section, doc->sections) {
        VECTOR_EACH (block, section->blocks) {
            if (block->table && block->table != doc->main_table)
                *VECTOR_PUSH(doc->arena, tables) = block->table;
        }
    }
    return tables;
}

static int keep_only(struct document *doc, const char *name, struct error *err)
{
    table_list tables = document_tables(doc);
    text_list names = {0};

    VECTOR_EACH (table, tables) {
        *VECTOR_PUSH(doc->arena, names) = (*table)->name;
        if (text_equal((*table)->name, name)) {
            doc->sections.count = 0;
            doc->main_table = document_add_table(doc, *table);
            doc->main_table->title = NULL;
            doc->main_table->detail = false;
            doc->main_table->preview_rows = 0;
            return 0;
        }
    }
    return error_usage(err, "there is no table '%s' among %s%s", name,
                       text_join(doc->arena, &names, ", "), text_suggest(doc->arena, name, &names));
}

/* Whoever shapes a table wants to see that very table. */
static void drop_screen_layout(struct document *doc)
{
    table_list tables = document_tables(doc);

    doc->lead = NULL;
    VECTOR_EACH (table, tables)
        (*table)->on_screen = NULL;
}

int document_shape(struct document *doc, const struct shape *shape, struct error *err)
{
    if (!shape->table && !shape->columns && !shape->sort && !known(shape->limit))
        return 0;
    if (!doc->main_table)
        return error_usage(err, "'%s' gives no table to pick or shape", doc->command);
    drop_screen_layout(doc);
    if (shape->table && keep_only(doc, shape->table, err) < 0)
        return -1;
    if (shape->sort && table_sort(doc->main_table, shape->sort, err) < 0)
        return -1;
    if (shape->columns && table_select(doc->main_table, shape->columns, err) < 0)
        return -1;
    if (known(shape->limit)) {
        table_slice(doc->main_table, 0, (size_t)shape->limit);
        doc->main_table->preview_rows = 0;
    }
    return 0;
}

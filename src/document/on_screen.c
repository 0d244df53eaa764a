#include "document/on_screen.h"

#include "base/text.h"
#include "document/cell_text.h"

struct table *table_on_screen(struct table *table, const char *names)
{
    struct arena *arena = table->arena;
    text_list wanted = text_split(arena, names, ',');
    VECTOR(struct column) columns = {0};
    VECTOR(size_t) sources = {0};
    struct table *copy;

    VECTOR_EACH (name, wanted) {
        int index = table_find_column(table, arena_strndup(arena, *name, strcspn(*name, "?")));
        struct column *column = index < 0 ? NULL : VECTOR_PUSH(arena, columns);

        if (!column)
            continue;
        *VECTOR_PUSH(arena, sources) = (size_t)index;
        *column = table->columns[index];
        column->flags &= ~(unsigned)COLUMN_MINOR;
        column->flags |= text_ends(*name, "?") ? COLUMN_MINOR : 0;
    }
    copy = table_create(arena, table->name, columns.items, columns.count);
    for (size_t row = 0; row < table_shown_rows(table); row++) {
        VECTOR_EACH (source, sources)
            *VECTOR_PUSH(arena, copy->cells) = table_cell(table, row, *source);
    }
    copy->rows_not_copied = table_rows(table) - table_shown_rows(table);
    copy->title = table->title;
    copy->when_empty = table->when_empty;
    copy->detail = table->detail;
    copy->preview_rows = table->preview_rows;
    copy->more_rows = table->more_rows;
    return table->on_screen = copy;
}

void table_set_text(struct table *table, size_t row, const char *column, const char *text)
{
    table->cells.items[row * table->column_count + table_column(table, column)].text = text;
}

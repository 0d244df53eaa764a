#include "schedulers/spur/accounts_table.h"

#include "base/text.h"

#include <string.h>

enum { MOST_COLUMNS = 32 };
/* A heading that is longer than its column moves those after it, but not the cells. */
enum { HEADING_DRIFT = 3 };

struct layout {
    bool piped;
    size_t count;
    long starts[MOST_COLUMNS];
};

static void read_headings(struct arena *arena, char *line, struct layout *layout,
                          text_list *headings)
{
    const char *separator = strchr(line, '|') ? "|" : " ";

    layout->piped = *separator == '|';
    for (const char *at = line; *(at += strspn(at, separator)) && layout->count < MOST_COLUMNS;) {
        size_t length = strcspn(at, separator);

        if (!layout->piped && (text_starts(at, "Default Acct") || text_starts(at, "Def QOS")))
            length += 1 + strcspn(at + length + 1, " ");
        layout->starts[layout->count++] = at - line;
        *VECTOR_PUSH(arena, *headings) = arena_strndup(arena, at, length);
        at += length;
    }
}

static long characters(const char *from, const char *to)
{
    long count = 0;

    for (; from < to; from++)
        count += (*from & 0xC0) != 0x80;
    return count;
}

/* Cells are padded but never cut, so a long one pushes the rest of its row to the right. */
static void read_aligned(struct arena *arena, const char *line, const struct layout *layout,
                         const char **cells)
{
    const char *starts[MOST_COLUMNS] = {0};
    size_t column = 0;
    long pushed = 0;

    for (const char *word = line; *(word += strspn(word, " "));) {
        const char *end = word + strcspn(word, " ");
        long overflow;

        while (column + 1 < layout->count &&
               characters(line, word) - pushed >= layout->starts[column + 1] - HEADING_DRIFT)
            column++;
        starts[column] = starts[column] ? starts[column] : word;
        cells[column] = arena_strndup(arena, starts[column], (size_t)(end - starts[column]));
        overflow = column + 1 < layout->count
                       ? characters(line, end) + 1 - pushed - layout->starts[column + 1]
                       : 0;
        pushed += overflow > 0 ? overflow : 0;
        word = end;
    }
}

static int read_piped(char *line, const struct layout *layout, const char **cells)
{
    char *fields[MOST_COLUMNS];
    size_t count = text_cut(line, '|', fields, MOST_COLUMNS);

    if (count < layout->count || count > MOST_COLUMNS)
        return -1;
    /* Only a description, which is the second column, can hold pipes of its own. */
    for (size_t i = 0; i < layout->count; i++) {
        const char *field = fields[i < 2 ? i : i + count - layout->count];

        cells[i] = *field ? field : NULL;
    }
    return 0;
}

int accounts_table_read(struct arena *arena, char *text, struct accounts_table *table,
                        struct error *err)
{
    struct layout layout = {0};
    size_t number = 1;

    *table = (struct accounts_table){0};
    read_headings(arena, strsep(&text, "\n"), &layout, &table->headings);
    if (layout.count < 2)
        return error_set(err, "its table has no headings");
    for (char *line; (line = strsep(&text, "\n"));) {
        const char **cells = ARENA_ARRAY(arena, const char *, layout.count);

        number++;
        if (!line[strspn(line, "- ")])
            continue;
        if (!layout.piped)
            read_aligned(arena, line, &layout, cells);
        if (!text || (layout.piped && read_piped(line, &layout, cells) < 0) || !cells[0])
            return error_set(err, "line %zu of its table is cut off", number);
        *VECTOR_PUSH(arena, table->rows) = cells;
    }
    return 0;
}

const char *accounts_table_cell(const struct accounts_table *table, const char *const *row,
                                const char *headings)
{
    for (size_t i = 0; i < table->headings.count; i++) {
        if (text_in_list(headings, table->headings.items[i]))
            return row[i];
    }
    return NULL;
}

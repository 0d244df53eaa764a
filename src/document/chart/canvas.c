#include "document/chart/canvas.h"

#include "base/buffer.h"
#include "base/utf8.h"

#include <string.h>
#include <sys/param.h>

enum { BRAILLE_BLANK = 0x2800 };

enum content { CELL_EMPTY, CELL_BACKGROUND, CELL_DOTS, CELL_TEXT, CELL_SECOND_HALF };

struct canvas_cell {
    enum content content;
    int ink;
    unsigned dots;
    char text[12]; /* a character, and what combines with it */
};

static struct canvas_cell *cell_at(struct canvas *canvas, int column, int row)
{
    if (column < 0 || column >= canvas->width || row < 0)
        return NULL;
    while (canvas->rows.count <= (size_t)row) {
        struct canvas_cell *cells =
            ARENA_ARRAY(canvas->arena, struct canvas_cell, (size_t)canvas->width + 1);

        *VECTOR_PUSH(canvas->arena, canvas->rows) = cells;
    }
    return &canvas->rows.items[row][column];
}

const char *canvas_glyph(const struct canvas *canvas, const char *unicode, const char *ascii)
{
    return canvas->options->ascii ? ascii : unicode;
}

/* A wide character does not outlive either of its halves. */
static void overwrite(struct canvas_cell *cell, enum content content, int ink)
{
    if (cell->content == CELL_SECOND_HALF)
        cell[-1] = (struct canvas_cell){0};
    if (cell[1].content == CELL_SECOND_HALF)
        cell[1] = (struct canvas_cell){0};
    *cell = (struct canvas_cell){content, ink};
}

static void append(struct canvas_cell *cell, const char *character)
{
    size_t used = strlen(cell->text), length = strlen(character);

    if (used + length < sizeof(cell->text))
        memcpy(cell->text + used, character, length + 1);
}

int canvas_text(struct canvas *canvas, int column, int row, int ink, const char *text)
{
    struct canvas_cell *cell = NULL;

    while (*text) {
        const char *start = text;
        char character[5] = "";
        int width;

        utf8_next(&text);
        memcpy(character, start, (size_t)(text - start));
        width = (int)utf8_width(character);
        if (width)
            cell = column + width <= canvas->width ? cell_at(canvas, column, row) : NULL;
        for (int half = 0; cell && half < width; half++)
            overwrite(cell + half, half ? CELL_SECOND_HALF : CELL_TEXT, ink);
        if (cell)
            append(cell, character);
        column += width;
    }
    return column;
}

int canvas_fitted(struct canvas *canvas, int column, int row, int ink, const char *text, int width)
{
    return canvas_text(
        canvas, column, row, ink,
        utf8_shorten(canvas->arena, text, (size_t)MAX(width, 0), canvas->options->ascii));
}

void canvas_background(struct canvas *canvas, int column, int row, int ink, const char *glyph)
{
    struct canvas_cell *cell = cell_at(canvas, column, row);

    if (cell && cell->content == CELL_EMPTY) {
        overwrite(cell, CELL_BACKGROUND, ink);
        append(cell, glyph);
    }
}

void canvas_dot(struct canvas *canvas, int x, int y, int ink, char stand_in)
{
    static const unsigned bits[DOTS_DOWN][DOTS_ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    struct canvas_cell *cell =
        x >= 0 && y >= 0 ? cell_at(canvas, x / DOTS_ACROSS, y / DOTS_DOWN) : NULL;
    unsigned code;

    if (!cell || cell->content > CELL_DOTS)
        return;
    code = BRAILLE_BLANK | cell->dots | bits[y % DOTS_DOWN][x % DOTS_ACROSS];
    *cell = (struct canvas_cell){CELL_DOTS, ink, code & 0xFF};
    append(cell, canvas_glyph(canvas,
                              (char[]){(char)(0xE0 | code >> 12), (char)(0x80 | (code >> 6 & 0x3F)),
                                       (char)(0x80 | (code & 0x3F)), '\0'},
                              (char[]){stand_in, '\0'}));
}

bool canvas_is_free(struct canvas *canvas, int column, int row, int width)
{
    for (int i = 0; i < width; i++) {
        const struct canvas_cell *cell = cell_at(canvas, column + i, row);

        if (!cell || cell->content > CELL_DOTS)
            return false;
    }
    return true;
}

static void change_ink(const struct canvas *canvas, struct buffer *line, int *current, int ink)
{
    if (!canvas->options->colour || ink == *current)
        return;
    if (*current != INK_PLAIN)
        buffer_add_text(line, "\033[0m");
    if (ink >= 0)
        buffer_printf(line, "\033[38;5;%dm", ink);
    else if (ink != INK_PLAIN)
        buffer_add_text(line, ink == INK_BOLD ? "\033[1m" : "\033[2m");
    *current = ink;
}

static const char *line_of(const struct canvas *canvas, const struct canvas_cell *cells)
{
    struct buffer line = {0};
    int end = canvas->width, ink = INK_PLAIN;

    while (end && (cells[end - 1].content == CELL_EMPTY || cells[end - 1].text[0] == ' '))
        end--;
    for (const struct canvas_cell *cell = cells; cell < cells + end; cell++) {
        if (cell->content != CELL_EMPTY)
            change_ink(canvas, &line, &ink, cell->ink);
        buffer_add_text(&line, cell->content == CELL_EMPTY ? " " : cell->text);
    }
    change_ink(canvas, &line, &ink, INK_PLAIN);
    return buffer_finish(&line, canvas->arena);
}

text_list canvas_lines(const struct canvas *canvas)
{
    text_list lines = {0};

    VECTOR_EACH (row, canvas->rows)
        *VECTOR_PUSH(canvas->arena, lines) = line_of(canvas, *row);
    return lines;
}

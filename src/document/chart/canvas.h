/* A grid of terminal cells to draw on. It grows downwards, and ignores what falls off its sides. */
#pragma once

#include "document/render.h"

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 }; /* of a braille cell */

/* Inks from 0 up are xterm's 256 colours. */
enum { INK_PLAIN = -1, INK_FAINT = -2, INK_BOLD = -3 };

struct canvas {
    struct arena *arena;
    const struct render_options *options;
    int width;
    VECTOR(struct canvas_cell *) rows;
};

/* The first, or with --ascii the second. */
const char *canvas_glyph(const struct canvas *canvas, const char *unicode, const char *ascii);

/* Writes clean text over what is there. Returns the column after it. */
int canvas_text(struct canvas *canvas, int column, int row, int ink, const char *text);
/* The same, shortened to WIDTH cells. */
int canvas_fitted(struct canvas *canvas, int column, int row, int ink, const char *text, int width);
/* Text and dots replace a background, and it replaces neither. */
void canvas_background(struct canvas *canvas, int column, int row, int ink, const char *glyph);
/* X and Y count braille dots. In ASCII, STAND_IN fills the whole cell. */
void canvas_dot(struct canvas *canvas, int x, int y, int ink, char stand_in);
/* Whether these cells are on the canvas and hold no text; they may hold dots. */
bool canvas_is_free(struct canvas *canvas, int column, int row, int width);

/* Without trailing blanks. */
text_list canvas_lines(const struct canvas *canvas);

/* One chart's part of a canvas, for the files that draw charts in a terminal. */
#pragma once

#include "document/chart/canvas.h"
#include "document/chart/layout.h"
#include "document/chart/style.h"

struct panel {
    struct canvas *canvas;
    struct chart_layout layout;
    int left, width; /* labels included */
    int plot_left;   /* the first column after the upright axis */
    int plot_width;
    int top;            /* the plotting area's first row */
    int rows;           /* of the plotting area */
    bool shares_axis;   /* the panel below has the axis across for both */
    bool is_cramped;    /* the screen has no line to spare for an axis title that is obvious */
    bool needs_markers; /* there are series to tell apart */
};

/* Each draws the plotting area and the labels on its left. */
void terminal_plane_draw(const struct panel *panel);
void terminal_rows_draw(const struct panel *panel);
void terminal_grid_draw(const struct panel *panel);

/* The column of a fraction of the axis across. */
int panel_column(const struct panel *panel, double at);
/* A label and a piece of the upright axis, with a tick if there is a label. */
void panel_draw_gutter(const struct panel *panel, int row, const char *label);
const char *style_marker(const struct canvas *canvas, int style);
const char *style_fill(const struct canvas *canvas, int style);
/* The glyph and ink of the INDEX-th of a heat map's shades. */
const char *grid_shade(const struct panel *panel, size_t index, int *ink);

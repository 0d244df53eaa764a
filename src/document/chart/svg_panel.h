/* One chart's area, for the files that draw charts as SVG. */
#pragma once

#include "base/buffer.h"
#include "document/chart/layout.h"
#include "document/chart/style.h"

enum { SVG_CHAR_WIDTH = 7, SVG_ROW_HEIGHT = 22, SVG_GROUP_GAP = 8, SVG_LINE_HEIGHT = 18 };

struct svg_panel {
    struct buffer *out;
    struct chart_layout layout;
    unsigned number;
    bool has_legend;
    double left, top, width, height; /* of the plotting area */
};

/* Each draws the plotting area's marks. */
void svg_draw_plane(const struct svg_panel *panel);
void svg_draw_rows(const struct svg_panel *panel);
void svg_draw_grid(const struct svg_panel *panel);
void svg_draw_guides(const struct svg_panel *panel);

double svg_x(const struct svg_panel *panel, double at);
double svg_y(const struct svg_panel *panel, double at);
/* Y is the text's middle. ATTRIBUTES is markup. */
void svg_text(const struct svg_panel *panel, double x, double y, const char *attributes,
              const char *text);
/* The value of a `fill` attribute. */
const char *svg_fill(const struct svg_panel *panel, int style);
void svg_marker(const struct svg_panel *panel, double x, double y, int style, const char *hint);
/* How strongly a heat map shades a fraction of its scale. */
double svg_shade(double at);

#define SVG_END "text-anchor=\"end\""
#define SVG_MIDDLE "text-anchor=\"middle\""
#define SVG_QUIET "opacity=\".72\""

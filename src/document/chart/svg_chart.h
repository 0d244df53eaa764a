/* A chart as SVG elements. Text and rules take the surrounding colour, so any background suits. */
#pragma once

#include "base/buffer.h"
#include "document/chart/chart.h"

enum { SVG_WIDTH = 760 };
/* For the <svg> element around them. */
#define SVG_ATTRIBUTES                                                              \
    "font-family=\"system-ui, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif\" " \
    "font-size=\"12\""

/* Draws from (0, 0) on, and returns the height. NUMBER keeps a page's charts' ids apart. */
double svg_chart_add(struct arena *arena, struct buffer *out, const struct chart *chart,
                     unsigned number);

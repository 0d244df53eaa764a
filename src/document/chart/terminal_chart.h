/* Charts in a terminal. */
#pragma once

#include "document/render.h"

/* The lines that draw the charts of one figure. Several fill the options' width and height. */
text_list terminal_chart_lines(struct arena *arena, const chart_list *charts,
                               const struct render_options *options);

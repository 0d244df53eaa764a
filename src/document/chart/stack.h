/* The part of a layout that stacks and groups bars. They are left in the data's own units. */
#pragma once

#include "document/chart/layout.h"

/* Whether it has a value, and a place for it. */
bool point_is_known(const struct chart *chart, const struct point *point);

/* Fills layout->bars. */
void chart_stack_upright(struct chart_layout *layout);
/* Fills layout->rows, with bars or boxes. */
void chart_stack_rows(struct chart_layout *layout);

/* One table, fitted to a terminal. */
#pragma once

#include "document/render.h"

/* Numbers are never cut. To fit, it shortens long text a little, then drops minor columns, then
 * shortens text further. */
void terminal_table_print(const struct table *table, const struct render_options *options,
                          FILE *out);

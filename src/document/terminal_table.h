/* One table, fitted to a terminal. */
#pragma once

#include "document/render.h"

/* Numbers are never cut. To fit, it breaks headings at "_", wraps prose and shortens loose text,
 * drops minor columns, and only then shortens identifiers. Returns how many lines it printed. */
size_t terminal_table_print(const struct table *table, const struct render_options *options,
                            FILE *out);

/* What a terminal shows in a table's place, where the whole table would bury the answer. Pipes,
 * files and the shaping options keep the table itself. */
#pragma once

#include "document/table.h"

/* Gives TABLE a copy for the screen, with the columns of the comma list NAMES that it has, in that
 * order. A name that ends in "?" is dropped first when the terminal is narrow. It has only the rows
 * of the preview. */
struct table *table_on_screen(struct table *table, const char *names);
/* Changes a cell of such a copy. */
void table_set_text(struct table *table, size_t row, const char *column, const char *text);

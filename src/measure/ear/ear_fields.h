/* Cutting rows and reading numbers at the pace that a million rows of a hundred fields need. What
 * EAR itself never writes is left to base/csv.h. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The usual delimiter that LINE has most of. */
char ear_guess_delimiter(const char *line);
/* Cuts LINE in place. The fields may have blanks around them. False if it ends inside quotes. */
bool ear_cut(struct arena *arena, char *line, size_t length, char delimiter, text_list *fields);
/* A blank field, and what printf makes of a division by zero, give NAN. DECIMAL_MARK may be 0. */
int ear_number(const char *field, char decimal_mark, double *value);
/* The decimal mark that most numbers of a row prove, so that the other parts thousands; or 0. */
char ear_guess_decimal_mark(const text_list *fields);

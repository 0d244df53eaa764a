/* Cutting rows and reading numbers at the pace that a million rows of a hundred fields need. What
 * EAR itself never writes is left to base/csv.h. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The usual delimiter that LINE has most of. */
char ear_guess_delimiter(const char *line);
/* Cuts LINE in place. The fields may have blanks around them. False if it ends inside quotes. */
bool ear_cut(struct arena *arena, char *line, size_t length, char delimiter, text_list *fields);
/* A blank field, and what printf makes of a division by zero, give NAN. */
int ear_number(const char *field, char delimiter, double *value);

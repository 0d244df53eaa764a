/* Where figures of use come from, and which to believe when two sources have one. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Whether the source A is more trusted than B. Any source is more trusted than NULL. */
bool source_outranks(const char *a, const char *b);

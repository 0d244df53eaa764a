/* Filling in the placeholders of a text. */
#pragma once

#include "base/arena.h"

/* TEXT with WITH in place of every PART, which must not be empty. */
const char *text_replace(struct arena *arena, const char *text, const char *part, const char *with);

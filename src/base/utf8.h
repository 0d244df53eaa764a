/* Making other people's bytes fit to show. Widths need a UTF-8 locale: see utf8_use_locale(). */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { UTF8_REPLACEMENT = 0xFFFD };

/* Switches character handling to UTF-8, whatever the user's locale. */
void utf8_use_locale(void);

/* Steps over one character. A byte that is not UTF-8 gives UTF8_REPLACEMENT. */
uint32_t utf8_next(const char **text);

/* These give TEXT itself when nothing needs to change, and NULL for NULL. */

/* Replaces bytes that are not UTF-8, and nothing else. */
const char *utf8_repair(struct arena *arena, const char *text);
/* One harmless line: also turns line breaks and tabs into spaces, and drops terminal escape
 * sequences, other control characters and direction overrides. */
const char *utf8_clean(struct arena *arena, const char *text);
/* Shortens clean text to WIDTH terminal cells, ending it in an ellipsis. */
const char *utf8_shorten(struct arena *arena, const char *text, size_t width, bool ascii);

/* Terminal cells that clean text takes. */
size_t utf8_width(const char *text);
/* Breaks clean text into lines of at most WIDTH cells, at spaces or commas where it can. */
text_list utf8_wrap(struct arena *arena, const char *text, size_t width);

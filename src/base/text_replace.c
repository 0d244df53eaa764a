#include "base/text_replace.h"

#include "base/buffer.h"

#include <string.h>

const char *text_replace(struct arena *arena, const char *text, const char *part, const char *with)
{
    struct buffer replaced = {0};

    if (!strstr(text, part))
        return text;
    for (const char *found; (found = strstr(text, part)); text = found + strlen(part)) {
        buffer_add(&replaced, text, (size_t)(found - text));
        buffer_add_text(&replaced, with);
    }
    buffer_add_text(&replaced, text);
    return buffer_finish(&replaced, arena);
}

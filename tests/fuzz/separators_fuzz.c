/* Tagged separators: whatever a field holds, it stays one field. */
#include "fuzz.h"

#include "schedulers/separators.h"

#include <string.h>

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct untagging state = {separators_new_tag(arena)};
    const char *sent = arena_printf(arena, "%s%c%s", text, FIELD_END, state.tag);
    char *out = arena_alloc(arena, strlen(sent) + 1);
    size_t piece = 1 + length % 13, got = 0;

    for (size_t left = strlen(sent); left;) {
        size_t bytes = piece < left ? piece : left;

        memcpy(out + got, sent, bytes);
        got = separators_untag(&state, out, got + bytes, false);
        sent += bytes;
        left -= bytes;
    }
    got = separators_untag(&state, out, got, true);
    out[got] = '\0';
    if (got != strlen(text) + 1 ||
        strcspn(out, (const char[]){FIELD_END, RECORD_END, '\0'}) != strlen(text))
        BUG("a field's text passed for a separator");
    separators_restore(out);
}

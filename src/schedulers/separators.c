#include "schedulers/separators.h"

#include "base/buffer.h"

#include <glib.h>
#include <string.h>
#include <sys/param.h>

enum { FOR_FIELD_END = '\x1d', FOR_RECORD_END = '\x1c', TAG_LETTERS = 8 };

/* Letters only: squeue would take a comma or a colon for a part of its format. */
const char *separators_new_tag(struct arena *arena)
{
    char *tag = arena_alloc(arena, TAG_LETTERS + 1);

    for (size_t i = 0; i < TAG_LETTERS; i++)
        tag[i] = (char)g_random_int_range('a', 'z' + 1);
    tag[TAG_LETTERS] = '\0';
    return tag;
}

static bool is_separator(char byte)
{
    return byte == FIELD_END || byte == RECORD_END;
}

const char *const *separators_tag(struct arena *arena, const char *const *argv, const char *tag)
{
    text_list tagged = {0};

    for (; *argv; argv++) {
        struct buffer word = {0};

        for (const char *at = *argv; *at; at++)
            buffer_printf(&word, "%c%s", *at, is_separator(*at) ? tag : "");
        *VECTOR_PUSH(arena, tagged) = buffer_finish(&word, arena);
    }
    *VECTOR_PUSH(arena, tagged) = NULL;
    return tagged.items;
}

/* A site's wrapper may print a format of its own, which is for the reader to judge. So nothing
 * changes until a tag shows; meanwhile done_bytes is how much was searched. */
static bool finds_tag(struct untagging *state, const char *text, size_t length)
{
    if (state->has_seen_tag)
        return true;
    state->has_seen_tag =
        memmem(text + state->done_bytes, length - state->done_bytes, state->tag, TAG_LETTERS);
    state->done_bytes = state->has_seen_tag ? 0 : length - MIN(length, TAG_LETTERS);
    return state->has_seen_tag;
}

size_t separators_untag(void *untagging, char *text, size_t length, bool is_whole)
{
    struct untagging *state = untagging;
    /* The tag of a separator among the last bytes may be yet to come. */
    size_t end = is_whole ? length : length - MIN(length, TAG_LETTERS), from, to;
    char tag[TAG_LETTERS];

    if (!finds_tag(state, text, length))
        return length;
    memcpy(tag, state->tag, TAG_LETTERS);
    for (from = to = state->done_bytes; from < end; to++) {
        char byte = text[to] = text[from++];

        if (!is_separator(byte))
            continue;
        if (length - from >= TAG_LETTERS && memcmp(text + from, tag, TAG_LETTERS) == 0)
            from += TAG_LETTERS;
        else
            text[to] = byte == FIELD_END ? FOR_FIELD_END : FOR_RECORD_END;
    }
    memmove(text + to, text + from, length - from);
    state->done_bytes = to;
    return to + length - from;
}

char *separators_restore(char *text)
{
    for (char *at = text; (at = strpbrk(at, (const char[]){FOR_FIELD_END, FOR_RECORD_END, '\0'}));
         at++)
        *at = *at == FOR_FIELD_END ? FIELD_END : RECORD_END;
    return text;
}

#include "schedulers/separators.h"

#include "base/buffer.h"

#include <glib.h>
#include <string.h>

enum { FOR_FIELD_END = '\x1d', FOR_RECORD_END = '\x1c' };

/* Letters only: squeue would take a comma or a colon for a part of its format. */
const char *separators_new_tag(struct arena *arena)
{
    enum { TAG_LETTERS = 8 };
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

void separators_untag(struct process *process, const char *tag)
{
    const char *end = process->out + process->out_length;
    size_t tag_length = strlen(tag);
    char *to = process->out;

    /* A site's wrapper may print a format of its own, which is for the reader to judge. */
    if (!memmem(process->out, process->out_length, tag, tag_length))
        return;
    for (const char *from = process->out; from < end; to++) {
        *to = *from++;
        if (!is_separator(*to))
            continue;
        if (strncmp(from, tag, tag_length) == 0)
            from += tag_length;
        else
            *to = *to == FIELD_END ? FOR_FIELD_END : FOR_RECORD_END;
    }
    *to = '\0';
    process->out_length = (size_t)(to - process->out);
}

char *separators_restore(char *text)
{
    for (char *at = text; (at = strpbrk(at, (const char[]){FOR_FIELD_END, FOR_RECORD_END, '\0'}));
         at++)
        *at = *at == FOR_FIELD_END ? FIELD_END : RECORD_END;
    return text;
}

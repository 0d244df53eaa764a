/* Tagged separators: whatever a field holds, it stays one field. */
#include "fuzz.h"

#include "schedulers/separators.h"

#include <string.h>

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *tag = separators_new_tag(arena);
    struct process process = {.out = arena_printf(arena, "%s%c%s", text, FIELD_END, tag)};

    (void)length;
    process.out_length = strlen(process.out);
    separators_untag(&process, tag);
    if (process.out_length != strlen(text) + 1 ||
        strcspn(process.out, (const char[]){FIELD_END, RECORD_END, '\0'}) != strlen(text))
        BUG("a field's text passed for a separator");
    separators_restore(process.out);
}

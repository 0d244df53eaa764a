/* What --from reads: scontrol's text, Slurm's JSON, Spur's text and ClassAds. */
#include "fuzz.h"

#include "base/file.h"
#include "schedulers/saved.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    static const char *const told[] = {NULL, "spur"};
    const char *path = arena_printf(arena, "%s/saved", fuzz_folder(arena));
    struct snapshot snapshot;
    struct error err;

    if (file_write(arena, path, text, length, 0600, &err) < 0)
        BUG("%s", err.text);
    for (size_t i = 0; i < ARRAY_LEN(told); i++) {
        if (saved_snapshot(arena, &(text_list){&path, 1, 1}, told[i], 1790000000, &snapshot,
                           &err) == 0)
            fuzz_show_snapshot(arena, &snapshot);
    }
}

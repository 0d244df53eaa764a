/* Runs a target on its kept inputs, as a test that needs no libFuzzer. */
#include "fuzz.h"

#include "base/file.h"

int main(int argc, char **argv)
{
    struct arena *arena = arena_create();
    text_list names = {0};
    struct error err;

    if (argc != 2 || folder_list(arena, argv[1], &names, &err) < 0 || !names.count)
        BUG("name a folder of inputs");
    VECTOR_EACH (name, names) {
        size_t length;
        char *text;

        puts(*name);
        fflush(stdout);
        if (file_read(arena, arena_printf(arena, "%s/%s", argv[1], *name), &text, &length, &err) <
            0)
            BUG("%s", err.text);
        LLVMFuzzerTestOneInput((const uint8_t *)text, length);
    }
    arena_destroy(arena);
    return 0;
}

/* EAR's CSV files, from the bytes to the picture. */
#include "fuzz.h"

#include "base/file.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *line[] = {"plot", "--arch", "genoa", "--csv",
                          arena_printf(arena, "%s/ear.csv", fuzz_folder(arena))};
    struct error err;

    if (file_write(arena, line[ARRAY_LEN(line) - 1], text, length, 0600, &err) < 0)
        BUG("%s", err.text);
    fuzz_show(arena, &(text_list){line, ARRAY_LEN(line), ARRAY_LEN(line)}, NULL);
}

/* A recording, from the bytes to the picture, and through thinning. */
#include "fuzz.h"

#include "base/file.h"
#include "recorder/recording_file.h"

#include <unistd.h>

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *folder = fuzz_folder(arena), *path = arena_printf(arena, "%s/a.rec", folder);
    const char *line[] = {"plot", "--csv", folder};
    struct stat status;
    struct error err;
    int fd;

    if (file_write(arena, path, text, length, 0600, &err) < 0)
        BUG("%s", err.text);
    if ((fd = recording_open(path, &status, &err)) >= 0) {
        recording_thin(fd, arena_printf(arena, "%s/b.rec", folder), NULL, &err);
        close(fd);
    }
    fuzz_show(arena, &(text_list){line, ARRAY_LEN(line), ARRAY_LEN(line)}, NULL);
}

#include "commands/control/log_file.h"

#include "base/file.h"
#include "base/inputs_seen.h"
#include "base/text.h"
#include "base/utf8.h"
#include "commands/job/job_name.h"

#include <errno.h>
#include <sys/param.h>

enum { BLOCK_BYTES = 1 << 16 };

FILE *log_open(const char *path, struct stat *facts)
{
    if (path && stat(path, facts) < 0)
        return NULL;
    if (path)
        inputs_add_file(path);
    errno = ENOENT;
    return path && S_ISREG(facts->st_mode) ? fopen(path, "re") : NULL;
}

off_t log_tail_offset(FILE *file, off_t size, int64_t lines)
{
    char block[BLOCK_BYTES];

    if (!lines)
        return size;
    /* The last byte ends a line, if anything does. */
    for (off_t end = size - 1; end > 0;) {
        off_t start = MAX(end - BLOCK_BYTES, 0);
        size_t length = (size_t)(end - start);

        if (fseeko(file, start, SEEK_SET) < 0 || fread(block, 1, length, file) != length)
            break;
        while (length--) {
            if (block[length] == '\n' && !--lines)
                return start + (off_t)length + 1;
        }
        end = start;
    }
    return 0;
}

text_list log_last_lines(struct arena *arena, const char *path, size_t most)
{
    char block[BLOCK_BYTES + 1], *rest = block;
    text_list lines = {0};
    struct stat facts;
    FILE *file = log_open(path, &facts);
    size_t length;

    if (!file)
        return lines;
    fseeko(file, MAX(facts.st_size - BLOCK_BYTES, 0), SEEK_SET);
    length = fread(block, 1, BLOCK_BYTES, file);
    fclose(file);
    for (char *zero; (zero = memchr(block, '\0', length));)
        *zero = ' ';
    block[length] = '\0';
    for (char *line; (line = strsep(&rest, "\n"));) {
        size_t end = strlen(line);
        const char *shown;

        while (end && strchr(" \t\r", line[end - 1]))
            line[--end] = '\0';
        shown = strrchr(line, '\r') ? strrchr(line, '\r') + 1 : line;
        if (*shown)
            *VECTOR_PUSH(arena, lines) = utf8_clean(arena, arena_strdup(arena, shown));
    }
    if (lines.count > most)
        lines = (text_list){lines.items + lines.count - most, most, most};
    return lines;
}

static void add_named(struct arena *arena, const char *folder, const text_list *names,
                      const char *id, text_list *paths)
{
    VECTOR_EACH (name, *names) {
        if (strstr(*name, id) && !text_equal(*name, id) &&
            text_equal(job_name_read(arena, *name).id, id))
            *VECTOR_PUSH(arena, *paths) = arena_printf(arena, "%s/%s", folder, *name);
    }
}

text_list log_search(struct arena *arena, const char *folder, const char *id)
{
    text_list names = {0}, paths = {0};
    struct error ignored;

    folder_list(arena, folder, &names, &ignored);
    add_named(arena, folder, &names, id, &paths);
    VECTOR_EACH (name, names) {
        const char *below = arena_printf(arena, "%s/%s", folder, *name);
        text_list inner = {0};

        /* Others may be data sets of a million files. */
        if ((strcasestr(*name, "log") || strcasestr(*name, "out") || strcasestr(*name, "job")) &&
            folder_list(arena, below, &inner, &ignored) == 0)
            add_named(arena, below, &inner, id, &paths);
    }
    return paths;
}

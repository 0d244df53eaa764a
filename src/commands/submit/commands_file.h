/* A file with one command on each line. */
#pragma once

#include "base/error.h"
#include "base/units.h"

struct commands {
    text_list lines;
    const char *path;        /* NULL if they came from the command line */
    VECTOR(int64_t) numbers; /* of each line in the file */
};

/* PATH may be "-" for standard input. Blank lines and comments make no command; a byte order mark,
 * UTF-16 and any kind of line end are taken as editors write them. */
int commands_read(struct arena *arena, const char *path, struct commands *commands,
                  struct error *err);

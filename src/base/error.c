#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The arguments and CAUSE may point into ERR. */
PRINTF_LIKE(4, 0)
static int compose(struct error *err, bool wrong_usage, const char *cause, const char *format,
                   va_list args)
{
    struct error composed = {.wrong_usage = wrong_usage};
    size_t length;

    vsnprintf(composed.text, sizeof(composed.text), format, args);
    length = strlen(composed.text);
    if (cause && length + 3 < sizeof(composed.text)) {
        size_t room = sizeof(composed.text) - length - 3;

        composed.text[length] = ':';
        composed.text[length + 1] = ' ';
        memcpy(composed.text + length + 2, cause, strnlen(cause, room));
    }
    *err = composed;
    return -1;
}

#define COMPOSE(err, wrong_usage, cause, format)        \
    do {                                                \
        va_list args;                                   \
        va_start(args, format);                         \
        compose(err, wrong_usage, cause, format, args); \
        va_end(args);                                   \
    } while (0)

int error_set(struct error *err, const char *format, ...)
{
    COMPOSE(err, false, NULL, format);
    return -1;
}

int error_usage(struct error *err, const char *format, ...)
{
    COMPOSE(err, true, NULL, format);
    return -1;
}

int error_missing(struct error *err, const char *format, ...)
{
    COMPOSE(err, false, NULL, format);
    err->not_found = true;
    return -1;
}

int error_system(struct error *err, const char *format, ...)
{
    COMPOSE(err, false, strerror(errno), format);
    return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
    bool not_found = err->not_found;

    COMPOSE(err, err->wrong_usage, err->text, format);
    err->not_found = not_found;
    return -1;
}

void error_bug(const char *file, int line, const char *format, ...)
{
    struct error err;

    COMPOSE(&err, false, NULL, format);
    fprintf(stderr, "muster: bug at %s:%d: %s\n", file, line, err.text);
    abort();
}

int error_output(struct error *err)
{
    bool closed = errno == EPIPE;

    error_system(err, "cannot write the output");
    err->output_closed = closed;
    return -1;
}

/* Errors travel up with their context; only the command line prints them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct error {
    char text[1024];
    bool not_found;     /* exit status 1, or HTTP 404 */
    bool output_closed; /* its reader has left, as `head` does: end without a word */
    bool wrong_usage;   /* exit status 2, or HTTP 400 */
};

/* Each returns -1, so that failing takes one line. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* The caller's options are at fault. */
int error_usage(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* The job, account or other thing that was asked about does not exist. */
int error_missing(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Ends the message with errno's text. */
int error_system(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* For a failed write of the answer, by errno. */
int error_output(struct error *err);
/* Puts "CONTEXT: " before the message that is there. */
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* A broken invariant, never bad input. */
#define BUG(...) error_bug(__FILE__, __LINE__, __VA_ARGS__)
_Noreturn void error_bug(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* A file as people have it: on disk or on standard input, gzipped or not, with any line ending. It
 * is UTF-8, unless a byte order mark says UTF-16: libraries that guess take short UTF-8 for
 * Latin-1. What comes out has no mark; bytes that are not UTF-8 pass unchanged, for utf8_repair().
 */
#pragma once

#include "base/error.h"
#include "base/units.h"

#define INPUT_LONGEST_LINE_BYTES (16 * MIB)
/* Unpacked gzip data may reach this size, and beyond its first 64 MiB this many times the packed
 * size, where that is known. Real dumps shrink 10 to 40 times. */
#define INPUT_MOST_UNPACKED_BYTES (256 * GIB)
enum { INPUT_MOST_EXPANSION = 250 };

struct input;

/* PATH "-" is standard input. It closes with the arena. Only this function's errors name the file:
 * for the others, the caller puts input_name() in front. */
int input_open(struct arena *arena, const char *path, struct input **input, struct error *err);
/* For a file whose content is kept in memory: reading fails if it has more than MOST_BYTES. */
int input_open_within(struct arena *arena, const char *path, int64_t most_bytes,
                      struct input **input, struct error *err);
/* Reads TEXT, which is not copied, as if it were a file called NAME. */
struct input *input_of_text(struct arena *arena, const char *name, const char *text, size_t length);

/* The path, or "standard input". */
const char *input_name(const struct input *input);
/* The path if another program can read the same bytes there: a regular file, not gzipped. */
const char *input_plain_path(const struct input *input);
/* How much of the file was read, from 0 to 1; NAN if its size is unknown. */
double input_share_read(const struct input *input);
/* Of the line that was read last, from 1. */
int64_t input_line_number(const struct input *input);
/* Whether the input ended within that line: it may be cut short, or only lack its line break. */
bool input_line_is_open(const struct input *input);

/* The next line without its ending, which may be cut up in place. Returns 1, 0 at the end, or -1.
 * LENGTH may be NULL. Like all text from here, it lasts until the next call on this input. */
int input_line(struct input *input, char **line, size_t *length, struct error *err);
/* What comes next, NUL-terminated: at least BYTES unless the input ends first. Takes nothing. */
int input_peek(struct input *input, size_t bytes, const char **text, size_t *length,
               struct error *err);
/* Takes BYTES of what input_peek() gave, counting their lines. */
void input_skip(struct input *input, size_t bytes);

/* "a ZIP archive or an Excel workbook" and the like if these first bytes are no text; else NULL. */
const char *input_binary_kind(const char *start, size_t length);

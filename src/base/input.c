#include "base/input.h"

#include "base/buffer.h"
#include "base/inputs_seen.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 256 * 1024 };
#define ALWAYS_UNPACKED_BYTES (64 * MIB)

struct input {
    const char *name;
    int fd;
    gzFile file;        /* zlib reads plain files too; NULL for text in memory */
    const char *memory; /* that text */
    int64_t size_bytes, unpacked_bytes;
    int64_t most_bytes; /* 0 is no limit */
    bool is_regular;

    GIConv from_utf16;   /* NULL unless the file is marked as UTF-16 */
    struct buffer units; /* what is not yet converted */

    struct buffer text;
    size_t taken;
    bool ended;
    char line_end; /* 0 until it is known */
    int64_t line;
    bool line_is_open;
};

static void close_input(void *resource)
{
    struct input *input = resource;

    gzclose(input->file);
    if (input->from_utf16)
        g_iconv_close(input->from_utf16);
    buffer_free(&input->units);
    buffer_free(&input->text);
}

struct input *input_of_text(struct arena *arena, const char *name, const char *text, size_t length)
{
    struct input *input = ARENA_NEW(arena, struct input);

    *input = (struct input){.name = name, .memory = text, .size_bytes = (int64_t)length};
    buffer_add(&input->text, "", 0);
    arena_defer(arena, close_input, input);
    return input;
}

int input_open(struct arena *arena, const char *path, struct input **input, struct error *err)
{
    bool is_standard = text_equal(path, "-");
    int fd =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    *input = input_of_text(arena, is_standard ? "standard input" : path, NULL, 0);
    (*input)->fd = fd;
    (*input)->file = gzdopen(fd, "r");
    if (!(*input)->file || fstat(fd, &status) < 0)
        return error_system(err, "cannot read '%s'", path);
    if (S_ISDIR(status.st_mode))
        return error_set(err, "cannot read '%s': it is a folder", path);
    inputs_add_open(fd);
    (*input)->size_bytes = S_ISREG(status.st_mode) ? status.st_size : UNKNOWN;
    (*input)->is_regular = S_ISREG(status.st_mode) && !is_standard;
    return 0;
}

int input_open_within(struct arena *arena, const char *path, int64_t most_bytes,
                      struct input **input, struct error *err)
{
    if (input_open(arena, path, input, err) < 0)
        return -1;
    (*input)->most_bytes = most_bytes;
    return 0;
}

bool input_line_is_open(const struct input *input)
{
    return input->line_is_open;
}

const char *input_name(const struct input *input)
{
    return input->name;
}

const char *input_plain_path(const struct input *input)
{
    return input->is_regular && gzdirect(input->file) ? input->name : NULL;
}

double input_share_read(const struct input *input)
{
    return input->file && input->size_bytes > 0
               ? (double)gzoffset(input->file) / (double)input->size_bytes
               : NAN;
}

int64_t input_line_number(const struct input *input)
{
    return input->line;
}

static int check_gzip(const struct input *input, bool at_end, struct error *err)
{
    int64_t packed_bytes = gzoffset(input->file); /* -1 on a pipe */

    if (input->unpacked_bytes > INPUT_MOST_UNPACKED_BYTES)
        return error_set(err, "it unpacks to more than the limit of %" PRId64 " GiB",
                         INPUT_MOST_UNPACKED_BYTES / GIB);
    if (packed_bytes >= 0 &&
        input->unpacked_bytes > MAX(ALWAYS_UNPACKED_BYTES, packed_bytes * INPUT_MOST_EXPANSION))
        return error_set(err, "it unpacks to more than the limit of %d times its size",
                         INPUT_MOST_EXPANSION);
    /* zlib stops without a word at whatever follows the gzip data. */
    if (at_end && read(input->fd, &(char){0}, 1) > 0)
        return error_set(err, "its gzip data is followed by something else");
    return 0;
}

/* A whole block, unless the input ends. */
static ssize_t read_block(struct input *input, void *block, struct error *err)
{
    int got, fault;

    if (!input->file) {
        got = (int)MIN(input->size_bytes - input->unpacked_bytes, BLOCK_BYTES);
        if (got)
            memcpy(block, input->memory + input->unpacked_bytes, (size_t)got);
        input->unpacked_bytes += got;
        return got;
    }
    got = gzread(input->file, block, BLOCK_BYTES);
    gzerror(input->file, &fault);
    if (fault == Z_ERRNO)
        return error_system(err, "cannot read it");
    if (fault)
        return error_set(err, "its gzip data is %s",
                         fault == Z_BUF_ERROR ? "cut short" : "damaged");
    input->unpacked_bytes += got;
    if (input->most_bytes && MAX(input->size_bytes, input->unpacked_bytes) > input->most_bytes)
        return error_set(err, "it is larger than the limit of %" PRId64 " MiB",
                         input->most_bytes / MIB);
    return gzdirect(input->file) || check_gzip(input, got < BLOCK_BYTES, err) == 0 ? got : -1;
}

/* A character that a block's end cuts in two waits in input->units for its rest. */
static int convert_units(struct input *input, struct error *err)
{
    struct buffer *units = &input->units;
    size_t room = 2 * units->length;
    char *from = units->data, *start = buffer_reserve(&input->text, room), *to = start;

    if (g_iconv(input->from_utf16, &from, &units->length, &to, &room) == (size_t)-1 &&
        errno == EILSEQ)
        return error_set(err, "it is marked as UTF-16, but is not");
    buffer_advance(&input->text, (size_t)(to - start));
    memmove(units->data, from, units->length);
    return 0;
}

/* Drops the text that was taken, and adds a block. */
static int fill(struct input *input, struct error *err)
{
    struct buffer *text = &input->text;
    bool is_first = !input->unpacked_bytes;
    ssize_t got;
    char *block;

    memmove(text->data, text->data + input->taken, text->length - input->taken);
    text->length -= input->taken;
    input->taken = 0;
    block = buffer_reserve(text, BLOCK_BYTES);
    got = read_block(input, block, err);
    if (got < 0)
        return -1;
    input->ended = got < BLOCK_BYTES;
    buffer_advance(text, (size_t)got);
    if (is_first && text_starts(block, "\xef\xbb\xbf"))
        input->taken = strlen("\xef\xbb\xbf");
    /* A DuckDB file starts with a checksum, which may look like a mark. */
    if (is_first && (text_starts(block, "\xff\xfe") || text_starts(block, "\xfe\xff")) &&
        !memmem(block, (size_t)MIN(got, 12), "DUCK", 4))
        input->from_utf16 = g_iconv_open("UTF-8", "UTF-16");
    if (!input->from_utf16)
        return 0;
    buffer_add(&input->units, block, (size_t)got);
    text->length -= (size_t)got;
    return convert_units(input, err);
}

int input_peek(struct input *input, size_t bytes, const char **text, size_t *length,
               struct error *err)
{
    while (input->text.length - input->taken < bytes && !input->ended) {
        if (fill(input, err) < 0)
            return -1;
    }
    *text = input->text.data + input->taken;
    *length = input->text.length - input->taken;
    return 0;
}

void input_skip(struct input *input, size_t bytes)
{
    const char *at = input->text.data + input->taken, *end = at + bytes;

    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        input->line++;
    input->taken += bytes;
}

/* A carriage return ends lines only in a file that has no line feed, as old Macs write them. */
static void detect_line_end(struct input *input, const char *text, size_t length)
{
    if (memchr(text, '\n', length))
        input->line_end = '\n';
    else if (length && memchr(text, '\r', length - 1))
        input->line_end = '\r';
}

int input_line(struct input *input, char **line, size_t *length, struct error *err)
{
    size_t searched = 0, available, used;
    const char *text, *end = NULL;

    do {
        if (searched > INPUT_LONGEST_LINE_BYTES)
            return error_set(err, "line %" PRId64 " is longer than the limit of %" PRId64 " MiB",
                             input->line + 1, INPUT_LONGEST_LINE_BYTES / MIB);
        if (input_peek(input, searched + 1, &text, &available, err) < 0)
            return -1;
        if (!input->line_end)
            detect_line_end(input, text + searched, available - searched);
        if (input->line_end)
            end = memchr(text + searched, input->line_end, available - searched);
        searched = available;
    } while (!end && !input->ended);
    if (!available)
        return 0;
    *line = input->text.data + input->taken;
    used = end ? (size_t)(end - text) : available;
    input->taken += used + (end != NULL);
    input->line++;
    input->line_is_open = !end && (*line)[used - 1] != '\r';
    while (used && (*line)[used - 1] == '\r')
        used--;
    (*line)[used] = '\0';
    if (text_starts(*line, "\xef\xbb\xbf")) { /* where files were joined */
        *line += 3;
        used -= 3;
    }
    if (length)
        *length = used;
    return 1;
}

const char *input_binary_kind(const char *start, size_t length)
{
    static const struct {
        size_t offset;
        const char *magic, *kind;
    } kinds[] = {
        {0, "PK\x03\x04", "a ZIP archive or an Excel workbook"},
        {0, "\xd0\xcf\x11\xe0", "an Excel workbook"},
        {0, "%PDF-", "a PDF document"},
        {0, "\x89PNG", "a PNG image"},
        {0, "\xff\xd8\xff", "a JPEG image"},
        {0, "GIF8", "a GIF image"},
        {0, "\177ELF", "a program"},
        {0, "SQLite format 3", "an SQLite database"},
        {0, "PAR1", "a Parquet file"},
        {8, "DUCK", "a DuckDB database"},
        {0, "\x1f\x8b", "gzipped twice"},
        {0, "BZh91AY", "compressed with bzip2"},
        {0, "\3757zXZ", "compressed with xz"},
        {0, "\x28\xb5\x2f\xfd", "compressed with zstd"},
        {0, "7z\xbc\xaf", "a 7-Zip archive"},
        {257, "ustar", "a tar archive"},
    };
    enum { SAMPLE_BYTES = 64 };

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        size_t offset = kinds[i].offset, bytes = strlen(kinds[i].magic);

        if (length >= offset + bytes && memcmp(start + offset, kinds[i].magic, bytes) == 0 &&
            (!offset || memchr(start, '\0', MIN(length, offset + SAMPLE_BYTES))))
            return kinds[i].kind;
    }
    return memchr(start, '\0', MIN(length, SAMPLE_BYTES))
               ? "a binary file, or UTF-16 without a byte order mark"
               : NULL;
}

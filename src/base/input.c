#include "base/input.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK_BYTES = 256 * 1024 };
#define ALWAYS_UNPACKED_BYTES (64 * MIB)

enum encoding { ENCODING_UNSEEN, ENCODING_BYTES, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

/* Bytes pass through up to three stages: the file, gzip, and UTF-16. */
struct input {
    const char *name;
    int fd;             /* -1 for text in memory */
    const char *memory; /* what is left of that text */
    int64_t size_bytes, read_bytes, unpacked_bytes;
    bool is_regular;

    bool started, gzipped, member_ended;
    z_stream gzip; /* its next_in holds the first block even if that is not gzipped */
    unsigned char *packed;

    enum encoding encoding;
    struct buffer units; /* UTF-16 that is not yet converted */

    struct buffer text;
    size_t taken;
    bool ended;
    char line_end; /* 0 until it is known */
    int64_t line;
};

static void close_input(void *resource)
{
    struct input *input = resource;

    if (input->fd > STDIN_FILENO)
        close(input->fd);
    if (input->gzipped)
        inflateEnd(&input->gzip);
    buffer_free(&input->units);
    buffer_free(&input->text);
}

static struct input *create(struct arena *arena, const char *name, int fd, int64_t size_bytes)
{
    struct input *input = ARENA_NEW(arena, struct input);

    *input = (struct input){.name = name, .fd = fd, .size_bytes = size_bytes};
    input->packed = arena_alloc(arena, BLOCK_BYTES);
    buffer_add(&input->text, "", 0);
    arena_defer(arena, close_input, input);
    return input;
}

int input_open(struct arena *arena, const char *path, struct input **input, struct error *err)
{
    bool is_standard = text_equal(path, "-");
    int fd = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0)
        return error_system(err, "cannot read '%s'", path);
    *input = create(arena, is_standard ? "standard input" : path, fd, UNKNOWN);
    if (fstat(fd, &status) < 0)
        return error_system(err, "cannot read '%s'", path);
    if (S_ISDIR(status.st_mode))
        return error_set(err, "cannot read '%s': it is a folder", path);
    if (S_ISREG(status.st_mode))
        (*input)->size_bytes = status.st_size;
    (*input)->is_regular = S_ISREG(status.st_mode) && !is_standard;
    return 0;
}

struct input *input_of_text(struct arena *arena, const char *name, const char *text, size_t length)
{
    struct input *input = create(arena, name, -1, (int64_t)length);

    input->memory = text;
    return input;
}

const char *input_name(const struct input *input)
{
    return input->name;
}

const char *input_plain_path(const struct input *input)
{
    return input->is_regular && !input->gzipped ? input->name : NULL;
}

double input_share_read(const struct input *input)
{
    return input->size_bytes > 0 ? (double)input->read_bytes / (double)input->size_bytes : NAN;
}

int64_t input_line_number(const struct input *input)
{
    return input->line;
}

/* A whole block, unless the file ends. */
static ssize_t read_block(struct input *input, void *block, struct error *err)
{
    size_t length = 0;

    if (input->fd < 0) {
        length = (size_t)MIN(input->size_bytes - input->read_bytes, BLOCK_BYTES);
        if (length)
            memcpy(block, input->memory + input->read_bytes, length);
    }
    while (input->fd >= 0 && length < BLOCK_BYTES) {
        ssize_t got = read(input->fd, (char *)block + length, BLOCK_BYTES - length);

        if (got < 0 && errno != EINTR)
            return error_system(err, "cannot read it");
        if (got == 0)
            break;
        length += (size_t)MAX(got, 0);
    }
    input->read_bytes += (int64_t)length;
    return (ssize_t)length;
}

static int read_packed(struct input *input, struct error *err)
{
    ssize_t got = read_block(input, input->packed, err);

    input->gzip.next_in = input->packed;
    input->gzip.avail_in = (uInt)MAX(got, 0);
    return got < 0 ? -1 : 0;
}

static int check_expansion(const struct input *input, struct error *err)
{
    int64_t packed_bytes = input->read_bytes - input->gzip.avail_in;

    if (input->unpacked_bytes > INPUT_MOST_UNPACKED_BYTES)
        return error_set(err, "it unpacks to more than the limit of %" PRId64 " GiB",
                         INPUT_MOST_UNPACKED_BYTES / GIB);
    if (input->unpacked_bytes > MAX(ALWAYS_UNPACKED_BYTES, packed_bytes * INPUT_MOST_EXPANSION))
        return error_set(err, "it unpacks to more than the limit of %d times its size",
                         INPUT_MOST_EXPANSION);
    return 0;
}

/* Gzip files may be joined end to end, and padded with zeros. */
static ssize_t unpack_block(struct input *input, void *block, struct error *err)
{
    z_stream *gzip = &input->gzip;

    gzip->next_out = block;
    gzip->avail_out = BLOCK_BYTES;
    while (gzip->avail_out) {
        int state;

        if (!gzip->avail_in && read_packed(input, err) < 0)
            return -1;
        if (!gzip->avail_in && input->member_ended)
            break;
        if (input->member_ended && !*gzip->next_in) {
            gzip->next_in++;
            gzip->avail_in--;
            continue;
        }
        state = inflate(gzip, Z_NO_FLUSH);
        if (state != Z_OK && state != Z_STREAM_END)
            return error_set(err, "its gzip data is %s",
                             state == Z_BUF_ERROR ? "cut short" : "damaged");
        input->member_ended = state == Z_STREAM_END;
        if (input->member_ended)
            inflateReset(gzip);
    }
    input->unpacked_bytes += BLOCK_BYTES - gzip->avail_out;
    return check_expansion(input, err) < 0 ? -1 : (ssize_t)(BLOCK_BYTES - gzip->avail_out);
}

static ssize_t next_block(struct input *input, void *block, struct error *err)
{
    if (input->started)
        return input->gzipped ? unpack_block(input, block, err) : read_block(input, block, err);
    input->started = true;
    if (read_packed(input, err) < 0)
        return -1;
    if (input->gzip.avail_in < 2 || memcmp(input->packed, "\x1f\x8b", 2) != 0) {
        memcpy(block, input->packed, input->gzip.avail_in);
        return input->gzip.avail_in;
    }
    if (inflateInit2(&input->gzip, MAX_WBITS + 16) != Z_OK)
        return error_set(err, "zlib cannot start");
    input->gzipped = true;
    return unpack_block(input, block, err);
}

/* Sets the encoding from the first block, and gives the length of its byte order mark. */
static size_t detect_encoding(struct input *input, const char *start, size_t length)
{
    input->encoding = ENCODING_BYTES;
    if (length >= 12 && memcmp(start + 8, "DUCK", 4) == 0) /* it starts with a checksum */
        return 0;
    if (length >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        return 3;
    if (length >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0)) {
        input->encoding = *start == '\xff' ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
        return 2;
    }
    for (size_t high = 0; high < 2 && length >= 8; high++) {
        size_t units = 0;

        while (units < 4 && !start[2 * units + high] && start[2 * units + 1 - high] >= '\t')
            units++;
        if (units == 4)
            input->encoding = high ? ENCODING_UTF16_LE : ENCODING_UTF16_BE;
    }
    return 0;
}

static void add_utf8(struct buffer *text, uint32_t code)
{
    static const unsigned lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_add_char(text, (char)(lead[trailing] | code >> 6 * trailing));
    while (trailing--)
        buffer_add_char(text, (char)(0x80 | (code >> 6 * trailing & 0x3F)));
}

static uint32_t unit_at(const struct input *input, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)input->units.data + at;
    bool little = input->encoding == ENCODING_UTF16_LE;

    return (uint32_t)bytes[little] << 8 | bytes[!little];
}

static void convert_units(struct input *input)
{
    struct buffer *units = &input->units;
    size_t at = 0;

    for (; at + 2 <= units->length; at += 2) {
        uint32_t code = unit_at(input, at);

        if ((code & 0xFC00) == 0xD800) {
            if (at + 4 > units->length)
                break;
            if ((unit_at(input, at + 2) & 0xFC00) == 0xDC00) {
                at += 2;
                code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(input, at) & 0x3FF));
            }
        }
        add_utf8(&input->text, (code & ~0x7FFU) == 0xD800 ? UTF8_REPLACEMENT : code);
    }
    memmove(units->data, units->data + at, units->length - at);
    units->length -= at;
}

/* Drops the text that was taken, and adds a block. */
static int fill(struct input *input, struct error *err)
{
    struct buffer *text = &input->text;
    size_t mark = 0;
    ssize_t got;
    char *block;

    if (input->taken) {
        memmove(text->data, text->data + input->taken, text->length - input->taken);
        text->length -= input->taken;
        input->taken = 0;
    }
    block = buffer_reserve(text, BLOCK_BYTES);
    got = next_block(input, block, err);
    if (got < 0)
        return -1;
    input->ended = got < BLOCK_BYTES;
    if (input->encoding == ENCODING_UNSEEN)
        mark = detect_encoding(input, block, (size_t)got);
    if (input->encoding == ENCODING_BYTES) {
        buffer_advance(text, (size_t)got);
        input->taken = mark;
    } else {
        buffer_add(&input->units, block + mark, (size_t)got - mark);
        buffer_advance(text, 0);
        convert_units(input);
    }
    return 0;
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
    return memchr(start, '\0', MIN(length, SAMPLE_BYTES)) ? "a binary file" : NULL;
}

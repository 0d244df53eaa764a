#include "schedulers/condor/classad_reader.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 16 };
enum form { FORM_UNSEEN, FORM_LONG, FORM_JSON, FORM_LOST };

struct classad_reader {
    FILE *stream; /* NULL when all the text is in memory */
    char *chunk;
    const char *at, *end;
    enum form form;
    bool in_array;
    size_t line; /* the one that `at` is on */
    size_t ad_line;
    struct buffer text;    /* a line of the -long form, or an object of JSON */
    struct buffer long_ad; /* the lines of one ad */
};

static void release_text(void *text)
{
    buffer_free(text);
}

struct classad_reader *classad_reader_of_text(struct arena *arena, const char *text, size_t length)
{
    struct classad_reader *reader = ARENA_NEW(arena, struct classad_reader);

    *reader = (struct classad_reader){.at = text, .end = text + length, .line = 1};
    arena_defer(arena, release_text, &reader->text);
    arena_defer(arena, release_text, &reader->long_ad);
    return reader;
}

struct classad_reader *classad_reader_open(struct arena *arena, FILE *stream)
{
    struct classad_reader *reader = classad_reader_of_text(arena, "", 0);

    reader->stream = stream;
    reader->chunk = arena_alloc(arena, CHUNK_BYTES);
    return reader;
}

size_t classad_reader_line(const struct classad_reader *reader)
{
    return reader->ad_line;
}

const char *classad_reader_text(const struct classad_reader *reader)
{
    const struct buffer *text = reader->form == FORM_LONG ? &reader->long_ad : &reader->text;

    return text->length ? text->data : "";
}

static bool has_more(struct classad_reader *reader)
{
    if (reader->at == reader->end && reader->stream) {
        reader->at = reader->chunk;
        reader->end = reader->chunk + fread(reader->chunk, 1, CHUNK_BYTES, reader->stream);
    }
    return reader->at < reader->end;
}

/* Keeps the text from `at` to STOP, unless there is too much of it already. */
static void keep_until(struct classad_reader *reader, const char *stop)
{
    if (reader->text.length <= CLASSAD_LONGEST_TEXT)
        buffer_add(&reader->text, reader->at, (size_t)(stop - reader->at));
    reader->at = stop;
}

/* The next line, trimmed; NULL at the end. */
static const char *read_line(struct classad_reader *reader)
{
    const char *line_end = NULL;

    if (!has_more(reader))
        return NULL;
    buffer_clear(&reader->text);
    while (!line_end && has_more(reader)) {
        line_end = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
        keep_until(reader, line_end ? line_end + 1 : reader->end);
    }
    reader->line++;
    return text_trim(reader->text.data);
}

/* Steps over all that stands between ads, such as "-- Schedd: ..." and "*** Offset = ...". */
static bool find_ad(struct classad_reader *reader)
{
    static const char blanks_and_byte_order_mark[] = " \t\r\n\xEF\xBB\xBF";

    while (has_more(reader)) {
        char c = *reader->at;

        if (c == '-' || c == '*' || c == '#') {
            read_line(reader);
        } else if (c && strchr(blanks_and_byte_order_mark, c)) {
            reader->line += *reader->at++ == '\n';
        } else if (reader->form != FORM_LONG && (c == '[' || c == ']' || c == ',')) {
            reader->form = FORM_JSON;
            reader->in_array = c == ',' ? reader->in_array : c == '[';
            reader->at++;
        } else {
            return true;
        }
    }
    return false;
}

static int read_long_ad(struct classad_reader *reader, struct arena *arena, struct classad *ad,
                        struct error *err)
{
    size_t bytes = 0;
    int rc = 1;

    buffer_clear(&reader->long_ad);
    for (const char *line; (line = read_line(reader)) && *line && *line != '*' && *line != '-';) {
        bytes += reader->text.length;
        if (bytes <= CLASSAD_LONGEST_TEXT) {
            buffer_separate(&reader->long_ad, "\n");
            buffer_add_text(&reader->long_ad, line);
        }
        if (rc < 0 || *line == '#')
            continue;
        if (bytes > CLASSAD_LONGEST_TEXT)
            rc = error_set(err, "line %zu: an ad is longer than 16 MiB", reader->line - 1);
        else if (classad_parse_line(arena, line, ad, err) < 0)
            rc = error_prefix(err, "line %zu", reader->line - 1);
    }
    return rc;
}

/* Keeps the text of the object that starts at `at`. False if it never closes. */
static bool read_object(struct classad_reader *reader)
{
    bool quoted = false, escaped = false;
    size_t open = 0;

    buffer_clear(&reader->text);
    while (has_more(reader)) {
        for (const char *c = reader->at; c < reader->end; c++) {
            reader->line += *c == '\n';
            if (quoted) {
                quoted = escaped || *c != '"';
                escaped = !escaped && *c == '\\';
            } else if (*c == '"') {
                quoted = true;
            } else if (*c == '{') {
                open++;
            } else if (*c == '}' && --open == 0) {
                keep_until(reader, c + 1);
                return true;
            }
        }
        keep_until(reader, reader->end);
    }
    return false;
}

static int give_up(struct classad_reader *reader, const char *problem, struct error *err)
{
    reader->form = FORM_LOST;
    return error_set(err, "line %zu: %s", reader->ad_line, problem);
}

static int read_json_ad(struct classad_reader *reader, struct arena *arena, struct classad *ad,
                        struct error *err)
{
    size_t line = reader->ad_line;

    if (*reader->at != '{')
        return give_up(reader, "not JSON: expected an ad", err);
    if (!read_object(reader))
        return give_up(reader, "the ad is cut off", err);
    if (reader->text.length > CLASSAD_LONGEST_TEXT)
        return error_set(err, "line %zu: an ad is longer than 16 MiB", line);
    if (classad_parse_json(arena, reader->text.data, ad, &line, err) == 0)
        return 1;
    return error_prefix(err, "line %zu", line);
}

int classad_next(struct classad_reader *reader, struct arena *ad_arena, struct classad *ad,
                 struct error *err)
{
    bool found;

    *ad = (struct classad){.type = CLASSAD_AD};
    if (reader->form == FORM_LOST)
        return 0;
    found = find_ad(reader);
    reader->ad_line = reader->line;
    if (!found && reader->stream && ferror(reader->stream))
        return give_up(reader, "cannot read on", err);
    if (!found)
        return reader->in_array ? give_up(reader, "the list of ads is cut off", err) : 0;
    if (reader->form == FORM_UNSEEN)
        reader->form = *reader->at == '{' ? FORM_JSON : FORM_LONG;
    return reader->form == FORM_JSON ? read_json_ad(reader, ad_arena, ad, err)
                                     : read_long_ad(reader, ad_arena, ad, err);
}

int classads_parse(struct arena *arena, const char *text, size_t length, classad_list *ads,
                   struct error *err)
{
    struct classad_reader *reader = classad_reader_of_text(arena, text, length);
    struct classad ad;
    int more;

    while ((more = classad_next(reader, arena, &ad, err)) > 0)
        *VECTOR_PUSH(arena, *ads) = ad;
    return more;
}

#include "web/url_parts.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static int hex_value(char digit)
{
    if (!isxdigit((unsigned char)digit))
        return -1;
    return isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

/* In place. Only in a query does "+" stand for a space. */
static int decode(char *text, bool in_query, struct error *err)
{
    char *out = text;

    for (const char *in = text; *in; in++) {
        if (*in != '%') {
            *out++ = (char)(in_query && *in == '+' ? ' ' : *in);
            continue;
        }
        if (hex_value(in[1]) < 0 || hex_value(in[2]) < 0)
            return error_usage(err, "the URL has a '%%' without two hexadecimal digits after it");
        *out = (char)(hex_value(in[1]) * 16 + hex_value(in[2]));
        if (!*out++)
            return error_usage(err, "the URL has a NUL character");
        in += 2;
    }
    *out = '\0';
    return 0;
}

static int read_path(struct arena *arena, char *path, struct url_parts *url, struct error *err)
{
    url->ends_in_slash = text_ends(path, "/");
    for (char *segment; (segment = strsep(&path, "/"));) {
        if (decode(segment, false, err) < 0)
            return -1;
        if (*segment)
            *VECTOR_PUSH(arena, url->segments) = segment;
    }
    return 0;
}

static int read_query(struct arena *arena, char *query, struct url_parts *url, struct error *err)
{
    for (char *value; (value = strsep(&query, "&"));) {
        char *name = strsep(&value, "=");

        if (!*name && !value)
            continue;
        if (url->options.count == URL_MOST_OPTIONS)
            return error_usage(err, "the URL has more than %d options", URL_MOST_OPTIONS);
        if (decode(name, true, err) < 0 || (value && decode(value, true, err) < 0))
            return -1;
        *VECTOR_PUSH(arena, url->options) = (struct url_option){name, value};
    }
    return 0;
}

int url_parts_parse(struct arena *arena, const char *text, struct url_parts *url, struct error *err)
{
    char *query, *path;

    *url = (struct url_parts){0};
    if (strlen(text) > URL_MOST_BYTES)
        return error_usage(err, "the URL is longer than %d bytes", URL_MOST_BYTES);
    if (*text != '/')
        return error_usage(err, "the URL's path must start with '/'");
    query = arena_strdup(arena, text);
    path = strsep(&query, "?");
    return read_path(arena, path, url, err) < 0 ? -1 : read_query(arena, query, url, err);
}

bool url_parts_take_prefix(struct url_parts *url, const text_list *prefix)
{
    if (url->segments.count < prefix->count)
        return false;
    for (size_t i = 0; i < prefix->count; i++) {
        if (!text_equal(url->segments.items[i], prefix->items[i]))
            return false;
    }
    if (prefix->count) {
        url->segments.items += prefix->count;
        url->segments.count -= prefix->count;
        url->segments.capacity -= prefix->count;
    }
    return true;
}

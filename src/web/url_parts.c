#include "web/url_parts.h"

#include "base/text.h"

#include <glib.h>
#include <string.h>

/* In place. */
static int decode(char *text, struct error *err)
{
    char *decoded = g_uri_unescape_string(text, NULL);

    if (!decoded)
        return error_usage(
            err, "the URL has a NUL character, or a '%%' without two hexadecimal digits after it");
    memcpy(text, decoded, strlen(decoded) + 1);
    g_free(decoded);
    return 0;
}

static int read_path(struct arena *arena, char *path, struct url_parts *url, struct error *err)
{
    url->ends_in_slash = text_ends(path, "/");
    for (char *segment; (segment = strsep(&path, "/"));) {
        if (decode(segment, err) < 0)
            return -1;
        if (*segment)
            *VECTOR_PUSH(arena, url->segments) = segment;
    }
    return 0;
}

static int read_query(struct arena *arena, char *query, struct url_parts *url, struct error *err)
{
    if (query)
        g_strdelimit(query, "+", ' ');
    for (char *value; (value = strsep(&query, "&"));) {
        char *name = strsep(&value, "=");

        if (!*name && !value)
            continue;
        if (url->options.count == URL_MOST_OPTIONS)
            return error_usage(err, "the URL has more than %d options", URL_MOST_OPTIONS);
        if (decode(name, err) < 0 || (value && decode(value, err) < 0))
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

/* The URL of an HTTP request, taken apart. */
#pragma once

#include "base/error.h"

enum { URL_MOST_BYTES = 8192, URL_MOST_OPTIONS = 64 };

struct url_option {
    const char *name;
    const char *value; /* NULL if the name stands alone */
};

struct url_parts {
    text_list segments; /* of the path, decoded; empty ones are left out */
    bool ends_in_slash;
    VECTOR(struct url_option) options;
};

/* Reads "/path?name=value&name" from a stranger. Every failure is the caller's wrong usage. */
int url_parts_parse(struct arena *arena, const char *text, struct url_parts *url,
                    struct error *err);
/* Takes PREFIX off the front of the path. False, and nothing changes, if it is not there. */
bool url_parts_take_prefix(struct url_parts *url, const text_list *prefix);

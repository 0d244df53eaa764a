/* What the tests of documents and charts share. */
#pragma once

#include "unit.h"

#include "base/text.h"
#include "base/utf8.h"
#include "document/render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MARCH_FIRST 1772323200 /* 2026, at midnight in UTC: a Sunday */

static inline struct document *new_document(void)
{
    utf8_use_locale();
    setenv("TZ", "UTC", 1);
    tzset();
    return document_create(arena, "test", MARCH_FIRST);
}

static inline char *rendered(const struct document *doc, const char *format,
                             struct render_options options)
{
    struct error err = {0};
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    assert_int_equal(renderer_named(format)->render(doc, &options, out, &err), 0);
    fclose(out);
    arena_defer(arena, free, text);
    return text;
}

static inline char *at_width(const struct document *doc, size_t width)
{
    return rendered(doc, "table", (struct render_options){.width = width});
}

static inline size_t widest_line(const char *text)
{
    size_t widest = 0;

    for (size_t length; *text; text += length + (text[length] == '\n')) {
        size_t width;

        length = strcspn(text, "\n");
        width = utf8_width(arena_strndup(arena, text, length));
        widest = width > widest ? width : widest;
    }
    return widest;
}

static inline void check_part(const char *text, const char *part, bool wanted)
{
    if ((strstr(text, part) != NULL) != wanted)
        fail_msg("expected %s'%s' in:\n%s", wanted ? "" : "no ", part, text);
}

#define assert_has(text, part) check_part(text, part, true)
#define assert_lacks(text, part) check_part(text, part, false)

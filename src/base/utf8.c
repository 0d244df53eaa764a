#include "base/utf8.h"

#include "base/buffer.h"

#include <glib.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

#define REPLACEMENT_TEXT "\xEF\xBF\xBD"

void utf8_use_locale(void)
{
    static const char *const locales[] = {"", "C.UTF-8", "en_US.UTF-8"};

    for (size_t i = 0; i < ARRAY_LEN(locales); i++) {
        if (setlocale(LC_CTYPE, locales[i]) && strcmp(nl_langinfo(CODESET), "UTF-8") == 0)
            return;
    }
}

uint32_t utf8_next(const char **text)
{
    gunichar code =
        (unsigned char)**text < 0x80 ? (gunichar) * *text : g_utf8_get_char_validated(*text, -1);
    bool is_valid = g_unichar_validate(code);

    *text = is_valid ? g_utf8_next_char(*text) : *text + 1;
    return is_valid ? code : UTF8_REPLACEMENT;
}

static bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static bool is_break(uint32_t code)
{
    return (code >= '\t' && code <= '\r') || code == 0x2028 || code == 0x2029;
}

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Steps over the rest of a sequence such as ESC [ 3 1 m. */
static const char *skip_escape_sequence(const char *text)
{
    if (*text != '[')
        return text;
    text += 1 + strspn(text + 1, "0123456789;:<=>?");
    return *text >= '@' && *text <= '~' ? text + 1 : text;
}

const char *utf8_clean(struct arena *arena, const char *text)
{
    struct buffer out = {0};

    if (!text || is_printable_ascii(text))
        return text;
    while (*text) {
        const char *start = text;
        uint32_t code = utf8_next(&text);

        if (code == UTF8_REPLACEMENT)
            buffer_add_text(&out, REPLACEMENT_TEXT);
        else if (!is_break(code) && !is_control(code))
            buffer_add(&out, start, (size_t)(text - start));
        else if (is_break(code))
            buffer_add_char(&out, ' ');
        else if (code == '\033')
            text = skip_escape_sequence(text);
    }
    return buffer_finish(&out, arena);
}

const char *utf8_repair(struct arena *arena, const char *text)
{
    return !text || g_utf8_validate(text, -1, NULL)
               ? text
               : arena_adopt(arena, g_utf8_make_valid(text, -1));
}

static size_t next_width(const char **text)
{
    uint32_t code = utf8_next(text);
    int width = code < 0x80 ? 1 : wcwidth((wchar_t)code);

    return width < 0 ? 1 : (size_t)width;
}

size_t utf8_width(const char *text)
{
    size_t width = 0;

    while (*text)
        width += next_width(&text);
    return width;
}

/* The end of the longest start of TEXT that fits WIDTH cells. */
static const char *fitting_end(const char *text, size_t width)
{
    size_t used = 0;

    while (*text) {
        const char *next = text;

        used += next_width(&next);
        if (used > width)
            break;
        text = next;
    }
    return text;
}

const char *utf8_shorten(struct arena *arena, const char *text, size_t width, bool ascii)
{
    if (!text || !*fitting_end(text, width))
        return text;
    if (!width)
        return "";
    return arena_printf(arena, "%.*s%s", (int)(fitting_end(text, width - 1) - text), text,
                        ascii ? "~" : "…");
}

/* At a space or after a comma, but not within a number such as 27,587. */
static bool may_break_before(const char *at)
{
    return *at == ' ' || (at[-1] == ',' && strspn(at, "0123456789") != 3);
}

text_list utf8_wrap(struct arena *arena, const char *text, size_t width)
{
    text_list lines = {0};

    do {
        const char *end = fitting_end(text, width), *gap = end;

        while (*end && gap > text && !may_break_before(gap))
            gap--;
        if (gap > text)
            end = gap;
        else if (end == text && *end)
            utf8_next(&end);
        *VECTOR_PUSH(arena, lines) = arena_strndup(arena, text, (size_t)(end - text));
        text = end + strspn(end, " ");
    } while (*text);
    return lines;
}

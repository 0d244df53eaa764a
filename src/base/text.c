#include "base/text.h"

#include "base/buffer.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_GUESS = 64 };

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(suffix);

    return text && strlen(text) >= length && strcmp(text + strlen(text) - length, suffix) == 0;
}

int text_compare(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : !a - !b;
}

static int compare_items(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

void text_list_sort(text_list *list)
{
    VECTOR_SORT(*list, compare_items);
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

char *text_trim(char *text)
{
    char *end = text + strlen(text);

    while (is_blank(*text))
        text++;
    while (end > text && is_blank(end[-1]))
        *--end = '\0';
    return text;
}

size_t text_cut(char *text, char separator, char **fields, size_t max)
{
    size_t count = 1;

    if (!text)
        return 0;
    if (max)
        fields[0] = text;
    /* Fields are short, so a plain loop beats strchr. */
    for (; *text; text++) {
        if (*text == separator && count++ < max) {
            *text = '\0';
            fields[count - 1] = text + 1;
        }
    }
    return count;
}

text_list text_split(struct arena *arena, const char *text, char separator)
{
    text_list items = {0};

    while (text && *text) {
        const char *end = strchrnul(text, separator);
        const char *item = text_trim(arena_strndup(arena, text, (size_t)(end - text)));

        if (*item)
            *VECTOR_PUSH(arena, items) = item;
        text = *end ? end + 1 : end;
    }
    return items;
}

char *text_join(struct arena *arena, const text_list *items, const char *separator)
{
    struct buffer joined = {0};

    for (size_t i = 0; i < items->count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, items->items[i]);
    }
    return buffer_finish(&joined, arena);
}

static bool list_has(const char *list, const char *item, size_t length)
{
    while (list) {
        const char *end = strchrnul(list, ',');

        if ((size_t)(end - list) == length && memcmp(list, item, length) == 0)
            return true;
        list = *end ? end + 1 : NULL;
    }
    return false;
}

const char *text_join_some(struct arena *arena, const text_list *items, size_t most)
{
    if (items->count <= most)
        return text_join(arena, items, ", ");
    return arena_printf(arena, "%s and %zu more",
                        text_join(arena, &(text_list){items->items, most, most}, ", "),
                        items->count - most);
}

text_list text_lines(struct arena *arena, const char *text)
{
    text_list lines = {0};

    while (*text) {
        size_t length = strcspn(text, "\n");

        *VECTOR_PUSH(arena, lines) = arena_strndup(arena, text, length);
        text += length + (text[length] == '\n');
    }
    return lines;
}

static char *converted(struct arena *arena, const char *text, int (*convert)(int))
{
    char *copy = arena_strdup(arena, text);

    for (char *c = copy; c && *c; c++)
        *c = (char)convert((unsigned char)*c);
    return copy;
}

char *text_upper(struct arena *arena, const char *text)
{
    return converted(arena, text, toupper);
}

char *text_lower(struct arena *arena, const char *text)
{
    return converted(arena, text, tolower);
}

const char *text_replace(struct arena *arena, const char *text, const char *part, const char *with)
{
    struct buffer replaced = {0};

    if (!strstr(text, part))
        return text;
    for (const char *found; (found = strstr(text, part)); text = found + strlen(part)) {
        buffer_add(&replaced, text, (size_t)(found - text));
        buffer_add_text(&replaced, with);
    }
    buffer_add_text(&replaced, text);
    return buffer_finish(&replaced, arena);
}

bool text_in_list(const char *list, const char *item)
{
    return item && list_has(list, item, strlen(item));
}

bool text_lists_meet(const char *a, const char *b)
{
    while (b) {
        const char *end = strchrnul(b, ',');

        if (list_has(a, b, (size_t)(end - b)))
            return true;
        b = *end ? end + 1 : NULL;
    }
    return false;
}

const char *text_plural(long long count)
{
    return count == 1 ? "" : "s";
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)(a == '_' ? '-' : a)) ==
           tolower((unsigned char)(b == '_' ? '-' : b));
}

/* Edits from A to B, a swap of neighbours counting as one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;

            if (i && j) {
                best = cost[i - 1][j - 1] + (size_t)!same_letter(a[i - 1], b[j - 1]);
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

const char *text_nearest(const char *typed, const text_list *candidates)
{
    size_t length = strnlen(typed, LONGEST_GUESS);
    size_t allowed = 1 + length / 4;
    size_t best = allowed + 1;
    const char *nearest = NULL;

    VECTOR_EACH (candidate, *candidates) {
        size_t distance =
            edit_distance(typed, length, *candidate, strnlen(*candidate, LONGEST_GUESS));

        if (length >= 3 && strcasestr(*candidate, typed))
            distance = MIN(distance, allowed);
        if (distance < best) {
            best = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

const char *text_suggest(struct arena *arena, const char *typed, const text_list *candidates)
{
    const char *nearest = text_nearest(typed, candidates);

    return nearest ? arena_printf(arena, "; did you mean '%s'?", nearest) : "";
}

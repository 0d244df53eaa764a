#include "model/hostlist.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct expansion {
    struct arena *arena;
    text_list *names;
    size_t room;
    char name[HOSTLIST_LONGEST_NAME + 1];
    const char *problem;
};

static const char *fail(struct expansion *expansion, const char *problem)
{
    expansion->problem = problem;
    return NULL;
}

static const char *expand_item(struct expansion *expansion, const char *at, size_t length);

/* AT stands after an opening bracket. */
static const char *expand_ranges(struct expansion *expansion, const char *at, size_t length)
{
    const char *close = strchr(at, ']'), *end = NULL;

    if (!close)
        return fail(expansion, "a bracket is not closed");
    for (; at <= close; at++) {
        int width = (int)strspn(at, "0123456789");
        int64_t first, last;

        if (digits_scan(&at, &first) < 0)
            return fail(expansion, "a number is missing");
        last = first;
        if (*at == '-' && (at++, digits_scan(&at, &last) < 0))
            return fail(expansion, "a number is missing");
        if (last < first || (*at != ',' && at != close))
            return fail(expansion, "a range is not valid");
        for (int64_t number = first; number <= last; number++) {
            size_t room = sizeof(expansion->name) - length;
            size_t added =
                (size_t)snprintf(expansion->name + length, room, "%0*" PRId64, width, number);

            end = expand_item(expansion, close + 1, length + added);
            if (!end)
                return NULL;
        }
    }
    return end;
}

/* Expands the rest of one item, whose first LENGTH bytes are in the name. Returns its end. */
static const char *expand_item(struct expansion *expansion, const char *at, size_t length)
{
    size_t literal = strcspn(at, "[],");

    if (length + literal > HOSTLIST_LONGEST_NAME)
        return fail(expansion, "a name is too long");
    memcpy(expansion->name + length, at, literal);
    length += literal;
    at += literal;
    if (*at == '[')
        return expand_ranges(expansion, at + 1, length);
    if (*at == ']')
        return fail(expansion, "a bracket is not opened");
    if (!length)
        return at;
    if (expansion->room-- == 0)
        return fail(expansion, "it names too many nodes");
    *VECTOR_PUSH(expansion->arena, *expansion->names) =
        arena_strndup(expansion->arena, expansion->name, length);
    return at;
}

int hostlist_expand(struct arena *arena, const char *list, text_list *names, struct error *err)
{
    struct expansion expansion = {.arena = arena, .names = names, .room = HOSTLIST_MOST_NAMES};
    size_t count_before = names->count;

    for (const char *at = list; at && *at; at += *at == ',') {
        at = expand_item(&expansion, at, 0);
        if (!at) {
            names->count = count_before;
            return error_set(err, "invalid host list '%.60s': %s", list, expansion.problem);
        }
    }
    return 0;
}

/* A name, split before the number that ends it. */
struct numbered {
    const char *name;
    size_t prefix_length;
    int64_t number; /* UNKNOWN if there is none */
};

static struct numbered split_number(const char *name)
{
    struct numbered split = {name, strlen(name), UNKNOWN};

    while (split.prefix_length && isdigit((unsigned char)name[split.prefix_length - 1]))
        split.prefix_length--;
    if (integer_parse(name + split.prefix_length, &split.number) < 0)
        split.prefix_length = strlen(name);
    return split;
}

static bool same_prefix(const struct numbered *a, const struct numbered *b)
{
    return known(a->number) && known(b->number) && a->prefix_length == b->prefix_length &&
           memcmp(a->name, b->name, a->prefix_length) == 0;
}

static int compare_numbered(const void *left, const void *right)
{
    const struct numbered *a = left, *b = right;
    size_t shared = a->prefix_length < b->prefix_length ? a->prefix_length : b->prefix_length;
    int order = memcmp(a->name, b->name, shared);

    if (!order)
        order = integer_compare((int64_t)a->prefix_length, (int64_t)b->prefix_length);
    if (!order)
        order = integer_compare(a->number, b->number);
    return order ? order : strcmp(a->name, b->name);
}

static const char *digits_of(const struct numbered *name)
{
    return name->name + name->prefix_length;
}

/* Whether a range from FIRST to LAST would next print exactly NEXT. */
static bool extends(const struct numbered *first, const struct numbered *last,
                    const struct numbered *next)
{
    char expected[32];

    snprintf(expected, sizeof(expected), "%0*" PRId64, (int)strlen(digits_of(first)),
             last->number + 1);
    return text_equal(expected, digits_of(next));
}

static void add_ranges(struct buffer *list, const struct numbered *first,
                       const struct numbered *end)
{
    buffer_add(list, first->name, first->prefix_length);
    for (char opening = '['; first < end; opening = ',') {
        const struct numbered *last = first;

        while (last + 1 < end && extends(first, last, last + 1))
            last++;
        buffer_printf(list, "%c%s", opening, digits_of(first));
        if (last > first)
            buffer_printf(list, "-%s", digits_of(last));
        first = last + 1;
    }
    buffer_add_char(list, ']');
}

const char *hostlist_compress(struct arena *arena, const text_list *names)
{
    struct numbered *sorted = ARENA_ARRAY(arena, struct numbered, names->count), *end = sorted;
    struct buffer list = {0};

    for (size_t i = 0; i < names->count; i++)
        sorted[i] = split_number(names->items[i]);
    vector_sort(sorted, names->count, sizeof(*sorted), compare_numbered);
    for (size_t i = 0; i < names->count; i++) {
        if (end == sorted || !text_equal(end[-1].name, sorted[i].name))
            *end++ = sorted[i];
    }
    for (const struct numbered *first = sorted, *next; first < end; first = next) {
        for (next = first + 1; next < end && same_prefix(first, next);)
            next++;
        buffer_separate(&list, ",");
        if (next == first + 1)
            buffer_add_text(&list, first->name);
        else
            add_ranges(&list, first, next);
    }
    return buffer_finish(&list, arena);
}

#include "schedulers/slurm/sacct_surplus.h"

#include "base/text.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each way to cut the record has a cost, and the cheapest is taken. */
enum { LIKELY = 1, USUAL = 2, ODD = 5, IMPOSSIBLE = 1 << 20 };
enum { MOST_SURPLUS = 256 };

static bool is_figure(const char *text)
{
    return isdigit((unsigned char)*text) || !slurm_text(text) ||
           text_in_list("UNLIMITED,INFINITE,Partition_Limit,INVALID,NONE", text);
}

static bool is_state(const char *text)
{
    return !*text || isalpha((unsigned char)*text);
}

/* Whether PARTS[LAST] is a resource that those before it do not list. */
static bool is_new_resource(const char *const *parts, size_t last)
{
    size_t length = strcspn(parts[last], "=");

    for (size_t i = 0; i < last; i++) {
        if (!*parts[i] || strncmp(parts[i], parts[last], length + 1) == 0)
            return false;
    }
    return parts[last][length] == '=';
}

/* What it costs to start a field of this shape with TEXT. */
static int first_cost(enum sacct_shape shape, const char *text)
{
    switch (shape) {
    case SHAPE_ID:
        return isdigit((unsigned char)*text) ? 0 : IMPOSSIBLE;
    case SHAPE_STATE:
        return !is_state(text) ? IMPOSSIBLE : isupper((unsigned char)*text) ? 0 : ODD;
    case SHAPE_FIGURE:
        return is_figure(text) ? 0 : IMPOSSIBLE;
    case SHAPE_RESOURCES:
        return !slurm_text(text) || strchr(text, '=') ? 0 : IMPOSSIBLE;
    case SHAPE_WORD:
    case SHAPE_HOSTS:
    case SHAPE_FEATURES:
        return slurm_text(text) && strpbrk(text, " =") ? ODD : 0;
    case SHAPE_COMMENT:
        return !*text || *text == '{' || *text == '/' || text_starts(text, "JS1:") ? 0 : USUAL;
    case SHAPE_NAME:
        return !*text || text_starts(text, "JS1:") ? ODD : 0;
    default:
        return 0;
    }
}

/* What it costs to go on with PARTS[LAST], across a delimiter that is part of the value. */
static int next_cost(enum sacct_shape shape, const char *delimiter, const char *const *parts,
                     size_t last)
{
    const char *before = parts[last - 1], *text = parts[last];
    bool is_comma = text_equal(delimiter, ",");

    switch (shape) {
    case SHAPE_ID:
        return is_comma && strchr(parts[0], '[') && !strchr(before, ']') ? 0 : IMPOSSIBLE;
    case SHAPE_STATE:
        return *delimiter == ' ' && (text_equal(text, "by") || text_equal(before, "by"))
                   ? 0
                   : IMPOSSIBLE;
    case SHAPE_HOSTS:
        if (text_equal(before, "None") && text_equal(text, "assigned"))
            return 0;
        if (!is_comma || !*before || !*text || strchr(text, '='))
            return IMPOSSIBLE;
        return isdigit((unsigned char)*text) && strchr(parts[0], '[') && !strchr(before, ']')
                   ? 0
                   : USUAL;
    case SHAPE_RESOURCES:
        return is_comma && is_new_resource(parts, last) ? 0 : IMPOSSIBLE;
    case SHAPE_FEATURES:
        return *before && *text && !strpbrk(text, " ={") && !text_starts(text, "JS1:") ? LIKELY
                                                                                       : IMPOSSIBLE;
    case SHAPE_COMMAND:
        return LIKELY;
    case SHAPE_NAME:
        return USUAL;
    case SHAPE_COMMENT:
        return *parts[0] == '{' && !text_ends(before, "}") ? 0 : USUAL + LIKELY;
    case SHAPE_ANY:
        return is_comma && *before && *text ? ODD : IMPOSSIBLE;
    default:
        return IMPOSSIBLE;
    }
}

/* The cheapest way to reach a column with some of the surplus used up. */
struct way {
    int cost;
    size_t used_before; /* on reaching the column before */
};

static void extend(const struct sacct_layout *layout, size_t column, const char *const *parts,
                   size_t surplus, const struct way *from, struct way *to)
{
    enum sacct_shape shape = sacct_fields[layout->columns.items[column].field].shape;

    for (size_t used = 0; used <= surplus; used++)
        to[used].cost = IMPOSSIBLE;
    for (size_t used = 0; used <= surplus; used++) {
        const char *const *first = parts + column + used;
        int cost =
            from[used].cost < IMPOSSIBLE ? from[used].cost + first_cost(shape, *first) : IMPOSSIBLE;

        for (size_t extra = 0; cost < IMPOSSIBLE && used + extra <= surplus; extra++) {
            if (extra)
                cost += next_cost(shape, layout->delimiter, first, extra);
            if (cost < to[used + extra].cost)
                to[used + extra] = (struct way){cost, used};
        }
    }
}

bool sacct_surplus_join(struct arena *arena, const struct sacct_layout *layout, const char **parts,
                        size_t count)
{
    size_t columns = layout->columns.count, surplus = count - columns, span = surplus + 1;
    size_t *starts;
    struct way *ways;

    if (surplus > MOST_SURPLUS)
        return false;
    ways = memory_resize(NULL, (columns + 1) * span * sizeof(*ways));
    for (size_t used = 0; used <= surplus; used++)
        ways[used].cost = used ? IMPOSSIBLE : 0;
    for (size_t i = 0; i < columns; i++)
        extend(layout, i, parts, surplus, ways + i * span, ways + (i + 1) * span);
    if (ways[columns * span + surplus].cost >= IMPOSSIBLE) {
        free(ways);
        return false;
    }
    starts = ARENA_ARRAY(arena, size_t, columns + 1);
    starts[columns] = count;
    for (size_t i = columns, used = surplus; i > 0; i--) {
        used = ways[i * span + used].used_before;
        starts[i - 1] = i - 1 + used;
    }
    free(ways);
    for (size_t i = 0; i < columns; i++) {
        for (size_t part = starts[i] + 1; part < starts[i + 1]; part++) /* mends the cut */
            *((char *)parts[part] - strlen(layout->delimiter)) = *layout->delimiter;
        parts[i] = parts[starts[i]];
    }
    return true;
}

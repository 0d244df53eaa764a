#include "assess/waste/wait_line.h"

#include <sys/param.h>

enum { CHECKPOINT_WAITS = 64 };

static int64_t end_of(const struct short_wait *wait)
{
    return wait->from + wait->length_s;
}

static uint32_t length_of(int64_t from, int64_t to)
{
    return (uint32_t)MIN(to - from, UINT32_MAX);
}

void wait_line_add(struct arena *arena, struct wait_line *line, struct wait wait)
{
    *VECTOR_PUSH(arena, line->waits) =
        (struct short_wait){wait.from, length_of(wait.from, wait.to), (uint32_t)wait.person};
}

static int by_beginning(const void *left, const void *right)
{
    const struct short_wait *a = left, *b = right;

    return (a->from > b->from) - (a->from < b->from);
}

static void join_overlapping(struct arena *arena, struct wait_line *line)
{
    VECTOR(struct short_wait *) latest = {0}; /* by person */
    size_t kept = 0;

    VECTOR_SORT(line->waits, by_beginning);
    VECTOR_EACH (wait, line->waits) {
        struct short_wait *last;

        while (latest.count <= wait->person)
            *VECTOR_PUSH(arena, latest) = NULL;
        last = latest.items[wait->person];
        if (last && wait->from <= end_of(last)) {
            last->length_s = length_of(last->from, MAX(end_of(last), end_of(wait)));
        } else {
            latest.items[wait->person] = &line->waits.items[kept];
            line->waits.items[kept++] = *wait;
        }
    }
    line->waits.count = kept;
}

void wait_line_close(struct arena *arena, struct wait_line *line)
{
    const struct short_wait *waits = line->waits.items;
    wait_indexes earlier = {0};

    join_overlapping(arena, line);
    for (size_t first = 0; first < line->waits.count; first += CHECKPOINT_WAITS) {
        wait_indexes going_on = {0};

        VECTOR_EACH (index, earlier) {
            if (end_of(&waits[*index]) > waits[first].from)
                *VECTOR_PUSH(arena, going_on) = *index;
        }
        for (size_t i = first - MIN(first, CHECKPOINT_WAITS); i < first; i++) {
            if (end_of(&waits[i]) > waits[first].from)
                *VECTOR_PUSH(arena, going_on) = (uint32_t)i;
        }
        earlier = *VECTOR_PUSH(arena, line->checkpoints) = going_on;
    }
}

/* The last checkpoint at or before TIME, or else the first. */
static size_t checkpoint_before(const struct wait_line *line, int64_t time)
{
    size_t low = 0, high = line->checkpoints.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (line->waits.items[middle * CHECKPOINT_WAITS].from <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct sweep {
    struct wait span;
    int64_t reached; /* all before this is counted */
    int64_t covered_s;
    uint64_t mark, *marks;
};

/* Without branches, which could not be predicted: this runs some ten million times. */
static inline void pass(struct sweep *sweep, const struct short_wait *wait)
{
    uint64_t counts =
        -(uint64_t)((wait->person != sweep->span.person) & (end_of(wait) > sweep->span.from));
    int64_t from = MAX(wait->from, sweep->reached), to = MIN(end_of(wait), sweep->span.to);
    int64_t added_s = MAX(to - from, 0) & (int64_t)counts;

    sweep->marks[wait->person] |= sweep->mark & counts;
    sweep->covered_s += added_s;
    sweep->reached = from + added_s;
}

int64_t wait_line_cover(const struct wait_line *line, struct wait span, uint64_t mark,
                        uint64_t *marks)
{
    struct sweep sweep = {.span = span, .reached = span.from, .mark = mark};
    size_t checkpoint = checkpoint_before(line, span.from);
    const struct short_wait *waits = line->waits.items, *wait, *end;

    if (!line->checkpoints.count)
        return 0;
    wait = &waits[checkpoint * CHECKPOINT_WAITS];
    end = &waits[line->waits.count];
    sweep.marks = marks;
    VECTOR_EACH (index, line->checkpoints.items[checkpoint])
        pass(&sweep, &waits[*index]);
    for (;
         wait < end && wait->from < span.to && (sweep.reached < span.to || wait->from < span.from);
         wait++)
        pass(&sweep, wait);
    /* All of the span is covered, so the rest only add people. */
    for (; wait < end && wait->from < span.to; wait++)
        marks[wait->person] |= wait->person != span.person ? mark : 0;
    return sweep.covered_s;
}

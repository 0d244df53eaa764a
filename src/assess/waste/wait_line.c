#include "assess/waste/wait_line.h"

#include <sys/param.h>

enum { CHECKPOINT_WAITS = 64 };

void wait_line_add(struct arena *arena, struct wait_line *line, struct wait wait)
{
    size_t latest;

    while (line->latest.count <= wait.person)
        *VECTOR_PUSH(arena, line->latest) = 0;
    latest = line->latest.items[wait.person];
    if (latest && wait.from <= line->waits.items[latest - 1].to) {
        line->waits.items[latest - 1].to = MAX(line->waits.items[latest - 1].to, wait.to);
        return;
    }
    *VECTOR_PUSH(arena, line->waits) = wait;
    line->latest.items[wait.person] = line->waits.count;
}

void wait_line_close(struct arena *arena, struct wait_line *line)
{
    const struct wait *waits = line->waits.items;
    wait_indexes earlier = {0};

    for (size_t first = 0; first < line->waits.count; first += CHECKPOINT_WAITS) {
        wait_indexes going_on = {0};

        VECTOR_EACH (index, earlier) {
            if (waits[*index].to > waits[first].from)
                *VECTOR_PUSH(arena, going_on) = *index;
        }
        for (size_t i = first - MIN(first, CHECKPOINT_WAITS); i < first; i++) {
            if (waits[i].to > waits[first].from)
                *VECTOR_PUSH(arena, going_on) = i;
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
static inline void pass(struct sweep *sweep, const struct wait *wait)
{
    uint64_t counts =
        -(uint64_t)((wait->person != sweep->span.person) & (wait->to > sweep->span.from));
    int64_t from = MAX(wait->from, sweep->reached), to = MIN(wait->to, sweep->span.to);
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
    const struct wait *waits = line->waits.items;

    if (!line->checkpoints.count)
        return 0;
    sweep.marks = marks;
    VECTOR_EACH (index, line->checkpoints.items[checkpoint])
        pass(&sweep, &waits[*index]);
    for (size_t i = checkpoint * CHECKPOINT_WAITS; i < line->waits.count && waits[i].from < span.to;
         i++)
        pass(&sweep, &waits[i]);
    return sweep.covered_s;
}

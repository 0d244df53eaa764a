/* Who waited when for one kind of GPU, and how much of a span of time their waits cover. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct wait {
    size_t person;
    int64_t from, to;
};

/* The same in less room, as a year has millions. */
struct short_wait {
    int64_t from;
    uint32_t length_s, person;
};

typedef VECTOR(uint32_t) wait_indexes;

/* All zeros is an empty line. People are numbered from 0. */
struct wait_line {
    VECTOR(struct short_wait)
    waits; /* once closed: by their beginnings, and those of one person apart */
    /* For every so many waits, the earlier ones that still go on when it begins. */
    VECTOR(wait_indexes) checkpoints;
};

/* Waits are added in any order; then the line is closed, and only then asked. */
void wait_line_add(struct arena *arena, struct wait_line *line, struct wait wait);
void wait_line_close(struct arena *arena, struct wait_line *line);

/* The seconds of SPAN in which anyone but its person waited. Sets the bits of MARK in MARKS[p] for
 * each such person p. */
int64_t wait_line_cover(const struct wait_line *line, struct wait span, uint64_t mark,
                        uint64_t *marks);

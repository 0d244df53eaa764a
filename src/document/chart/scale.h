/* An axis fitted to its data and its room: a range, and round ticks. */
#pragma once

#include "document/chart/chart.h"

/* Beyond this, sums and ratios could overflow. */
#define SCALE_LARGEST 1e100

/* The values that an axis must cover. All zeros is an empty one. */
struct extent {
    size_t count;
    double low, high;
    double least_positive; /* 0 if there is none */
    bool has_fractions;
};

/* Ignores an unknown value. */
void extent_add(struct extent *extent, double value);

struct tick {
    double at; /* from 0 to 1 */
    const char *label;
};

struct scale {
    enum axis_scale kind;
    double min, max;
    const char *title; /* label and unit; may be "" */
    VECTOR(struct tick) ticks;
};

struct scale_wish {
    size_t most_intervals;
    double length_chars; /* where labels stand side by side; else 0 */
    bool from_zero;
    bool end_on_ticks;
};

struct scale scale_fit(struct arena *arena, const struct axis *axis, const struct extent *extent,
                       const struct scale_wish *wish);
/* 0 at min and 1 at max. NAN for an unknown value, and for one that a log scale cannot show. */
double scale_at(const struct scale *scale, double value);
/* The same, but what lies beyond an end lies on it. NAN only for an unknown value. */
double scale_within(const struct scale *scale, double value);
size_t scale_label_width(const struct scale *scale);

/* "Wait (h)"; may be "". */
const char *axis_title(struct arena *arena, const struct axis *axis);
/* One value for people, to three digits or more: "0.0306", "12.5", "1,234", "2h 5m". */
const char *axis_format(struct arena *arena, const struct axis *axis, double value);

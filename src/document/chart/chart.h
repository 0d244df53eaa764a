/* A chart's data and meaning, with no thought of how it is drawn. It borrows its text. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* What the points of each kind mean. NAN is unknown, and breaks a line. */
enum chart_kind {
    CHART_LINE,        /* (x, y), with an optional band from low to high */
    CHART_SCATTER,     /* (x, y) */
    CHART_BAR,         /* x is a category, y its value; several series stand side by side */
    CHART_STACKED_BAR, /* the same, stacked; x may also be a time */
    CHART_HISTOGRAM,   /* a bin from low to high holds y, x being its middle; series stack */
    CHART_BOX,         /* x is a category; y is the median within low, q1, q3 and high */
    CHART_HEAT_MAP,    /* one series a row, named by its name; x is a category, y the value */
};

enum axis_scale {
    AXIS_LINEAR,
    AXIS_LOG,
    AXIS_TIME,     /* seconds since the epoch */
    AXIS_DURATION, /* seconds since some start */
    AXIS_CATEGORY, /* an index into the categories */
};

struct axis {
    const char *label;
    const char *unit; /* may be NULL */
    enum axis_scale scale;
    text_list categories;
    bool from_zero;  /* bars always are */
    double min, max; /* both 0 to fit the data */
};

struct point {
    double x, y;
    double low, q1, q3, high; /* NAN unless the kind uses them */
    const char *label;        /* may be NULL */
};

struct series {
    const char *name;
    /* Series with the same style look alike, in all charts. Counts up from 0 unless it is set. */
    int style;
    /* A labelled reference line, such as a ceiling. One point with only an x, or with a y, makes a
     * line right across the chart. Heat maps have none. */
    bool guide;
    VECTOR(struct point) points;
};

/* Charts that follow each other can be the parts of one figure, which a wide terminal draws in
 * columns. Where one stands above another with the same x axis, they share its labels. */
enum chart_place {
    PLACE_ALONE,  /* begins a figure */
    PLACE_BELOW,  /* under the chart before it */
    PLACE_BESIDE, /* begins the figure's next column */
};

struct chart {
    struct arena *arena;
    const char *name;
    const char *title;
    enum chart_kind kind;
    struct axis x, y;
    VECTOR(struct series *) series;
    enum chart_place place;
};

typedef VECTOR(const struct chart *) chart_list;

struct chart *chart_create(struct arena *arena, const char *name, const char *title,
                           enum chart_kind kind);
struct series *chart_add_series(struct chart *chart, const char *name);
/* The address holds until the series' next point is added. */
struct point *chart_add_point(struct chart *chart, struct series *series, double x, double y);
/* The x of a category, which is added if it is new. Makes x a category axis. */
double chart_category(struct chart *chart, const char *category);

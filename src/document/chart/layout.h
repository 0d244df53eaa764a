/* Where a chart's marks go, as fractions of its plotting area. Every renderer draws from this. */
#pragma once

#include "document/chart/scale.h"

enum chart_form {
    FORM_EMPTY, /* nothing is known */
    FORM_PLANE, /* lines, dots and upright bars between two axes */
    FORM_ROWS,  /* a bar or a box for each category, lying along the axis `across` */
    FORM_GRID,  /* a heat map; `up` is the scale of its values */
};

struct spot {
    double x, y;      /* an unknown y breaks a line */
    double low, high; /* the band; may be unknown */
    const struct point *point;
};

enum label_side { LABEL_BEFORE, LABEL_AFTER };

/* A line, a cloud of dots or a guide. */
struct trace {
    const struct series *series;
    VECTOR(struct spot) spots;
    struct spot label_spot; /* of a guide */
    enum label_side label_side;
};

struct bar {
    const struct series *series;
    const struct point *point;
    double from, to;    /* along the axis of values; a box's quartiles */
    double left, right; /* in a plane */
};

struct row {
    const char *label; /* "" in a category's later rows */
    const char *value;
    bool begins_group;
    const struct series *owner; /* the series that the label names, if it names one */
    VECTOR(struct bar) bars;
};

struct chart_room {
    double width_chars; /* of the whole chart, labels included */
    size_t most_up_intervals;
    size_t pixels_across; /* of a line's points that share one, only the extremes are kept */
};

struct chart_layout {
    struct arena *arena;
    const struct chart *chart;
    enum chart_form form;
    const char *title;  /* clean, as is all the text here */
    const char *remark; /* on what is not shown; may be NULL */
    struct scale across, up;
    size_t left_chars, right_chars; /* the room that labels take on either side */

    VECTOR(struct trace) traces, guides;
    VECTOR(struct bar) bars;
    VECTOR(struct row) rows; /* also name a grid's rows */
    size_t grid_columns;
    double *grid; /* values, row by row */
};

struct chart_layout chart_lay_out(struct arena *arena, const struct chart *chart,
                                  const struct chart_room *room);
bool chart_has_bars(const struct chart *chart);
/* False if the title of the axis across would say nothing new. */
bool chart_needs_axis_title(const struct chart_layout *layout);
/* Whether the point at INDEX has no neighbour that a line could join it to. */
bool trace_spot_is_alone(const struct trace *trace, size_t index);

struct legend_entry {
    const char *name;
    int style;
    enum chart_kind kind;
};

typedef VECTOR(struct legend_entry) chart_legend;

/* Adds the series that nothing else names, unless they are there already. */
void chart_legend_add(chart_legend *legend, const struct chart_layout *layout);

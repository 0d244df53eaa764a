#include "document/chart/layout.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "document/chart/stack.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_BAR_ROWS = 60, /* more categories stand upright */
    MOST_ACROSS_INTERVALS = 10,
    GRID_SHADES = 5,
    DOT_COLUMNS = 256,
    DOT_ROWS = 96,
    AXIS_CHARS = 2,
    PLANE_RIGHT_CHARS = 1,
};

bool chart_has_bars(const struct chart *chart)
{
    return chart->kind == CHART_BAR || chart->kind == CHART_STACKED_BAR ||
           chart->kind == CHART_HISTOGRAM;
}

static const char *name_of(struct arena *arena, const struct series *series)
{
    return series->name ? utf8_clean(arena, series->name) : "-";
}

static enum chart_form form_of(const struct chart *chart)
{
    bool has_values = false;

    VECTOR_EACH (series, chart->series) {
        for (size_t i = 0; !(*series)->guide && !has_values && i < (*series)->points.count; i++)
            has_values = point_is_known(chart, &(*series)->points.items[i]);
    }
    if (!has_values)
        return FORM_EMPTY;
    if (chart->kind == CHART_HEAT_MAP)
        return FORM_GRID;
    if (chart->kind == CHART_BOX)
        return FORM_ROWS;
    return chart_has_bars(chart) && chart->x.scale == AXIS_CATEGORY &&
                   chart->x.categories.count <= MOST_BAR_ROWS
               ? FORM_ROWS
               : FORM_PLANE;
}

static void cover_points(const struct chart *chart, struct extent *xs, struct extent *ys)
{
    VECTOR_EACH (series, chart->series) {
        if (chart_has_bars(chart) && !(*series)->guide)
            continue;
        VECTOR_EACH (point, (*series)->points) {
            extent_add(xs, point->x);
            extent_add(ys, point->y);
            extent_add(ys, point->low);
            extent_add(ys, point->high);
        }
    }
}

static void fit_across(struct chart_layout *layout, const struct axis *axis,
                       const struct extent *extent, const struct chart_room *room)
{
    double taken = (double)(layout->left_chars + AXIS_CHARS + layout->right_chars);
    struct scale_wish wish = {
        .most_intervals = axis->scale == AXIS_CATEGORY ? SIZE_MAX - 1 : MOST_ACROSS_INTERVALS,
        .length_chars = fmax(room->width_chars - taken, 1),
        .from_zero = layout->form == FORM_ROWS && chart_has_bars(layout->chart),
        .end_on_ticks = layout->form == FORM_ROWS || layout->chart->kind == CHART_SCATTER,
    };

    layout->across = scale_fit(layout->arena, axis, extent, &wish);
}

static struct spot spot_of(const struct chart_layout *layout, const struct point *point)
{
    return (struct spot){
        scale_within(&layout->across, point->x),
        isnan(scale_at(&layout->up, point->y)) ? NAN : scale_within(&layout->up, point->y),
        scale_within(&layout->up, point->low),
        scale_within(&layout->up, point->high),
        point,
    };
}

/* A run of a line's points within one pixel: its ends and its extremes stand for it. */
static void add_run(struct chart_layout *layout, struct trace *trace, const struct spot *run,
                    size_t count)
{
    size_t lowest = 0, highest = 0;
    double low = NAN, high = NAN;

    for (size_t i = 0; i < count; i++) {
        lowest = run[i].y < run[lowest].y ? i : lowest;
        highest = run[i].y > run[highest].y ? i : highest;
        low = fmin(low, run[i].low);
        high = fmax(high, run[i].high);
    }
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || i == lowest || i == highest || i + 1 == count)
            *VECTOR_PUSH(layout->arena, trace->spots) =
                (struct spot){run[i].x, run[i].y, low, high, run[i].point};
    }
}

static void trace_line(struct chart_layout *layout, struct trace *trace, size_t pixels)
{
    VECTOR(struct spot) run = {0};

    VECTOR_EACH (point, trace->series->points) {
        struct spot spot = spot_of(layout, point);

        if (isnan(spot.x))
            continue;
        if (run.count && (isnan(spot.y) != isnan(run.items->y) ||
                          floor(spot.x * (double)pixels) != floor(run.items->x * (double)pixels))) {
            add_run(layout, trace, run.items, run.count);
            run.count = 0;
        }
        *VECTOR_PUSH(layout->arena, run) = spot;
    }
    add_run(layout, trace, run.items, run.count);
}

/* Of dots that would cover each other, one is enough: a page stays small whatever their number.
 * Returns how many known points lie off the axes. */
static int64_t trace_dots(struct chart_layout *layout, struct trace *trace)
{
    bool *taken = arena_alloc(layout->arena, (size_t)DOT_COLUMNS * DOT_ROWS);
    int64_t hidden = 0;

    VECTOR_EACH (point, trace->series->points) {
        double x = scale_at(&layout->across, point->x), y = scale_at(&layout->up, point->y);
        struct spot spot = spot_of(layout, point);
        bool *place;

        if (!(fabs(x - spot.x) < 1e-3 && fabs(y - spot.y) < 1e-3)) {
            hidden += point_is_known(layout->chart, point);
            continue;
        }
        place = &taken[lround(spot.y * (DOT_ROWS - 1)) * DOT_COLUMNS +
                       lround(spot.x * (DOT_COLUMNS - 1))];
        if (!*place || point->label)
            *VECTOR_PUSH(layout->arena, trace->spots) = spot;
        *place = true;
    }
    return hidden;
}

bool trace_spot_is_alone(const struct trace *trace, size_t index)
{
    const struct spot *spot = &trace->spots.items[index];

    return !isnan(spot->y) && (!index || isnan(spot[-1].y)) &&
           (index + 1 == trace->spots.count || isnan(spot[1].y));
}

/* A level line is named at its end and an upright one at its top. A slope is a limit, so its name
 * goes above its middle, away from the points that it bounds. */
static void place_guide_label(struct trace *guide)
{
    const struct spot *last = &guide->spots.items[guide->spots.count - 1], *before = last - 1;

    guide->label_spot = *last;
    guide->label_side = LABEL_BEFORE;
    if (before->y == last->y)
        return;
    if (before->x == last->x) {
        guide->label_spot.y = fmax(before->y, last->y);
        guide->label_side = last->x > 0.5 ? LABEL_BEFORE : LABEL_AFTER;
        return;
    }
    guide->label_spot.x = (before->x + last->x) / 2;
    guide->label_spot.y = (before->y + last->y) / 2;
}

static void add_guide(struct chart_layout *layout, const struct series *series)
{
    struct trace guide = {.series = series};

    VECTOR_EACH (point, series->points) {
        struct spot spot = layout->form == FORM_ROWS
                               ? (struct spot){scale_within(&layout->across, point->y), NAN}
                               : spot_of(layout, point);

        if (isnan(spot.x) && isnan(spot.y))
            continue;
        if (!isnan(spot.x) && !isnan(spot.y) && series->points.count > 1) {
            *VECTOR_PUSH(layout->arena, guide.spots) = spot;
            continue;
        }
        guide.spots.count = 0;
        for (int end = 0; end <= 1; end++)
            *VECTOR_PUSH(layout->arena, guide.spots) =
                isnan(spot.y) ? (struct spot){spot.x, end} : (struct spot){end, spot.y};
    }
    if (guide.spots.count < 2)
        return;
    place_guide_label(&guide);
    *VECTOR_PUSH(layout->arena, layout->guides) = guide;
}

static void add_traces(struct chart_layout *layout, const struct chart_room *room)
{
    int64_t hidden = 0;

    VECTOR_EACH (series, layout->chart->series) {
        struct trace trace = {.series = *series};

        if ((*series)->guide)
            continue;
        if (layout->chart->kind == CHART_LINE)
            trace_line(layout, &trace, room->pixels_across);
        else
            hidden += trace_dots(layout, &trace);
        *VECTOR_PUSH(layout->arena, layout->traces) = trace;
    }
    if (hidden)
        layout->remark = arena_printf(layout->arena, "Off the axes: %s.",
                                      count_of(layout->arena, hidden, "point"));
}

/* Turns a bar's values into fractions of SCALE. */
static void place_bar(struct bar *bar, const struct scale *scale)
{
    double from = scale_within(scale, bar->from), to = scale_within(scale, bar->to);

    bar->from = fmin(from, to);
    bar->to = fmax(from, to);
}

static void lay_out_plane(struct chart_layout *layout, const struct chart_room *room)
{
    const struct chart *chart = layout->chart;
    struct scale_wish wish = {room->most_up_intervals, 0, chart_has_bars(chart), true};
    struct extent xs = {0}, ys = {0};

    cover_points(chart, &xs, &ys);
    if (chart_has_bars(chart))
        chart_stack_upright(layout);
    VECTOR_EACH (bar, layout->bars) {
        extent_add(&xs, bar->left);
        extent_add(&xs, bar->right);
        extent_add(&ys, bar->to);
    }
    layout->up = scale_fit(layout->arena, &chart->y, &ys, &wish);
    layout->left_chars = scale_label_width(&layout->up);
    layout->right_chars = PLANE_RIGHT_CHARS;
    fit_across(layout, &chart->x, &xs, room);
    VECTOR_EACH (bar, layout->bars) {
        bar->left = scale_within(&layout->across, bar->left);
        bar->right = scale_within(&layout->across, bar->right);
        place_bar(bar, &layout->up);
    }
    if (!chart_has_bars(chart))
        add_traces(layout, room);
}

static void measure_rows(struct chart_layout *layout, const struct chart_room *room)
{
    VECTOR_EACH (row, layout->rows) {
        size_t label = utf8_width(row->label) + (row->owner ? 2 : 0);

        layout->left_chars = MAX(layout->left_chars, label);
        layout->right_chars = MAX(layout->right_chars, utf8_width(row->value) + 1);
    }
    layout->left_chars = MIN(layout->left_chars, (size_t)(room->width_chars * 0.4));
}

static void lay_out_rows(struct chart_layout *layout, const struct chart_room *room)
{
    struct extent xs = {0}, values = {0};

    cover_points(layout->chart, &xs, &values);
    chart_stack_rows(layout);
    VECTOR_EACH (row, layout->rows) {
        VECTOR_EACH (bar, row->bars) {
            extent_add(&values, bar->from);
            extent_add(&values, bar->to);
        }
    }
    measure_rows(layout, room);
    fit_across(layout, &layout->chart->y, &values, room);
    VECTOR_EACH (row, layout->rows) {
        VECTOR_EACH (bar, row->bars)
            place_bar(bar, &layout->across);
    }
}

static void lay_out_grid(struct chart_layout *layout, const struct chart_room *room)
{
    const struct chart *chart = layout->chart;
    struct scale_wish wish = {.most_intervals = GRID_SHADES, .end_on_ticks = true};
    struct extent xs = {0}, values = {0};
    size_t columns = chart->x.categories.count;

    cover_points(chart, &xs, &values);
    layout->grid_columns = columns;
    layout->grid = ARENA_ARRAY(layout->arena, double, chart->series.count *columns);
    VECTOR_EACH (series, chart->series) {
        double *cells = layout->grid + layout->rows.count * columns;

        if ((*series)->guide)
            continue;
        *VECTOR_PUSH(layout->arena, layout->rows) =
            (struct row){name_of(layout->arena, *series), ""};
        for (size_t i = 0; i < columns; i++)
            cells[i] = NAN;
        VECTOR_EACH (point, (*series)->points) {
            if (point_is_known(chart, point))
                cells[(size_t)point->x] = point->y;
        }
    }
    layout->up = scale_fit(layout->arena, &chart->y, &values, &wish);
    measure_rows(layout, room);
    fit_across(layout, &chart->x, &xs, room);
}

struct chart_layout chart_lay_out(struct arena *arena, const struct chart *chart,
                                  const struct chart_room *room)
{
    struct chart_layout layout = {arena, chart, form_of(chart),
                                  utf8_clean(arena, chart->title ? chart->title : "")};

    if (layout.form == FORM_EMPTY)
        layout.remark = "Nothing to draw: no value is known.";
    else if (layout.form == FORM_GRID)
        lay_out_grid(&layout, room);
    else
        (layout.form == FORM_ROWS ? lay_out_rows : lay_out_plane)(&layout, room);
    VECTOR_EACH (series, chart->series) {
        if ((*series)->guide && (layout.form == FORM_ROWS || layout.form == FORM_PLANE))
            add_guide(&layout, *series);
    }
    return layout;
}

bool chart_needs_axis_title(const struct chart_layout *layout)
{
    return layout->form != FORM_EMPTY && *layout->across.title &&
           layout->across.kind != AXIS_TIME && !text_equal(layout->across.title, layout->title);
}

void chart_legend_add(chart_legend *legend, const struct chart_layout *layout)
{
    if (layout->form == FORM_EMPTY || layout->form == FORM_GRID)
        return;
    VECTOR_EACH (series, layout->chart->series) {
        const char *name = name_of(layout->arena, *series);
        bool named = (*series)->guide || !(*series)->points.count;

        VECTOR_EACH (row, layout->rows)
            named |= row->owner == *series;
        VECTOR_EACH (entry, *legend)
            named |= entry->style == (*series)->style && text_equal(entry->name, name);
        if (!named)
            *VECTOR_PUSH(layout->arena, *legend) =
                (struct legend_entry){name, (*series)->style, layout->chart->kind};
    }
}

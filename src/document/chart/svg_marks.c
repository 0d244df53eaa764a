/* What lies within a chart's axes. Each mark says its values when it is pointed at. */
#include "base/utf8.h"
#include "document/chart/svg_panel.h"
#include "document/markup.h"

#include <math.h>

enum { MARKERS_ON_A_LINE = 8, MOST_POINT_LABELS = 12, MOST_BOLD_DOTS = 200 };

struct box {
    double x, y, width, height;
};

static const char *value_text(const struct svg_panel *panel, double value)
{
    const struct axis *axis = &panel->layout.chart->y;

    return arena_printf(panel->layout.arena, "%s%s%s",
                        axis_format(panel->layout.arena, axis, value), axis->unit ? " " : "",
                        axis->unit ? axis->unit : "");
}

static const char *hint_for(const struct svg_panel *panel, const struct series *series,
                            const struct point *point)
{
    struct arena *arena = panel->layout.arena;
    const struct chart *chart = panel->layout.chart;
    const char *name = point->label ? point->label : panel->has_legend ? series->name : NULL;
    const char *place = axis_format(arena, &chart->x, point->x);

    if (chart->kind == CHART_HISTOGRAM && isfinite(point->high - point->low))
        place = arena_printf(arena, "%s to %s", axis_format(arena, &chart->x, point->low),
                             axis_format(arena, &chart->x, point->high));
    return arena_printf(arena, "%s%s%s: %s", name ? name : "", name ? ", " : "", place,
                        value_text(panel, point->y));
}

static void draw_box(const struct svg_panel *panel, struct box box, const char *attributes,
                     const char *hint)
{
    buffer_printf(panel->out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" %s>",
                  box.x, box.y, box.width, box.height, attributes);
    markup_add_element(panel->layout.arena, panel->out, "title", NULL, hint);
    buffer_add_text(panel->out, "</rect>\n");
}

static void draw_bar(const struct svg_panel *panel, struct box box, const struct bar *bar)
{
    if (bar->point->y != 0)
        draw_box(
            panel, box,
            arena_printf(panel->layout.arena, "fill=\"%s\"", svg_fill(panel, bar->series->style)),
            hint_for(panel, bar->series, bar->point));
}

static void draw_path(const struct svg_panel *panel, const struct trace *trace,
                      const char *attributes)
{
    bool joined = false;

    buffer_add_text(panel->out, "<path d=\"");
    VECTOR_EACH (spot, trace->spots) {
        if (!isnan(spot->y))
            buffer_printf(panel->out, "%c%.1f %.1f", joined ? 'L' : 'M', svg_x(panel, spot->x),
                          svg_y(panel, spot->y));
        joined = !isnan(spot->y);
    }
    buffer_printf(panel->out, "\" fill=\"none\" stroke-linejoin=\"round\" %s/>\n", attributes);
}

static void draw_band(const struct svg_panel *panel, const struct trace *trace)
{
    const struct spot *spots = trace->spots.items;

    for (size_t first = 0, end; first < trace->spots.count; first = end + 1) {
        for (end = first; end < trace->spots.count && !isnan(spots[end].low + spots[end].high);)
            end++;
        if (end - first < 2)
            continue;
        buffer_add_text(panel->out, "<polygon points=\"");
        for (size_t i = first; i < end; i++)
            buffer_printf(panel->out, "%.1f,%.1f ", svg_x(panel, spots[i].x),
                          svg_y(panel, spots[i].high));
        for (size_t i = end; i-- > first;)
            buffer_printf(panel->out, "%.1f,%.1f ", svg_x(panel, spots[i].x),
                          svg_y(panel, spots[i].low));
        buffer_printf(panel->out, "\" fill=\"%s\" opacity=\".2\"/>\n",
                      chart_style(trace->series->style)->colour);
    }
}

static void draw_marker(const struct svg_panel *panel, const struct trace *trace,
                        const struct spot *spot)
{
    svg_marker(panel, svg_x(panel, spot->x), svg_y(panel, spot->y), trace->series->style,
               hint_for(panel, trace->series, spot->point));
}

static void draw_line(const struct svg_panel *panel, const struct trace *trace)
{
    const struct chart_style *style = chart_style(trace->series->style);
    double next = 0;

    draw_band(panel, trace);
    draw_path(panel, trace,
              arena_printf(panel->layout.arena,
                           "stroke=\"%s\" stroke-width=\"1.8\" stroke-dasharray=\"%s\"",
                           style->colour, style->dashes));
    for (size_t i = 0; i < trace->spots.count; i++) {
        const struct spot *spot = &trace->spots.items[i];

        if (trace_spot_is_alone(trace, i) ||
            (panel->has_legend && spot->x >= next && !isnan(spot->y))) {
            draw_marker(panel, trace, spot);
            next = spot->x + 1.0 / MARKERS_ON_A_LINE;
        }
    }
}

static void draw_dots(const struct svg_panel *panel, const struct trace *trace)
{
    buffer_printf(panel->out, "<g fill-opacity=\"%s\">\n",
                  trace->spots.count > MOST_BOLD_DOTS ? ".4" : ".9");
    VECTOR_EACH (spot, trace->spots)
        draw_marker(panel, trace, spot);
    buffer_add_text(panel->out, "</g>\n");
}

/* Labels are placed in order, and one that would cover an earlier one is left to its hint. */
static void draw_point_labels(const struct svg_panel *panel)
{
    VECTOR(struct box) placed = {0};

    VECTOR_EACH (trace, panel->layout.traces) {
        VECTOR_EACH (spot, trace->spots) {
            struct box box = {svg_x(panel, spot->x) + 9, svg_y(panel, spot->y), 0, 13};
            bool is_free =
                spot->point->label && !isnan(spot->y) && placed.count < MOST_POINT_LABELS;

            if (!is_free)
                continue;
            box.width = (double)utf8_width(spot->point->label) * SVG_CHAR_WIDTH;
            if (box.x + box.width > panel->left + panel->width)
                box.x -= box.width + 18;
            VECTOR_EACH (other, placed)
                is_free &= fabs(other->y - box.y) >= box.height || other->x > box.x + box.width ||
                           box.x > other->x + other->width;
            if (is_free) {
                svg_text(panel, box.x, box.y, "", spot->point->label);
                *VECTOR_PUSH(panel->layout.arena, placed) = box;
            }
        }
    }
}

void svg_draw_guides(const struct svg_panel *panel)
{
    VECTOR_EACH (guide, panel->layout.guides) {
        bool before = guide->label_side == LABEL_BEFORE;
        double x = svg_x(panel, guide->label_spot.x), y = svg_y(panel, guide->label_spot.y);

        draw_path(panel, guide, "stroke=\"currentColor\" opacity=\".6\" stroke-dasharray=\"5 3\"");
        if (guide->series->name)
            svg_text(panel, x + (before ? -6 : 8), y + (before && guide->label_spot.y < 1 ? -8 : 8),
                     before ? SVG_END " " SVG_QUIET : SVG_QUIET, guide->series->name);
    }
}

void svg_draw_plane(const struct svg_panel *panel)
{
    VECTOR_EACH (bar, panel->layout.bars) {
        double width = (bar->right - bar->left) * panel->width;
        double gap = width < 4 ? 0 : panel->layout.chart->kind == CHART_HISTOGRAM ? 1 : width / 6;

        draw_bar(panel,
                 (struct box){svg_x(panel, bar->left) + gap / 2, svg_y(panel, bar->to),
                              fmax(width - gap, 0.5), (bar->to - bar->from) * panel->height},
                 bar);
    }
    VECTOR_EACH (trace, panel->layout.traces)
        (panel->layout.chart->kind == CHART_LINE ? draw_line : draw_dots)(panel, trace);
    draw_point_labels(panel);
}

static void draw_quartiles(const struct svg_panel *panel, struct box box, const struct bar *bar)
{
    struct arena *arena = panel->layout.arena;
    const struct scale *scale = &panel->layout.across;
    const struct point *point = bar->point;
    const char *colour = chart_style(bar->series->style)->colour;
    double middle = box.y + box.height / 2;

    buffer_printf(panel->out,
                  "<path d=\"M%.1f %.1fv8v-4H%.1fM%.1f %.1fH%.1fv4v-8\" fill=\"none\" "
                  "stroke=\"%s\" stroke-width=\"1.5\"/>\n",
                  svg_x(panel, fmin(scale_within(scale, point->low), bar->from)), middle - 4, box.x,
                  box.x + box.width, middle,
                  svg_x(panel, fmax(scale_within(scale, point->high), bar->to)), colour);
    draw_box(panel, box,
             arena_printf(arena, "fill=\"%s\" fill-opacity=\".45\" stroke=\"%s\"",
                          svg_fill(panel, bar->series->style), colour),
             arena_printf(arena, "%s; the middle half from %s to %s",
                          hint_for(panel, bar->series, point), value_text(panel, point->q1),
                          value_text(panel, point->q3)));
    buffer_printf(panel->out,
                  "<path d=\"M%.1f %.1fv%.1f\" stroke=\"currentColor\" stroke-width=\"2\"/>\n",
                  svg_x(panel, scale_within(scale, point->y)), box.y, box.height);
}

static void draw_row_label(const struct svg_panel *panel, double y, const struct row *row)
{
    size_t room = panel->layout.left_chars;

    if (row->owner) {
        svg_marker(panel, 6, y, row->owner->style, row->label);
        room -= 2;
    }
    svg_text(panel, panel->left - 8, y, SVG_END,
             utf8_shorten(panel->layout.arena, row->label, room, false));
}

void svg_draw_rows(const struct svg_panel *panel)
{
    bool has_boxes = panel->layout.chart->kind == CHART_BOX;
    double top = panel->top + (panel->layout.guides.count ? SVG_LINE_HEIGHT : 0);
    double values_end =
        panel->left + panel->width + (double)panel->layout.right_chars * SVG_CHAR_WIDTH + 8;

    if (has_boxes)
        svg_text(panel, values_end, panel->top - 7, SVG_END " " SVG_QUIET, "median");
    VECTOR_EACH (row, panel->layout.rows) {
        double end = 0, middle;

        top += row->begins_group ? SVG_GROUP_GAP : 0;
        middle = top + SVG_ROW_HEIGHT / 2.0;
        draw_row_label(panel, middle, row);
        VECTOR_EACH (bar, row->bars) {
            struct box box = {svg_x(panel, bar->from), top + 3,
                              fmax((bar->to - bar->from) * panel->width, 0.5), SVG_ROW_HEIGHT - 6};

            (has_boxes ? draw_quartiles : draw_bar)(panel, box, bar);
            end = fmax(end, bar->to);
        }
        svg_text(panel, has_boxes ? values_end : svg_x(panel, end) + 6, middle,
                 has_boxes ? SVG_END : "", row->value);
        top += SVG_ROW_HEIGHT;
    }
}

double svg_shade(double at)
{
    return 0.06 + 0.94 * at;
}

void svg_draw_grid(const struct svg_panel *panel)
{
    const struct chart_layout *layout = &panel->layout;
    double width = panel->width / (double)layout->grid_columns, gap = width > 6 ? 1.5 : 0;

    for (size_t row = 0; row < layout->rows.count; row++) {
        double top = panel->top + (double)row * SVG_ROW_HEIGHT;

        draw_row_label(panel, top + SVG_ROW_HEIGHT / 2.0, &layout->rows.items[row]);
        for (size_t column = 0; column < layout->grid_columns; column++) {
            double value = layout->grid[row * layout->grid_columns + column];

            if (isnan(value))
                continue;
            draw_box(panel,
                     (struct box){panel->left + (double)column * width, top, width - gap,
                                  SVG_ROW_HEIGHT - 1.5},
                     arena_printf(layout->arena, "fill=\"%s\" fill-opacity=\"%.2f\"",
                                  chart_style(0)->colour,
                                  svg_shade(scale_within(&layout->up, value))),
                     arena_printf(layout->arena, "%s, %s: %s", layout->rows.items[row].label,
                                  axis_format(layout->arena, &layout->chart->x, (double)column),
                                  value_text(panel, value)));
        }
    }
}

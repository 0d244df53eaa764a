/* Lines and dots in braille, and upright bars in blocks. */
#include "base/utf8.h"
#include "document/chart/terminal_panel.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MARKER_SPACING = 12,
    MOST_MARKERS_ALONE = 150,
    MOST_POINT_LABELS = 12,
    NARROWEST_SPACED_BAR = 3,
    EIGHTHS = 8,
};

struct dot {
    int x, y;
};

/* Bars rise from the axis, so a tick names its row's top. For lines it names the row's middle. */
static double rows_up(const struct panel *panel, double at)
{
    return chart_has_bars(panel->layout.chart) ? at * panel->rows : 0.5 + at * (panel->rows - 1);
}

static struct dot dot_of(const struct panel *panel, double x, double y)
{
    int across = panel->plot_width * DOTS_ACROSS, down = panel->rows * DOTS_DOWN;
    int up = (int)ceil(rows_up(panel, y) * DOTS_DOWN);

    return (struct dot){panel->plot_left * DOTS_ACROSS + MIN((int)(x * across), across - 1),
                        panel->top * DOTS_DOWN + down - MAX(up, 1)};
}

static void draw_segment(const struct panel *panel, const struct spot *from, const struct spot *to,
                         const struct series *series)
{
    const struct chart_style *style = chart_style(series->style);
    struct dot a = dot_of(panel, from->x, from->y), b = dot_of(panel, to->x, to->y);
    int steps = MAX(MAX(abs(b.x - a.x), abs(b.y - a.y)), 1);
    const char *guide_stand_in = a.y == b.y ? "-" : a.x == b.x ? "|" : ".";

    for (int i = 0; i <= steps; i++)
        canvas_dot(panel->canvas, a.x + (int)lround((double)(b.x - a.x) * i / steps),
                   a.y + (int)lround((double)(b.y - a.y) * i / steps),
                   series->guide ? INK_FAINT : style->ink,
                   *(series->guide ? guide_stand_in : style->ascii_marker));
}

static void draw_line(const struct panel *panel, const struct trace *trace)
{
    for (size_t i = 1; i < trace->spots.count; i++) {
        const struct spot *spot = &trace->spots.items[i];

        if (!isnan(spot[-1].y) && !isnan(spot->y))
            draw_segment(panel, spot - 1, spot, trace->series);
    }
}

static void draw_band(const struct panel *panel, const struct trace *trace)
{
    for (size_t i = 1; i < trace->spots.count; i++) {
        const struct spot *b = &trace->spots.items[i], *a = b - 1;
        int first = panel_column(panel, a->x), last = panel_column(panel, b->x);

        for (int column = first; !isnan(a->low + a->high + b->low + b->high) && column <= last;
             column++) {
            double part = last > first ? (double)(column - first) / (last - first) : 1;
            double low = rows_up(panel, a->low + part * (b->low - a->low));
            double high = rows_up(panel, a->high + part * (b->high - a->high));

            for (int up = (int)ceil(low - 0.5); up + 0.5 <= high; up++)
                canvas_background(panel->canvas, column, panel->top + panel->rows - 1 - up,
                                  chart_style(trace->series->style)->ink,
                                  canvas_glyph(panel->canvas, "░", ":"));
        }
    }
}

static void draw_marker(const struct panel *panel, const struct trace *trace,
                        const struct spot *spot)
{
    struct dot dot = dot_of(panel, spot->x, spot->y);

    canvas_text(panel->canvas, dot.x / DOTS_ACROSS, dot.y / DOTS_DOWN,
                chart_style(trace->series->style)->ink,
                style_marker(panel->canvas, trace->series->style));
}

/* Each series starts at its own offset, so that the markers of lines that coincide all show. */
static void mark_line(const struct panel *panel, const struct trace *trace)
{
    int next = panel->plot_left + abs(trace->series->style) * 3 % MARKER_SPACING;

    for (size_t i = 0; i < trace->spots.count; i++) {
        const struct spot *spot = &trace->spots.items[i];
        int column = panel_column(panel, spot->x);
        bool is_due =
            column >= next || (i + 1 == trace->spots.count && next > column + MARKER_SPACING);

        if (trace_spot_is_alone(trace, i) || (panel->needs_markers && is_due && !isnan(spot->y))) {
            draw_marker(panel, trace, spot);
            next = column + MARKER_SPACING;
        }
    }
}

static void draw_dots(const struct panel *panel, const struct trace *trace)
{
    const struct chart_style *style = chart_style(trace->series->style);

    VECTOR_EACH (spot, trace->spots) {
        struct dot dot = dot_of(panel, spot->x, spot->y);

        if (panel->needs_markers || trace->spots.count <= MOST_MARKERS_ALONE)
            draw_marker(panel, trace, spot);
        else
            canvas_dot(panel->canvas, dot.x, dot.y, style->ink, *style->ascii_marker);
    }
}

static bool try_label(const struct panel *panel, int column, int row, int ink, const char *text)
{
    int width = (int)utf8_width(text);

    if (column < panel->plot_left || column + width > panel->left + panel->width ||
        row < panel->top || row >= panel->top + panel->rows ||
        !canvas_is_free(panel->canvas, column, row, width))
        return false;
    canvas_text(panel->canvas, column, row, ink, text);
    return true;
}

/* Takes the first place near the spot that hides no marker and no other label. */
static void draw_label(const struct panel *panel, const struct spot *spot, enum label_side side,
                       int ink, const char *raw)
{
    static const int row_offsets[] = {0, -1, 1};
    struct arena *arena = panel->layout.arena;
    const char *text = arena_printf(arena, " %s ", utf8_clean(arena, raw));
    struct dot dot = dot_of(panel, spot->x, spot->y);
    int after = dot.x / DOTS_ACROSS + 1;
    /* At the right edge it takes the end of its line; elsewhere it keeps clear of it. */
    int before = dot.x / DOTS_ACROSS - (int)utf8_width(text) + (spot->x == 1 ? 2 : -1);

    /* With no room before a slope, its name goes above it, where it is not taken for a level's. */
    if (side == LABEL_BEFORE && before < panel->plot_left &&
        try_label(panel, panel->plot_left, dot.y / DOTS_DOWN - 1, ink, text))
        return;
    for (size_t i = 0; i < ARRAY_LEN(row_offsets); i++) {
        int row = dot.y / DOTS_DOWN + row_offsets[i];

        if (try_label(panel, side == LABEL_AFTER ? after : before, row, ink, text) ||
            try_label(panel, side == LABEL_AFTER ? before : after, row, ink, text))
            return;
    }
    while (before >= panel->plot_left && !try_label(panel, before, dot.y / DOTS_DOWN, ink, text))
        before--;
}

static void draw_labels(const struct panel *panel)
{
    int left = MOST_POINT_LABELS;

    VECTOR_EACH (guide, panel->layout.guides) {
        if (guide->series->name)
            draw_label(panel, &guide->label_spot, guide->label_side, INK_PLAIN,
                       guide->series->name);
    }
    VECTOR_EACH (trace, panel->layout.traces) {
        VECTOR_EACH (spot, trace->spots) {
            if (spot->point->label && !isnan(spot->y) && left-- > 0)
                draw_label(panel, spot, LABEL_AFTER, chart_style(trace->series->style)->ink,
                           spot->point->label);
        }
    }
}

/* A cell belongs to the bar that covers most of it. */
static void draw_bar_cell(const struct panel *panel, const struct bar *first, const struct bar *end,
                          int column, int up)
{
    static const char *const tops[] = {"▁", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    const struct bar *owner = NULL;
    double most = 0, covered = 0;
    const char *glyph;

    for (const struct bar *bar = first; bar < end; bar++) {
        double part = fmin(rows_up(panel, bar->to), up + 1) - fmax(rows_up(panel, bar->from), up);

        covered += fmax(part, 0);
        if (part > most + 1e-9) {
            most = part;
            owner = bar;
        }
    }
    if (!owner)
        return;
    glyph = style_fill(panel->canvas, owner->series->style);
    /* Only the solid fill comes in eighths; another would be taken for it. */
    if (owner->series->style == 0 && lround(covered * EIGHTHS) < EIGHTHS && owner->point->y > 0)
        glyph = canvas_glyph(panel->canvas, tops[lround(covered * EIGHTHS)],
                             covered < 0.5 ? "_" : glyph);
    else if (covered < 0.5 && up > 0)
        return;
    else if (covered < 0.5)
        glyph = canvas_glyph(panel->canvas, tops[0], "_");
    canvas_text(panel->canvas, column, panel->top + panel->rows - 1 - up,
                chart_style(owner->series->style)->ink, glyph);
}

/* Where several stacks share a column, the tallest is drawn, so that no spike is lost. */
static void draw_bars(const struct panel *panel)
{
    const struct bar *first = panel->layout.bars.items, *end, *stop;
    double *tallest = ARENA_ARRAY(panel->layout.arena, double, (size_t)panel->plot_width);

    if (!first)
        return;
    for (stop = first + panel->layout.bars.count; first < stop; first = end) {
        int left = MIN((int)lround(first->left * panel->plot_width), panel->plot_width - 1);
        int right = MAX((int)lround(first->right * panel->plot_width), left + 1);
        double height = 0;

        for (end = first; end < stop && end->left == first->left; end++)
            height += end->to - end->from;
        right -= lround((first->right - first->left) * panel->plot_width) >= NARROWEST_SPACED_BAR;
        for (int column = left; column < right; column++) {
            for (int up = 0; height > tallest[column] && up < panel->rows; up++)
                draw_bar_cell(panel, first, end, panel->plot_left + column, up);
            tallest[column] = fmax(tallest[column], height);
        }
    }
}

static void draw_upright_axis(const struct panel *panel)
{
    int bottom = panel->top + panel->rows - 1;
    double to_middle = chart_has_bars(panel->layout.chart) ? 0.5 : 0;

    for (int row = panel->top; row <= bottom; row++)
        panel_draw_gutter(panel, row, NULL);
    VECTOR_EACH (tick, panel->layout.up.ticks)
        panel_draw_gutter(panel, bottom - (int)floor(rows_up(panel, tick->at) - to_middle),
                          tick->label);
}

void terminal_plane_draw(const struct panel *panel)
{
    const struct chart_layout *layout = &panel->layout;

    draw_upright_axis(panel);
    draw_bars(panel);
    VECTOR_EACH (guide, layout->guides)
        draw_line(panel, guide);
    VECTOR_EACH (trace, layout->traces) {
        if (layout->chart->kind == CHART_LINE) {
            draw_band(panel, trace);
            draw_line(panel, trace);
        }
    }
    VECTOR_EACH (trace, layout->traces)
        (layout->chart->kind == CHART_LINE ? mark_line : draw_dots)(panel, trace);
    draw_labels(panel);
}

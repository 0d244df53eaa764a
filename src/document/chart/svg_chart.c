/* What is around a chart's marks: title, legend, axes and rules. */
#include "document/chart/svg_chart.h"

#include "base/utf8.h"
#include "document/chart/svg_panel.h"
#include "document/markup.h"

#include <math.h>
#include <string.h>

enum {
    PLANE_HEIGHT = 230,
    TIMELINE_HEIGHT = 130,
    UP_INTERVALS = 6,
    LEAST_LEFT = 52,
    MARGIN = 20,
    KEY_WIDTH = 18,
    LONGEST_KEY_CHARS = 60,
};

double svg_x(const struct svg_panel *panel, double at)
{
    return panel->left + at * panel->width;
}

double svg_y(const struct svg_panel *panel, double at)
{
    return panel->top + (1 - at) * panel->height;
}

void svg_text(const struct svg_panel *panel, double x, double y, const char *attributes,
              const char *text)
{
    struct arena *arena = panel->layout.arena;

    if (!*text)
        return;
    markup_add_element(arena, panel->out, "text",
                       arena_printf(arena, "x=\"%.1f\" y=\"%.1f\" %s", x, y + 4, attributes), text);
    buffer_add_char(panel->out, '\n');
}

static bool is_hatched(const struct svg_panel *panel, int style)
{
    return panel->has_legend && chart_style(style)->hatch && panel->layout.traces.count == 0;
}

const char *svg_fill(const struct svg_panel *panel, int style)
{
    if (!is_hatched(panel, style))
        return chart_style(style)->colour;
    return arena_printf(panel->layout.arena, "url(#fill-%u-%d)", panel->number, style);
}

void svg_marker(const struct svg_panel *panel, double x, double y, int style, const char *hint)
{
    buffer_printf(panel->out, "<path d=\"M%.1f %.1f%s\" fill=\"%s\">", x, y,
                  chart_style(style)->outline, chart_style(style)->colour);
    markup_add_element(panel->layout.arena, panel->out, "title", NULL, hint);
    buffer_add_text(panel->out, "</path>\n");
}

static void define_hatches(const struct svg_panel *panel)
{
    const struct chart *chart = panel->layout.chart;

    VECTOR_EACH (series, chart->series) {
        int style = (*series)->style;
        bool is_new = is_hatched(panel, style);

        for (struct series *const *earlier = chart->series.items; earlier < series; earlier++)
            is_new &= (*earlier)->style != style;
        if (is_new)
            buffer_printf(panel->out,
                          "<pattern id=\"fill-%u-%d\" width=\"8\" height=\"8\" "
                          "patternUnits=\"userSpaceOnUse\"><path d=\"M0 0h8v8H0z\" fill=\"%s\"/>"
                          "<path d=\"%s\" stroke=\"#fff\" opacity=\".55\"/></pattern>\n",
                          panel->number, style, chart_style(style)->colour,
                          chart_style(style)->hatch);
    }
}

/* Returns the height below it. */
static double draw_legend(const struct svg_panel *panel, const chart_legend *legend, double top)
{
    double x = 0, y = top + SVG_LINE_HEIGHT / 2.0;

    VECTOR_EACH (entry, *legend) {
        const char *name = utf8_shorten(panel->layout.arena, entry->name, LONGEST_KEY_CHARS, false);
        double width = KEY_WIDTH + (double)utf8_width(name) * SVG_CHAR_WIDTH;

        if (x + width > SVG_WIDTH) {
            x = 0;
            y += SVG_LINE_HEIGHT;
        }
        if (panel->layout.traces.count)
            svg_marker(panel, x + 6, y, entry->style, entry->name);
        else
            buffer_printf(panel->out, "<path d=\"M%.1f %.1fh12v12h-12z\" fill=\"%s\"/>\n", x, y - 6,
                          svg_fill(panel, entry->style));
        svg_text(panel, x + KEY_WIDTH, y, "", name);
        x += width + MARGIN;
    }
    return y + SVG_LINE_HEIGHT / 2.0;
}

static double draw_shade_legend(const struct svg_panel *panel, double top)
{
    const struct scale *scale = &panel->layout.up;
    double x = panel->left, y = top + SVG_LINE_HEIGHT / 2.0 + 4;

    VECTOR_EACH (tick, scale->ticks) {
        buffer_printf(panel->out,
                      "<path d=\"M%.1f %.1fh12v12h-12z\" fill=\"%s\" fill-opacity=\"%.2f\"/>\n", x,
                      y - 6, chart_style(0)->colour, svg_shade(tick->at));
        svg_text(panel, x + KEY_WIDTH, y, "", tick->label);
        x += KEY_WIDTH + (double)utf8_width(tick->label) * SVG_CHAR_WIDTH + MARGIN;
    }
    svg_text(panel, x, y, SVG_QUIET, scale->title);
    return y + SVG_LINE_HEIGHT / 2.0;
}

static void draw_rule(const struct svg_panel *panel, double x, double y, char direction,
                      double length, const char *opacity)
{
    buffer_printf(panel->out,
                  "<path d=\"M%.1f %.1f%c%.1f\" stroke=\"currentColor\" opacity=\"%s\"/>\n", x, y,
                  direction, length, opacity);
}

/* Returns the height below them. */
static double draw_axes(const struct svg_panel *panel)
{
    const struct chart_layout *layout = &panel->layout;
    double bottom = panel->top + panel->height;

    for (size_t i = 0; layout->form == FORM_PLANE && i < layout->up.ticks.count; i++) {
        const struct tick *tick = &layout->up.ticks.items[i];

        draw_rule(panel, panel->left, svg_y(panel, tick->at), 'h', panel->width, ".12");
        svg_text(panel, panel->left - 8, svg_y(panel, tick->at), SVG_END " " SVG_QUIET,
                 tick->label);
    }
    VECTOR_EACH (tick, layout->across.ticks) {
        if (layout->form == FORM_ROWS || layout->chart->kind == CHART_SCATTER)
            draw_rule(panel, svg_x(panel, tick->at), panel->top, 'v', panel->height, ".12");
        draw_rule(panel, svg_x(panel, tick->at), bottom, 'v', 4, ".5");
        svg_text(panel, svg_x(panel, tick->at), bottom + 14, SVG_MIDDLE " " SVG_QUIET, tick->label);
    }
    draw_rule(panel, panel->left, bottom, 'h', panel->width, ".5");
    if (!chart_needs_axis_title(layout))
        return bottom + 24;
    svg_text(panel, svg_x(panel, 0.5), bottom + 32, SVG_MIDDLE " " SVG_QUIET, layout->across.title);
    return bottom + 42;
}

static bool is_timeline(const struct chart *chart)
{
    return chart->kind == CHART_LINE && chart->place != PLACE_ALONE;
}

static void place_area(struct svg_panel *panel, double top)
{
    const struct chart_layout *layout = &panel->layout;

    panel->left = fmax((double)layout->left_chars * SVG_CHAR_WIDTH + 12, LEAST_LEFT);
    panel->width = SVG_WIDTH - panel->left - (double)layout->right_chars * SVG_CHAR_WIDTH - MARGIN;
    panel->top = top + 10;
    if (layout->form == FORM_PLANE)
        panel->height = is_timeline(layout->chart) ? TIMELINE_HEIGHT : PLANE_HEIGHT;
    else if (layout->guides.count)
        panel->height = SVG_LINE_HEIGHT;
    VECTOR_EACH (row, layout->rows)
        panel->height += SVG_ROW_HEIGHT + (row->begins_group ? SVG_GROUP_GAP : 0);
}

/* Returns the height below it. */
static double draw_area(struct svg_panel *panel, double top)
{
    static void (*const draw[])(const struct svg_panel *) = {
        [FORM_PLANE] = svg_draw_plane,
        [FORM_ROWS] = svg_draw_rows,
        [FORM_GRID] = svg_draw_grid,
    };
    const struct chart_layout *layout = &panel->layout;
    double bottom;

    if (layout->form == FORM_PLANE && !strcasestr(layout->title, layout->up.title)) {
        svg_text(panel, 0, top + SVG_LINE_HEIGHT / 2.0, SVG_QUIET, layout->up.title);
        top += SVG_LINE_HEIGHT;
    }
    place_area(panel, top);
    bottom = draw_axes(panel);
    draw[layout->form](panel);
    svg_draw_guides(panel);
    return layout->form == FORM_GRID ? draw_shade_legend(panel, bottom) : bottom;
}

double svg_chart_add(struct arena *arena, struct buffer *out, const struct chart *chart,
                     unsigned number)
{
    /* Labels get more room than they need, to breathe and to survive a wider font. */
    struct chart_room room = {SVG_WIDTH / (SVG_CHAR_WIDTH + 2.0),
                              is_timeline(chart) ? UP_INTERVALS - 2 : UP_INTERVALS, SVG_WIDTH};
    struct svg_panel panel = {out, chart_lay_out(arena, chart, &room), number};
    double bottom = *panel.layout.title ? SVG_ROW_HEIGHT : 0;
    chart_legend legend = {0};

    chart_legend_add(&legend, &panel.layout);
    /* The one series in a part of a figure may be one of several in the whole. */
    panel.has_legend = legend.count > (chart->place == PLACE_ALONE);
    buffer_add_text(out, "<g fill=\"currentColor\">\n");
    define_hatches(&panel);
    svg_text(&panel, 0, 10, "font-size=\"14\" font-weight=\"600\"", panel.layout.title);
    if (panel.has_legend)
        bottom = draw_legend(&panel, &legend, bottom);
    if (panel.layout.form != FORM_EMPTY)
        bottom = draw_area(&panel, bottom);
    if (panel.layout.remark) {
        svg_text(&panel, 0, bottom + SVG_LINE_HEIGHT / 2.0, SVG_QUIET, panel.layout.remark);
        bottom += SVG_LINE_HEIGHT;
    }
    buffer_add_text(out, "</g>\n");
    return bottom;
}

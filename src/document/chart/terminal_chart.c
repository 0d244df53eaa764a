/* Arranges the panels of a figure, and draws what is around their plotting areas. */
#include "document/chart/terminal_chart.h"

#include "base/text.h"
#include "base/utf8.h"
#include "document/chart/terminal_panel.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    USUAL_WIDTH = 90,
    WIDEST_ALONE = 120,
    NARROWEST_COLUMN = 38,
    COLUMN_GAP = 2,
    USUAL_ROWS = 13,
    FEWEST_ROWS = 3,
    FEWEST_ROWS_WITH_GUIDES = 8, /* whose labels need a row each */
    MOST_ROWS = 31,
    USUAL_FIGURE_HEIGHT = 28,
    MOST_UP_INTERVALS = 6,
};

struct figure {
    struct canvas canvas;
    struct panel *panels;
    size_t count;
    int height; /* to fill with each column; 0 if the panels have their usual heights */
    chart_legend legend;
    size_t named_in_rows; /* series whose bar has their marker and name, as a legend would */
};

const char *style_marker(const struct canvas *canvas, int style)
{
    return canvas_glyph(canvas, chart_style(style)->marker, chart_style(style)->ascii_marker);
}

const char *style_fill(const struct canvas *canvas, int style)
{
    return canvas_glyph(canvas, chart_style(style)->fill, chart_style(style)->ascii_fill);
}

int panel_column(const struct panel *panel, double at)
{
    return panel->plot_left + MIN((int)(at * panel->plot_width), panel->plot_width - 1);
}

void panel_draw_gutter(const struct panel *panel, int row, const char *label)
{
    struct canvas *canvas = panel->canvas;
    int room = panel->plot_left - 2 - panel->left;

    canvas_text(canvas, panel->plot_left - 1, row, INK_FAINT,
                label ? canvas_glyph(canvas, "┤", "+") : canvas_glyph(canvas, "│", "|"));
    if (label)
        canvas_fitted(canvas, panel->left + MAX(room - (int)utf8_width(label), 0), row, INK_PLAIN,
                      label, room);
}

/* Evenly spaced ticks need evenly spaced rows, so a plane may get fewer than ROWS. */
static int rows_for(const struct chart_layout *layout, int rows)
{
    const struct tick *ticks = layout->up.ticks.items;
    int intervals = (int)layout->up.ticks.count - 1, count = (int)layout->rows.count;

    if (layout->form == FORM_PLANE)
        return intervals > 0 && ticks[intervals].at - ticks->at > 0.999
                   ? rows - (rows - !chart_has_bars(layout->chart)) % intervals
                   : rows;
    VECTOR_EACH (row, layout->rows)
        count += row->begins_group;
    return count + (layout->form == FORM_ROWS && layout->guides.count);
}

/* Of the ticks that ROWS has room for, takes those that leave the data most rows. */
static void lay_out(struct panel *panel, const struct chart *chart, int rows)
{
    int intervals = MIN(MIN(MAX(rows / 2, 4), MOST_UP_INTERVALS), rows - !chart_has_bars(chart));
    double best = 0;

    for (; intervals >= (rows > USUAL_ROWS / 2 ? 3 : 2); intervals--) {
        struct chart_room room = {panel->width, (size_t)intervals,
                                  (size_t)panel->width * DOTS_ACROSS};
        struct chart_layout layout = chart_lay_out(panel->canvas->arena, chart, &room);
        int kept = rows_for(&layout, rows);
        bool has_choice = layout.form == FORM_PLANE && layout.up.kind != AXIS_LOG;
        double rows_a_unit = has_choice ? kept / (layout.up.max - layout.up.min) : 1;

        if (rows_a_unit > best) {
            best = rows_a_unit;
            panel->layout = layout;
            panel->rows = kept;
        }
        if (!has_choice || kept == rows)
            break;
    }
}

static bool has_axis_title(const struct panel *panel)
{
    if (panel->shares_axis || (panel->is_cramped && panel->layout.across.kind == AXIS_DURATION))
        return false;
    return chart_needs_axis_title(&panel->layout);
}

/* The lines that are not its plotting area. */
static int trimmings(const struct panel *panel)
{
    int axis = panel->layout.form == FORM_EMPTY || panel->shares_axis ? 0 : 2;

    return 1 + axis + has_axis_title(panel) + (panel->layout.remark != NULL);
}

static bool share_an_axis(const struct chart_layout *a, const struct chart_layout *b)
{
    return a->form == FORM_PLANE && b->form == FORM_PLANE && !a->bars.count &&
           a->across.kind == b->across.kind && a->across.min == b->across.min &&
           a->across.max == b->across.max && text_equal(a->across.title, b->across.title);
}

static int fewest_rows(const struct panel *panel)
{
    return panel->layout.guides.count > 1 ? FEWEST_ROWS_WITH_GUIDES : FEWEST_ROWS;
}

/* Shares the figure's height among the planes of a column. */
static void fit_heights(const struct figure *figure, struct panel *first, struct panel *end)
{
    int left = figure->height, planes = 0;

    for (struct panel *panel = first; panel < end; panel++) {
        panel->shares_axis = panel + 1 < end && share_an_axis(&panel->layout, &panel[1].layout);
        planes += panel->layout.form == FORM_PLANE;
        left -= trimmings(panel) + (panel->layout.form == FORM_PLANE ? 0 : panel->rows);
    }
    end[-1].is_cramped = figure->height && left < planes * FEWEST_ROWS;
    for (struct panel *panel = first; panel < end; panel++) {
        if (panel->layout.form == FORM_PLANE && planes) {
            int rows = figure->height ? MIN(left / planes, MOST_ROWS) : 0;

            if (figure->height || panel->rows < fewest_rows(panel))
                lay_out(panel, panel->layout.chart, MAX(rows, fewest_rows(panel)));
            left -= panel->rows;
            planes--;
        }
    }
}

/* How many cells or bars of one width fill the axis, to get as many columns each; or 0. */
static int slots_across(const struct chart_layout *layout)
{
    double width = layout->bars.count ? layout->bars.items->right - layout->bars.items->left : 0;

    return width * WIDEST_ALONE > 1 ? (int)lround(1 / width) : (int)layout->grid_columns;
}

static void fit_widths(struct panel *first, struct panel *end)
{
    size_t planes_left_chars = 0;

    for (struct panel *panel = first; panel < end; panel++) {
        if (panel->layout.form == FORM_PLANE)
            planes_left_chars = MAX(planes_left_chars, panel->layout.left_chars);
    }
    for (struct panel *panel = first; panel < end; panel++) {
        const struct chart_layout *layout = &panel->layout;
        int gutter = (int)(layout->form == FORM_PLANE ? planes_left_chars : layout->left_chars) + 2;
        int cells = slots_across(layout);

        panel->plot_left = panel->left + gutter;
        panel->plot_width = MAX(panel->width - gutter - (int)layout->right_chars, 1);
        if (cells && cells * 2 < panel->plot_width)
            panel->plot_width -= panel->plot_width % cells;
    }
}

static void draw_title(const struct panel *panel, int row)
{
    const struct chart_layout *layout = &panel->layout;
    int end = panel->left + panel->width;
    int column =
        canvas_fitted(panel->canvas, panel->left, row, INK_BOLD, layout->title, panel->width);

    column += *layout->title ? 2 : 0;
    if (layout->form == FORM_PLANE && !strcasestr(layout->title, layout->up.title))
        canvas_fitted(panel->canvas, column, row, INK_FAINT, layout->up.title, end - column);
    if (layout->form == FORM_ROWS && layout->chart->kind == CHART_BOX &&
        column <= end - (int)strlen("median"))
        canvas_text(panel->canvas, end - (int)strlen("median"), row, INK_FAINT, "median");
}

static void draw_axis_across(const struct panel *panel, int row)
{
    struct canvas *canvas = panel->canvas;
    const struct scale *scale = &panel->layout.across;
    int free_from = panel->left, end = panel->left + panel->width;

    canvas_text(canvas, panel->plot_left - 1, row, INK_FAINT, canvas_glyph(canvas, "└", "+"));
    for (int i = 0; i < panel->plot_width; i++)
        canvas_text(canvas, panel->plot_left + i, row, INK_FAINT, canvas_glyph(canvas, "─", "-"));
    VECTOR_EACH (tick, scale->ticks) {
        int at = panel_column(panel, tick->at), width = (int)utf8_width(tick->label);
        int column = MIN(MAX(at - width / 2, panel->left), end - width);

        canvas_text(canvas, at, row, INK_FAINT, canvas_glyph(canvas, "┬", "+"));
        if (column >= free_from)
            free_from = canvas_text(canvas, column, row + 1, INK_PLAIN, tick->label) + 1;
    }
    if (has_axis_title(panel)) {
        int column = panel->plot_left + (panel->plot_width - (int)utf8_width(scale->title)) / 2;

        column = MAX(column, panel->left);
        canvas_fitted(canvas, column, row + 2, INK_FAINT, scale->title, end - column);
    }
}

/* Returns the row after it. */
static int draw_panel(struct panel *panel, int row)
{
    static void (*const draw[])(const struct panel *) = {
        [FORM_PLANE] = terminal_plane_draw,
        [FORM_ROWS] = terminal_rows_draw,
        [FORM_GRID] = terminal_grid_draw,
    };
    int end = row + panel->rows + trimmings(panel);

    draw_title(panel, row);
    panel->top = row + 1;
    if (panel->layout.form != FORM_EMPTY)
        draw[panel->layout.form](panel);
    if (panel->layout.form != FORM_EMPTY && !panel->shares_axis)
        draw_axis_across(panel, panel->top + panel->rows);
    if (panel->layout.remark)
        canvas_fitted(panel->canvas, panel->left, end - 1, INK_FAINT, panel->layout.remark,
                      panel->width);
    return end;
}

struct pen {
    struct canvas *canvas;
    int column, row;
};

static void add_key(struct pen *pen, int ink, const char *glyph, const char *name)
{
    int width = (int)(utf8_width(glyph) + 1 + utf8_width(name));

    if (pen->column && pen->column + width > pen->canvas->width)
        *pen = (struct pen){pen->canvas, 0, pen->row + 1};
    pen->column = canvas_text(pen->canvas, pen->column, pen->row, ink, glyph) + (*glyph != '\0');
    pen->column = 3 + canvas_fitted(pen->canvas, pen->column, pen->row, INK_PLAIN, name,
                                    pen->canvas->width - pen->column);
}

static void add_shade_keys(struct pen *pen, const struct panel *panel)
{
    const struct scale *scale = &panel->layout.up;

    if (*scale->title)
        add_key(pen, INK_PLAIN, "", scale->title);
    for (size_t i = 0; i + 1 < scale->ticks.count; i++) {
        int ink;
        const char *shade = grid_shade(panel, i, &ink);

        add_key(pen, ink, shade,
                arena_printf(pen->canvas->arena, "%s to %s", scale->ticks.items[i].label,
                             scale->ticks.items[i + 1].label));
    }
}

static bool needs_legend(const struct figure *figure)
{
    return figure->legend.count > MAX(figure->named_in_rows, 1);
}

static void draw_legend(struct figure *figure)
{
    struct pen pen = {&figure->canvas, 0, (int)figure->canvas.rows.count};

    for (size_t i = 0; i < figure->count; i++) {
        if (figure->panels[i].layout.form == FORM_GRID)
            add_shade_keys(&pen, &figure->panels[i]);
    }
    for (size_t i = 0; needs_legend(figure) && i < figure->legend.count; i++) {
        const struct legend_entry *entry = &figure->legend.items[i];
        bool filled = chart_has_bars(&(struct chart){.kind = entry->kind});

        add_key(&pen, chart_style(entry->style)->ink,
                (filled ? style_fill : style_marker)(pen.canvas, entry->style), entry->name);
    }
}

static void draw_column(struct figure *figure, struct panel *first, struct panel *end)
{
    int row = 0;

    fit_heights(figure, first, end);
    fit_widths(first, end);
    for (struct panel *panel = first; panel < end; panel++) {
        panel->needs_markers = figure->legend.count > 1;
        row = draw_panel(panel, row) + (!figure->height && !panel->shares_axis);
    }
}

/* Gives each chart its column, or all of them the one if the canvas is narrow. */
static void place_panels(struct figure *figure, const chart_list *charts)
{
    const struct render_options *options = figure->canvas.options;
    int columns = 1, column = 0, width, rows = charts->count > 1 ? USUAL_ROWS / 2 + 1 : USUAL_ROWS;

    for (size_t i = 1; i < charts->count; i++)
        columns += charts->items[i]->place == PLACE_BESIDE;
    if (figure->canvas.width < columns * NARROWEST_COLUMN)
        columns = 1;
    else if (charts->count > 1)
        figure->height = options->height ? (int)options->height : USUAL_FIGURE_HEIGHT;
    width = (figure->canvas.width - (columns - 1) * COLUMN_GAP) / columns;
    for (size_t i = 0; i < charts->count; i++) {
        struct panel *panel = &figure->panels[i];

        column += i && columns > 1 && charts->items[i]->place == PLACE_BESIDE;
        *panel =
            (struct panel){&figure->canvas, .left = column * (width + COLUMN_GAP), .width = width};
        lay_out(panel, charts->items[i], rows);
        chart_legend_add(&figure->legend, &panel->layout);
        VECTOR_EACH (row, panel->layout.rows)
            figure->named_in_rows += row->owner != NULL;
    }
    if (figure->height && needs_legend(figure))
        figure->height = MAX(figure->height - 1, 1);
}

text_list terminal_chart_lines(struct arena *arena, const chart_list *charts,
                               const struct render_options *options)
{
    int width = options->width ? (int)options->width : USUAL_WIDTH;
    struct figure figure = {
        .canvas = {arena, options, charts->count > 1 ? width : MIN(width, WIDEST_ALONE)},
        .panels = ARENA_ARRAY(arena, struct panel, charts->count),
        .count = charts->count,
    };

    place_panels(&figure, charts);
    for (size_t first = 0, end = 0; first < figure.count; first = end) {
        while (end < figure.count && figure.panels[end].left == figure.panels[first].left)
            end++;
        draw_column(&figure, figure.panels + first, figure.panels + end);
    }
    draw_legend(&figure);
    return canvas_lines(&figure.canvas);
}

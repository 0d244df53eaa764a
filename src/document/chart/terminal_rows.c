/* Bars and boxes that lie in rows, and heat maps. */
#include "base/utf8.h"
#include "document/chart/terminal_panel.h"

#include <math.h>
#include <sys/param.h>

enum { EIGHTHS = 8 };

static void fill(const struct panel *panel, int row, int from, int to, int ink, const char *glyph)
{
    for (int column = from; column < to; column++)
        canvas_text(panel->canvas, column, row, ink, glyph);
}

/* Returns the column after it. A bar that stands alone ends in eighths, and never vanishes. */
static int draw_bar(const struct panel *panel, int row, const struct bar *bar, bool is_alone)
{
    static const char *const ends[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int style = bar->series->style, ink = chart_style(style)->ink;
    int from = panel->plot_left + (int)lround(bar->from * panel->plot_width);
    int eighths = (int)lround(bar->to * panel->plot_width * EIGHTHS);
    int to = panel->plot_left + eighths / EIGHTHS;

    if (!is_alone || style != 0 || panel->canvas->options->ascii || bar->point->y < 0) {
        to += eighths % EIGHTHS >= EIGHTHS / 2;
        eighths = 0;
    }
    fill(panel, row, from, to, ink, style_fill(panel->canvas, style));
    if (eighths % EIGHTHS)
        return canvas_text(panel->canvas, MAX(to, from), row, ink, ends[eighths % EIGHTHS]);
    if (to <= from && bar->point->y > 0 && bar->from == 0)
        return canvas_text(panel->canvas, from, row, ink,
                           canvas_glyph(panel->canvas, ends[1], "."));
    return to;
}

static int draw_box(const struct panel *panel, int row, const struct bar *box)
{
    struct canvas *canvas = panel->canvas;
    const struct scale *scale = &panel->layout.across;
    int style = box->series->style, ink = chart_style(style)->ink;
    int low = panel_column(panel, fmin(scale_within(scale, box->point->low), box->from));
    int high = panel_column(panel, fmax(scale_within(scale, box->point->high), box->to));

    fill(panel, row, low, high, ink, canvas_glyph(canvas, "─", "-"));
    canvas_text(canvas, low, row, ink, canvas_glyph(canvas, "├", "|"));
    canvas_text(canvas, high, row, ink, canvas_glyph(canvas, "┤", "|"));
    fill(panel, row, panel_column(panel, box->from), panel_column(panel, box->to) + 1, ink,
         canvas_glyph(canvas, "▒", "="));
    canvas_text(canvas, panel_column(panel, scale_within(scale, box->point->y)), row, ink,
                panel->needs_markers ? style_marker(canvas, style)
                                     : canvas_glyph(canvas, "█", "#"));
    return high + 1;
}

static void draw_row(const struct panel *panel, int line, const struct row *row)
{
    bool is_box = panel->layout.chart->kind == CHART_BOX;
    int end = panel->plot_left;

    panel_draw_gutter(panel, line, *row->label ? row->label : NULL);
    if (row->owner) {
        canvas_text(panel->canvas, panel->left, line, chart_style(row->owner->style)->ink,
                    style_marker(panel->canvas, row->owner->style));
        canvas_text(panel->canvas, panel->left + 1, line, INK_PLAIN, " ");
    }
    VECTOR_EACH (bar, row->bars) {
        int after =
            is_box ? draw_box(panel, line, bar) : draw_bar(panel, line, bar, row->bars.count == 1);

        end = MAX(end, after);
    }
    /* Beside a whisker, a median would be taken for the whisker's value. */
    if (is_box)
        end = panel->left + panel->width - 1 - (int)utf8_width(row->value);
    canvas_text(panel->canvas, end + 1, line, INK_PLAIN, row->value);
}

static void draw_guide(const struct panel *panel, const struct trace *guide)
{
    int column = panel_column(panel, guide->label_spot.x);
    const char *name = guide->series->name;

    for (int line = panel->top; line < panel->top + panel->rows; line++)
        canvas_background(panel->canvas, column, line, INK_FAINT,
                          canvas_glyph(panel->canvas, "┊", ":"));
    if (!name)
        return;
    name = utf8_clean(panel->layout.arena, name);
    if (guide->label_side == LABEL_BEFORE)
        column = MAX(column - (int)utf8_width(name) - 1, panel->plot_left);
    else
        column += 2;
    canvas_fitted(panel->canvas, column, panel->top, INK_PLAIN, name,
                  panel->left + panel->width - column);
}

void terminal_rows_draw(const struct panel *panel)
{
    int line = panel->top;

    /* The guides' names have the first line. */
    if (panel->layout.guides.count)
        panel_draw_gutter(panel, line++, NULL);
    VECTOR_EACH (row, panel->layout.rows) {
        if (row->begins_group)
            panel_draw_gutter(panel, line++, NULL);
        draw_row(panel, line++, row);
    }
    VECTOR_EACH (guide, panel->layout.guides)
        draw_guide(panel, guide);
}

const char *grid_shade(const struct panel *panel, size_t index, int *ink)
{
    static const char *const shades[] = {"·", "░", "▒", "▓", "█"};
    static const char *const ascii_shades[] = {".", ":", "+", "*", "#"};
    size_t count = MAX(panel->layout.up.ticks.count, 3) - 1;
    size_t shade = MIN(index, count - 1) * (ARRAY_LEN(shades) - 1) / (count - 1);

    *ink = chart_style(0)->ink;
    return canvas_glyph(panel->canvas, shades[shade], ascii_shades[shade]);
}

/* The largest of the cells that a column covers. */
static double grid_value(const struct panel *panel, size_t row, size_t column)
{
    size_t cells = panel->layout.grid_columns, width = (size_t)panel->plot_width;
    size_t first = column * cells / width, end = MAX((column + 1) * cells / width, first + 1);
    double value = NAN;

    for (size_t i = first; i < end; i++)
        value = fmax(value, panel->layout.grid[row * cells + i]);
    return value;
}

void terminal_grid_draw(const struct panel *panel)
{
    const struct scale *scale = &panel->layout.up;

    for (size_t row = 0; row < panel->layout.rows.count; row++) {
        panel_draw_gutter(panel, panel->top + (int)row, panel->layout.rows.items[row].label);
        for (int column = 0; column < panel->plot_width; column++) {
            double at = scale_within(scale, grid_value(panel, row, (size_t)column));
            size_t index = 0;
            const char *shade;
            int ink;

            if (isnan(at))
                continue;
            while (index + 2 < scale->ticks.count && at >= scale->ticks.items[index + 1].at)
                index++;
            shade = grid_shade(panel, index, &ink);
            canvas_text(panel->canvas, panel->plot_left + column, panel->top + (int)row, ink,
                        shade);
        }
    }
}

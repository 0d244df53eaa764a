#include "document/chart/stack.h"

#include "base/text.h"
#include "base/units.h"
#include "document/cell_text.h"

#include <math.h>

/* A point, and its series' place among those that are not guides. */
struct piece {
    const struct series *series;
    const struct point *point;
    size_t rank;
};

struct pieces {
    VECTOR(struct piece) by_x;
    size_t series_count;
};

static bool has_place(const struct chart *chart, const struct point *point)
{
    if (chart->x.scale == AXIS_CATEGORY || chart->kind == CHART_HEAT_MAP)
        return point->x >= 0 && point->x < (double)chart->x.categories.count;
    return fabs(point->x) <= SCALE_LARGEST;
}

bool point_is_known(const struct chart *chart, const struct point *point)
{
    return fabs(point->y) <= SCALE_LARGEST && has_place(chart, point);
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;

    if (a->point->x != b->point->x)
        return a->point->x < b->point->x ? -1 : 1;
    return integer_compare((int64_t)a->rank, (int64_t)b->rank);
}

static struct pieces pieces_of(const struct chart_layout *layout)
{
    struct pieces pieces = {0};

    VECTOR_EACH (series, layout->chart->series) {
        if ((*series)->guide)
            continue;
        VECTOR_EACH (point, (*series)->points) {
            if (has_place(layout->chart, point))
                *VECTOR_PUSH(layout->arena, pieces.by_x) =
                    (struct piece){*series, point, pieces.series_count};
        }
        pieces.series_count++;
    }
    VECTOR_SORT(pieces.by_x, compare_pieces);
    return pieces;
}

static bool is_stacked(const struct chart *chart)
{
    return chart->kind == CHART_STACKED_BAR || chart->kind == CHART_HISTOGRAM;
}

static bool begins_stack(const struct pieces *pieces, const struct piece *piece)
{
    return piece == pieces->by_x.items || piece[-1].point->x != piece->point->x;
}

/* Negative values stack away from zero on their own side. */
struct stack {
    double positive, negative;
};

static struct bar stack_up(struct stack *stack, const struct piece *piece)
{
    double *end = piece->point->y < 0 ? &stack->negative : &stack->positive, from = *end;

    *end += piece->point->y;
    return (struct bar){piece->series, piece->point, from, *end};
}

/* The least distance between two bars. */
static double slot_width(const struct chart *chart, const struct pieces *pieces)
{
    double width = NAN;

    if (chart->x.scale == AXIS_CATEGORY)
        return 1;
    VECTOR_EACH (piece, pieces->by_x) {
        if (piece > pieces->by_x.items && begins_stack(pieces, piece))
            width = fmin(width, piece->point->x - piece[-1].point->x);
    }
    if (isnan(width))
        return chart->x.scale == AXIS_TIME ? (double)DAY_S : 1;
    return width;
}

void chart_stack_upright(struct chart_layout *layout)
{
    const struct chart *chart = layout->chart;
    struct pieces pieces = pieces_of(layout);
    double slot = slot_width(chart, &pieces);
    double width = is_stacked(chart) ? slot : slot / (double)pieces.series_count;
    struct stack stack = {0};

    VECTOR_EACH (piece, pieces.by_x) {
        const struct point *point = piece->point;
        struct bar bar;

        if (begins_stack(&pieces, piece) || !is_stacked(chart))
            stack = (struct stack){0};
        if (!point_is_known(chart, point))
            continue;
        bar = stack_up(&stack, piece);
        bar.left = point->x - slot / 2 + (is_stacked(chart) ? 0 : width * (double)piece->rank);
        bar.right = bar.left + width;
        if (chart->kind == CHART_HISTOGRAM && isfinite(point->high - point->low)) {
            bar.left = chart->x.scale == AXIS_LOG && point->low <= 0 ? point->high / 2 : point->low;
            bar.right = point->high;
        }
        *VECTOR_PUSH(layout->arena, layout->bars) = bar;
    }
}

static struct row *add_row(struct chart_layout *layout, const struct pieces *pieces,
                           const struct piece *piece)
{
    struct row *row = VECTOR_PUSH(layout->arena, layout->rows);
    const char *category = axis_format(layout->arena, &layout->chart->x, piece->point->x);
    bool first = begins_stack(pieces, piece);

    *row = (struct row){.label = first ? category : "", .value = "-"};
    if (first && pieces->series_count > 1 && text_equal(category, piece->series->name))
        row->owner = piece->series;
    return row;
}

/* A share or a wait stands alone at the end of its row, so it carries its unit. */
static const char *row_value(struct arena *arena, const struct axis *axis, double value)
{
    if (text_equal(axis->unit, "%"))
        return percent_text(arena, value);
    if (text_equal(axis->unit, "h"))
        return axis_format(arena, &(struct axis){.scale = AXIS_DURATION}, value * (double)HOUR_S);
    return axis_format(arena, axis, value);
}

void chart_stack_rows(struct chart_layout *layout)
{
    const struct chart *chart = layout->chart;
    struct pieces pieces = pieces_of(layout);
    struct stack stack = {0};
    struct row *row = NULL;
    bool grouped = false;

    VECTOR_EACH (piece, pieces.by_x)
        grouped |= !is_stacked(chart) && !begins_stack(&pieces, piece);
    VECTOR_EACH (piece, pieces.by_x) {
        const struct point *point = piece->point;
        struct bar bar;

        if (!row || begins_stack(&pieces, piece) || !is_stacked(chart)) {
            row = add_row(layout, &pieces, piece);
            row->begins_group = grouped && layout->rows.count > 1 && begins_stack(&pieces, piece);
            stack = (struct stack){0};
        }
        if (!point_is_known(chart, point))
            continue;
        bar = stack_up(&stack, piece);
        if (chart->kind == CHART_BOX) {
            bar.from = fmin(point->q1, point->y);
            bar.to = fmax(point->q3, point->y);
        }
        *VECTOR_PUSH(layout->arena, row->bars) = bar;
        row->value = row_value(layout->arena, &chart->y, stack.positive + stack.negative);
    }
}

#include "document/chart/chart.h"

#include "base/text.h"

#include <math.h>

struct chart *chart_create(struct arena *arena, const char *name, const char *title,
                           enum chart_kind kind)
{
    struct chart *chart = ARENA_NEW(arena, struct chart);

    *chart = (struct chart){.arena = arena, .name = name, .title = title, .kind = kind};
    return chart;
}

struct series *chart_add_series(struct chart *chart, const char *name)
{
    struct series *series = ARENA_NEW(chart->arena, struct series);

    *series = (struct series){.name = name, .style = (int)chart->series.count};
    *VECTOR_PUSH(chart->arena, chart->series) = series;
    return series;
}

struct point *chart_add_point(struct chart *chart, struct series *series, double x, double y)
{
    struct point *point = VECTOR_PUSH(chart->arena, series->points);

    *point = (struct point){x, y, NAN, NAN, NAN, NAN, NULL};
    return point;
}

double chart_category(struct chart *chart, const char *category)
{
    text_list *categories = &chart->x.categories;
    size_t index = 0;

    chart->x.scale = AXIS_CATEGORY;
    while (index < categories->count && !text_equal(categories->items[index], category))
        index++;
    if (index == categories->count)
        *VECTOR_PUSH(chart->arena, *categories) = category;
    return (double)index;
}

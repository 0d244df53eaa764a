#include "commands/reports/table_chart.h"

#include "request/report.h"

#include <math.h>
#include <sys/param.h>

static const int class_ends_gib[VRAM_CLASSES - 1] = {0, 8, 11, 12, 16, 23, 32, 40, 48, 80};

const char *report_category(const char *key)
{
    return key ? key : "(unknown)";
}

static bool knows_any(const struct table *table, size_t rows, const char *column)
{
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(table_real(table, row, column)))
            return true;
    }
    return false;
}

static struct chart *begin_chart(struct document *doc, const struct table *table, size_t rows,
                                 const struct table_chart *about)
{
    const struct column *x = &table->columns[table_find_column(table, about->x)];
    const char *title =
        rows < table_rows(table)
            ? arena_printf(doc->arena, "%s (the first %zu of %s)", about->title, rows,
                           count_format(doc->arena, (int64_t)table_rows(table)))
            : about->title;
    struct chart *chart = document_chart(doc, about->name, title, about->kind);

    chart->x.scale = x->type == COLUMN_TIME ? AXIS_TIME : AXIS_CATEGORY;
    chart->y = (struct axis){.label = about->y_label, .unit = about->y_unit, .from_zero = true};
    return chart;
}

struct chart *report_chart(struct document *doc, const struct table *table,
                           const struct table_chart *about)
{
    size_t rows = about->most_rows ? MIN(about->most_rows, table_rows(table)) : table_rows(table);
    struct chart *chart = NULL;

    for (const struct chart_column *drawn = about->series; drawn->column; drawn++) {
        struct series *series;

        if (!knows_any(table, rows, drawn->column))
            continue;
        if (!chart)
            chart = begin_chart(doc, table, rows, about);
        series = chart_add_series(chart, drawn->name);
        for (size_t row = 0; row < rows; row++) {
            double x =
                chart->x.scale == AXIS_TIME
                    ? (double)table_integer(table, row, about->x)
                    : chart_category(chart, report_category(table_text(table, row, about->x)));

            chart_add_point(chart, series, x, table_real(table, row, drawn->column));
        }
    }
    return chart;
}

void report_hours_chart(struct document *doc, const struct table *table, const char *key_words,
                        bool cpu, size_t most_rows)
{
    bool gpus = !cpu && table_sum(table, "gpu_hours") > 0;
    const char *what = gpus ? "GPU hours" : "CPU hours";

    report_chart(
        doc, table,
        &(struct table_chart){table->name, arena_printf(doc->arena, "%s by %s", what, key_words),
                              CHART_BAR, table->columns[0].name, what, NULL,
                              CHART_COLUMNS({gpus ? "gpu_hours" : "cpu_hours", what}), most_rows});
}

size_t vram_class(double gib)
{
    size_t index = 0;

    while (index < ARRAY_LEN(class_ends_gib) && gib > class_ends_gib[index])
        index++;
    return index;
}

double vram_class_end_gib(size_t index, double largest_gib)
{
    return index < ARRAY_LEN(class_ends_gib) ? class_ends_gib[index] : largest_gib;
}

const char *vram_class_name(struct arena *arena, size_t index)
{
    if (index == 0)
        return "0";
    if (index == ARRAY_LEN(class_ends_gib))
        return arena_printf(arena, "over %d", class_ends_gib[index - 1]);
    return arena_printf(arena, "%d-%d", class_ends_gib[index - 1], class_ends_gib[index]);
}

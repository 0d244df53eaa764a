#include "commands/reports/gpu_charts.h"

#include "commands/reports/table_chart.h"
#include "request/report.h"

#include <math.h>

#define LEAST_OF_USUAL_MEASURED 0.85
#define LEAST_OF_CAPACITY_HELD 0.2

const char *const weekday_names[WEEK_DAYS] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

static struct chart *add_time_chart(struct document *doc, const struct gpu_timeline *timeline,
                                    const char *name, const char *what, enum chart_kind kind)
{
    struct chart *chart = document_chart(
        doc, name,
        arena_printf(doc->arena, "%s, as the mean of each %s", what, period_name(timeline->period)),
        kind);

    chart->x.scale = AXIS_TIME;
    chart->y = (struct axis){.label = "GPUs", .from_zero = true};
    return chart;
}

static double measured_share(const struct gpu_hours *hours)
{
    return report_percent(hours->of[GPUS_MEASURED], hours->of[GPUS_HELD]);
}

static struct series *plot(struct chart *chart, const char *name,
                           const struct gpu_timeline *timeline, const struct gpu_track *track,
                           enum gpu_measure measure)
{
    struct series *series = chart_add_series(chart, name);

    for (size_t i = 0; i < timeline->starts.count; i++) {
        const struct gpu_hours *hours = &track->periods.items[i];
        /* Running jobs are not measured yet, and would look like a fall in use. */
        bool is_gap =
            measure == GPUS_USED &&
            measured_share(hours) < LEAST_OF_USUAL_MEASURED * measured_share(&track->whole);

        chart_add_point(chart, series, (double)timeline->starts.items[i],
                        is_gap ? NAN : gpu_mean(hours, measure));
    }
    return series;
}

/* From the bottom of the stack. */
enum layer { USED, HELD_IDLE, UNMEASURED, FREE, FREE_OR_DOWN, RESERVED, DOWN, LAYERS };

static double layer_gpus(const struct gpu_hours *hours, enum layer layer)
{
    double held = gpu_mean(hours, GPUS_HELD), measured = gpu_mean(hours, GPUS_MEASURED);
    double used = measured > 0 ? gpu_mean(hours, GPUS_USED) : measured,
           idle = gpu_mean(hours, GPUS_IDLE);
    const double layers[LAYERS] = {
        [USED] = used,
        [HELD_IDLE] = measured - used,
        [UNMEASURED] = held - measured,
        [FREE] = idle,
        [FREE_OR_DOWN] = isnan(idle) ? gpu_mean(hours, GPUS_CAPACITY) - held : 0,
        [RESERVED] = isnan(idle) ? NAN : gpu_mean(hours, GPUS_RESERVED),
        [DOWN] = isnan(idle) ? NAN : gpu_mean(hours, GPUS_DOWN),
    };

    return layers[layer] < 0 ? 0 : layers[layer];
}

bool gpu_chart_capacity(struct document *doc, const struct gpu_timeline *timeline)
{
    const struct gpu_track *all = &timeline->all;
    const char *const names[LAYERS] = {
        [USED] = "held and used",
        [HELD_IDLE] = "held but idle",
        [UNMEASURED] = all->whole.of[GPUS_MEASURED] > 0 ? "held, not measured" : "held",
        [FREE] = "free",
        [FREE_OR_DOWN] = "the rest",
        [RESERVED] = "reserved",
        [DOWN] = "down",
    };
    /* Each layer keeps its colour whichever others there are: free is grey, and down is red. */
    const int styles[LAYERS] = {
        [USED] = 0, [HELD_IDLE] = 1,    [UNMEASURED] = all->whole.of[GPUS_MEASURED] > 0 ? 4 : 0,
        [FREE] = 7, [FREE_OR_DOWN] = 7, [RESERVED] = 3,
        [DOWN] = 5};
    struct chart *chart;

    if (isnan(gpu_mean(&all->whole, GPUS_CAPACITY)))
        return false;
    chart = add_time_chart(doc, timeline, "capacity", "What became of the GPUs", CHART_STACKED_BAR);
    for (enum layer layer = 0; layer < LAYERS; layer++) {
        struct series *series;
        bool has_any = false;

        VECTOR_EACH (period, all->periods)
            has_any |= layer_gpus(period, layer) > 1e-6;
        if (!has_any)
            continue;
        series = chart_add_series(chart, names[layer]);
        series->style = styles[layer];
        for (size_t i = 0; i < timeline->starts.count; i++)
            chart_add_point(chart, series, (double)timeline->starts.items[i],
                            layer_gpus(&all->periods.items[i], layer));
    }
    return true;
}

void gpu_chart_demand(struct document *doc, const struct gpu_timeline *timeline)
{
    struct chart *chart =
        add_time_chart(doc, timeline, "timeline", "GPUs held, used and waited for", CHART_LINE);

    plot(chart, "held", timeline, &timeline->all, GPUS_HELD);
    if (timeline->all.whole.of[GPUS_MEASURED] > 0)
        plot(chart, "used", timeline, &timeline->all, GPUS_USED);
    plot(chart, "waited for", timeline, &timeline->all, GPUS_WAITING);
    /* Above one person's few GPUs, the line would only flatten theirs. */
    if (gpu_mean(&timeline->all.whole, GPUS_HELD) >=
        LEAST_OF_CAPACITY_HELD * gpu_mean(&timeline->all.whole, GPUS_CAPACITY))
        plot(chart, "capacity", timeline, &timeline->all, GPUS_CAPACITY)->guide = true;
}

void gpu_chart_types(struct document *doc, const struct gpu_timeline *timeline)
{
    struct chart *chart =
        add_time_chart(doc, timeline, "types", "GPUs held by type", CHART_STACKED_BAR);

    VECTOR_EACH (track, timeline->types)
        plot(chart, report_category(track->type), timeline, track, GPUS_HELD);
}

void gpu_chart_week(struct document *doc, const struct gpu_timeline *timeline)
{
    struct chart *chart =
        document_chart(doc, "week", "GPUs held, by weekday and hour", CHART_HEAT_MAP);

    chart->x.label = "hour";
    chart->y.label = "GPUs";
    for (int day = 0; day < WEEK_DAYS; day++) {
        struct series *series = chart_add_series(chart, weekday_names[day]);

        for (int hour = 0; hour < DAY_HOURS; hour++)
            chart_add_point(chart, series,
                            chart_category(chart, arena_printf(doc->arena, "%02d", hour)),
                            gpu_mean(&timeline->week[day][hour], GPUS_HELD));
    }
}

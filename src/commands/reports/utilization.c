/* GPUs held, used and waited for over time. */
#include "commands/reports/gpu_timeline.h"
#include "commands/reports/table_chart.h"
#include "request/report.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, MOST_PERIODS = 200 };
#define LEAST_OF_USUAL_MEASURED 0.85

static const char *const weekdays[WEEK_DAYS] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

static const struct column type_columns[] = {
    {"gpu_type", COLUMN_TEXT, 0, "the type of GPU"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"peak_held", COLUMN_NUMBER, 0, "GPUs held in the busiest hour"},
};

static const struct column time_columns[] = {
    {"time", COLUMN_TIME, 0, "the start of the period"},
    {"gpu_type", COLUMN_TEXT, 0, "the type of GPU"},
};

static const struct column week_columns[] = {
    {"weekday", COLUMN_TEXT, 0, "the day of the week"},
    {"hour", COLUMN_COUNT, 0, "the hour of the day, in local time"},
};

static const struct column mean_columns[] = {
    {"held", COLUMN_NUMBER, 0, "GPUs held, on average"},
    {"used", COLUMN_NUMBER, 0, "GPUs held times their utilisation, where it was measured"},
    {"waiting", COLUMN_NUMBER, 0, "GPUs waited for, on average"},
    {"used_pct", COLUMN_PERCENT, 0, "the mean utilisation, where it was measured"},
    {"measured_pct", COLUMN_PERCENT, COLUMN_MINOR, "the share of the GPU hours for which it was"},
};

static double mean_gpus(const struct gpu_hours *hours, enum gpu_measure measure)
{
    if (measure == GPUS_USED && hours->of[GPUS_HELD] > 0 && hours->of[GPUS_MEASURED] == 0)
        return NAN;
    return hours->span_h > 0 ? hours->of[measure] / hours->span_h : NAN;
}

static double measured_pct(const struct gpu_hours *hours)
{
    return report_percent(hours->of[GPUS_MEASURED], hours->of[GPUS_HELD]);
}

static void put_means(struct table *table, const struct gpu_hours *hours)
{
    table_put_real(table, mean_gpus(hours, GPUS_HELD));
    table_put_real(table, mean_gpus(hours, GPUS_USED));
    table_put_real(table, mean_gpus(hours, GPUS_WAITING));
    table_put_real(table, report_percent(hours->of[GPUS_USED], hours->of[GPUS_MEASURED]));
    table_put_real(table, measured_pct(hours));
}

static struct table *add_table(struct document *doc, const char *name, struct table *table)
{
    table->name = name;
    table->detail = doc->main_table != NULL;
    return document_add_table(doc, table);
}

static void add_tables(struct document *doc, const struct gpu_timeline *timeline)
{
    struct arena *arena = doc->arena;
    struct table *types =
        add_table(doc, "utilization", REPORT_JOINED_TABLE(arena, type_columns, mean_columns));
    struct table *periods =
        add_table(doc, "timeline", REPORT_JOINED_TABLE(arena, time_columns, mean_columns));
    struct table *week =
        add_table(doc, "week", REPORT_JOINED_TABLE(arena, week_columns, mean_columns));

    types->when_empty = "No GPU job with dates falls in this window.";
    VECTOR_EACH (track, timeline->types) {
        table_put_text(types, track->type);
        table_put_real(types, track->whole.of[GPUS_HELD]);
        table_put_real(types, track->peak_held);
        put_means(types, &track->whole);
    }
    for (size_t i = 0; i < timeline->starts.count; i++) {
        VECTOR_EACH (track, timeline->types) {
            table_put_integer(periods, timeline->starts.items[i]);
            table_put_text(periods, track->type);
            put_means(periods, &track->periods.items[i]);
        }
    }
    for (int i = 0; timeline->starts.count && i < WEEK_DAYS * DAY_HOURS; i++) {
        table_put_text(week, weekdays[i / DAY_HOURS]);
        table_put_integer(week, i % DAY_HOURS);
        put_means(week, &timeline->week[i / DAY_HOURS][i % DAY_HOURS]);
    }
}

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

static void plot(struct chart *chart, const char *name, const struct gpu_timeline *timeline,
                 const struct gpu_track *track, enum gpu_measure measure)
{
    struct series *series = chart_add_series(chart, name);

    for (size_t i = 0; i < timeline->starts.count; i++) {
        const struct gpu_hours *hours = &track->periods.items[i];
        /* Running jobs are not measured yet, and would look like a fall in use. */
        bool is_gap = measure == GPUS_USED &&
                      measured_pct(hours) < LEAST_OF_USUAL_MEASURED * measured_pct(&track->whole);

        chart_add_point(chart, series, (double)timeline->starts.items[i],
                        is_gap ? NAN : mean_gpus(hours, measure));
    }
}

static void add_charts(struct document *doc, const struct gpu_timeline *timeline)
{
    struct chart *chart =
        add_time_chart(doc, timeline, "timeline", "GPUs held, used and waited for", CHART_LINE);

    plot(chart, "held", timeline, &timeline->all, GPUS_HELD);
    if (timeline->all.whole.of[GPUS_MEASURED] > 0)
        plot(chart, "used", timeline, &timeline->all, GPUS_USED);
    plot(chart, "waited for", timeline, &timeline->all, GPUS_WAITING);
    if (timeline->types.count > 1) {
        chart = add_time_chart(doc, timeline, "types", "GPUs held by type", CHART_STACKED_BAR);
        VECTOR_EACH (track, timeline->types)
            plot(chart, report_category(track->type), timeline, track, GPUS_HELD);
    }
    chart = document_chart(doc, "week", "GPUs held, by weekday and hour", CHART_HEAT_MAP);
    chart->x.label = "hour";
    chart->y.label = "GPUs";
    for (int day = 0; day < WEEK_DAYS; day++) {
        struct series *series = chart_add_series(chart, weekdays[day]);

        for (int hour = 0; hour < DAY_HOURS; hour++)
            chart_add_point(chart, series,
                            chart_category(chart, arena_printf(doc->arena, "%02d", hour)),
                            mean_gpus(&timeline->week[day][hour], GPUS_HELD));
    }
}

static void add_summary(struct document *doc, const struct gpu_hours *all)
{
    struct arena *arena = doc->arena;

    document_text(doc, "On average %s GPUs were held and %s waited for. %s",
                  real_format(arena, mean_gpus(all, GPUS_HELD), 1),
                  real_format(arena, mean_gpus(all, GPUS_WAITING), 1),
                  all->of[GPUS_MEASURED] > 0
                      ? arena_printf(arena,
                                     "Their utilisation was %.1f%%, in the %.1f%% of the GPU hours "
                                     "for which it is recorded.",
                                     report_percent(all->of[GPUS_USED], all->of[GPUS_MEASURED]),
                                     measured_pct(all))
                      : "Their utilisation is not recorded.");
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct gpu_timeline *timeline = ARENA_NEW(doc->arena, struct gpu_timeline);
    struct history *history;

    doc->title = "GPUs held, used and waited for";
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0 ||
        gpu_timeline_read(history, MOST_PERIODS, timeline, err) < 0)
        return -1;
    add_tables(doc, timeline);
    if (!timeline->starts.count)
        return 0;
    add_summary(doc, &timeline->all.whole);
    add_charts(doc, timeline);
    return 0;
}

const struct command report_utilization_command = {
    .name = "report utilization",
    .aliases = "report utilisation",
    .topic = TOPIC_HISTORY,
    .summary = "GPUs held, used and waited for over time",
    .description =
        "Follows the GPUs of every job through the window, by type and by the hour of the "
        "week: the last 60 days unless you name another window.",
    .groups = REPORT_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report utilization", "how busy the GPUs were"},
                 {"report utilization --gpu-type h100 --days-back 7", "one type, hour by hour"},
                 {"report utilization --table timeline --csv", "the series, for your own chart"}),
    .is_view = true,
    .build = build,
};

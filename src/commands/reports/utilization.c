/* The GPUs that there were, and those held, used and waited for, over time. */
#include "base/buffer.h"
#include "commands/reports/gpu_charts.h"
#include "request/report.h"
#include "request/report_cover.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, MOST_PERIODS = 200 };
#define LEAST_SHARE_FOR_WHOLE 0.99

static const struct column type_columns[] = {
    {"gpu_type", COLUMN_TEXT, 0, "the type of GPU"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"peak_held", COLUMN_NUMBER, COLUMN_DETAIL, "GPUs held in the busiest hour"},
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
    {"measured_pct", COLUMN_PERCENT, COLUMN_DETAIL, "the share of the GPU hours for which it was"},
    {"capacity", COLUMN_NUMBER, COLUMN_OPTIONAL, "GPUs that there were, on average"},
    {"held_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "the share of them that was held"},
    {"down", COLUMN_NUMBER, COLUMN_OPTIONAL, "GPUs that were down, drained or under maintenance"},
    {"idle", COLUMN_NUMBER, COLUMN_OPTIONAL, "GPUs that were free: not held, down or reserved"},
    {"reserved", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR,
     "GPUs that were reserved, and not held"},
    {"held_idle", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR,
     "GPUs held but not used, where that was measured"},
};

static const struct column cost_columns[] = {COST_COLUMN};

static double measured_pct(const struct gpu_hours *hours)
{
    return report_percent(hours->of[GPUS_MEASURED], hours->of[GPUS_HELD]);
}

static void put_means(struct table *table, const struct gpu_hours *hours)
{
    table_put_real(table, gpu_mean(hours, GPUS_HELD));
    table_put_real(table, gpu_mean(hours, GPUS_USED));
    table_put_real(table, gpu_mean(hours, GPUS_WAITING));
    table_put_real(table, report_percent(hours->of[GPUS_USED], hours->of[GPUS_MEASURED]));
    table_put_real(table, measured_pct(hours));
    table_put_real(table, gpu_mean(hours, GPUS_CAPACITY));
    table_put_real(table, gpu_held_pct(hours));
    table_put_real(table, gpu_mean(hours, GPUS_DOWN));
    table_put_real(table, gpu_mean(hours, GPUS_IDLE));
    table_put_real(table, gpu_mean(hours, GPUS_RESERVED));
    table_put_real(table, gpu_mean(hours, GPUS_MEASURED) - gpu_mean(hours, GPUS_USED));
}

static void put_track(struct table *table, const struct gpu_track *track)
{
    table_put_text(table, track->type);
    table_put_real(table, track->gpu_hours);
    table_put_real(table, track->peak_held);
    put_means(table, &track->whole);
    table_put_real(table, track->cost);
}

static struct table *track_table(struct arena *arena)
{
    const struct table *most = REPORT_JOINED_TABLE(arena, type_columns, mean_columns);

    return report_joined_table(arena, most->columns, most->column_count, cost_columns,
                               ARRAY_LEN(cost_columns));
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
    struct table *types = add_table(doc, "utilization", track_table(arena));
    struct table *periods =
        add_table(doc, "timeline", REPORT_JOINED_TABLE(arena, time_columns, mean_columns));
    struct table *week =
        add_table(doc, "week", REPORT_JOINED_TABLE(arena, week_columns, mean_columns));
    struct table *totals = add_table(doc, "totals", track_table(arena));

    types->when_empty = "No GPU job with dates falls in this window.";
    VECTOR_EACH (track, timeline->types)
        put_track(types, track);
    if (timeline->starts.count)
        put_track(totals, &timeline->all);
    for (size_t i = 0; i < timeline->starts.count; i++) {
        VECTOR_EACH (track, timeline->types) {
            table_put_integer(periods, timeline->starts.items[i]);
            table_put_text(periods, track->type);
            put_means(periods, &track->periods.items[i]);
        }
    }
    for (int i = 0; timeline->starts.count && i < WEEK_DAYS * DAY_HOURS; i++) {
        table_put_text(week, weekday_names[i / DAY_HOURS]);
        table_put_integer(week, i % DAY_HOURS);
        put_means(week, &timeline->week[i / DAY_HOURS][i % DAY_HOURS]);
    }
}

static void add_share(struct buffer *text, const struct gpu_hours *all, enum gpu_measure measure,
                      const char *word)
{
    double pct = report_percent(gpu_mean(all, measure), gpu_mean(all, GPUS_CAPACITY));

    if (pct > 0 || (measure == GPUS_IDLE && !isnan(pct)))
        buffer_printf(text, ", %.1f%% %s", pct, word);
}

static void add_summary(struct document *doc, const struct gpu_hours *all)
{
    struct arena *arena = doc->arena;
    struct buffer text = {0};

    buffer_printf(&text, "On average %s GPUs were held and %s waited for. ",
                  real_format(arena, gpu_mean(all, GPUS_HELD), 1),
                  real_format(arena, gpu_mean(all, GPUS_WAITING), 1));
    if (all->of[GPUS_MEASURED] > 0)
        buffer_printf(&text,
                      "Their utilisation was %.1f%%, in the %.1f%% of the GPU hours for which it "
                      "is recorded.",
                      report_percent(all->of[GPUS_USED], all->of[GPUS_MEASURED]),
                      measured_pct(all));
    else
        buffer_add_text(&text, "Their utilisation is not recorded.");
    if (isnan(gpu_held_pct(all))) {
        buffer_add_text(&text,
                        " How many GPUs there were is not known: 'muster ingest' records the "
                        "scheduler's nodes, and node_shapes in the configuration can name them.");
    } else {
        buffer_printf(&text, " Of the %s GPUs that there were, %.1f%% were held",
                      real_format(arena, gpu_mean(all, GPUS_CAPACITY), 1), gpu_held_pct(all));
        add_share(&text, all, GPUS_IDLE, "free");
        add_share(&text, all, GPUS_RESERVED, "reserved");
        add_share(&text, all, GPUS_DOWN, "down");
        buffer_add_text(&text, all->span_h[GPUS_DOWN] > 0 ? "." : "; outages are not recorded.");
    }
    document_text(doc, "%s", buffer_finish(&text, arena));
}

static void note_part_known(struct document *doc, const struct gpu_hours *all,
                            enum gpu_measure measure, const char *subject, const char *figures)
{
    double share = all->span_h[measure] / all->span_h[GPUS_HELD];

    if (share > 0 && share < LEAST_SHARE_FOR_WHOLE)
        document_note(doc,
                      "%s are known for %.0f%% of the covered time, and %s are means of that part.",
                      subject, 100 * share, figures);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct gpu_timeline *timeline = ARENA_NEW(doc->arena, struct gpu_timeline);
    struct history *history;
    const char *part;

    doc->title = "GPUs held, used and waited for";
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0 ||
        gpu_timeline_read(history, MOST_PERIODS, timeline, err) < 0)
        return -1;
    part = report_covered_part(doc->arena, history);
    if (part)
        doc->title = arena_printf(doc->arena, "%s, %s", doc->title, part);
    add_tables(doc, timeline);
    if (!timeline->starts.count)
        return 0;
    add_summary(doc, &timeline->all.whole);
    note_part_known(doc, &timeline->all.whole, GPUS_CAPACITY, "The nodes", "capacity and held_pct");
    note_part_known(doc, &timeline->all.whole, GPUS_DOWN, "Outages", "down, reserved and idle");
    gpu_chart_capacity(doc, timeline);
    gpu_chart_demand(doc, timeline);
    if (timeline->types.count > 1)
        gpu_chart_types(doc, timeline);
    gpu_chart_week(doc, timeline);
    return 0;
}

const struct command report_utilization_command = {
    .name = "report utilization",
    .aliases = "report utilisation",
    .topic = TOPIC_HISTORY,
    .summary = "how full the cluster was: GPUs held, used, free, down and waited for",
    .description =
        "Follows the GPUs of every job through the window, by type and by the hour of the "
        "week: the last 60 days unless you name another window. Means are of the time that the "
        "history covers. Where it knows the nodes and their outages, it sets them against these.",
    .groups = REPORT_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report utilization", "how busy the GPUs were"},
                 {"report utilization --gpu-type h100 --days-back 7", "one type, hour by hour"},
                 {"report utilization --table timeline --csv", "the series, for your own chart"}),
    .is_view = true,
    .build = build,
};

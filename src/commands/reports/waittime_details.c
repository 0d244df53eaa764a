#include "commands/reports/waittime_details.h"

#include "commands/reports/table_chart.h"
#include "query/capacity.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum { SLICES = 4000, MOST_PERIODS = 100, PREVIEW_ROWS = 12 };
/* From this share on, the rest of a pool is mostly scattered, or short of CPUs or memory. */
#define FULL_SHARE 0.85
/* How soon a scheduler starts a job that can start. */
#define CYCLE_S MINUTE_S

static const struct column cause_columns[] = {
    {"key", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"waited_h", COLUMN_NUMBER, 0, "the sum of the hours from submission to start"},
    {"held_h", COLUMN_NUMBER, 0, "those before the job was eligible: held, dependent or deferred"},
    {"at_cap_h", COLUMN_NUMBER, 0,
     "estimate: there was room, and it began as a job of its group ended"},
    {"no_room_h", COLUMN_NUMBER, 0, "estimate: its type of GPU, or its partition, was nearly full"},
    {"other_h", COLUMN_NUMBER, 0, "those of which the history does not tell"},
};

static const struct column trend_columns[] = {
    {"time", COLUMN_TIME, 0, "the start of the period"},
    {"jobs", COLUMN_COUNT, 0, "jobs that started in it"},
    {"mean_h", COLUMN_NUMBER, 0, "the mean of their waits"},
    {"median_h", COLUMN_NUMBER, 0, "half of them waited less"},
    {"p90_h", COLUMN_NUMBER, 0, "nine in ten waited less"},
};

static void describe_causes(struct document *doc, const struct table *causes)
{
    double waited_h = table_sum(causes, "waited_h"), held_h = table_sum(causes, "held_h");

    document_text(doc,
                  "Of %s hours of waiting, %san estimated %.0f%% were at a cap and %.0f%% for lack "
                  "of room. The history does not tell about the other %.0f%%.",
                  report_hours(doc->arena, waited_h),
                  isnan(held_h) ? ""
                                : arena_printf(doc->arena, "%.0f%% were held or dependent; ",
                                               report_percent(held_h, waited_h)),
                  report_percent(table_sum(causes, "at_cap_h"), waited_h),
                  report_percent(table_sum(causes, "no_room_h"), waited_h),
                  report_percent(table_sum(causes, "other_h"), waited_h));
    if (isnan(held_h))
        document_text(
            doc, "It does not say when jobs became eligible, so held ones cannot be told apart.");
}

int waittime_add_causes(struct document *doc, struct history *history, const char *by, bool cpu,
                        struct error *err)
{
    struct table *causes = REPORT_TABLE(doc->arena, "causes", cause_columns);
    struct window span = coverage_extent(history->coverage);
    struct history whole_site = *history;
    struct capacity capacity;

    whole_site.filter = (struct filter){.cluster = history->filter.cluster};
    if (known(span.since) &&
        (capacity_read(&whole_site, &capacity, err) < 0 ||
         capacity_load(history, &capacity, err) < 0 ||
         history_fill(history, "commands/reports/waittime_causes.sql",
                      BINDINGS(BIND_BOOLEAN("cpu", cpu), BIND_INTEGER("first_s", span.since),
                               BIND_INTEGER("slice_s", (span.until - span.since) / SLICES + 1),
                               BIND_INTEGER("slices", SLICES), BIND_REAL("full_share", FULL_SHARE),
                               BIND_INTEGER("cycle_s", CYCLE_S)),
                      causes, err) < 0))
        return -1;
    causes->columns[0].name = report_key_column(by);
    causes->preview_rows = PREVIEW_ROWS;
    causes->detail = !table_rows(causes);
    if (table_rows(causes)) {
        document_section(doc, "What the waits went on");
        describe_causes(doc, causes);
    }
    document_add_table(doc, causes);
    return 0;
}

static void chart_trend(struct document *doc, const struct table *trend, enum period period)
{
    document_section(doc, "Waits over time");
    report_chart(
        doc, trend,
        &(struct table_chart){
            "trend",
            arena_printf(doc->arena, "Waits by the %s in which jobs started", period_name(period)),
            CHART_LINE, "time", "wait", "h",
            CHART_COLUMNS({"median_h", "median"}, {"p90_h", "90th percentile"}), 0});
}

int waittime_add_trend(struct document *doc, struct history *history, struct error *err)
{
    struct table *trend = DOCUMENT_TABLE(doc, "trend", trend_columns), *found;
    struct window span = coverage_extent(history->coverage);
    VECTOR(int64_t) starts = {0};
    text_list texts = {0};
    enum period period;
    size_t row = 0;

    trend->detail = true;
    if (!known(span.since))
        return 0;
    period = period_for(span.until - span.since, MOST_PERIODS);
    for (int64_t start = period_start(period, span.since);; start = period_next(period, start)) {
        *VECTOR_PUSH(doc->arena, starts) = start;
        *VECTOR_PUSH(doc->arena, texts) = arena_printf(doc->arena, "%" PRId64, start);
        if (start >= span.until)
            break;
    }
    if (history_table(
            history, "commands/reports/waittime_trend.sql",
            BINDINGS(BIND_LIST("starts", &texts),
                     BIND_INTEGER("period_s", (starts.items[starts.count - 1] - starts.items[0]) /
                                                  (int64_t)MAX(starts.count - 1, 1))),
            &found, err) < 0)
        return -1;
    for (size_t i = 0; i + 1 < starts.count; i++) {
        struct window part = {starts.items[i], starts.items[i + 1]};

        if (row < table_rows(found) && table_integer(found, row, "time") == part.since) {
            table_copy_row(trend, found, row++);
            continue;
        }
        table_put_integer(trend, part.since);
        table_put_integer(trend, windows_seconds(&history->coverage->spans, part) ? 0 : UNKNOWN);
        while (trend->cells.count % trend->column_count)
            table_put_unknown(trend);
    }
    if (table_rows(found) > 1)
        chart_trend(doc, trend, period);
    return 0;
}

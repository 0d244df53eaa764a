#include "commands/reports/waittime_details.h"

#include "base/quantile.h"
#include "commands/reports/table_chart.h"
#include "commands/reports/waittime_causes.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_PERIODS = 100, PREVIEW_ROWS = 12 };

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

static void put_causes(struct table *table, const struct wait_tally *tally,
                       const struct capacity *capacity)
{
    struct arena *scratch = arena_create();
    const struct wait_causes *by_group = wait_causes_find(scratch, tally, capacity);

    for (size_t i = 0; i < tally->groups.count; i++) {
        const struct wait_causes *causes = &by_group[i];
        int64_t not_explained_s = causes->waited_s - causes->at_cap_s - causes->no_room_s;

        if (!causes->waited_s)
            continue;
        table_put_text(table, tally->groups.items[i]->key);
        table_put_real(table, (double)causes->waited_s / HOUR_S);
        table_put_real(table, causes->held_s / HOUR_S);
        table_put_real(table, (double)causes->at_cap_s / HOUR_S);
        table_put_real(table, (double)causes->no_room_s / HOUR_S);
        table_put_real(table, ((double)not_explained_s - real_or(causes->held_s, 0)) / HOUR_S);
    }
    arena_destroy(scratch);
}

int waittime_add_causes(struct document *doc, struct history *history,
                        const struct wait_tally *tally, const char *by, bool cpu, struct error *err)
{
    struct table *causes = REPORT_TABLE(doc->arena, "causes", cause_columns);
    struct history whole_site = *history;
    struct capacity capacity = {0};

    whole_site.filter = (struct filter){.cluster = history->filter.cluster};
    if (known(tally->span.since)) {
        if (!cpu && capacity_read(&whole_site, &capacity, err) < 0)
            return -1;
        put_causes(causes, tally, &capacity);
    }
    if (table_sort(causes, "-waited_h,key", err) < 0)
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

struct trend_part {
    struct window span;
    VECTOR(double) waits_s;
    double waited_s;
};

/* The parts are about equally long, so a guess at the place is off by little. */
static struct trend_part *part_at(struct trend_part *parts, size_t count, int64_t time)
{
    int64_t since = parts[0].span.since, until = parts[count - 1].span.until;
    struct trend_part *part;

    if (time < since || time >= until)
        return NULL;
    part = &parts[(time - since) * (int64_t)count / (until - since)];
    while (time < part->span.since)
        part--;
    while (time >= part->span.until)
        part++;
    return part;
}

void waittime_add_trend(struct document *doc, const struct history *history,
                        const struct wait_tally *tally)
{
    struct table *trend = DOCUMENT_TABLE(doc, "trend", trend_columns);
    VECTOR(struct trend_part) parts = {0};
    struct window span = tally->span;
    size_t parts_with_jobs = 0;
    struct arena *scratch;
    enum period period;

    trend->detail = true;
    if (!known(span.since))
        return;
    scratch = arena_create();
    period = period_for(span.until - span.since, MOST_PERIODS);
    for (int64_t start = period_start(period, span.since); start < span.until;
         start = period_next(period, start))
        VECTOR_PUSH(scratch, parts)->span = (struct window){start, period_next(period, start)};
    for (size_t i = 0; parts.count && i < tally->waits.count; i++) {
        const struct job_wait *wait = &tally->waits.items[i];
        struct trend_part *part = part_at(parts.items, parts.count, wait->start_time);

        if (part) {
            *VECTOR_PUSH(scratch, part->waits_s) = (double)wait->wait_s;
            part->waited_s += (double)wait->wait_s;
        }
    }
    VECTOR_EACH (part, parts) {
        size_t jobs = part->waits_s.count;

        parts_with_jobs += jobs > 0;
        table_put_integer(trend, part->span.since);
        table_put_integer(trend, jobs || windows_seconds(&history->coverage->spans, part->span)
                                     ? (int64_t)jobs
                                     : UNKNOWN);
        table_put_real(trend, jobs ? part->waited_s / (double)jobs / HOUR_S : NAN);
        table_put_real(trend, quantile_of(part->waits_s.items, jobs, 0.5) / HOUR_S);
        table_put_real(trend, quantile_of(part->waits_s.items, jobs, 0.9) / HOUR_S);
    }
    arena_destroy(scratch);
    if (parts_with_jobs > 1)
        chart_trend(doc, trend, period);
}

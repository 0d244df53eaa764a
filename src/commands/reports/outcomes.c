/* How jobs ended, and how much of the time that they asked for they used. */
#include "base/text.h"
#include "commands/reports/outcomes_nodes.h"
#include "commands/reports/table_chart.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, TENTHS = 10, TENTH_PCT = 10 };

static const struct column outcome_columns[] = {
    {"state", COLUMN_TEXT, 0, "the state in which the job ended, or is in"},
    {"jobs", COLUMN_COUNT, 0, "jobs that overlap the window"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"gpu_share_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "share of all GPU hours"},
    {"limit_used_pct", COLUMN_PERCENT, 0, "the time used, of the time asked for"},
    {"cpu_share_pct", COLUMN_PERCENT, COLUMN_MINOR, "share of all CPU hours"},
    {"requeued_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR,
     "those of the GPU hours that were in runs before the last"},
    {"asked_hours", COLUMN_NUMBER, COLUMN_DETAIL, "the sum of the ended runs' time limits"},
    {"used_hours", COLUMN_NUMBER, COLUMN_DETAIL, "the sum of their elapsed times"},
    COST_COLUMN,
};

static const struct column limit_columns[] = {
    {"up_to_pct", COLUMN_PERCENT, 0, "the share of its time limit that a run used, by tenths"},
    {"runs", COLUMN_COUNT, 0, "ended runs that had a time limit"},
    {"asked_hours", COLUMN_NUMBER, 0, "the sum of their time limits"},
    {"used_hours", COLUMN_NUMBER, 0, "the sum of their elapsed times"},
};

static void add_outcomes(struct document *doc, const struct table *sums, bool cpu)
{
    struct table *outcomes = DOCUMENT_TABLE(doc, "outcomes", outcome_columns);

    outcomes->when_empty = "No job falls in this window.";
    for (size_t row = 0; row < table_rows(sums); row++) {
        if (table_integer(sums, row, "is_state"))
            table_copy_row(outcomes, sums, row);
    }
    report_hours_chart(doc, outcomes, "final state", cpu, 0);
}

static void put_tenth(struct table *limits, const struct table *sums, int64_t tenth)
{
    size_t row = 0;
    bool found;

    while (row < table_rows(sums) && table_integer(sums, row, "tenth") != tenth)
        row++;
    found = row < table_rows(sums);
    table_put_real(limits, (double)(tenth * TENTH_PCT));
    table_put_integer(limits, found ? table_integer(sums, row, "runs") : 0);
    table_put_real(limits, found ? table_real(sums, row, "asked_hours") : 0);
    table_put_real(limits, found ? table_real(sums, row, "used_hours") : 0);
}

static void add_limits(struct document *doc, const struct table *sums)
{
    struct table *limits = DOCUMENT_TABLE(doc, "time_limits", limit_columns);
    struct series *series;
    struct chart *chart;
    double asked, used;

    limits->detail = true;
    if (!(table_sum(sums, "asked_hours") > 0))
        return;
    for (int64_t tenth = 1; tenth <= TENTHS; tenth++)
        put_tenth(limits, sums, tenth);
    asked = table_sum(limits, "asked_hours");
    used = table_sum(limits, "used_hours");
    document_section(doc, "Time asked for and time used");
    document_text(doc, "The runs that have ended asked for %s hours and used %s, or %.1f%%.",
                  report_hours(doc->arena, asked), report_hours(doc->arena, used),
                  report_percent(used, asked));
    chart = document_chart(doc, "time_limits",
                           "Runs by the share of their time limit that they used", CHART_HISTOGRAM);
    chart->x = (struct axis){.label = "time limit used", .unit = "%"};
    chart->y.label = "runs";
    series = chart_add_series(chart, "runs");
    for (size_t row = 0; row < table_rows(limits); row++) {
        double end = table_real(limits, row, "up_to_pct");
        struct point *bin =
            chart_add_point(chart, series, end - TENTH_PCT / 2.0, table_real(limits, row, "runs"));

        bin->low = end - TENTH_PCT;
        bin->high = end;
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct table *sums;
    bool cpu = args_switch(&request->args, "cpu");
    bool by_node = text_equal(args_text(&request->args, "by"), "node");
    struct history *history;

    doc->title = by_node ? "Failures by node" : "Outcomes of jobs";
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0)
        return -1;
    if (by_node)
        return outcomes_add_nodes(doc, history, err);
    if (history_table(history, "commands/reports/outcomes.sql", BINDINGS(BIND_BOOLEAN("cpu", cpu)),
                      &sums, err) < 0)
        return -1;
    add_outcomes(doc, sums, cpu);
    add_limits(doc, sums);
    return 0;
}

const struct command report_outcomes_command = {
    .name = "report outcomes",
    .topic = TOPIC_HISTORY,
    .summary = "hours by final state, and time asked for against time used",
    .description =
        "Counts every job, and the hours that it held within the window, under the state "
        "in which it ended: the last 60 days unless you name another window. By node, it sets each "
        "node's failures against the same users' jobs elsewhere.",
    .params =
        (const struct param[]){
            {"by", PARAM_CHOICE, .choices = "state,node", .fallback = "state",
             .help = "what to group the jobs by"},
            {"cpu", PARAM_SWITCH, .help = "order and chart by CPU hours, not GPU hours"},
            {0},
        },
    .groups = REPORT_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report outcomes", "how many hours went into jobs that failed"},
                 {"report outcomes --by node", "the node on which jobs keep failing"},
                 {"report outcomes --me --table time_limits", "whether you ask for too long"}),
    .is_view = true,
    .build = build,
};

/* One group's use, for its principal investigator. */
#include "assess/waste/findings.h"
#include "base/period.h"
#include "base/text.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/pi_overview.h"
#include "commands/reports/table_chart.h"
#include "request/waste_rules.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_DAYS = 60, MOST_PERIODS = 31, MOST_SUGGESTIONS = 3 };

static const struct column gpu_columns[] = {
    {"user", COLUMN_TEXT, 0, "a member of the group"},
    {"jobs", COLUMN_COUNT, 0, "GPU jobs that started in the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0,
     "what 'muster waste' finds, also in failed and cancelled jobs"},
    {"wasted_pct", COLUMN_PERCENT, 0, "its share of the GPU hours of all the user's jobs"},
    {"mean_wait_h", COLUMN_NUMBER, 0, "the mean of the hours from submission to start"},
    {"unmeasured_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "the share of GPU hours whose use is not recorded"},
    {"untouched_gpu_hours", COLUMN_NUMBER, COLUMN_MINOR,
     "the GPU hours of jobs that never used a GPU"},
};

static const struct column vram_columns[] = {
    {"user", COLUMN_TEXT, 0, "a member of the group"},
    {"used_p25_gib", COLUMN_NUMBER, 0, "GPU memory that a job used: the first quartile"},
    {"used_median_gib", COLUMN_NUMBER, 0, "the median"},
    {"used_p75_gib", COLUMN_NUMBER, 0, "the third quartile"},
    {"req_p25_gib", COLUMN_NUMBER, 0, "GPU memory that a job asked for: the first quartile"},
    {"req_median_gib", COLUMN_NUMBER, 0, "the median"},
    {"req_p75_gib", COLUMN_NUMBER, 0, "the third quartile"},
};

static const struct column cpu_columns[] = {
    {"user", COLUMN_TEXT, 0, "a member of the group"},
    {"jobs", COLUMN_COUNT, 0, "jobs that started in the window, with or without GPUs"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours"},
    {"share_pct", COLUMN_PERCENT, 0, "their share of the group's CPU hours"},
    {"median_cpus", COLUMN_NUMBER, 0, "the median of a job's CPUs"},
    {"max_cpus", COLUMN_COUNT, 0, "the most CPUs of one job"},
    {"median_wait_h", COLUMN_NUMBER, 0, "the median of the hours from submission to start"},
};

static const struct column trend_columns[] = {
    {"time", COLUMN_TIME, 0, "the start of the period"},
    {"jobs", COLUMN_COUNT, 0, "jobs that started in it"},
    {"cpu_hours", COLUMN_NUMBER, 0, "their CPU hours"},
    {"gpu_hours", COLUMN_NUMBER, 0, "their GPU hours"},
    {"wasted_gpu_hours", COLUMN_NUMBER, 0,
     "what 'muster waste' finds in the jobs that started in it"},
    {"untouched_gpu_hours", COLUMN_NUMBER, 0, "the GPU hours of jobs that never used a GPU"},
};

static bool has_account(const struct table *table, const char *account)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        if (text_equal(table_text(table, row, "account"), account))
            return true;
    }
    return false;
}

static int unknown_account(const char *account, const struct table *accounts, struct error *err)
{
    text_list others = {0}, near = {0};
    const char *nearest;

    for (size_t row = 0; row < table_rows(accounts); row++)
        *VECTOR_PUSH(accounts->arena, others) = table_text(accounts, row, "account");
    while (near.count < MOST_SUGGESTIONS && (nearest = text_nearest(account, &others))) {
        size_t kept = 0;

        *VECTOR_PUSH(accounts->arena, near) = nearest;
        VECTOR_EACH (other, others) {
            if (*other != nearest)
                others.items[kept++] = *other;
        }
        others.count = kept;
    }
    if (!near.count)
        return error_missing(
            err, "--account: the history has no account '%s'; 'muster report groups' lists them",
            account);
    return error_missing(err, "--account: the history has no account '%s'; did you mean '%s'?",
                         account, text_join(accounts->arena, &near, "' or '"));
}

/* An account without jobs in the window may be idle, or mistyped. */
static int check_accounts(const struct cutoff_report *report, const text_list *asked,
                          const struct table *sums, struct error *err)
{
    struct table *accounts = NULL;

    VECTOR_EACH (account, *asked) {
        const char *family;

        if (history_subaccounts(report->history, *account, &family, err) < 0)
            return -1;
        if (has_account(sums, *account) || !text_equal(family, *account) ||
            json_object_get(config_get(report->history->config, "budgets"), *account))
            continue;
        if (!accounts && history_table(report->history, "commands/reports/pi_accounts.sql", NULL,
                                       &accounts, err) < 0)
            return -1;
        if (table_rows(accounts) && !has_account(accounts, *account))
            return unknown_account(*account, accounts, err);
    }
    return 0;
}

static void add_waste(struct document *doc, const struct table *sums, const struct table *totals,
                      const struct waste *waste)
{
    struct arena *arena = doc->arena;
    double gpu_hours = table_sum(sums, "gpu_hours"),
           wasted = table_real(totals, 0, "wasted_gpu_hours");

    if (gpu_hours > 0 || (waste->findings && table_rows(waste->findings)))
        document_section(doc, "Waste");
    if (gpu_hours > 0 && isnan(wasted))
        document_text(doc, "How the GPUs were used is not recorded.");
    else if (gpu_hours > 0)
        document_text(doc,
                      "'muster waste' finds %s GPU hours wasted, %.1f%% of those of the jobs that "
                      "started in the window. Jobs that never used their GPUs held them for %s "
                      "hours. Use is recorded for %.1f%% of the GPU hours.",
                      report_hours(arena, wasted), table_real(totals, 0, "wasted_pct"),
                      report_hours(arena, table_sum(sums, "untouched_gpu_hours")),
                      report_percent(table_sum(sums, "measured_gpu_hours"), gpu_hours));
    pi_add_changes(doc, waste);
}

/* Which jobs the Unity script's tables count. */
static const char *kept_jobs(const struct cutoff_report *report)
{
    return arena_printf(report->arena, "jobs that started in the window%s ran for over %s%s",
                        report->all_states ? " and" : ",",
                        duration_format(report->arena, report->min_elapsed_s),
                        report->all_states ? "" : ", and neither failed nor were cancelled");
}

/* Adds the row of the period from START to END, and gives the first quarter after it. */
static size_t put_period(struct table *trend, const struct table *quarters, size_t first,
                         int64_t start, int64_t end)
{
    struct table *part = REPORT_TABLE(trend->arena, "part", trend_columns);

    while (first < table_rows(quarters) && table_integer(quarters, first, "time") < end)
        table_copy_row(part, quarters, first++);
    table_put_integer(trend, start);
    table_put_integer(trend, llround(table_sum(part, "jobs")));
    table_put_real(trend, table_sum(part, "cpu_hours"));
    table_put_real(trend, table_sum(part, "gpu_hours"));
    table_put_real(trend, table_sum(part, "wasted_gpu_hours"));
    table_put_real(trend, table_sum(part, "untouched_gpu_hours"));
    return first;
}

/* GPU hours by the first column, as bars of which the wasted hours are a part. */
static void chart_waste(struct document *doc, const struct table *table, const char *title,
                        size_t most_rows)
{
    struct chart *chart = report_chart(
        doc, table,
        &(struct table_chart){
            table->name, title, CHART_STACKED_BAR, table->columns[0].name, "GPU hours", NULL,
            CHART_COLUMNS({"gpu_hours", "GPU hours"}, {"wasted_gpu_hours", "wasted"}), most_rows});

    if (!chart || chart->series.count < 2)
        return;
    chart->series.items[0]->name = "used or not measured";
    for (size_t i = 0; i < chart->series.items[0]->points.count; i++)
        chart->series.items[0]->points.items[i].y =
            fmax(chart->series.items[0]->points.items[i].y -
                     fmax(chart->series.items[1]->points.items[i].y, 0),
                 0);
}

static int add_trend(const struct cutoff_report *report, const struct table *sums,
                     struct error *err)
{
    struct table *quarters = REPORT_TABLE(report->arena, "quarters", trend_columns), *trend;
    const struct window *window = &report->history->window;
    struct document *doc = report->doc;
    int64_t first, last;
    enum period period;
    const char *when;

    if (history_fill(report->history, "commands/reports/pi_trend.sql", NULL, quarters, err) < 0)
        return -1;
    trend = DOCUMENT_TABLE(doc, "trend", trend_columns);
    trend->detail = true;
    if (!table_rows(quarters))
        return 0;
    first = table_integer(quarters, 0, "time");
    last = known_or(window->until, 0) - 1;
    last = MAX(last, table_integer(quarters, table_rows(quarters) - 1, "time") + 1);
    period = period_for(last - first, MOST_PERIODS);
    period = period == PERIOD_HOUR ? PERIOD_DAY : period;
    for (size_t row = 0; first < last; first = period_next(period, first))
        row = put_period(trend, quarters, row, period_start(period, first),
                         period_next(period, first));
    document_section(doc, "Trend");
    document_text(doc, "Of the %s.", kept_jobs(report));
    when = arena_printf(doc->arena, "by the %s in which jobs started", period_name(period));
    if (table_sum(sums, "gpu_hours") > 0)
        chart_waste(doc, trend, arena_printf(doc->arena, "GPU hours %s", when), 0);
    else
        report_chart(doc, trend,
                     &(struct table_chart){"trend", arena_printf(doc->arena, "CPU hours %s", when),
                                           CHART_STACKED_BAR, "time", "CPU hours", NULL,
                                           CHART_COLUMNS({"cpu_hours", "CPU hours"}), 0});
    return 0;
}

static int add_users(const struct cutoff_report *report, const struct binding *bindings,
                     bool with_vram, struct error *err)
{
    struct document *doc = report->doc;
    struct table *gpu = REPORT_TABLE(doc->arena, "gpu", gpu_columns);
    struct table *vram = REPORT_TABLE(doc->arena, "vram", vram_columns);
    struct table *cpu = REPORT_TABLE(doc->arena, "cpu", cpu_columns);

    if (history_fill(report->history, "commands/reports/pi_gpu.sql", bindings, gpu, err) < 0 ||
        history_fill(report->history, "commands/reports/pi_cpu.sql", bindings, cpu, err) < 0 ||
        (with_vram &&
         history_fill(report->history, "commands/reports/pi_vram.sql", bindings, vram, err) < 0))
        return -1;
    document_section(doc, "Jobs that count, in detail");
    document_text(doc,
                  "These tables have only the %s, each with all its hours. So they do not add up "
                  "to the totals above.",
                  kept_jobs(report));
    gpu->title = "GPUs";
    cpu->title = "CPUs";
    doc->main_table = gpu;
    document_add_table(doc, gpu)->when_empty = "No GPU job that counts started in this window.";
    if (table_rows(gpu) > 1)
        chart_waste(doc, gpu, "GPU hours by user", CHART_MOST_CATEGORIES);
    vram->title = "GPU memory that a job used and requested, in GiB";
    vram->detail = !table_rows(vram);
    if (with_vram)
        document_add_table(doc, vram);
    document_add_table(doc, cpu)->when_empty = "No job that counts started in this window.";
    return 0;
}

/* Leaves the table group_waste, and gives its totals. A group with GPUs is told only of those. */
static int find_waste(const struct request *request, struct history *history, bool has_gpus,
                      struct waste *waste, struct table **totals, struct error *err)
{
    struct waste_policy *policy = ARENA_NEW(request->arena, struct waste_policy);

    *waste = (struct waste){history,
                            policy,
                            request->now,
                            UNKNOWN,
                            UNKNOWN,
                            .skips_harm = true,
                            .skips_tables = args_switch(&request->args, "aggregate")};
    if (request_waste_policy(request, false, policy, err) < 0)
        return -1;
    if (has_gpus)
        waste_policy_keep_gpu_rules(policy);
    if (waste_find(request->arena, waste, err) < 0 || waste_load_runs(waste, err) < 0)
        return -1;
    return history_table(history, "commands/reports/pi_waste.sql", NULL, totals, err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    text_list accounts = args_all(&request->args, "account");
    bool vram = args_switch(&request->args, "vram");
    struct table *sums, *wasted;
    struct cutoff_report report;
    struct waste waste;
    double gpu_hours;

    if (!accounts.count)
        return error_usage(err, "--account names no account");
    doc->title =
        arena_printf(doc->arena, "Cluster use of %s", text_join(doc->arena, &accounts, ", "));
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0 ||
        cutoff_table(&report, "commands/reports/pi_runs.sql", BINDINGS(BIND_BOOLEAN("vram", vram)),
                     &sums, err) < 0 ||
        check_accounts(&report, &accounts, sums, err) < 0 ||
        pi_add_overview(request, doc, report.history, &gpu_hours, err) < 0 ||
        find_waste(request, report.history, gpu_hours > 0, &waste, &wasted, err) < 0)
        return -1;
    add_waste(doc, sums, wasted, &waste);
    if (add_trend(&report, sums, err) < 0 ||
        add_users(&report,
                  BINDINGS(BIND_BOOLEAN("aggregate", args_switch(&request->args, "aggregate")),
                           BIND_REAL("all_cpu_hours", table_sum(sums, "cpu_hours"))),
                  vram, err) < 0)
        return -1;
    cutoff_finish(&report, "job");
    return 0;
}

const struct command report_pi_command = {
    .name = "report pi",
    .aliases = "pi_report,report pi_report",
    .topic = TOPIC_HISTORY,
    .summary = "one group's use, cost, budget and waste, by member",
    .description = "Gives an account's totals as 'report usage' does, its budgets, its members, "
                   "its waste with the three things to change, and its trend: for the last 60 "
                   "days unless you name another window. It ends with each member's kept jobs in "
                   "detail. As HTML it is a page that can be sent to the group's PI.",
    .params =
        (const struct param[]){
            {"account", PARAM_LIST, "NAME", .letter = 'A', .flags = PARAM_REQUIRED,
             .help = "the group's account"},
            {"vram", PARAM_SWITCH, .help = "add the quartiles of used and requested GPU memory"},
            {"aggregate", PARAM_SWITCH, .help = "one row for the whole group"},
            {0},
        },
    .groups = CUTOFF_PARAM_GROUPS,
    .examples = EXAMPLES({"report pi --account vision", "the group's last 60 days"},
                         {"report pi --account vision --vram -o vision.html", "a page to send"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};

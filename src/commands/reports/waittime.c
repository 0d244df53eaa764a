/* How long jobs waited before they started. */
#include "base/quantile.h"
#include "base/text.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/table_chart.h"
#include "commands/reports/waittime_details.h"

#include <math.h>
#include <sys/param.h>

enum { DEFAULT_DAYS = 90, PREVIEW_ROWS = 25, WIDEST_LINEAR_RATIO = 20 };

static const struct column columns[] = {
    {"key", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"jobs", COLUMN_COUNT, 0, "jobs that started in the window"},
    {"mean_h", COLUMN_NUMBER, 0, "the mean of the hours from submission to start"},
    {"std_h", COLUMN_NUMBER, COLUMN_MINOR, "their sample standard deviation"},
    {"min_h", COLUMN_NUMBER, COLUMN_MINOR, "the shortest wait"},
    {"p25_h", COLUMN_NUMBER, 0, "a quarter of the jobs waited less"},
    {"median_h", COLUMN_NUMBER, 0, "half of the jobs waited less"},
    {"p75_h", COLUMN_NUMBER, 0, "three quarters of the jobs waited less"},
    {"max_h", COLUMN_NUMBER, 0, "the longest wait"},
    {"unknown_waits", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "further jobs, whose wait is not recorded"},
};

static void add_chart(struct document *doc, const struct table *waits)
{
    size_t rows = MIN(table_rows(waits), CHART_MOST_CATEGORIES);
    double longest = 0, widest_box = 0;
    struct series *series;
    struct chart *chart;

    if (!(table_sum(waits, "jobs") > 0))
        return;
    chart = document_chart(doc, "waittime", "Shortest wait, quartiles and longest wait", CHART_BOX);
    series = chart_add_series(chart, "wait");
    for (size_t row = 0; row < rows; row++) {
        struct point *box;

        if (!table_integer(waits, row, "jobs"))
            continue;
        box = chart_add_point(
            chart, series, chart_category(chart, report_category(table_cell(waits, row, 0).text)),
            table_real(waits, row, "median_h"));
        box->low = table_real(waits, row, "min_h");
        box->q1 = table_real(waits, row, "p25_h");
        box->q3 = table_real(waits, row, "p75_h");
        box->high = table_real(waits, row, "max_h");
        longest = fmax(longest, box->high);
        widest_box = fmax(widest_box, box->q3);
    }
    chart->y = (struct axis){.label = "wait", .unit = "h", .from_zero = true};
    if (widest_box > 0 && longest > WIDEST_LINEAR_RATIO * widest_box)
        chart->y = (struct axis){.label = "wait", .unit = "h", .scale = AXIS_LOG};
}

static void put_group(struct table *table, struct wait_group *group)
{
    size_t jobs = group->waits_s.count;
    double mean_s = NAN, squares = 0, shortest_s = NAN, longest_s = NAN;

    VECTOR_EACH (wait_s, group->waits_s) {
        real_add(&mean_s, *wait_s);
        shortest_s = -real_most(-shortest_s, -*wait_s);
        longest_s = real_most(longest_s, *wait_s);
    }
    mean_s /= (double)jobs;
    VECTOR_EACH (wait_s, group->waits_s)
        squares += (*wait_s - mean_s) * (*wait_s - mean_s);
    table_put_text(table, group->key);
    table_put_integer(table, (int64_t)jobs);
    table_put_real(table, mean_s / HOUR_S);
    table_put_real(table, jobs > 1 ? sqrt(squares / (double)(jobs - 1)) / HOUR_S : NAN);
    table_put_real(table, shortest_s / HOUR_S);
    for (int quarter = 1; quarter <= 3; quarter++)
        table_put_real(table, quantile_of(group->waits_s.items, jobs, quarter / 4.0) / HOUR_S);
    table_put_real(table, longest_s / HOUR_S);
    table_put_integer(table, group->unknown_waits);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    bool cpu = args_switch(&request->args, "cpu");
    const char *by = args_text(&request->args, "by"), *noun = cpu ? "CPU job" : "GPU job";
    struct cutoff_report report;
    struct wait_tally tally;
    struct table *waits;

    if (cpu && text_equal(by, "gpu-type"))
        by = "partition";
    doc->title = arena_printf(doc->arena, "Waits of %ss by %s", noun,
                              !text_equal(by, "size") ? report_key_words(by)
                              : cpu                   ? "number of CPUs"
                                                      : "number of GPUs");
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0)
        return -1;
    waits = DOCUMENT_TABLE(doc, "waittime", columns);
    if (wait_tally_read(doc->arena, report.history, by, cpu, &tally, err) < 0)
        return -1;
    VECTOR_EACH (group, tally.groups)
        put_group(waits, *group);
    if (tally.left_out_jobs) {
        table_put_integer(report.left_out, tally.left_out_jobs);
        table_put_real(report.left_out, tally.left_out_cpu_s / HOUR_S);
        table_put_real(report.left_out, tally.left_out_gpu_s / HOUR_S);
    }
    if (table_sort(waits, text_in_list("gpu-type,size", by) ? "key" : "-median_h,key", err) < 0)
        return -1;
    waits->columns[0].name = report_key_column(by);
    waits->preview_rows = PREVIEW_ROWS;
    waits->when_empty = arena_printf(doc->arena, "No %s that counts started in this window.", noun);
    add_chart(doc, waits);
    if (waittime_add_causes(doc, report.history, &tally, by, cpu, err) < 0)
        return -1;
    waittime_add_trend(doc, report.history, &tally);
    cutoff_finish(&report, noun);
    return 0;
}

const struct command report_waittime_command = {
    .name = "report waittime",
    .aliases = "waittime",
    .topic = TOPIC_HISTORY,
    .summary = "how long jobs waited to start",
    .description = "Gives the hours from submission to start of the GPU jobs that started in the "
                   "window: the last 90 days unless you name another. A job with several types of "
                   "GPU counts under its first. It splits the waits into held or dependent, at a "
                   "cap and no room, as far as the history can tell, and shows them over time.",
    .params =
        (const struct param[]){
            {"by", PARAM_CHOICE, .choices = "gpu-type,partition,account,qos,size",
             .fallback = "gpu-type", .help = "what to group the jobs by"},
            {"cpu", PARAM_SWITCH, .help = "jobs without GPUs instead, by partition unless told"},
            {0},
        },
    .groups = CUTOFF_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report waittime", "which type of GPU has the longest queue"},
                 {"report waittime --by size --gpu-type a100", "what more GPUs cost in time"},
                 {"report waittime --cpu --days-back 7", "CPU jobs of the last week"}),
    .is_view = true,
    .build = build,
};

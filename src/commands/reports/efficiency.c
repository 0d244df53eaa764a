/* How much of the GPU memory, GPUs, CPUs and host memory that jobs held they used. */
#include "base/asset.h"
#include "base/text.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/table_chart.h"
#include "query/rollup.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, PREVIEW_ROWS = 15 };

/* As efficiency_class() in query/cutoff.sql numbers them. */
static const char *const class_names[] = {"0-10%", "10-30%", "30-70%", "over 70%"};

static const struct column vram_columns[] = {
    {"vram_gib", COLUMN_NUMBER, COLUMN_DETAIL,
     "where the class ends; the last ends at the largest use"},
    {"gpu_hours", COLUMN_NUMBER, 0, "GPU hours of the jobs in the class"},
    {"share_pct", COLUMN_PERCENT, 0, "their share of the measured GPU hours"},
    {"jobs", COLUMN_COUNT, 0, "jobs in the class"},
};

static const struct column vram_label = {"used_gib", COLUMN_TEXT, 0,
                                         "a job's peak GPU memory, over all its GPUs"};

static const struct column class_columns[] = {
    {"used", COLUMN_TEXT, 0, "the share of GPU memory that a job used"},
    {"jobs", COLUMN_COUNT, 0, "jobs that used this share of what they were allocated"},
    {"gpu_hours", COLUMN_NUMBER, 0, "their GPU hours"},
    {"req_jobs", COLUMN_COUNT, COLUMN_OPTIONAL, "jobs that used this share of what they requested"},
    {"req_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "their GPU hours"},
};

static const struct column group_columns[] = {
    {"key", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"jobs", COLUMN_COUNT, COLUMN_MINOR, "jobs that started in the window"},
};

static const struct column job_columns[] = {
    {"key", COLUMN_TEXT, 0, "the job's id"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "its account"},
};

static const struct column efficiency_columns[] = {
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours"},
    {"gpu_mem_pct", COLUMN_PERCENT, 0, "peak GPU memory, of that allocated"},
    {"req_gpu_mem_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "peak GPU memory, of that requested"},
    {"gpu_pct", COLUMN_PERCENT, 0, "mean GPU utilisation"},
    {"cpu_pct", COLUMN_PERCENT, 0, "CPU time, of allocated CPUs times elapsed time"},
    {"mem_pct", COLUMN_PERCENT, 0, "peak host memory, of that allocated"},
    {"cpu_hours", COLUMN_NUMBER, COLUMN_MINOR, "allocated CPUs times hours"},
    COST_COLUMN,
    /* Not for single jobs. */
    {"measured_pct", COLUMN_PERCENT, COLUMN_MINOR, "the share of GPU hours behind gpu_mem_pct"},
};

struct tally {
    int64_t jobs;
    double gpu_hours;
};

static void tally_add(struct tally *tally, const struct table *sums, size_t row)
{
    tally->jobs += table_integer(sums, row, "jobs");
    tally->gpu_hours += table_real(sums, row, "gpu_hours");
}

static void add_vram(struct document *doc, const struct table *sums)
{
    struct table *vram =
        document_add_table(doc, report_joined_table(doc->arena, &vram_label, 1, vram_columns,
                                                    ARRAY_LEN(vram_columns)));
    struct tally classes[VRAM_CLASSES] = {0}, measured = {0};
    double largest_gib = 0, all_hours = table_sum(sums, "gpu_hours");

    vram->name = "vram";
    vram->when_empty = all_hours > 0 ? "The use of GPU memory is not recorded for these jobs."
                                     : "No GPU job that counts started in this window.";
    for (size_t row = 0; row < table_rows(sums); row++) {
        double gib = table_real(sums, row, "used_gib");

        if (isnan(gib))
            continue;
        tally_add(&classes[vram_class(gib)], sums, row);
        tally_add(&measured, sums, row);
        largest_gib = fmax(largest_gib, gib);
    }
    for (size_t i = 0; measured.jobs && i < VRAM_CLASSES - !classes[VRAM_CLASSES - 1].jobs; i++) {
        table_put_text(vram, vram_class_name(doc->arena, i));
        table_put_real(vram, vram_class_end_gib(i, largest_gib));
        table_put_real(vram, classes[i].gpu_hours);
        table_put_real(vram, report_percent(classes[i].gpu_hours, measured.gpu_hours));
        table_put_integer(vram, classes[i].jobs);
    }
    report_chart(doc, vram,
                 &(struct table_chart){"vram", "GPU hours by used GPU memory, in GiB", CHART_BAR,
                                       "used_gib", "GPU hours", NULL,
                                       CHART_COLUMNS({"gpu_hours", "GPU hours"}), 0});
    if (measured.gpu_hours > 0)
        document_text(doc, "The use of GPU memory is recorded for %.1f%% of the %s GPU hours.",
                      report_percent(measured.gpu_hours, all_hours),
                      report_hours(doc->arena, all_hours));
}

static void add_classes(struct document *doc, const struct table *sums)
{
    struct table *classes = DOCUMENT_TABLE(doc, "classes", class_columns);
    struct tally allocated[ARRAY_LEN(class_names)] = {0}, requested[ARRAY_LEN(class_names)] = {0};

    classes->title = "Jobs by the share of allocated, and of requested, GPU memory that they used";
    classes->detail = true;
    for (size_t row = 0; row < table_rows(sums); row++) {
        int64_t class = table_integer(sums, row, "class"),
                req_class = table_integer(sums, row, "req_class");

        if (known(class))
            tally_add(&allocated[class], sums, row);
        if (known(req_class))
            tally_add(&requested[req_class], sums, row);
        classes->detail &= !known(class) && !known(req_class);
    }
    for (size_t i = 0; !classes->detail && i < ARRAY_LEN(class_names); i++) {
        table_put_text(classes, class_names[i]);
        table_put_integer(classes, allocated[i].jobs);
        table_put_real(classes, allocated[i].gpu_hours);
        table_put_integer(classes, requested[i].jobs);
        table_put_real(classes, requested[i].gpu_hours);
    }
}

static int fill_ranking(struct history *history, const char *by, struct table *ranking,
                        struct error *err)
{
    static const struct rollup by_type = {
        .query = "efficiency", .keys = "type_name", .rows = "typed_cutoff_runs"};
    struct arena *arena = ranking->arena;
    bool is_typed = text_equal(by, "gpu-type");
    const char *sql = text_replace(arena, asset_text("commands/reports/efficiency.sql"), "THE_KEY",
                                   is_typed ? by_type.keys : arena_printf(arena, "\"%s\"", by));
    struct table *rows;

    sql = text_replace(arena, sql, "THE_SUMS",
                       is_typed ? arena_printf(arena, "(\n%s)", rollup_sql(arena, &by_type))
                                : "summed('efficiency')");
    if (history_query(history, arena, sql, NULL, &rows, err) < 0)
        return -1;
    table_copy_rows(ranking, rows);
    return 0;
}

static int add_ranking(const struct request *request, const struct cutoff_report *report,
                       struct error *err)
{
    const char *by = args_text(&request->args, "by");
    bool by_job = text_equal(by, "job");
    struct table *ranking =
        by_job ? report_joined_table(report->arena, job_columns, ARRAY_LEN(job_columns),
                                     efficiency_columns, ARRAY_LEN(efficiency_columns) - 1)
               : REPORT_JOINED_TABLE(report->arena, group_columns, efficiency_columns);

    if ((by_job ? report_fill_jobs(request, report->history, "commands/reports/efficiency_jobs.sql",
                                   ranking, err)
                : fill_ranking(report->history, by, ranking, err)) < 0)
        return -1;
    ranking->name = "efficiency";
    ranking->columns[0].name = report_key_column(by);
    ranking->title = arena_printf(report->arena, "Use of what was held, by %s and worst first",
                                  report_key_words(by));
    ranking->detail = !table_rows(ranking);
    ranking->preview_rows = PREVIEW_ROWS;
    document_add_table(report->doc, ranking);
    if (args_given(&request->args, "by"))
        report->doc->main_table = ranking;
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct table *sums;
    struct cutoff_report report;

    doc->title = "Efficiency";
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0 ||
        cutoff_table(&report, "commands/reports/efficiency_classes.sql", NULL, &sums, err) < 0)
        return -1;
    add_vram(doc, sums);
    add_classes(doc, sums);
    if (add_ranking(request, &report, err) < 0)
        return -1;
    cutoff_finish(&report, "job");
    return 0;
}

const struct command report_efficiency_command = {
    .name = "report efficiency",
    .aliases = "efficiency_plot,report efficiency_plot",
    .topic = TOPIC_HISTORY,
    .summary = "what jobs used of the GPUs, CPUs and memory that they held",
    .description =
        "Gives GPU hours by used GPU memory, and ranks users by what they used of what they "
        "held, weighted by hours and worst first. It covers the jobs that started in the "
        "last 60 days unless you name another window.",
    .params =
        (const struct param[]){
            {"by", PARAM_CHOICE, .choices = "job,user,account,gpu-type", .fallback = "user",
             .help = "what to rank; giving it makes the ranking the main table"},
            {0},
        },
    .groups = CUTOFF_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report efficiency", "how much GPU memory the work really needs"},
                 {"report efficiency --by job --me --limit 10", "your ten poorest jobs"},
                 {"report efficiency --by account --sort gpu_pct", "groups by GPU utilisation"}),
    .is_view = true,
    .build = build,
};

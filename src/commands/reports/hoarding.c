/* Jobs that take more of a node's cores or memory than of its GPUs, and so block GPUs. */
#include "base/text.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/table_chart.h"

#include <math.h>

enum { DEFAULT_DAYS = 60, PREVIEW_ROWS = 10, WORST_JOBS = 100 };

static const struct column user_columns[] = {
    {"user", COLUMN_TEXT, 0, "the jobs' owner"},
    {"jobs", COLUMN_COUNT, 0, "jobs that hoard; the shares are their means, weighted by hours"},
};

static const struct column job_columns[] = {
    {"id", COLUMN_TEXT, 0, "a job that hoards"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"node_list", COLUMN_TEXT, COLUMN_MINOR, "its nodes"},
};

static const struct column share_columns[] = {
    {"gpu_hours", COLUMN_NUMBER, COLUMN_MINOR, "allocated GPUs times hours"},
    {"blocked_gpu_hours", COLUMN_NUMBER, 0, "the excess, times the nodes' GPUs, times hours"},
    {"gpu_share_pct", COLUMN_PERCENT, 0, "share of the nodes' GPUs"},
    {"cpu_share_pct", COLUMN_PERCENT, 0, "share of the nodes' CPUs"},
    {"mem_share_pct", COLUMN_PERCENT, 0, "share of the nodes' memory"},
    {"excess_pct", COLUMN_PERCENT, COLUMN_MINOR, "the larger of those two, less the share of GPUs"},
    COST_COLUMN,
};

static int add_users(const struct cutoff_report *report, const struct table *sums,
                     struct error *err)
{
    struct table *users = REPORT_JOINED_TABLE(report->arena, user_columns, share_columns);
    int64_t jobs = llround(table_sum(sums, "jobs")),
            shaped = llround(table_sum(sums, "shaped_jobs"));

    if (history_fill(report->history, "commands/reports/hoarding_users.sql", NULL, users, err) < 0)
        return -1;
    users->name = "hoarding";
    users->preview_rows = PREVIEW_ROWS;
    users->when_empty = !jobs ? "No GPU job that counts started in this window."
                        : !shaped
                            ? "The shapes of these jobs' nodes are not known."
                            : "No job took more of its nodes' CPUs or memory than of their GPUs.";
    if (table_rows(users))
        document_text(
            report->doc,
            "%s of %s took a larger share of their nodes' CPUs or memory than of their GPUs, "
            "which may have kept others from %s GPU hours.",
            count_format(report->arena, llround(table_sum(users, "jobs"))),
            count_of(report->arena, shaped, "GPU job"),
            report_hours(report->arena, table_sum(users, "blocked_gpu_hours")));
    document_add_table(report->doc, users);
    report_chart(report->doc, users,
                 &(struct table_chart){
                     "hoarding", "Blocked GPU hours by user", CHART_BAR, "user", "GPU hours", NULL,
                     CHART_COLUMNS({"blocked_gpu_hours", "blocked"}), PREVIEW_ROWS});
    if (shaped < jobs)
        document_note(
            report->doc,
            "%s could not be judged, for want of their nodes' shapes. 'muster ingest' records "
            "those on the cluster, and node_shapes in the configuration gives them by hand.",
            count_of(report->arena, jobs - shaped, "GPU job"));
    return 0;
}

static int add_jobs(const struct request *request, const struct cutoff_report *report,
                    const struct table *sums, struct error *err)
{
    struct table *jobs = REPORT_JOINED_TABLE(report->arena, job_columns, share_columns);
    const char *sql_path = "commands/reports/hoarding_jobs.sql";

    if ((text_equal(args_text(&request->args, "table"), "jobs")
             ? report_fill_jobs(request, report->history, sql_path, jobs, err)
             : history_fill(report->history, sql_path, BINDINGS(BIND_INTEGER("limit", WORST_JOBS)),
                            jobs, err)) < 0)
        return -1;
    jobs->name = "jobs";
    jobs->title = "The jobs that blocked most";
    jobs->detail = !table_rows(jobs);
    jobs->preview_rows = PREVIEW_ROWS;
    if (table_sum(sums, "hoarding_jobs") > (double)table_rows(jobs)) {
        jobs->title =
            arena_printf(report->arena, "The %zu jobs that blocked most", table_rows(jobs));
        jobs->more_rows = "--table jobs lists every job that hoards";
    }
    document_add_table(report->doc, jobs);
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct table *sums;
    struct cutoff_report report;

    doc->title = "Hoarding of CPUs and memory";
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0 ||
        cutoff_table(&report, "commands/reports/hoarding_runs.sql", NULL, &sums, err) < 0 ||
        add_users(&report, sums, err) < 0 || add_jobs(request, &report, sums, err) < 0)
        return -1;
    cutoff_finish(&report, "GPU job");
    return 0;
}

const struct command report_hoarding_command = {
    .name = "report hoarding",
    .topic = TOPIC_HISTORY,
    .summary = "jobs that take more of a node's cores or memory than of its GPUs",
    .description =
        "Finds the GPU jobs whose share of their nodes' CPUs or memory exceeds their share of "
        "those nodes' GPUs, which can leave GPUs that nobody can use. It covers the jobs "
        "that started in the last 60 days unless you name another window.",
    .groups = CUTOFF_PARAM_GROUPS,
    .examples = EXAMPLES({"report hoarding", "who blocks GPUs"},
                         {"report hoarding --me --table jobs", "your jobs that do"}),
    .is_view = true,
    .build = build,
};

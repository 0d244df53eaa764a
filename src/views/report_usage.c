/* Who used what: jobs and hours, clipped to the window as sreport does. */
#include "base/text.h"
#include "views/report.h"

#include <math.h>

enum { DEFAULT_DAYS = 30, TOTAL_ROW = 0 };

static const struct column sum_columns[] = {
    {"key", COLUMN_TEXT, 0, NULL},         {"jobs", COLUMN_COUNT, 0, NULL},
    {"users", COLUMN_COUNT, 0, NULL},      {"cpu_hours", COLUMN_NUMBER, 0, NULL},
    {"gpu_hours", COLUMN_NUMBER, 0, NULL}, {"jobs_without_gpu_hours", COLUMN_COUNT, 0, NULL},
};

static const struct column usage_columns[] = {
    {"user", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"gpu_share_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_MINOR, "share of all GPU hours"},
};

static const struct column total_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"users", COLUMN_COUNT, 0, "users with such a job"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
};

static void add_usage(struct document *doc, const struct table *sums, const char *by)
{
    struct table *usage = DOCUMENT_TABLE(doc, "usage", usage_columns);
    double all_gpu_hours = table_real(sums, TOTAL_ROW, "gpu_hours");

    usage->columns[0].name = text_equal(by, "gpu-type") ? "gpu_type" : by;
    usage->when_empty = "No job falls in this window.";
    for (size_t row = TOTAL_ROW + 1; row < table_rows(sums); row++) {
        table_put_text(usage, table_text(sums, row, "key"));
        table_put_integer(usage, table_integer(sums, row, "jobs"));
        table_put_real(usage, table_real(sums, row, "cpu_hours"));
        table_put_real(usage, table_real(sums, row, "gpu_hours"));
        table_put_real(usage, all_gpu_hours > 0
                                  ? 100 * table_real(sums, row, "gpu_hours") / all_gpu_hours
                                  : NAN);
    }
}

static const char *hours_text(struct arena *arena, double hours)
{
    return isnan(hours) ? "unknown" : real_format(arena, hours, 1);
}

static void add_totals(struct document *doc, const struct table *sums)
{
    struct table *totals = DOCUMENT_TABLE(doc, "totals", total_columns);
    int64_t jobs = table_integer(sums, TOTAL_ROW, "jobs"),
            users = table_integer(sums, TOTAL_ROW, "users");
    int64_t unknown = table_integer(sums, TOTAL_ROW, "jobs_without_gpu_hours");
    double cpu_hours = table_real(sums, TOTAL_ROW, "cpu_hours"),
           gpu_hours = table_real(sums, TOTAL_ROW, "gpu_hours");

    totals->detail = true;
    table_put_integer(totals, jobs);
    table_put_integer(totals, users);
    table_put_real(totals, cpu_hours);
    table_put_real(totals, gpu_hours);
    if (jobs)
        document_text(doc, "In all: %s%s%s, %s CPU hours, %s GPU hours.",
                      count_of(doc->arena, jobs, "job"), known(users) ? " of " : "",
                      known(users) ? count_of(doc->arena, users, "user") : "",
                      hours_text(doc->arena, cpu_hours), hours_text(doc->arena, gpu_hours));
    if (unknown)
        document_note(doc, "The GPU hours of %s are not recorded, and are left out.",
                      count_of(doc->arena, unknown, "job"));
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct table *sums = table_create(request->arena, "sums", sum_columns, ARRAY_LEN(sum_columns));
    const char *by = args_text(&request->args, "by");
    struct history *history;

    doc->title =
        arena_printf(request->arena, "Usage by %s", text_equal(by, "gpu-type") ? "GPU type" : by);
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0 ||
        history_fill(history, "views/report_usage.sql", BINDINGS(BIND_TEXT("by", by)), sums, err) <
            0)
        return -1;
    add_usage(doc, sums, by);
    add_totals(doc, sums);
    return 0;
}

const struct command report_usage_command = {
    .name = "report usage",
    .topic = TOPIC_HISTORY,
    .summary = "jobs, CPU hours and GPU hours",
    .description = "Counts jobs of every state and length, and the hours that they held within the "
                   "window: the last 30 days unless you name another.",
    .params =
        (const struct param[]){
            {"by", PARAM_CHOICE, .choices = "user,account,partition,qos,gpu-type,month",
             .fallback = "user", .help = "what to group the jobs by"},
            {0},
        },
    .groups = REPORT_PARAM_GROUPS,
    .examples = EXAMPLES(
        {"report usage", "each user's last 30 days"},
        {"report usage --by month --all", "the trend"},
        {"report usage --by account --since 2026-01-01 -o usage.csv", "for a spreadsheet"}),
    .is_view = true,
    .build = build,
};

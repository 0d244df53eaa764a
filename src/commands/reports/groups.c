/* How the hours are spread over the accounts. */
#include "base/quantile.h"
#include "commands/reports/cutoff.h"
#include "commands/reports/table_chart.h"

#include <math.h>

enum { DEFAULT_DAYS = 182, PREVIEW_ROWS = 20 };

static const double shares_pct[] = {50, 60, 70, 80, 90, 99};

static const struct column group_columns[] = {
    {"account", COLUMN_TEXT, 0, "the group"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours"},
    {"share_pct", COLUMN_PERCENT, 0, "its share of all CPU hours"},
    {"gpu_share_pct", COLUMN_PERCENT, COLUMN_OPTIONAL, "its share of all GPU hours"},
    {"jobs", COLUMN_COUNT, COLUMN_MINOR, "jobs that started in the window"},
    COST_COLUMN,
};

static const struct column spread_columns[] = {
    {"measure", COLUMN_TEXT, 0, "cpu_hours or gpu_hours"},
    {"groups", COLUMN_COUNT, 0, "groups that have any"},
    {"mean", COLUMN_NUMBER, 0, "their mean"},
    {"std", COLUMN_NUMBER, COLUMN_MINOR, "their sample standard deviation"},
    {"min", COLUMN_NUMBER, COLUMN_MINOR, "the least"},
    {"p25", COLUMN_NUMBER, 0, "a quarter of the groups have less"},
    {"median", COLUMN_NUMBER, 0, "half of the groups have less"},
    {"p75", COLUMN_NUMBER, 0, "three quarters of the groups have less"},
    {"max", COLUMN_NUMBER, 0, "the most"},
};

static const struct column concentration_columns[] = {
    {"share_pct", COLUMN_PERCENT, 0, "a share of all hours"},
    {"groups", COLUMN_COUNT, 0, "the fewest groups that make up this share of the CPU hours"},
    {"gpu_groups", COLUMN_COUNT, COLUMN_OPTIONAL, "the same for the GPU hours"},
};

/* The hours of the groups that have any, smallest first. */
struct sample {
    VECTOR(double) hours;
    double total;
};

static int compare_reals(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

/* Jobs without an account are no group. */
static struct sample take_sample(const struct table *groups, const char *column)
{
    struct sample sample = {0};

    for (size_t row = 0; row < table_rows(groups); row++) {
        double hours = table_real(groups, row, column);

        if (hours > 0 && table_text(groups, row, "account")) {
            *VECTOR_PUSH(groups->arena, sample.hours) = hours;
            sample.total += hours;
        }
    }
    VECTOR_SORT(sample.hours, compare_reals);
    return sample;
}

static void put_spread(struct table *spread, const char *measure, const struct sample *sample)
{
    double count = (double)sample->hours.count, squares = 0;

    if (!sample->hours.count)
        return;
    VECTOR_EACH (hours, sample->hours)
        squares += pow(*hours - sample->total / count, 2);
    table_put_text(spread, measure);
    table_put_integer(spread, (int64_t)sample->hours.count);
    table_put_real(spread, sample->total / count);
    table_put_real(spread, count > 1 ? sqrt(squares / (count - 1)) : NAN);
    for (int quarter = 0; quarter <= 4; quarter++)
        table_put_real(spread,
                       quantile_of(sample->hours.items, sample->hours.count, quarter / 4.0));
}

static int64_t groups_making_up(const struct sample *sample, double share_pct)
{
    const double rounding = 1 - 1e-12; /* so that exactly the share is enough */
    size_t taken = 0;
    double sum = 0;

    while (taken < sample->hours.count && sum < sample->total * share_pct / 100 * rounding)
        sum += sample->hours.items[sample->hours.count - ++taken];
    return taken ? (int64_t)taken : UNKNOWN;
}

static void add_statistics(struct document *doc, const struct table *groups)
{
    struct sample cpu = take_sample(groups, "cpu_hours"), gpu = take_sample(groups, "gpu_hours");
    struct table *spread = DOCUMENT_TABLE(doc, "spread", spread_columns);
    struct table *concentration = DOCUMENT_TABLE(doc, "concentration", concentration_columns);

    spread->title = "Hours of a group";
    concentration->title = "Groups that make up a share of the hours";
    spread->detail = concentration->detail = !cpu.hours.count && !gpu.hours.count;
    put_spread(spread, "cpu_hours", &cpu);
    put_spread(spread, "gpu_hours", &gpu);
    for (size_t i = 0; table_rows(spread) && i < ARRAY_LEN(shares_pct); i++) {
        table_put_real(concentration, shares_pct[i]);
        table_put_integer(concentration, groups_making_up(&cpu, shares_pct[i]));
        table_put_integer(concentration, groups_making_up(&gpu, shares_pct[i]));
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct cutoff_report report;
    struct table *groups, *rows;

    doc->title = "Hours by group";
    if (cutoff_open(request, doc, DEFAULT_DAYS, &report, err) < 0)
        return -1;
    groups = DOCUMENT_TABLE(doc, "groups", group_columns);
    groups->preview_rows = PREVIEW_ROWS;
    groups->when_empty = "No job that counts started in this window.";
    if (cutoff_table(&report, "commands/reports/groups.sql", NULL, &rows, err) < 0)
        return -1;
    table_copy_rows(groups, rows);
    report_chart(doc, groups,
                 &(struct table_chart){
                     "groups", "Share of the hours", CHART_BAR, "account", "share", "%",
                     CHART_COLUMNS({"share_pct", "CPU hours"}, {"gpu_share_pct", "GPU hours"}),
                     CHART_MOST_CATEGORIES});
    add_statistics(doc, groups);
    cutoff_finish(&report, "job");
    return 0;
}

const struct command report_groups_command = {
    .name = "report groups",
    .aliases = "group_stats,report group_stats",
    .topic = TOPIC_HISTORY,
    .summary = "hours and share of each account, and their spread",
    .description = "Sums by account the hours of the jobs that started in the window: the last 182 "
                   "days unless you name another. It also says how few groups make up 50 to 99% "
                   "of them.",
    .groups = CUTOFF_PARAM_GROUPS,
    .examples =
        EXAMPLES({"report groups", "the last half year"},
                 {"report groups --sort -gpu_hours --limit 10", "the ten largest GPU users"},
                 {"report groups --all --table concentration", "how few use how much"}),
    .is_view = true,
    .build = build,
};

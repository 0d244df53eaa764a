#include "assess/waste/tables.h"

#include "base/asset.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define ACCOUNTS_HELP "the jobs' accounts, as a comma list"
#define CONTENDED_HELP "estimate: wasted GPU hours while others waited for that kind of GPU"

/* clang-format off */
#define SUM_COLUMNS                                                                           \
    {"jobs", COLUMN_COUNT, COLUMN_MINOR, "flagged jobs"},                                     \
    {"gpu_hours", COLUMN_NUMBER, COLUMN_MINOR, "GPU hours held by the flagged jobs"},         \
    {"wasted_gpu_hours", COLUMN_NUMBER, 0, "the part of them that went unused"},              \
    {"contended_gpu_hours", COLUMN_NUMBER, 0, CONTENDED_HELP},                                \
    {"people_waiting", COLUMN_COUNT, 0, "estimate: how many other people waited then"},       \
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "unused core hours"}, \
    {"cpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "CPU hours held by the flagged jobs"},        \
    {"batch_jobs", COLUMN_COUNT, COLUMN_DETAIL, "those known to be batch jobs"},              \
    {"interactive_jobs", COLUMN_COUNT, COLUMN_DETAIL, "those known to be interactive"},       \
    {"last_start", COLUMN_TIME, COLUMN_DETAIL, "when the latest of them started"}
/* clang-format on */

static const struct column finding_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"account", COLUMN_TEXT, COLUMN_MINOR, ACCOUNTS_HELP},
    {"rule", COLUMN_TEXT, 0, "the rule that flags them"},
    SUM_COLUMNS,
    {"wasted_gib_hours", COLUMN_NUMBER, COLUMN_DETAIL, "unused memory, in GiB times hours"},
    {"evidence", COLUMN_TEXT, COLUMN_PROSE, "what the jobs did, as a mean over their hours"},
    {"option", COLUMN_TEXT, COLUMN_MINOR, "a request that would have done for each of them"},
};

static const struct column people_columns[] = {
    {"user", COLUMN_TEXT, 0, "whose jobs they are"},
    {"account", COLUMN_TEXT, COLUMN_MINOR, ACCOUNTS_HELP},
    SUM_COLUMNS,
};

static const struct column job_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job"},
    {"user", COLUMN_TEXT, 0, "whose it is"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "its account"},
    {"rule", COLUMN_TEXT, COLUMN_MINOR, "the rule that flags it"},
    {"name", COLUMN_TEXT, COLUMN_DETAIL | COLUMN_LOOSE, "the job's name"},
    {"kind", COLUMN_TEXT, COLUMN_DETAIL, "batch or interactive"},
    {"state", COLUMN_TEXT, COLUMN_DETAIL, "how it ended"},
    {"start_time", COLUMN_TIME, COLUMN_MINOR, "when it started"},
    {"elapsed_s", COLUMN_SECONDS, COLUMN_MINOR, "how long it ran"},
    {"gpus", COLUMN_COUNT, COLUMN_DETAIL, "GPUs held"},
    {"gpu_type", COLUMN_TEXT, COLUMN_DETAIL, "their type"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "GPU hours held"},
    {"wasted_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "the part of them that went unused"},
    {"contended_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, CONTENDED_HELP},
    {"wasted_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR, "unused core hours"},
    {"evidence", COLUMN_TEXT, 0, "what the job did"},
    {"option", COLUMN_TEXT, 0, "a request that would have done"},
};

/* Small figures keep a decimal, so that 0.4% is not shown as nothing. */
static const char *evidence_text(struct arena *arena, const struct rule *rule, double measure,
                                 bool of_one_job)
{
    static const char *const singulars[] = {"{} GPU", "{} core", "{} hour"};
    double tenths = round(10 * measure) / 10;
    const char *text = rule->evidence;

    for (size_t i = 0; tenths == 1 && i < ARRAY_LEN(singulars); i++)
        text = text_replace(arena, text, arena_printf(arena, "%ss", singulars[i]), singulars[i]);
    text = text_replace(arena, text, "{}",
                        real_format(arena, measure, tenths < 100 && tenths != round(tenths)));
    return of_one_job && !rule->site_sql ? text_replace(arena, text, "their", "its") : text;
}

/* A job that never used a GPU is told to drop it by every rule, and never to take a smaller one. */
static const char *option_text(const struct table *rows, size_t row, enum job_setting setting)
{
    const char *type = table_text(rows, row, "smaller_gpu");
    int64_t amount = UNKNOWN;

    if (setting == SETTING_GPUS || setting == SETTING_GPU_TYPE) {
        amount = table_integer(rows, row, "needed_gpus");
        if (amount == 0 || !type || setting == SETTING_GPUS)
            setting = amount < table_integer(rows, row, "gpus") ? SETTING_GPUS : SETTING_NONE;
        else
            amount = table_integer(rows, row, "usual_gpus");
    } else if (setting == SETTING_CORES) {
        amount = table_integer(rows, row, "needed_cores");
    } else if (setting == SETTING_MEMORY) {
        amount = known_product(table_integer(rows, row, "needed_mem_gib"), GIB);
    } else if (setting == SETTING_NODES) {
        amount = table_integer(rows, row, "needed_nodes");
    } else if (setting == SETTING_TIME) {
        amount = table_integer(rows, row, "needed_time_s");
    }
    return job_option_text(rows->arena, table_text(rows, row, "scheduler"), setting, amount, type);
}

/* Fills TABLE from a query that gives a rule's number and figures in place of its name, the
 * evidence and the option. */
static int fill_worded(const struct waste *waste, const char *sql_path,
                       const struct binding *bindings, struct table *table, struct error *err)
{
    struct table *rows;
    bool lists_jobs = table_find_column(table, "jobs") < 0;

    if (history_query(waste->history, table->arena, asset_text(sql_path), bindings, &rows, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(rows); row++) {
        const struct rule *rule = &waste->policy->rules.items[table_integer(rows, row, "rule")];

        for (const struct column *column = table->columns;
             column < table->columns + table->column_count; column++) {
            if (text_equal(column->name, "rule"))
                table_put_text(table, rule->name);
            else if (text_equal(column->name, "evidence"))
                table_put_text(table,
                               evidence_text(table->arena, rule, table_real(rows, row, "measure"),
                                             lists_jobs || table_integer(rows, row, "jobs") == 1));
            else if (text_equal(column->name, "option"))
                table_put_text(table, option_text(rows, row, rule->setting));
            else
                table_copy_cell(table, rows, row);
        }
    }
    return 0;
}

int waste_tabulate(struct arena *arena, struct waste *waste, struct error *err)
{
    waste->findings = table_create(arena, "findings", finding_columns, ARRAY_LEN(finding_columns));
    waste->people = table_create(arena, "people", people_columns, ARRAY_LEN(people_columns));
    if (fill_worded(waste, "assess/waste/findings.sql", NULL, waste->findings, err) < 0 ||
        history_fill(waste->history, "assess/waste/accounts.sql", NULL, NULL, err) < 0)
        return -1;
    return history_fill(waste->history, "assess/waste/people.sql", NULL, waste->people, err);
}

int waste_jobs(struct arena *arena, const struct waste *waste, int64_t latest, struct table **jobs,
               struct error *err)
{
    *jobs = table_create(arena, "jobs", job_columns, ARRAY_LEN(job_columns));
    return fill_worded(waste, "assess/waste/jobs.sql", BINDINGS(BIND_INTEGER("latest", latest)),
                       *jobs, err);
}

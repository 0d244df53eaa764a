#include "assess/waste/tables.h"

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

/* What a query gives in place of the columns rule, evidence and option. */
enum { RAW_RULE, RAW_MEASURE, RAW_NEEDED, RAW_SCHEDULER, RAW_SMALLER_GPU, RAW_GPUS, RAW_COUNT };
static const struct column raw_columns[RAW_COUNT] = {
    {"rule", COLUMN_COUNT, 0, NULL},       {"measure", COLUMN_NUMBER, 0, NULL},
    {"needed", COLUMN_NUMBER, 0, NULL},    {"scheduler", COLUMN_TEXT, 0, NULL},
    {"smaller_gpu", COLUMN_TEXT, 0, NULL}, {"usual_gpus", COLUMN_COUNT, 0, NULL},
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

static const char *option_text(struct arena *arena, const struct rule *rule, const union cell *raw)
{
    double amount =
        rule->setting == SETTING_GPU_TYPE ? (double)raw[RAW_GPUS].integer : raw[RAW_NEEDED].real;

    if (isnan(raw[RAW_NEEDED].real))
        return NULL;
    return job_option_text(arena, raw[RAW_SCHEDULER].text, rule->setting, llround(amount),
                           raw[RAW_SMALLER_GPU].text);
}

static bool is_worded(const struct column *column)
{
    return text_in_list("rule,evidence,option", column->name);
}

/* Fills TABLE from a query that has its plain columns and the raw ones. */
static int fill_worded(const struct waste *waste, const char *sql_path,
                       const struct binding *bindings, struct table *table, struct error *err)
{
    struct arena *arena = table->arena;
    VECTOR(struct column) columns = {0};
    int rule_at = table_find_column(table, "rule"), jobs_at = table_find_column(table, "jobs");
    struct table *rows;

    /* The rule's number stands in for each worded column. Evidence and option end a row. */
    for (size_t i = 0; i < table->column_count; i++)
        *VECTOR_PUSH(arena, columns) =
            is_worded(&table->columns[i]) ? raw_columns[RAW_RULE] : table->columns[i];
    for (size_t i = 0; i < RAW_COUNT; i++)
        *VECTOR_PUSH(arena, columns) = raw_columns[i];
    rows = table_create(arena, "rows", columns.items, columns.count);
    if (history_fill(waste->history, sql_path, bindings, rows, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(rows); row++) {
        union cell *cells = &rows->cells.items[row * columns.count];
        const union cell *raw = cells + table->column_count;
        const struct rule *rule = &waste->policy->rules.items[raw[RAW_RULE].integer];

        cells[rule_at].text = rule->name;
        cells[table->column_count - 2].text = evidence_text(
            arena, rule, raw[RAW_MEASURE].real, jobs_at < 0 || cells[jobs_at].integer == 1);
        cells[table->column_count - 1].text = option_text(arena, rule, raw);
        memmove(&rows->cells.items[row * table->column_count], cells,
                table->column_count * sizeof(*cells));
    }
    rows->cells.count = table_rows(rows) * table->column_count;
    table->cells = rows->cells;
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

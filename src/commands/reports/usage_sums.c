#include "commands/reports/usage_sums.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/text.h"
#include "query/rollup.h"

#include <math.h>

static const struct column figure_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"gpu_share_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_MINOR, "share of all GPU hours"},
    {"energy_kwh", COLUMN_NUMBER, COLUMN_OPTIONAL, "recorded energy within the window"},
    COST_COLUMN,
};

static const struct column total_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"users", COLUMN_COUNT, 0, "users with such a job"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"energy_kwh", COLUMN_NUMBER, COLUMN_OPTIONAL, "recorded energy within the window"},
    COST_COLUMN,
    {"overrun_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL,
     "further GPU hours, which records that lost their end claim beyond their limit"},
    {"overrun_cpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL, "the same in CPU hours"},
};

bool usage_key_is_period(const char *key)
{
    return period_parse_name(key, &(enum period){0}) == 0;
}

static const char *key_sql(struct arena *arena, const char *key, bool from_months)
{
    if (!key)
        return "NULL";
    if (from_months && text_equal(key, "year"))
        return "period[:4]";
    if (from_months && text_equal(key, "quarter"))
        return "(period[:4] || '-Q' || (period[6:]::INTEGER + 2) // 3)";
    if (usage_key_is_period(key))
        return "period";
    return text_equal(key, "gpu-type") ? "type_name" : arena_printf(arena, "\"%s\"", key);
}

/* A job counts in a longer period's first month if it ran in it, and else in the one it began in.
 */
static const char *jobs_sql(const char *unit, bool from_months)
{
    if (from_months && text_equal(unit, "year"))
        return "CASE WHEN period[6:] = '01' THEN jobs ELSE jobs_in_total END";
    if (from_months && text_equal(unit, "quarter"))
        return "CASE WHEN period[6:] IN ('01', '04', '07', '10') THEN jobs ELSE jobs_in_total END";
    return "jobs";
}

/* A rollup of usage. One without users leaves their number to a second query. */
struct source {
    const char *name, *keys;
    bool has_users;
};

static const struct source *source_for(const struct history *history, const text_list *keys)
{
    static const struct source sources[] = {
        {"usage", "user,account,cluster", true},
        {"usage_by_month", "user,account,cluster,month,quarter,year", true},
        {"usage_by_gpu_type", "cluster,gpu-type"},
        {"usage_by_queue", "cluster,partition,qos"},
    };

    for (const struct source *source = sources; source < sources + ARRAY_LEN(sources); source++) {
        bool serves = source->has_users || rollup_serves(history, source->name);

        VECTOR_EACH (key, *keys)
            serves &= text_in_list(source->keys, *key);
        if (serves)
            return source;
    }
    return NULL;
}

/* For keys that no rollup has. Runs are cut up only in the ways that they need. */
static const char *sums_sql(struct arena *arena, const text_list *keys, const char *unit)
{
    const char *names = text_join(arena, keys, ","), *last = "whole_parts";
    struct buffer rows = {0}, columns = {0};
    struct rollup rollup = {.query = "usage"};

    buffer_add_text(&columns, "\"user\"");
    VECTOR_EACH (key, *keys) {
        if (!text_equal(*key, "user"))
            buffer_printf(&columns, ", %s", key_sql(arena, *key, false));
    }
    if (text_in_list(names, "gpu-type")) {
        buffer_printf(&rows, "typed AS (FROM gpu_type_parts('%s')), ", last);
        last = "typed";
    }
    if (text_in_list(names, "node")) {
        buffer_printf(&rows, "placed AS (FROM node_parts('%s')), ", last);
        last = "placed";
    }
    if (unit)
        buffer_printf(&rows, "parts AS (FROM period_parts('%s', $unit, $first_time, $last_time))",
                      last);
    else
        buffer_printf(&rows, "parts AS (FROM %s)", last);
    rollup.keys = buffer_finish(&columns, arena);
    rollup.rows = arena_printf(arena, "(WITH %s FROM parts)", buffer_finish(&rows, arena));
    return arena_printf(arena, "(\n%s)", rollup_sql(arena, &rollup));
}

int usage_read(struct history *history, const text_list *keys, bool cpu, struct table **sums,
               struct error *err)
{
    struct arena *arena = history->database->arena;
    const char *first = keys->count > 0 ? keys->items[0] : NULL;
    const char *second = keys->count > 1 ? keys->items[1] : NULL;
    const char *unit = usage_key_is_period(first)    ? first
                       : usage_key_is_period(second) ? second
                                                     : NULL;
    const char *sql = asset_text("commands/reports/usage.sql");
    const struct source *source = source_for(history, keys);
    bool has_users = !source || source->has_users;
    struct window span = history->coverage->of_runs;
    struct table *total;

    sql = text_replace(arena, sql, "THE_SUMS",
                       source ? arena_printf(arena, "summed('%s')", source->name)
                              : sums_sql(arena, keys, unit));
    sql = text_replace(arena, sql, "THE_USER", has_users ? "\"user\"" : "NULL");
    sql = text_replace(arena, sql, "THE_JOBS", jobs_sql(unit, source));
    sql = text_replace(arena, sql, "FIRST_KEY", key_sql(arena, first, source));
    sql = text_replace(arena, sql, "SECOND_KEY", key_sql(arena, second, source));
    if (history_query(history, arena, sql,
                      BINDINGS(BIND_BOOLEAN("cpu", cpu), BIND_TEXT("unit", unit),
                               BIND_TIME("first_time", span.since),
                               BIND_TIME("last_time", span.until),
                               BIND_BOOLEAN("first_is_period", unit && unit == first),
                               BIND_BOOLEAN("second_is_period", unit && unit == second)),
                      sums, err) < 0)
        return -1;
    if (has_users)
        return 0;
    if (history_table(history, "commands/reports/usage_users.sql", NULL, &total, err) < 0)
        return -1;
    (*sums)->cells.items[table_column(*sums, "users")] = table_cell(total, USAGE_TOTAL_ROW, 0);
    return 0;
}

struct table *usage_table(const struct table *sums, const char *name, const text_list *keys)
{
    struct column key_columns[USAGE_MOST_KEYS];
    struct table *table;

    for (size_t i = 0; i < keys->count; i++)
        key_columns[i] = (struct column){report_key_column(keys->items[i]), COLUMN_TEXT, 0,
                                         "what the jobs are grouped by"};
    table = report_joined_table(sums->arena, key_columns, keys->count, figure_columns,
                                ARRAY_LEN(figure_columns));
    table->name = name;
    table->when_empty = "No job falls in this window.";
    for (size_t row = USAGE_TOTAL_ROW + 1; row < table_rows(sums); row++) {
        for (size_t i = 0; i < keys->count; i++)
            table_put_text(table, table_text(sums, row, i ? "second_key" : "key"));
        table_put_integer(table, table_integer(sums, row, "jobs"));
        table_put_real(table, table_real(sums, row, "cpu_hours"));
        table_put_real(table, table_real(sums, row, "gpu_hours"));
        table_put_real(table, report_percent(table_real(sums, row, "gpu_hours"),
                                             table_real(sums, USAGE_TOTAL_ROW, "gpu_hours")));
        table_put_real(table, table_real(sums, row, "energy_kwh"));
        table_put_real(table, table_real(sums, row, "cost"));
    }
    return table;
}

static void note_omissions(struct document *doc, const struct table *sums)
{
    int64_t without_cpu_hours = table_integer(sums, USAGE_TOTAL_ROW, "jobs_without_cpu_hours"),
            without_gpu_hours = table_integer(sums, USAGE_TOTAL_ROW, "jobs_without_gpu_hours"),
            without_energy = table_integer(sums, USAGE_TOTAL_ROW, "jobs_without_energy");
    double unpriced_hours = table_real(sums, USAGE_TOTAL_ROW, "unpriced_gpu_hours");

    if (without_cpu_hours)
        document_note(doc, "The CPU hours of %s are not recorded, and are left out.",
                      count_of(doc->arena, without_cpu_hours, "job"));
    if (without_gpu_hours)
        document_note(doc, "The GPU hours of %s are not recorded, and are left out.",
                      count_of(doc->arena, without_gpu_hours, "job"));
    if (without_energy && table_real(sums, USAGE_TOTAL_ROW, "energy_kwh") > 0)
        document_note(doc, "The energy of %s is not recorded, and is left out.",
                      count_of(doc->arena, without_energy, "job"));
    if (unpriced_hours > 0)
        document_note(
            doc, "The cost leaves out %s GPU hours of jobs with a type of GPU that has no price.",
            report_hours(doc->arena, unpriced_hours));
}

void usage_add_totals(struct document *doc, const struct history *history, const struct table *sums)
{
    struct table *totals = DOCUMENT_TABLE(doc, "totals", total_columns);

    totals->detail = true;
    while (totals->cells.count < table_column(totals, "overrun_gpu_hours"))
        table_copy_cell(totals, sums, USAGE_TOTAL_ROW);
    table_put_real(totals, history->coverage->overrun_gpu_hours);
    table_put_real(totals, history->coverage->overrun_cpu_hours);
    note_omissions(doc, sums);
}

const char *usage_describe(const struct history *history, const struct table *sums)
{
    struct arena *arena = sums->arena;
    int64_t users = table_integer(sums, USAGE_TOTAL_ROW, "users");
    double energy_kwh = table_real(sums, USAGE_TOTAL_ROW, "energy_kwh"),
           cost = table_real(sums, USAGE_TOTAL_ROW, "cost");
    struct buffer text = {0};

    buffer_add_text(&text, count_of(arena, table_integer(sums, USAGE_TOTAL_ROW, "jobs"), "job"));
    if (known(users))
        buffer_printf(&text, " of %s", count_of(arena, users, "user"));
    buffer_printf(&text, ", %s CPU hours, %s GPU hours",
                  report_hours(arena, table_real(sums, USAGE_TOTAL_ROW, "cpu_hours")),
                  report_hours(arena, table_real(sums, USAGE_TOTAL_ROW, "gpu_hours")));
    if (energy_kwh > 0)
        buffer_printf(&text, ", %s kWh", real_format(arena, energy_kwh, 1));
    if (!isnan(cost))
        buffer_printf(&text, ", at a cost of %s", price_format(arena, history->prices, cost));
    return buffer_finish(&text, arena);
}

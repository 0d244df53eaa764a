#include "commands/reports/usage_sums.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/text.h"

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

static const char *key_sql(struct arena *arena, const char *key)
{
    if (!key)
        return "NULL";
    if (usage_key_is_period(key))
        return "period";
    return text_equal(key, "gpu-type") ? "type_name" : arena_printf(arena, "\"%s\"", key);
}

/* Runs are cut up only in the ways that the keys need. */
static const char *parts_sql(struct arena *arena, const char *keys, const char *unit)
{
    const char *last = "whole_parts";
    struct buffer sql = {0};

    if (text_in_list(keys, "gpu-type")) {
        buffer_printf(&sql, "typed AS (FROM gpu_type_parts('%s')), ", last);
        last = "typed";
    }
    if (text_in_list(keys, "node")) {
        buffer_printf(&sql, "placed AS (FROM node_parts('%s')), ", last);
        last = "placed";
    }
    if (unit)
        buffer_printf(&sql, "parts AS (FROM period_parts('%s', $unit, $first_time, $last_time))",
                      last);
    else
        buffer_printf(&sql, "parts AS (FROM %s)", last);
    return buffer_finish(&sql, arena);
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
    struct window span = history->coverage->of_runs;

    sql =
        text_replace(arena, sql, "THE_PARTS", parts_sql(arena, text_join(arena, keys, ","), unit));
    sql = text_replace(arena, sql, "FIRST_KEY", key_sql(arena, first));
    sql = text_replace(arena, sql, "SECOND_KEY", key_sql(arena, second));
    definitions_add(history->definitions, "commands/reports/usage_parts.sql");
    return history_query(history, arena, sql,
                         BINDINGS(BIND_BOOLEAN("cpu", cpu), BIND_TEXT("unit", unit),
                                  BIND_TIME("first_time", span.since),
                                  BIND_TIME("last_time", span.until),
                                  BIND_BOOLEAN("first_is_period", unit && unit == first),
                                  BIND_BOOLEAN("second_is_period", unit && unit == second)),
                         sums, err);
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

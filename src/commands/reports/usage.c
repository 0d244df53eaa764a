/* Who used what: jobs and hours, clipped to the window as sreport does. */
#include "base/text.h"
#include "commands/reports/table_chart.h"
#include "request/report.h"

#include <ctype.h>
#include <math.h>

enum { DEFAULT_DAYS = 30, TOTAL_ROW = 0 };

const struct config_key price_config_keys[] = {
    {"prices.currency", CONFIG_TEXT, "what the prices are in, such as USD or credits"},
    {"prices.cpu_hour", CONFIG_NUMBER, "the price of one CPU for an hour"},
    {"prices.gpu_hour", CONFIG_NUMBER, "the price of one GPU for an hour, unless its type has one"},
    {"prices.gpu_types.*", CONFIG_NUMBER, "the same for this type of GPU, such as 'h100: 2.5'"},
    {"prices.kwh", CONFIG_NUMBER, "the price of a kilowatt-hour of recorded energy"},
    {0},
};

/* NAN where there is none. */
struct prices {
    const char *currency;
    double cpu_hour, gpu_hour, kwh;
    text_list types, type_prices;
    bool any;
};

static const struct column usage_columns[] = {
    {"user", COLUMN_TEXT, 0, "what the jobs are grouped by"},
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"gpu_share_pct", COLUMN_PERCENT, COLUMN_OPTIONAL | COLUMN_MINOR, "share of all GPU hours"},
    {"energy_kwh", COLUMN_NUMBER, COLUMN_OPTIONAL, "recorded energy within the window"},
    {"cost", COLUMN_NUMBER, COLUMN_OPTIONAL, "the hours and energy at the configured prices"},
};

static const struct column total_columns[] = {
    {"jobs", COLUMN_COUNT, 0, "jobs of every state that overlap the window"},
    {"users", COLUMN_COUNT, 0, "users with such a job"},
    {"cpu_hours", COLUMN_NUMBER, 0, "allocated CPUs times hours within the window"},
    {"gpu_hours", COLUMN_NUMBER, 0, "allocated GPUs times hours within the window"},
    {"energy_kwh", COLUMN_NUMBER, COLUMN_OPTIONAL, "recorded energy within the window"},
    {"cost", COLUMN_NUMBER, COLUMN_OPTIONAL, "the hours and energy at the configured prices"},
};

static struct prices read_prices(struct arena *arena, const struct config *config)
{
    struct prices prices = {
        .currency = config_text(config, "prices.currency", NULL),
        .cpu_hour = config_number(config, "prices.cpu_hour", NAN),
        .gpu_hour = config_number(config, "prices.gpu_hour", NAN),
        .kwh = config_number(config, "prices.kwh", NAN),
    };
    const char *type;
    json_t *price;

    json_object_foreach (config_get(config, "prices.gpu_types"), type, price) {
        char *lower = arena_strdup(arena, type);

        for (char *c = lower; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        *VECTOR_PUSH(arena, prices.types) = lower;
        *VECTOR_PUSH(arena, prices.type_prices) =
            arena_printf(arena, "%.17g", json_number_value(price));
    }
    prices.any = prices.types.count || !isnan(prices.cpu_hour) || !isnan(prices.gpu_hour) ||
                 !isnan(prices.kwh);
    return prices;
}

/* The sum of those parts that have both an amount and a price. */
static double cost_of(const struct table *sums, size_t row, const struct prices *prices)
{
    const double parts[] = {table_real(sums, row, "cpu_hours") * prices->cpu_hour,
                            table_real(sums, row, "gpu_cost"),
                            table_real(sums, row, "energy_kwh") * prices->kwh};
    double cost = NAN;

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        if (!isnan(parts[i]))
            cost = fmax(cost, 0) + parts[i];
    }
    return cost;
}

static void add_usage(struct document *doc, const struct table *sums, const char *by, bool cpu,
                      const struct prices *prices)
{
    struct table *usage = DOCUMENT_TABLE(doc, "usage", usage_columns);

    usage->columns[0].name = report_key_column(by);
    usage->when_empty = "No job falls in this window.";
    for (size_t row = TOTAL_ROW + 1; row < table_rows(sums); row++) {
        table_put_text(usage, table_text(sums, row, "key"));
        table_put_integer(usage, table_integer(sums, row, "jobs"));
        table_put_real(usage, table_real(sums, row, "cpu_hours"));
        table_put_real(usage, table_real(sums, row, "gpu_hours"));
        table_put_real(usage, report_percent(table_real(sums, row, "gpu_hours"),
                                             table_real(sums, TOTAL_ROW, "gpu_hours")));
        table_put_real(usage, table_real(sums, row, "energy_kwh"));
        table_put_real(usage, cost_of(sums, row, prices));
    }
    report_hours_chart(doc, usage, report_key_words(by), cpu,
                       text_equal(by, "month") ? 0 : CHART_MOST_CATEGORIES);
}

static void add_totals(struct document *doc, const struct table *sums, const struct prices *prices)
{
    struct arena *arena = doc->arena;
    struct table *totals = DOCUMENT_TABLE(doc, "totals", total_columns);
    int64_t jobs = table_integer(sums, TOTAL_ROW, "jobs"),
            users = table_integer(sums, TOTAL_ROW, "users");
    double cpu_hours = table_real(sums, TOTAL_ROW, "cpu_hours"),
           gpu_hours = table_real(sums, TOTAL_ROW, "gpu_hours"),
           energy_kwh = table_real(sums, TOTAL_ROW, "energy_kwh"),
           cost = cost_of(sums, TOTAL_ROW, prices);

    totals->detail = true;
    table_put_integer(totals, jobs);
    table_put_integer(totals, users);
    table_put_real(totals, cpu_hours);
    table_put_real(totals, gpu_hours);
    table_put_real(totals, energy_kwh);
    table_put_real(totals, cost);
    if (jobs)
        document_text(
            doc, "In all: %s%s%s, %s CPU hours, %s GPU hours%s%s.", count_of(arena, jobs, "job"),
            known(users) ? " of " : "", known(users) ? count_of(arena, users, "user") : "",
            report_hours(arena, cpu_hours), report_hours(arena, gpu_hours),
            energy_kwh > 0 ? arena_printf(arena, ", %s kWh", real_format(arena, energy_kwh, 1))
                           : "",
            isnan(cost) ? ""
                        : arena_printf(arena, ", at a cost of %s%s%s", real_format(arena, cost, 2),
                                       prices->currency ? " " : "",
                                       prices->currency ? prices->currency : ""));
}

static void note_gaps(struct document *doc, const struct table *sums)
{
    int64_t without_cpu_hours = table_integer(sums, TOTAL_ROW, "jobs_without_cpu_hours"),
            without_gpu_hours = table_integer(sums, TOTAL_ROW, "jobs_without_gpu_hours"),
            without_energy = table_integer(sums, TOTAL_ROW, "jobs_without_energy");
    double unpriced_hours = table_real(sums, TOTAL_ROW, "unpriced_gpu_hours");

    if (without_cpu_hours)
        document_note(doc, "The CPU hours of %s are not recorded, and are left out.",
                      count_of(doc->arena, without_cpu_hours, "job"));
    if (without_gpu_hours)
        document_note(doc, "The GPU hours of %s are not recorded, and are left out.",
                      count_of(doc->arena, without_gpu_hours, "job"));
    if (without_energy && table_real(sums, TOTAL_ROW, "energy_kwh") > 0)
        document_note(doc, "The energy of %s is not recorded, and is left out.",
                      count_of(doc->arena, without_energy, "job"));
    if (unpriced_hours > 0)
        document_note(
            doc, "The cost leaves out %s GPU hours of jobs with a type of GPU that has no price.",
            report_hours(doc->arena, unpriced_hours));
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct table *sums;
    struct prices prices = read_prices(request->arena, request->config);
    const char *by = args_text(&request->args, "by");
    bool cpu = args_switch(&request->args, "cpu");
    struct history *history;

    doc->title = arena_printf(request->arena, "Usage by %s", report_key_words(by));
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0)
        return -1;
    definitions_add(history->definitions, "commands/reports/usage_parts.sql");
    if (history_table(history, "commands/reports/usage.sql",
                      BINDINGS(BIND_TEXT("by", by), BIND_BOOLEAN("cpu", cpu),
                               BIND_BOOLEAN("priced", prices.any),
                               BIND_TEXT("rows", text_equal(by, "month")      ? "month_parts"
                                                 : text_equal(by, "gpu-type") ? "gpu_type_parts"
                                                                              : "whole_parts"),
                               BIND_REAL("gpu_price", prices.gpu_hour),
                               BIND_LIST("priced_types", &prices.types),
                               BIND_LIST("gpu_prices", &prices.type_prices)),
                      &sums, err) < 0)
        return -1;
    add_usage(doc, sums, by, cpu, &prices);
    add_totals(doc, sums, &prices);
    note_gaps(doc, sums);
    return 0;
}

const struct command report_usage_command = {
    .name = "report usage",
    .topic = TOPIC_HISTORY,
    .summary = "jobs, CPU hours and GPU hours",
    .description = "Counts jobs of every state and length, and the hours that they held within the "
                   "window: the last 30 days unless you name another. It adds energy where the "
                   "scheduler recorded it, and cost if the configuration has prices.",
    .params =
        (const struct param[]){
            {"by", PARAM_CHOICE, .choices = "user,account,partition,qos,gpu-type,month",
             .fallback = "user", .help = "what to group the jobs by"},
            {"cpu", PARAM_SWITCH, .help = "order and chart by CPU hours, not GPU hours"},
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

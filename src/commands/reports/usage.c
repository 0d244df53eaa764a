/* Who used what: jobs and hours, clipped to the window as sreport does. */
#include "base/text.h"
#include "commands/reports/table_chart.h"
#include "commands/reports/usage_sums.h"

#include <math.h>

enum { DEFAULT_DAYS = 30, MOST_SERIES = 6, MOST_CHARTED_PERIODS = 62 };

static int read_keys(const struct request *request, text_list *keys, struct error *err)
{
    struct arena *arena = request->arena;
    text_list choices = text_split(arena, USAGE_KEYS, ',');

    *keys = text_split(arena, text_replace(arena, args_text(&request->args, "by"), "_", "-"), ',');
    VECTOR_EACH (key, *keys) {
        if (!text_in_list(USAGE_KEYS, *key))
            return error_usage(err, "--by takes %s, not '%s'%s", text_join(arena, &choices, ", "),
                               *key, text_suggest(arena, *key, &choices));
    }
    if (!keys->count || keys->count > USAGE_MOST_KEYS)
        return error_usage(err, "--by takes one key or two, such as account,user");
    if (keys->count > 1 && text_equal(keys->items[0], keys->items[1]))
        return error_usage(err, "--by names %s twice", keys->items[0]);
    if (keys->count > 1 && usage_key_is_period(keys->items[0]) &&
        usage_key_is_period(keys->items[1]))
        return error_usage(err, "--by takes only one of day, week, month, quarter and year");
    return 0;
}

/* The values of a key, with their hours. */
struct share {
    const char *name;
    double hours;
    size_t place; /* in the chart */
};

typedef VECTOR(struct share *) share_list;

static int compare_hours(const void *a, const void *b)
{
    const struct share *first = *(struct share *const *)a, *second = *(struct share *const *)b;

    return first->hours != second->hours ? (first->hours < second->hours ? 1 : -1)
                                         : text_compare(first->name, second->name);
}

static int compare_names(const void *a, const void *b)
{
    return text_compare((*(struct share *const *)a)->name, (*(struct share *const *)b)->name);
}

static share_list rank_key(const struct table *usage, size_t key, const char *hours,
                           struct map *by_name)
{
    share_list shares = {0};

    for (size_t row = 0; row < table_rows(usage); row++) {
        const char *name = table_cell(usage, row, key).text;
        void **share = map_place(usage->arena, by_name, name);

        if (!*share) {
            *VECTOR_PUSH(usage->arena, shares) = *share = ARENA_NEW(usage->arena, struct share);
            ((struct share *)*share)->name = name;
        }
        ((struct share *)*share)->hours += fmax(table_real(usage, row, hours), 0);
    }
    VECTOR_SORT(shares,
                usage_key_is_period(usage->columns[key].name) ? compare_names : compare_hours);
    for (size_t i = 0; i < shares.count; i++)
        shares.items[i]->place = i;
    return shares;
}

/* A bar for each period, or else each value of the first key, split by the other key. */
static void chart_two_keys(struct document *doc, const struct table *usage, const text_list *keys,
                           bool cpu)
{
    bool gpus = !cpu && table_sum(usage, "gpu_hours") > 0;
    const char *hours = gpus ? "gpu_hours" : "cpu_hours", *what = gpus ? "GPU hours" : "CPU hours";
    size_t bar_key = usage_key_is_period(keys->items[1]), part_key = !bar_key;
    struct map bars_by_name = {0}, parts_by_name = {0};
    share_list bars = rank_key(usage, bar_key, hours, &bars_by_name);
    share_list parts = rank_key(usage, part_key, hours, &parts_by_name);
    bool over_time = usage_key_is_period(keys->items[bar_key]);
    /* The few largest of many would be slivers of their own bars. */
    size_t named = over_time || parts.count <= MOST_SERIES + 1 ? MOST_SERIES : 0;
    struct chart *chart;

    if (!(table_sum(usage, hours) > 0) || (over_time && bars.count > MOST_CHARTED_PERIODS))
        return;
    chart = document_chart(
        doc, "usage",
        arena_printf(doc->arena, "%s by %s%s%s", what, report_key_words(keys->items[bar_key]),
                     named ? " and " : "", named ? report_key_words(keys->items[part_key]) : ""),
        named ? CHART_STACKED_BAR : CHART_BAR);
    chart->y = (struct axis){.label = what, .from_zero = true};
    for (size_t part = 0; part < parts.count && part <= named; part++) {
        struct series *series =
            chart_add_series(chart, !named ? what
                                    : part == named && parts.count > named + 1
                                        ? "others"
                                        : report_category(parts.items[part]->name));

        for (size_t bar = 0; bar < bars.count && (over_time || bar < CHART_MOST_CATEGORIES); bar++)
            chart_add_point(chart, series,
                            chart_category(chart, report_category(bars.items[bar]->name)), 0);
    }
    for (size_t row = 0; row < table_rows(usage); row++) {
        const struct share *bar = map_get(&bars_by_name, table_cell(usage, row, bar_key).text);
        const struct share *part = map_get(&parts_by_name, table_cell(usage, row, part_key).text);
        struct series *series = chart->series.items[part->place < named ? part->place : named];

        if (bar->place < series->points.count)
            series->points.items[bar->place].y += fmax(table_real(usage, row, hours), 0);
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    bool cpu = args_switch(&request->args, "cpu");
    struct history *history;
    struct table *sums, *usage;
    text_list keys;

    if (read_keys(request, &keys, err) < 0)
        return -1;
    doc->title = arena_printf(request->arena, "Usage by %s%s%s", report_key_words(keys.items[0]),
                              keys.count > 1 ? " and " : "",
                              keys.count > 1 ? report_key_words(keys.items[1]) : "");
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0 ||
        usage_read(history, &keys, cpu, &sums, err) < 0)
        return -1;
    usage = document_add_table(doc, usage_table(sums, "usage", &keys));
    if (keys.count > 1)
        chart_two_keys(doc, usage, &keys, cpu);
    else if (!usage_key_is_period(keys.items[0]))
        report_hours_chart(doc, usage, report_key_words(keys.items[0]), cpu, CHART_MOST_CATEGORIES);
    else if (text_equal(keys.items[0], "month") || table_rows(usage) <= MOST_CHARTED_PERIODS)
        report_hours_chart(doc, usage, keys.items[0], cpu, 0);
    usage_add_totals(doc, history, sums);
    if (table_integer(sums, USAGE_TOTAL_ROW, "jobs"))
        document_text(doc, "In all: %s.", usage_describe(history, sums));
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
            {"by", PARAM_LIST, "KEY[,KEY]", .fallback = "user", .choices = USAGE_KEYS,
             .help = "group by one or two of these"},
            {"cpu", PARAM_SWITCH, .help = "order and chart by CPU hours, not GPU hours"},
            {0},
        },
    .groups = REPORT_PARAM_GROUPS,
    .examples = EXAMPLES(
        {"report usage", "each user's last 30 days"},
        {"report usage --by month --all", "the trend"},
        {"report usage --by account,user --period 'last month' -o usage.csv", "for a spreadsheet"}),
    .is_view = true,
    .build = build,
};

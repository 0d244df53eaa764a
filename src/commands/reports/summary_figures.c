#include "commands/reports/summary_figures.h"

#include "assess/waste/findings.h"
#include "base/text.h"
#include "commands/reports/usage_sums.h"
#include "request/waste_rules.h"

#include <math.h>

enum { MOST_PERIODS = 100 };
#define MOST_MISSING_SHARE 0.02
#define MOST_MEASURED_CHANGE_PCT 5

const struct figure_kind figure_kinds[FIGURE_COUNT] = {
    [FIGURE_GPU_HOURS] = {"gpu_hours", "GPU hours", "GPU hours", IN_NUMBERS, true, 1},
    [FIGURE_CPU_HOURS] = {"cpu_hours", "CPU hours", "CPU hours", IN_NUMBERS, true, 10},
    [FIGURE_COST] = {"cost", "Cost", "The cost", IN_NUMBERS, true, 0},
    [FIGURE_JOBS] = {"jobs", "Jobs", "The number of jobs", IN_NUMBERS, true, 10},
    [FIGURE_USERS] = {"users", "Active users", "The number of active users", IN_NUMBERS, true, 3},
    [FIGURE_NEW_USERS] = {"new_users", "New users", "The number of new users", IN_NUMBERS, true, 0},
    [FIGURE_GPUS_HELD] = {"gpus_held", "GPUs held, on average", "The mean number of GPUs held",
                          IN_NUMBERS, false, 0},
    [FIGURE_HELD_PCT] = {"held_pct", "Share of GPUs held", "The share of GPUs held", IN_PERCENT,
                         false, 0},
    [FIGURE_USED_PCT] = {"used_pct", "Utilisation of held GPUs", "The utilisation of held GPUs",
                         IN_PERCENT, false, 3},
    [FIGURE_GPUS_DOWN] = {"gpus_down", "GPUs out of service, on average",
                          "The mean number of GPUs out of service", IN_NUMBERS, false, 1},
    [FIGURE_MEDIAN_WAIT] = {"median_wait_h", "Median wait", "The median wait", IN_HOURS_WAITED,
                            false, 0.25},
    [FIGURE_P90_WAIT] = {"p90_wait_h", "Nine in ten jobs started within",
                         "The wait of the unluckiest tenth of jobs", IN_HOURS_WAITED, false, 1},
    [FIGURE_WASTED] = {"wasted_gpu_hours", "Wasted GPU hours", "Wasted GPU hours", IN_NUMBERS, true,
                       10},
    [FIGURE_FAILED_JOBS] = {"failed_jobs", "Failed jobs", "The number of failed jobs", IN_NUMBERS,
                            true, 0},
    [FIGURE_FAILED_PCT] = {"failed_pct", "Share of jobs that failed",
                           "The share of jobs that failed", IN_PERCENT, false, 2},
    [FIGURE_FAILED_HOURS] = {"failed_gpu_hours", "GPU hours in failed jobs",
                             "GPU hours in failed jobs", IN_NUMBERS, true, 0},
    [FIGURE_BUDGETS_AT_RISK] = {"budgets_at_risk", "Budgets at risk now",
                                "The number of budgets at risk", IN_NUMBERS, false, 0},
};

static void take_columns(struct period_figures *figures, const struct table *table)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (table_find_column(table, figure_kinds[figure].name) >= 0)
            figures->of[figure] = table_real(table, 0, figure_kinds[figure].name);
    }
}

/* A scheduler's record has exact ends. Those of a file are only its first and last job, and a few
 * quiet days beside them are no more a gap than they would be between them. */
static bool covers_window(const struct history *history)
{
    int64_t span_s = history->window.until - history->window.since;
    int64_t missing_s = span_s - windows_seconds(&history->coverage->spans, history->window);
    bool is_fed = (history->store && history->store->fetched.count) ||
                  history->asked.since != history->asked.until;

    return (double)missing_s <= MOST_MISSING_SHARE * (double)span_s ||
           (!is_fed && missing_s <= COVERAGE_LEAST_GAP_DAYS * DAY_S && 2 * missing_s < span_s);
}

/* Without a measurement, no waste is found and none is known. */
static int read_waste(const struct request *request, struct history *history,
                      struct period_figures *figures, struct error *err)
{
    struct waste_policy policy;
    struct waste waste = {
        history, &policy, request->now, UNKNOWN, UNKNOWN, .skips_harm = true, .skips_tables = true};

    if (request_waste_policy(request, false, &policy, err) < 0)
        return -1;
    waste_policy_keep_gpu_rules(&policy);
    if (waste_find(request->arena, &waste, err) < 0)
        return -1;
    figures->measured_pct = waste.coverage.measured_gpu_pct;
    if (!(figures->measured_pct > 0))
        return 0;
    figures->of[FIGURE_WASTED] = 0;
    VECTOR_EACH (person, waste.judged_people)
        figures->of[FIGURE_WASTED] += waste_of_person(*person).wasted_gpu_hours;
    return 0;
}

int figures_read(const struct request *request, struct history *history,
                 struct period_figures *figures, struct error *err)
{
    const struct gpu_hours *gpus = &figures->timeline.all.whole;
    text_list keys = text_split(request->arena, "account", ',');
    struct table *jobs;

    *figures = (struct period_figures){history->window, covers_window(history),
                                       .currency = history->prices->currency};
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        figures->of[figure] = NAN;
    if (!history->coverage->spans.count)
        return 0;
    if (usage_read(history, &keys, false, &figures->accounts, err) < 0 ||
        gpu_timeline_read(history, MOST_PERIODS, &figures->timeline, err) < 0)
        return -1;
    take_columns(figures, figures->accounts);
    figures->of[FIGURE_GPUS_HELD] = gpu_mean(gpus, GPUS_HELD);
    figures->of[FIGURE_HELD_PCT] = gpu_held_pct(gpus);
    figures->of[FIGURE_USED_PCT] = report_percent(gpus->of[GPUS_USED], gpus->of[GPUS_MEASURED]);
    figures->of[FIGURE_GPUS_DOWN] = gpu_mean(gpus, GPUS_DOWN);
    if (args_switch(&request->args, "brief"))
        return 0;
    if (history_table(history, "commands/reports/summary_jobs.sql", NULL, &jobs, err) < 0)
        return -1;
    take_columns(figures, jobs);
    return figures->of[FIGURE_GPU_HOURS] > 0 ? read_waste(request, history, figures, err) : 0;
}

/* In the period in which the history begins, everybody would be new. */
static void count_new_users(const struct table *firsts, struct period_figures *figures)
{
    int64_t beginning = table_integer(firsts, 0, "first_time");

    if (!figures->accounts || !known(beginning) || beginning >= figures->window.since)
        return;
    for (size_t row = 1; row < table_rows(firsts); row++) {
        int64_t first_time = table_integer(firsts, row, "first_time");

        if (first_time >= figures->window.since && first_time < figures->window.until)
            *VECTOR_PUSH(firsts->arena, figures->new_users) = table_text(firsts, row, "user");
    }
    figures->of[FIGURE_NEW_USERS] = (double)figures->new_users.count;
}

int figures_count_new_users(struct history *history, struct period_figures *current,
                            struct period_figures *previous, struct error *err)
{
    struct table *firsts;

    if (history->asked.since != history->asked.until) /* it has only the period's own jobs */
        return 0;
    if (history_table(history, "commands/reports/summary_users.sql",
                      BINDINGS(BIND_TIME("since", previous->window.since)), &firsts, err) < 0)
        return -1;
    count_new_users(firsts, current);
    count_new_users(firsts, previous);
    return 0;
}

bool figure_is_comparable(const struct period_figures *current,
                          const struct period_figures *previous, enum figure figure)
{
    /* Less waste is found where less is measured, as while jobs still run. */
    if (figure == FIGURE_WASTED &&
        fabs(current->measured_pct - previous->measured_pct) > MOST_MEASURED_CHANGE_PCT)
        return false;
    return !figure_kinds[figure].is_sum || (current->is_covered && previous->is_covered);
}

double figure_change_pct(const struct period_figures *current,
                         const struct period_figures *previous, enum figure figure)
{
    if (!figure_is_comparable(current, previous, figure))
        return NAN;
    if (current->of[figure] == 0 && previous->of[figure] == 0)
        return 0;
    return report_percent(current->of[figure] - previous->of[figure], previous->of[figure]);
}

const char *figure_text(struct arena *arena, enum figure figure, double amount)
{
    if (isnan(amount))
        return NULL;
    if (figure_kinds[figure].unit == IN_HOURS_WAITED)
        return duration_format(arena, llround(amount * (double)HOUR_S));
    if (figure_kinds[figure].unit == IN_PERCENT)
        return arena_printf(arena, "%.1f%%", amount);
    return real_format(arena, amount, amount < 100 && llround(10 * amount) % 10);
}

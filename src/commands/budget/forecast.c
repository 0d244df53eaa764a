#include "commands/budget/forecast.h"

#include "base/clock.h"
#include "base/text.h"
#include "placement/quota_caps.h"
#include "query/prices.h"
#include "store/partial_spans.h"

#include <math.h>
#include <sys/param.h>

#define RISK_HORIZON_S (91 * DAY_S)
#define LEAST_BURN_SPAN_S DAY_S
#define SOON_S (30 * DAY_S)
#define FARTHEST_FORECAST_S (10 * 365 * DAY_S)

/* Whether the scheduler hid some people's jobs in the time that tells of the budget. */
static bool lacks_jobs(const struct budgets *budgets, const struct budget *budget)
{
    const struct history *history = budgets->history;
    int64_t since = budgets->request->now - BURN_DAYS * DAY_S;

    if (!history->store)
        return history->is_partial;
    return partial_spans_notes(budgets->request->arena, history->store, history->filter.cluster,
                               budget->quota ? since : MIN(since, budget->from), UNKNOWN)
        .count;
}

bool budget_has_history(const struct budgets *budgets, const struct budget *budget)
{
    const struct history *history = budgets->history;

    return history && budget_is_within(budgets->request->arena, budget, history->scope) &&
           (!budget->is_money || history->prices->any) && !lacks_jobs(budgets, budget);
}

struct window budget_window(const struct budgets *budgets, const struct budget *budget)
{
    int64_t end = budgets->request->now + 1;

    return (struct window){budget->from, MIN(known_or(budget->until, end), end)};
}

static void note(struct budgets *budgets, const struct budget *budget, const char *clause)
{
    struct arena *arena = budgets->request->arena;

    *VECTOR_PUSH(arena, budgets->notes) =
        arena_printf(arena, "The budget of %s: %s.", budget_holder(arena, budget), clause);
}

/* Without a store, the history holds only what the scheduler was just asked for. */
static bool was_asked_for(const struct history *history, struct window window)
{
    return history->asked.since == history->asked.until ||
           (history->asked.since <= window.since && history->asked.until >= window.until);
}

/* The first run of the history; UNKNOWN if only a query could tell. */
static int64_t first_stored(const struct history *history)
{
    int64_t first = INT64_MAX;

    for (size_t i = 0; history->store && i < history->store->tables[STORE_RUNS].count; i++)
        first =
            MIN(first, known_or(history->store->tables[STORE_RUNS].items[i].first_time, INT64_MAX));
    return first == INT64_MAX ? UNKNOWN : first;
}

/* Budgets of one period share a query. */
static int find_used(struct budgets *budgets, struct error *err)
{
    struct arena *arena = budgets->request->arena;
    VECTOR(struct spending) periods = {0};

    VECTOR_EACH (budget, budgets->list) {
        struct window window = budget_window(budgets, budget);
        struct spending *spending = NULL;

        if (budget->quota && isnan(budget->used))
            note(budgets, budget, "the scheduler is not set up to count its use");
        if (budget->quota)
            continue;
        if (!budget_has_history(budgets, budget) || !was_asked_for(budgets->history, window)) {
            note(budgets, budget,
                 budget->is_money && budgets->history && !budgets->history->prices->any
                     ? "its use is not known, as the configuration has no prices"
                     : "its use is not known without a store that has all its jobs");
            continue;
        }
        budget->used = 0;
        if (window.since >= window.until)
            continue;
        VECTOR_EACH (other, periods) {
            if (other->window.since == window.since && other->window.until == window.until)
                spending = other;
        }
        if (!spending) {
            spending = VECTOR_PUSH(arena, periods);
            if (spending_read(budgets, NULL, window, UNKNOWN, spending, NULL, err) < 0)
                return -1;
        }
        spending_add(budgets, budget, spending, &budget->used, 1);
        if (known(window.since) &&
            first_stored(budgets->history) > window.since + COVERAGE_LEAST_GAP_DAYS * DAY_S)
            note(budgets, budget,
                 time_format_as(
                     arena, first_stored(budgets->history),
                     "the history begins only on %Y-%m-%d, and any use before that is missing"));
    }
    return 0;
}

static int find_burn(struct budgets *budgets, struct error *err)
{
    int64_t now = budgets->request->now;
    struct window window = {now - BURN_DAYS * DAY_S, now + 1};
    const struct coverage *coverage;
    struct spending recent;
    int64_t covered_s;

    if (spending_read(budgets, NULL, window, UNKNOWN, &recent, &coverage, err) < 0)
        return -1;
    covered_s = windows_seconds(&coverage->spans, (struct window){window.since, now});
    if (covered_s < LEAST_BURN_SPAN_S) {
        *VECTOR_PUSH(budgets->request->arena, budgets->notes) =
            "The history has less than a day of the last two weeks, so burn rates are not known.";
        return 0;
    }
    if (coverage_extent(coverage).until < now - DAY_S)
        *VECTOR_PUSH(budgets->request->arena, budgets->notes) = time_format_as(
            budgets->request->arena, coverage_extent(coverage).until,
            "The history ends on %Y-%m-%d, and what it tells of budgets ends there too.");
    VECTOR_EACH (budget, budgets->list) {
        double amount = 0;

        if (!budget_has_history(budgets, budget))
            continue;
        spending_add(budgets, budget, &recent, &amount, 1);
        budget->per_day = amount * (double)DAY_S / (double)covered_s;
    }
    return 0;
}

/* The cost of a job's hour at today's prices; NAN if none is set. Each kind of job is asked for
 * once. */
static int price_job(const struct budgets *budgets, const struct job *job, struct map *kinds,
                     double *price, struct error *err)
{
    struct arena *arena = budgets->request->arena;
    const char *type = job->gpu_types.count ? job->gpu_types.items[0].type : NULL;
    void **prices = map_place(arena, kinds, type);
    struct table *row = *prices;

    if (!row &&
        history_table(budgets->history, "commands/budget/present_prices.sql",
                      BINDINGS(BIND_TEXT("type", type), BIND_TIME("now", budgets->request->now)),
                      &row, err) < 0)
        return -1;
    *prices = row;
    *price = fmax(table_real(row, 0, "cpu_hour"), 0) * (double)known_or(job->cpus, 0) +
             fmax(table_real(row, 0, "gpu_hour"), 0) * (double)known_or(job->gpus, 0);
    return 0;
}

/* A job without a time limit commits nothing that can be counted. */
static double hours_to_come(const struct job *job, int64_t now)
{
    int64_t seconds = job->phase == JOB_WAITING ? known_product(job->time_limit_s, job->tasks)
                                                : known_sum(job->end_time, -now);

    return (double)MAX(seconds, 0) / (double)HOUR_S;
}

static int find_committed(const struct budgets *budgets, struct budget *budget, struct map *prices,
                          struct error *err)
{
    const struct snapshot *snapshot = budgets->snapshot;
    struct map accounts = budget_account_set(budgets->request->arena, budget);

    if (!(snapshot->parts & SNAPSHOT_JOBS) ||
        (budget->is_money && !budget_has_history(budgets, budget)) ||
        (known(budget->until) && budget->until <= snapshot->time))
        return 0;
    budget->running = budget->waiting = 0;
    VECTOR_EACH (job, snapshot->jobs) {
        const struct expense kind = {0, job->account, job->user, job->qos, job->partition};
        double each_hour;

        if ((job->phase != JOB_HOLDING && job->phase != JOB_WAITING) ||
            !budget_counts(budgets, budget, &accounts, &kind))
            continue;
        each_hour = job_amount(&snapshot->policy, job, budget->unit,
                               budget->quota ? budget->quota->name : NULL);
        if (budget->is_money && price_job(budgets, job, prices, &each_hour, err) < 0)
            return -1;
        *(job->phase == JOB_WAITING ? &budget->waiting : &budget->running) +=
            each_hour * budget_weight(budgets, budget, job->qos) *
            hours_to_come(job, snapshot->time);
    }
    /* The scheduler's own count includes the jobs that it hides. */
    if (budget->quota && text_in_list(snapshot->policy.private_data, "jobs"))
        budget->running = fmax(budget->running, (double)budget->quota->running / (double)MINUTE_S);
    if (text_in_list(snapshot->policy.private_data, "jobs") &&
        !budget_is_within(budgets->request->arena, budget, budgets->request->scope))
        budget->waiting = NAN;
    return 0;
}

/* Use that decays tends towards this, where the burn only makes up for the decay. */
static double steady_use(const struct budget *budget)
{
    return budget->per_day / (double)DAY_S * (double)budget->half_life_s / log(2);
}

double budget_used_at(const struct budget *budget, int64_t now, int64_t time)
{
    double seconds = (double)MAX(time - MAX(now, budget->from), 0);

    if (!budget->half_life_s)
        return budget->used + budget->per_day * seconds / (double)DAY_S;
    return steady_use(budget) +
           (budget->used - steady_use(budget)) * exp2(-seconds / (double)budget->half_life_s);
}

static int64_t forecast_end(const struct budget *budget, int64_t now)
{
    double seconds = (budget->limit - budget->used) / budget->per_day * (double)DAY_S;
    int64_t end;

    if (budget->used >= budget->limit)
        return now;
    if (budget->half_life_s)
        seconds = steady_use(budget) <= budget->limit
                      ? NAN
                      : (double)budget->half_life_s * log2((steady_use(budget) - budget->used) /
                                                           (steady_use(budget) - budget->limit));
    if (!(seconds < (double)FARTHEST_FORECAST_S))
        return UNKNOWN;
    end = MAX(now, budget->from) + llround(seconds);
    return end < known_or(budget->until, INT64_MAX) ? end : UNKNOWN;
}

/* When a configured budget that is spent ran out. */
static int find_past_end(const struct budgets *budgets, struct budget *budget, struct error *err)
{
    struct window window = budget_window(budgets, budget);
    struct spending days;
    double *sums, left = budget->limit;
    size_t count;

    window.since = known_or(window.since, first_stored(budgets->history));
    if (!known(window.since) || window.since >= window.until ||
        window.until - window.since > FARTHEST_FORECAST_S)
        return 0;
    count = (size_t)((window.until - window.since) / DAY_S + 1);
    sums = ARENA_ARRAY(budgets->request->arena, double, count);
    if (spending_read(budgets, budget, window, DAY_S, &days, NULL, err) < 0)
        return -1;
    spending_add(budgets, budget, &days, sums, count);
    for (size_t day = 0; day < count; day++) {
        if (sums[day] > 0 && sums[day] >= left) {
            budget->runs_out =
                MIN(window.since + llround(((double)day + left / sums[day]) * (double)DAY_S),
                    window.until - 1);
            break;
        }
        left -= sums[day];
    }
    return 0;
}

static int compare_budgets(const void *left, const void *right)
{
    const struct budget *a = left, *b = right;
    int order = integer_compare(known_or(a->runs_out, INT64_MAX), known_or(b->runs_out, INT64_MAX));

    order = order ? order : text_compare(a->account, b->account);
    order = order ? order : text_compare(a->qos, b->qos);
    order = order ? order : text_compare(b->user, a->user);
    return order ? order : text_compare(b->resource, a->resource);
}

int budgets_forecast(struct budgets *budgets, struct error *err)
{
    enum { MOST_ENDS_LOOKED_UP = 3 };
    struct map prices = {0};
    size_t looked_up = 0;

    if (!budgets->list.count)
        return 0;
    if (find_used(budgets, err) < 0 || (budgets->history && find_burn(budgets, err) < 0))
        return -1;
    VECTOR_EACH (budget, budgets->list) {
        if (!budget->quota && budget->used == 0 && !(budget->per_day > 0))
            note(budgets, budget, "no job of its account has used any of it");
        budget->runs_out = forecast_end(budget, budgets->request->now);
        if (budgets->snapshot && find_committed(budgets, budget, &prices, err) < 0)
            return -1;
        if (!budget->quota && budget->used >= budget->limit && looked_up++ < MOST_ENDS_LOOKED_UP &&
            find_past_end(budgets, budget, err) < 0)
            return -1;
    }
    VECTOR_SORT(budgets->list, compare_budgets);
    return 0;
}

int budgets_read(struct request *request, struct history *history, const char *accounts,
                 struct budgets *budgets, struct error *err)
{
    *budgets = (struct budgets){request, history};
    budgets_ask_scheduler(budgets);
    return budgets_find(budgets, accounts, err) < 0 ? -1 : budgets_forecast(budgets, err);
}

bool budget_is_at_risk(const struct budget *budget, int64_t now)
{
    return known(budget->runs_out) &&
           (known(budget->until) ? budget->until > now : budget->runs_out < now + RISK_HORIZON_S);
}

bool budget_ends_soon(const struct budget *budget, int64_t now)
{
    return budget_is_at_risk(budget, now) && budget->runs_out < now + SOON_S;
}

#include "commands/budget/budget_details.h"

#include "base/text.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>

/* A budget without a start is followed back this far, and one without an end forwards. */
#define USUAL_REACH_S (60 * DAY_S)
enum { MOST_STEPS = 120, FORECAST_POINTS = 24 };

static const struct column columns[] = {
    {"budget", COLUMN_TEXT, 0, "whose budget it is"},
    {"resource", COLUMN_TEXT, 0, "what it is in"},
    {"user", COLUMN_TEXT, 0, "who spent of it"},
    {"used", COLUMN_NUMBER, 0,
     "how much; of a QoS's budget, only what the history has of the charted time"},
    {"share_pct", COLUMN_PERCENT, 0, "their share"},
};

struct spender {
    const char *user;
    double used;
};

struct tally_by_user {
    struct arena *arena;
    VECTOR(struct spender *) spenders;
    struct map by_user;
    double total;
};

struct table *spenders_table(struct arena *arena)
{
    return REPORT_TABLE(arena, "spenders", columns);
}

static void charge(struct tally_by_user *tally, const char *user, double amount)
{
    void **spender = amount > 0 ? map_place(tally->arena, &tally->by_user, user) : NULL;

    if (!spender)
        return;
    if (!*spender)
        *VECTOR_PUSH(tally->arena, tally->spenders) = *spender =
            ARENA_NEW(tally->arena, struct spender);
    *(struct spender *)*spender =
        (struct spender){user, ((struct spender *)*spender)->used + amount};
    tally->total += amount;
}

static int compare_spenders(const void *left, const void *right)
{
    const struct spender *a = *(struct spender *const *)left, *b = *(struct spender *const *)right;

    return a->used != b->used ? (a->used < b->used ? 1 : -1) : text_compare(a->user, b->user);
}

/* The scheduler counts each user's part of an account's budget itself, with the same decay. */
static void add_spenders(const struct budgets *budgets, const struct budget *budget,
                         const struct spending *spending, struct table *table)
{
    struct tally_by_user tally = {table->arena};
    struct map accounts = budget_account_set(table->arena, budget);

    if (budget->quota && budget->account) {
        VECTOR_EACH (part, budgets->snapshot->policy.quotas.spending) {
            if (part->unit == budget->unit && text_equal(part->name, budget->quota->name) &&
                budget_counts(
                    budgets, budget, &accounts,
                    &(struct expense){0, part->account, part->user, NULL, part->partition}))
                charge(&tally, part->user, (double)part->used / (double)MINUTE_S);
        }
    } else {
        VECTOR_EACH (expense, spending->expenses) {
            if (budget_counts(budgets, budget, &accounts, expense))
                charge(&tally, expense->user, expense_amount(budgets, budget, expense));
        }
    }
    VECTOR_SORT(tally.spenders, compare_spenders);
    VECTOR_EACH (spender, tally.spenders) {
        table_put_text(table, budget_holder(table->arena, budget));
        table_put_text(table, budget->resource);
        table_put_text(table, (*spender)->user);
        table_put_real(table, (*spender)->used);
        table_put_real(table, report_percent((*spender)->used, tally.total));
    }
}

/* Works back from what is used now, as the scheduler's count has no past. */
static void plot_past(struct chart *chart, const struct budget *budget, struct window window,
                      int64_t step_s, const double *sums, size_t steps)
{
    struct series *series = chart_add_series(chart, "left");
    double *used = ARENA_ARRAY(chart->arena, double, steps + 1);

    used[steps] = budget->used;
    for (size_t i = steps; i--;) {
        double seconds = (double)MIN(step_s, window.until - window.since - (int64_t)i * step_s);

        used[i] = fmax(used[i + 1] - sums[i], 0) *
                  (budget->half_life_s ? exp2(seconds / (double)budget->half_life_s) : 1);
    }
    for (size_t i = 0; i <= steps; i++)
        chart_add_point(chart, series,
                        (double)MIN(window.since + (int64_t)i * step_s, window.until),
                        budget->limit - used[i]);
}

static void plot_future(struct chart *chart, const struct budget *budget, int64_t now)
{
    int64_t end = known_or(budget->runs_out, known_or(budget->until, now + USUAL_REACH_S));
    struct series *series;

    if (end <= now || isnan(budget->per_day) || budget->used >= budget->limit)
        return;
    series = chart_add_series(chart, "at the recent rate");
    for (int64_t i = 0; i <= FORECAST_POINTS; i++) {
        int64_t time = now + (end - now) * i / FORECAST_POINTS;

        chart_add_point(chart, series, (double)time,
                        fmax(budget->limit - budget_used_at(budget, now, time), 0));
    }
}

int budget_add_details(const struct budgets *budgets, const struct budget *budget,
                       struct table *spenders, struct document *doc, struct error *err)
{
    struct arena *arena = budgets->request->arena;
    struct window window = budget_window(budgets, budget);
    struct spending spending = {0};
    const struct coverage *coverage = NULL;
    struct chart *chart;
    int64_t step_s;
    double *sums;
    size_t steps;

    if (isnan(budget->used) || !budget_is_within(arena, budget, budgets->request->scope))
        return 0;
    /* Undoing a decay doubles any error with each half-life. */
    if (budget->half_life_s)
        window.since = MAX(window.since, window.until - 2 * budget->half_life_s);
    if (!known(window.since) && !budget->quota && spenders && budget_has_history(budgets, budget)) {
        if (spending_read(budgets, budget, window, UNKNOWN, &spending, NULL, err) < 0)
            return -1;
        add_spenders(budgets, budget, &spending, spenders);
        spenders = NULL;
    }
    window.since = known_or(window.since, window.until - USUAL_REACH_S);
    step_s = ((window.until - window.since) / MOST_STEPS / HOUR_S + 1) * HOUR_S;
    if (window.since < window.until && budget_has_history(budgets, budget) &&
        (doc || !budget->quota || budget->qos) &&
        spending_read(budgets, budget, window, step_s, &spending,
                      doc && budget->quota ? &coverage : NULL, err) < 0)
        return -1;
    if (spenders)
        add_spenders(budgets, budget, &spending, spenders);
    if (!doc || !spending.expenses.count || (budget->used == 0 && !(budget->per_day > 0)))
        return 0;
    steps = (size_t)((window.until - window.since + step_s - 1) / step_s);
    sums = ARENA_ARRAY(arena, double, steps);
    spending_add(budgets, budget, &spending, sums, steps);
    /* What the scheduler counted before the history began cannot be drawn. */
    for (; coverage && steps > 1 && window.since + step_s <= coverage_extent(coverage).since;
         steps--, sums++)
        window.since += step_s;
    chart = document_chart(
        doc, "burn_down",
        arena_printf(arena, "What is left of the budget of %s", budget_holder(arena, budget)),
        CHART_LINE);
    chart->x.scale = AXIS_TIME;
    chart->y = (struct axis){.label = budget_unit_words(budgets, budget), .from_zero = true};
    plot_past(chart, budget, window, step_s, sums, steps);
    plot_future(chart, budget, budgets->request->now);
    return 0;
}

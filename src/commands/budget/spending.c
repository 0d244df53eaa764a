#include "commands/budget/spending.h"

#include "base/asset.h"
#include "base/text.h"

#include <math.h>

#define EACH_STEP                                                                                \
    "unnest(range((since_s - $first_s) // $step_s, (greatest(until_s - 1, since_s) - $first_s) " \
    "// $step_s + 1))"

/* NULL if a budget takes jobs of any account. */
static const char *accounts_of(const struct budgets *budgets, const struct budget *only,
                               bool *has_quota)
{
    struct arena *arena = budgets->request->arena;
    text_list accounts = {0};
    bool takes_any = false;

    VECTOR_EACH (budget, budgets->list) {
        if (only && budget != only)
            continue;
        *has_quota |= budget->quota != NULL;
        takes_any |= !budget->accounts;
        *VECTOR_PUSH(arena, accounts) = budget->accounts;
    }
    return takes_any ? NULL : text_join(arena, &accounts, ",");
}

static void take_rows(struct arena *arena, const struct table *rows, struct spending *spending)
{
    for (size_t row = 0; row < table_rows(rows); row++)
        *VECTOR_PUSH(arena, spending->expenses) = (struct expense){
            .step = table_integer(rows, row, "step"),
            .account = table_text(rows, row, "account"),
            .user = table_text(rows, row, "user"),
            .qos = table_text(rows, row, "qos"),
            .partition = table_text(rows, row, "partition"),
            .hours = {table_real(rows, row, "jobs"), table_real(rows, row, "nodes"),
                      table_real(rows, row, "cpus"), fmax(table_real(rows, row, "mem_bytes"), 0),
                      table_real(rows, row, "gpus"), .gpu_type = table_text(rows, row, "gpu_type")},
            .cost = table_real(rows, row, "cost"),
        };
}

int spending_read(const struct budgets *budgets, const struct budget *only, struct window window,
                  int64_t step_s, struct spending *spending, const struct coverage **coverage,
                  struct error *err)
{
    struct arena *arena = budgets->request->arena;
    struct history *history = budgets->history, before = *history;
    const char *sql = text_replace(arena, asset_text("commands/budget/spending.sql"), "THE_STEP",
                                   known(step_s) ? EACH_STEP : "0");
    bool in_full = false;
    struct table *rows;

    *spending = (struct spending){window};
    history->window = window;
    history->filter = (struct filter){.account = accounts_of(budgets, only, &in_full),
                                      .cluster = before.filter.cluster};
    if (history_select(history, err) < 0 ||
        (coverage && coverage_read(history, budgets->request->now, err) < 0) ||
        history_query(history, arena, sql,
                      BINDINGS(BIND_INTEGER("first_s", window.since),
                               BIND_INTEGER("step_s", step_s), BIND_BOOLEAN("in_full", in_full)),
                      &rows, err) < 0)
        return -1;
    take_rows(arena, rows, spending);
    if (coverage)
        *coverage = history->coverage;
    history->window = before.window;
    history->filter = before.filter;
    history->coverage = before.coverage;
    return history_select(history, err);
}

struct map budget_account_set(struct arena *arena, const struct budget *budget)
{
    text_list accounts = text_split(arena, budget->accounts, ',');
    struct map set = {0};

    VECTOR_EACH (account, accounts)
        map_add(arena, &set, *account);
    return set;
}

static const struct partition *partition_of(const struct budgets *budgets,
                                            const struct expense *job)
{
    return budgets->snapshot ? policy_partition(&budgets->snapshot->policy, job->partition) : NULL;
}

bool budget_counts(const struct budgets *budgets, const struct budget *budget,
                   const struct map *accounts, const struct expense *job)
{
    const struct partition *partition = budget->qos ? partition_of(budgets, job) : NULL;

    if (budget->qos)
        return text_equal(job->qos, budget->qos) ||
               (partition && text_equal(partition->qos, budget->qos));
    return map_get(accounts, job->account) &&
           (!budget->user || text_equal(job->user, budget->user)) &&
           (!budget->quota || !budget->quota->partition || !job->partition ||
            text_in_list(job->partition, budget->quota->partition));
}

double budget_weight(const struct budgets *budgets, const struct budget *budget, const char *qos)
{
    return budget->quota ? quotas_usage_factor(&budgets->snapshot->policy.quotas, qos) : 1;
}

double expense_amount(const struct budgets *budgets, const struct budget *budget,
                      const struct expense *expense)
{
    const struct partition *partition =
        budget->unit == UNIT_BILLING ? partition_of(budgets, expense) : NULL;

    if (budget->is_money)
        return expense->cost;
    return budget_weight(budgets, budget, expense->qos) *
           amount_in_unit(&expense->hours, budget->unit, budget->quota ? budget->quota->name : NULL,
                          partition ? &partition->billing : NULL);
}

void spending_add(const struct budgets *budgets, const struct budget *budget,
                  const struct spending *spending, double *sums, size_t steps)
{
    struct map accounts = budget_account_set(budgets->request->arena, budget);
    bool knows_some = false, lacks_some = false;

    VECTOR_EACH (expense, spending->expenses) {
        double amount;

        if (!budget_counts(budgets, budget, &accounts, expense) || (uint64_t)expense->step >= steps)
            continue;
        amount = expense_amount(budgets, budget, expense);
        lacks_some |= isnan(amount);
        knows_some |= !isnan(amount);
        sums[expense->step] += fmax(amount, 0);
    }
    for (size_t i = 0; lacks_some && !knows_some && i < steps; i++)
        sums[i] = NAN;
}

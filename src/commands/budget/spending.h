/* What the history says was spent of budgets. */
#pragma once

#include "commands/budget/budgets.h"
#include "query/coverage.h"

/* Resources times hours, of jobs that are alike. */
struct expense {
    int64_t step;
    const char *account, *user, *qos, *partition;
    struct amounts hours;
    double cost;
};

struct spending {
    struct window window;
    VECTOR(struct expense) expenses;
};

/* Of the jobs that count towards ONLY, or if that is NULL towards any of the list. Unless STEP_S is
 * UNKNOWN, WINDOW is cut into steps of that length. COVERAGE may be NULL, or gets that of the
 * window. The history's selection is left as it was. */
int spending_read(const struct budgets *budgets, const struct budget *only, struct window window,
                  int64_t step_s, struct spending *spending, const struct coverage **coverage,
                  struct error *err);
/* Whether such a job counts towards the budget. ACCOUNTS is its accounts, as a set. */
bool budget_counts(const struct budgets *budgets, const struct budget *budget,
                   const struct map *accounts, const struct expense *job);
struct map budget_account_set(struct arena *arena, const struct budget *budget);
/* How many times over the hours of a job with that QoS count. */
double budget_weight(const struct budgets *budgets, const struct budget *budget, const char *qos);
/* In the budget's unit, or money. */
double expense_amount(const struct budgets *budgets, const struct budget *budget,
                      const struct expense *expense);
/* Adds what counts towards the budget to SUMS, which has an item for each of STEPS. */
void spending_add(const struct budgets *budgets, const struct budget *budget,
                  const struct spending *spending, double *sums, size_t steps);

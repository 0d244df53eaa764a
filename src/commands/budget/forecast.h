/* How much of each budget is used, how fast it goes, and when it runs out. */
#pragma once

#include "commands/budget/spending.h"

/* The burn rate is the mean of these last days, as far as the history covers them. */
enum { BURN_DAYS = 14 };

/* Sets the figures of the list, and puts the budgets that run out first at its head. */
int budgets_forecast(struct budgets *budgets, struct error *err);
/* Both steps, with a scheduler if one answers, for a page that has a history open. */
int budgets_read(struct request *request, struct history *history, const char *accounts,
                 struct budgets *budgets, struct error *err);

/* Whether the history holds all of a budget's jobs. */
bool budget_has_history(const struct budgets *budgets, const struct budget *budget);
/* The part of a configured budget's period that has passed. */
struct window budget_window(const struct budgets *budgets, const struct budget *budget);
/* What will be used at TIME, if the burn goes on. */
double budget_used_at(const struct budget *budget, int64_t now, int64_t time);
/* It is spent, or will be before its period ends; without a period, within a quarter of a year. */
bool budget_is_at_risk(const struct budget *budget, int64_t now);
/* It is spent, or will be within a month. */
bool budget_ends_soon(const struct budget *budget, int64_t now);

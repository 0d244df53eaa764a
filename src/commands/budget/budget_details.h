/* How a budget was spent: over time, and by whom. */
#pragma once

#include "commands/budget/budget_text.h"

/* The table `spenders`, without rows. */
struct table *spenders_table(struct arena *arena);
/* Adds its spenders to SPENDERS, and a burn-down chart to DOC. Either may be NULL. */
int budget_add_details(const struct budgets *budgets, const struct budget *budget,
                       struct table *spenders, struct document *doc, struct error *err);

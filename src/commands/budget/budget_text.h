/* Budgets as a table and in words, the same on every page and in every mail. */
#pragma once

#include "commands/budget/forecast.h"

/* The table `budgets`, which is not yet part of a document. */
struct table *budgets_table(const struct budgets *budgets);
/* "vision has 1,200 of its 5,000 GPU hours left. At 40 a day they run out on 2026-03-01." */
const char *budget_sentence(const struct budgets *budgets, const struct budget *budget);
/* "GPU hours", "USD". */
const char *budget_unit_words(const struct budgets *budgets, const struct budget *budget);
void budgets_add_notes(struct document *doc, const struct budgets *budgets);

/* For `why` and `submit`: notes the configured budgets of ACCOUNTS, a comma list, that are spent.
 * It reads only a store, and only if there are such budgets; a failure is no reason to stop. */
void budgets_note_spent(struct request *request, struct document *doc, const char *accounts);

/* What changed most from one period to the next, in sentences. */
#pragma once

#include "commands/reports/summary_figures.h"

/* Each account's hours beside those before, the most first. It is not yet part of a document. */
struct table *summary_accounts(struct arena *arena, const struct period_figures *current,
                               const struct period_figures *previous);
void summary_add_news(struct document *doc, const struct period_figures *current,
                      const struct period_figures *previous, const struct table *accounts);

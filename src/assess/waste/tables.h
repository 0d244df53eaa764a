/* What the rules found, as tables with evidence and advice in words. */
#pragma once

#include "assess/waste/findings.h"

#define WASTED_COST_COLUMN                                                                         \
    {                                                                                              \
        "wasted_cost", COLUMN_NUMBER, COLUMN_OPTIONAL, "the unused hours at the configured prices" \
    }

/* Sets the findings and the people, once the rules and the harm are worked out. */
int waste_tabulate(struct arena *arena, struct waste *waste, struct error *err);
/* A row for each person and known account, by account and the most harmful first. Its column
 * `rules` has a bit for each rule that flags them there. */
int waste_accounts(struct arena *arena, const struct waste *waste, struct table **accounts,
                   struct error *err);
/* The flagged jobs, once for each rule: each person's LATEST ones of each rule, or all if that is
 * UNKNOWN. */
struct table *waste_jobs(struct arena *arena, const struct waste *waste, int64_t latest);

/* What the rules found, as tables with evidence and advice in words. */
#pragma once

#include "assess/waste/findings.h"

/* Sets the findings and the people, once the rules and the harm are worked out. */
int waste_tabulate(struct arena *arena, struct waste *waste, struct error *err);
/* The flagged jobs, once for each rule: each person's LATEST ones of each rule, or all if that is
 * UNKNOWN. */
int waste_jobs(struct arena *arena, const struct waste *waste, int64_t latest, struct table **jobs,
               struct error *err);

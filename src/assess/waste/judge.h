/* The one pass over the runs, in which each meets every rule. */
#pragma once

#include "assess/waste/findings.h"

/* Sets the coverage and the judged people, with every hit however few its owner has. SITE_JOBS has
 * a map of assess/waste/site_rule.h for each rule. */
int waste_judge(struct arena *arena, struct waste *waste, const struct map *site_jobs,
                struct error *err);

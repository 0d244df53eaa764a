/* The head of a PI's page: totals, budgets, members, and what to change. */
#pragma once

#include "assess/waste/findings.h"
#include "request/report.h"

/* Adds the totals and the members as `report usage` counts them, and the budgets. *GPU_HOURS gets
 * the total. */
int pi_add_overview(struct request *request, struct document *doc, struct history *history,
                    double *gpu_hours, struct error *err);
/* The findings that wasted most, each with its remedy. */
void pi_add_changes(struct document *doc, const struct waste *waste);

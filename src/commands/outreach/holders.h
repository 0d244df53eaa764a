/* Letters to the people whose running jobs hold idle GPUs: `outreach --now`. */
#pragma once

#include "commands/outreach/plan.h"

/* A letter for each owner in plan->idle, on those of their jobs that no mail has told of. */
void plan_holders(struct plan *plan);

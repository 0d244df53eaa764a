/* What the flagged jobs would have held without their waste. */
#pragma once

#include "assess/waste/findings.h"

/* After waste_find(), makes the table lean_runs, which has each flagged run without its waste. */
int waste_make_lean_runs(const struct waste *waste, struct error *err);

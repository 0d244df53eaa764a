/* What a rule makes of all of a person's runs: too few hits are no finding, and other jobs may
 * spare them. */
#pragma once

#include "assess/waste/findings.h"

/* Takes out the hits that do not count, and the runs that are left without any. The history must
 * show everybody's runs. */
int waste_apply_floors(struct arena *arena, struct waste *waste, struct error *err);

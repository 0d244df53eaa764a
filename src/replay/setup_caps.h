/* The part of a setup that is about caps and array throttles. */
#pragma once

#include "replay/setup.h"

/* Adds the caps, their counters and turns, and each order's charges. Gives SNAPSHOT, which must
 * have no job, the site's policy. */
void setup_add_caps(struct arena *arena, struct setup *setup, struct snapshot *snapshot);

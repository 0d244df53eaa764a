/* Harm: how much of the flagged runs' time fell while other people waited for their kind of GPU. */
#pragma once

#include "assess/waste/findings.h"

/* Sets the contended share of each run that wasted GPUs, how many waited for each person, and
 * known_harm; that stays false if the history cannot tell who waited. It must show everybody's
 * runs, and the end of its window is left open. */
int harm_estimate(struct arena *arena, struct waste *waste, struct error *err);

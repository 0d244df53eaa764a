/* Determined's past work: the master's CSV of allocations, live or saved. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed determined_feed;

/* Returns 1; or 0, with nothing taken from the input, if it is no such CSV; or -1. */
int allocations_read(struct input *input, const struct reading *reading, struct run_sink *sink,
                     struct error *err);

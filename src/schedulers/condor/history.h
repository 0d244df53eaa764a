/* HTCondor's past jobs: condor_history, or job ads that were saved. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed condor_feed;

/* Returns 1; or 0, with nothing taken from the input, if it holds no job ads; or -1. */
int condor_history_read(struct input *input, const struct reading *reading, struct run_sink *sink,
                        struct error *err);

/* Whether the latest finished GPU jobs have a record of their GPUs' use. */
#pragma once

#include "schedulers/runner.h"

struct recent_use {
    int64_t jobs; /* that ran long enough to have been sampled */
    int64_t with_averages;
    int64_t with_peaks; /* and no averages */
};

/* Looks back no further than it takes to find a few, and a week at most. */
int recent_use_read(struct runner *runner, struct recent_use *use, struct error *err);

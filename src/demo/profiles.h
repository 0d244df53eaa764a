/* A CPU job and a GPU job that were profiled. Their samples are the one source of the CSV text that
 * EAR 5.2 would write of them, and of what accounting says that they used. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* The built-in architecture that the demo's nodes resemble. */
#define DEMO_ARCHITECTURE "AMD Rome 7H12 (2x)"

enum { DEMO_STENCIL_ID = 900001, DEMO_TRAINING_ID = 900002, DEMO_PROFILED_GPUS = 4 };

/* Over the whole of a job. */
struct demo_profile {
    double energy_j;
    double gpu_util_pct[DEMO_PROFILED_GPUS];
};

struct demo_job;

/* False for a job that was not profiled. */
bool demo_profile_of(const struct demo_job *job, struct demo_profile *profile);
/* Their averages, and then their loops. */
const char *demo_profiles_text(struct arena *arena, int64_t now);

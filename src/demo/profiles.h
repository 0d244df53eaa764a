/* A CPU job and a GPU job, as the CSV text that EAR 5.2 would write of them. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* The built-in architecture that the demo's nodes resemble. */
#define DEMO_ARCHITECTURE "AMD Rome 7H12 (2x)"

/* Their averages, and then their loops. */
const char *demo_profiles_text(struct arena *arena, int64_t now);

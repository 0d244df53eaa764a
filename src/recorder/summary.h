/* The few lines that `muster record` prints at the end. */
#pragma once

#include "recorder/track.h"

const char *summary_of(struct arena *arena, const struct track *track);

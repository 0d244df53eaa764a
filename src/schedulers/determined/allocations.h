/* Determined's past work: the master's CSV of allocations, live or saved. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed determined_feed;

/* What Spur's sacct offers, which is little. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed spur_feed;

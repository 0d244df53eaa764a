/* What Spur's sacct offers, which is little. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed spur_feed;

/* Asks whether this release's sacct has them. */
bool spur_records_gpus(struct runner *runner);

/* Time zones as tables, for converting many times quickly and from any thread. */
#pragma once

#include "base/error.h"
#include "base/units.h"

struct zone;

/* NAME is such as Europe/Oslo, UTC or +02:00; NULL is the local zone. It belongs to the arena. */
int zone_load(struct arena *arena, const char *name, const struct zone **zone, struct error *err);
bool zone_is_utc(const struct zone *zone);

/* The moments at which the zone's clocks show a time. They differ only in the hour that daylight
 * saving repeats. A time in the hour that it skips is the moment of the change. */
struct moments {
    int64_t early, late;
};

#define MOMENTS_OF(time) ((struct moments){time, time})

/* WALL is counted as if it were UTC. */
struct moments zone_moments(const struct zone *zone, int64_t wall);

/* Time zones, for converting many times quickly and from any thread. */
#pragma once

#include "base/error.h"
#include "base/units.h"

struct zone;

/* NAME is such as Europe/Oslo, UTC or +02:00; NULL is the local zone. A zone is never freed. */
int zone_load(const char *name, const struct zone **zone, struct error *err);
/* Fails if TZ names no zone, which the C library would take for UTC. */
int zone_check_local(struct error *err);
const struct zone *zone_local(void);
bool zone_is_utc(const struct zone *zone);
/* How far the zone's clocks are ahead of UTC at TIME. */
int64_t zone_offset_s(const struct zone *zone, int64_t time);

/* The moments at which the zone's clocks show a time. They differ only in the hour that daylight
 * saving repeats. A time in the hour that it skips is the moment of the change. */
struct moments {
    int64_t early, late;
};

#define MOMENTS_OF(time) ((struct moments){time, time})

/* WALL is counted as if it were UTC. */
struct moments zone_moments(const struct zone *zone, int64_t wall);

/* What waits went on. The history has no reasons, so these follow from what else happened:
 *   held     from submission until the job became eligible
 *   no room  its pool was nearly full halfway through the rest
 *   at a cap the pool had room, and the job began just as one of the same account or QoS ended */
#pragma once

#include "commands/reports/waittime_tally.h"
#include "query/capacity.h"

struct wait_causes {
    int64_t waited_s, at_cap_s, no_room_s;
    double held_s; /* NAN if no job's eligibility is recorded */
};

/* One for each of the tally's groups. The pools are as large as CAPACITY says. */
struct wait_causes *wait_causes_find(struct arena *arena, const struct wait_tally *tally,
                                     const struct capacity *capacity);

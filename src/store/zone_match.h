/* Records of one run whose times differ because they were read in different zones, or in the hour
 * that daylight saving repeats. docs/store.md has the rules. */
#pragma once

#include "store/run_set.h"

/* Zones differ by quarters of an hour. A whole day is left out: that is a daily job's next run. */
#define ZONE_STEP_S (15 * MINUTE_S)
#define MOST_ZONE_SHIFT_S (23 * HOUR_S)

/* Whether two times are those of one moment, read in different zones. */
bool times_are_shifted(int64_t a, int64_t b);

/* The set's record of RUN, if one of the two had to guess which of a repeated hour it lay in; or
 * NULL. Both then have the times of the one that did not. */
struct run *zone_settle_repeated_hour(const struct run_set *set, struct run *run);

/* What is known of how the times of INCOMING differ from those stored. Start with all else zero. */
struct zone_shifts {
    struct run_set *incoming;
    bool any, is_proven[2 * MOST_ZONE_SHIFT_S / ZONE_STEP_S + 1];
    struct map moved_ids;
};

/* Looks for shifts that jobs prove which cannot be taken for another run of themselves. */
void zone_survey(struct zone_shifts *shifts, const run_list *stored);
/* The incoming record of the run STORED, or NULL. MOVED is then STORED with corrected times. */
struct run *zone_find(const struct zone_shifts *shifts, const struct run *stored,
                      struct run *moved);

/* What keeps a job waiting, as far as the scheduler's own word for it tells. */
#pragma once

#include "model/job.h"

enum cause {
    CAUSE_LIMIT,
    CAUSE_DEPENDENCY,
    CAUSE_HARDWARE,
    CAUSE_PRIORITY,
    CAUSE_HELD,
    CAUSE_RESERVATION,
    CAUSE_IMPOSSIBLE,
    CAUSE_OTHER,
    CAUSE_UNSTATED, /* the scheduler gives no reason; never the result of a diagnosis */
};

enum { CAUSE_COUNT = CAUSE_UNSTATED };

enum cause cause_stated(const struct job *job);
/* "limit", "hardware", ... */
const char *cause_name(enum cause cause);
/* What a reason means, as a clause about the job; NULL if we know of nothing to add to its words.
 */
const char *cause_meaning(const char *reason);

#include "schedulers/feed.h"

#include "base/text.h"
#include "schedulers/condor/history.h"
#include "schedulers/determined/allocations.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/spur/accounting.h"

static const struct feed *const feeds[] = {&slurm_feed, &spur_feed, &condor_feed, &determined_feed};

const struct feed *feed_of(const struct scheduler *scheduler)
{
    for (size_t i = 0; i < ARRAY_LEN(feeds); i++) {
        if (text_equal(feeds[i]->scheduler, scheduler->name))
            return feeds[i];
    }
    return NULL;
}

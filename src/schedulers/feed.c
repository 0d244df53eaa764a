#include "schedulers/feed.h"

#include "base/text.h"
#include "schedulers/slurm/sacct.h"

static const struct feed *const feeds[] = {&slurm_feed};

const struct feed *feed_of(const struct scheduler *scheduler)
{
    for (size_t i = 0; i < ARRAY_LEN(feeds); i++) {
        if (text_equal(feeds[i]->scheduler, scheduler->name))
            return feeds[i];
    }
    return NULL;
}

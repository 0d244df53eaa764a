#include "schedulers/adviser.h"

#include "base/text.h"

static const struct adviser *const advisers[] = {&slurm_adviser, &spur_adviser, &condor_adviser};

const struct adviser *adviser_of(const struct snapshot *snapshot)
{
    static const struct adviser silent;

    for (size_t i = 0; i < ARRAY_LEN(advisers); i++) {
        if (text_equal(advisers[i]->scheduler, snapshot->scheduler))
            return advisers[i];
    }
    return &silent;
}

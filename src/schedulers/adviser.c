#include "schedulers/adviser.h"

#include "schedulers/scheduler.h"

const struct adviser *adviser_of(const struct snapshot *snapshot)
{
    static const struct adviser silent;
    const struct scheduler *scheduler = scheduler_named(snapshot->scheduler);

    return scheduler && scheduler->adviser ? scheduler->adviser : &silent;
}

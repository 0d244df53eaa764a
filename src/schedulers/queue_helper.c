#include "schedulers/queue_helper.h"

#include "schedulers/scheduler.h"

const struct queue_helper *queue_helper_of(const struct snapshot *snapshot)
{
    static const struct queue_helper silent;
    const struct scheduler *scheduler = scheduler_named(snapshot->scheduler);

    return scheduler && scheduler->queue_helper ? scheduler->queue_helper : &silent;
}

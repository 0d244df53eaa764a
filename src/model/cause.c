#include "model/cause.h"

#include "base/text.h"

#include <string.h>

/* The first whose start matches counts. */
static const struct reason {
    const char *start;
    enum cause cause;
    const char *meaning;
} reasons[] = {
    {"Priority", CAUSE_PRIORITY, NULL},
    {"Resources", CAUSE_HARDWARE, NULL},
    {"Dependency", CAUSE_DEPENDENCY, NULL},
    {"JobHeldUser", CAUSE_HELD, "its owner has put it on hold"},
    {"JobHeldAdmin", CAUSE_HELD, "an administrator or the scheduler has put it on hold"},
    {"JobHeld", CAUSE_HELD, "it is held"},
    {"JobHoldMaxRequeue", CAUSE_HELD, "it was requeued too often, and is held"},
    {"ReservationDeleted", CAUSE_HELD, "its reservation was deleted, and it is held"},
    {"JobArrayTaskLimit", CAUSE_LIMIT, NULL},
    {"QOSNotAllowed", CAUSE_IMPOSSIBLE, "its partition does not take its QoS"},
    {"Job's QOS not permitted", CAUSE_IMPOSSIBLE, "its partition does not take its QoS"},
    {"AccountNotAllowed", CAUSE_IMPOSSIBLE, "its partition does not take its account"},
    {"Job's account not permitted", CAUSE_IMPOSSIBLE, "its partition does not take its account"},
    {"QOSMin", CAUSE_LIMIT, "it asks for less than its QoS requires"},
    {"QOSUsageThreshold", CAUSE_LIMIT, "its owner's fair share is too low for its QoS"},
    {"QOS", CAUSE_LIMIT, "a limit of its QoS holds it back"},
    {"Assoc", CAUSE_LIMIT, "a limit of its account holds it back"},
    {"Max", CAUSE_LIMIT, "a limit that its QoS sets for each account holds it back"},
    {"AccountingPolicy", CAUSE_LIMIT, "a limit of its account or QoS holds it back"},
    {"PartitionTimeLimit", CAUSE_IMPOSSIBLE, "it asks for more time than its partition allows"},
    {"PartitionNodeLimit", CAUSE_IMPOSSIBLE, "its partition does not allow that number of nodes"},
    {"PartitionConfig", CAUSE_IMPOSSIBLE, "it asks for more than its partition has or allows"},
    {"BadConstraints", CAUSE_IMPOSSIBLE, "no nodes can meet what it asks for"},
    {"PartitionDown", CAUSE_OTHER, "its partition is down, and starts no job until it is up again"},
    {"PartitionInactive", CAUSE_OTHER, "its partition is inactive, and starts no job"},
    {"Reservation", CAUSE_RESERVATION, "it waits for its reservation"},
    {"ReqNodeNotAvail, Reserved", CAUSE_RESERVATION,
     "the nodes for it are reserved for maintenance"},
    {"ReqNodeNotAvail", CAUSE_HARDWARE, "some node that it needs is down, drained or reserved"},
    {"Nodes required for job", CAUSE_HARDWARE, "the nodes for it are down, drained or spoken for"},
    {"NodeDown", CAUSE_HARDWARE, "a node that it needs is down"},
    {"BeginTime", CAUSE_OTHER, "the time at which it may begin has not come yet"},
    {"Licenses", CAUSE_OTHER, "it waits for a software licence"},
    {"InvalidAccount", CAUSE_OTHER, "its account is not valid for its owner"},
    {"InvalidQOS", CAUSE_OTHER, "its QoS is not valid for its account"},
    {"Cleaning", CAUSE_OTHER, "its last run is still being cleaned up"},
    {"Prolog", CAUSE_OTHER, "the site's start-up script for it is still running"},
    {"BurstBuffer", CAUSE_OTHER, "it waits for its burst buffer"},
    {"SchedDefer", CAUSE_OTHER, "the scheduler has put off looking at it"},
    {"None", CAUSE_UNSTATED, NULL},
    {"Queued", CAUSE_UNSTATED, NULL},
    {"no match found", CAUSE_HARDWARE, "no machine that suits it was free when it was last tried"},
    {"PREEMPTION_", CAUSE_HARDWARE, "the machines that suit it run jobs that it may not displace"},
    {"insufficient priority", CAUSE_PRIORITY, NULL},
    {"group quota exceeded", CAUSE_LIMIT, "its group has used up its quota"},
    {"fair share exceeded", CAUSE_LIMIT, "its owner has used up their fair share"},
    {"concurrency limit", CAUSE_LIMIT, "a concurrency limit holds it back"},
    {"launch failed requeued held", CAUSE_HELD, "it failed to launch, and is held"},
    {"job requeued in held state", CAUSE_HELD, "it was requeued, and is held"},
};

static const struct reason *find_reason(const char *text)
{
    for (const struct reason *each = reasons; text && each < reasons + ARRAY_LEN(reasons); each++) {
        if (*text == *each->start && text_starts(text, each->start))
            return each;
    }
    return NULL;
}

enum cause cause_stated(const struct job *job)
{
    const struct reason *reason = find_reason(job->reason);

    if (!text_equal(job->state, "PENDING") &&
        text_in_list("REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT", job->state))
        return CAUSE_HELD;
    if (reason)
        return reason->cause;
    if (!job->reason)
        return CAUSE_UNSTATED;
    return text_ends(job->reason, "held") ? CAUSE_HELD : CAUSE_OTHER;
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {
        [CAUSE_LIMIT] = "limit",
        [CAUSE_DEPENDENCY] = "dependency",
        [CAUSE_HARDWARE] = "hardware",
        [CAUSE_PRIORITY] = "priority",
        [CAUSE_HELD] = "held",
        [CAUSE_RESERVATION] = "reservation",
        [CAUSE_IMPOSSIBLE] = "impossible",
        [CAUSE_OTHER] = "other",
        [CAUSE_UNSTATED] = "other",
    };

    return names[cause];
}

const char *cause_meaning(const char *reason)
{
    const struct reason *found = find_reason(reason);

    return found ? found->meaning : NULL;
}

/* Slurm's words for why a job waits. */
#include "base/text.h"
#include "schedulers/slurm/slurm.h"

static const struct reason_row rows[] = {
    {"Priority", {CAUSE_PRIORITY, NULL}},
    {"Resources", {CAUSE_HARDWARE, NULL}},
    {"DependencyNeverSatisfied", {CAUSE_DEPENDENCY, NULL, REASON_NEVER_SATISFIED}},
    {"Dependency", {CAUSE_DEPENDENCY, NULL}},
    {"JobHeldUser", {CAUSE_HELD, "its owner has put it on hold"}},
    {"JobHeldAdmin",
     {CAUSE_HELD, "an administrator or the scheduler has put it on hold", REASON_HELD_BY_ADMIN}},
    {"JobHeld", {CAUSE_HELD, "it is held"}},
    {"JobHoldMaxRequeue", {CAUSE_HELD, "it was requeued too often, and is held"}},
    {"ReservationDeleted", {CAUSE_HELD, "its reservation was deleted, and it is held"}},
    {"JobArrayTaskLimit", {CAUSE_LIMIT, NULL, REASON_ARRAY_THROTTLE}},
    {"QOSNotAllowed", {CAUSE_IMPOSSIBLE, "its partition does not take its QoS"}},
    {"Job's QOS not permitted", {CAUSE_IMPOSSIBLE, "its partition does not take its QoS"}},
    {"AccountNotAllowed", {CAUSE_IMPOSSIBLE, "its partition does not take its account"}},
    {"Job's account not permitted", {CAUSE_IMPOSSIBLE, "its partition does not take its account"}},
    {"QOSMin", {CAUSE_LIMIT, "it asks for less than its QoS requires"}},
    {"QOSUsageThreshold", {CAUSE_LIMIT, "its owner's fair share is too low for its QoS"}},
    {"QOS", {CAUSE_LIMIT, "a limit of its QoS holds it back", REASON_QOS_LIMIT}},
    {"Assoc", {CAUSE_LIMIT, "a limit of its account holds it back", REASON_ACCOUNT_LIMIT}},
    {"Max",
     {CAUSE_LIMIT, "a limit that its QoS sets for each account holds it back", REASON_QOS_LIMIT}},
    {"AccountingPolicy", {CAUSE_LIMIT, "a limit of its account or QoS holds it back"}},
    {"PartitionTimeLimit", {CAUSE_IMPOSSIBLE, "it asks for more time than its partition allows"}},
    {"PartitionNodeLimit",
     {CAUSE_IMPOSSIBLE, "its partition does not allow that number of nodes", REASON_NODE_COUNT}},
    {"PartitionConfig", {CAUSE_IMPOSSIBLE, "it asks for more than its partition has or allows"}},
    {"BadConstraints", {CAUSE_IMPOSSIBLE, "no nodes can meet what it asks for"}},
    {"PartitionDown",
     {CAUSE_OTHER, "its partition is down, and starts no job until it is up again"}},
    {"PartitionInactive", {CAUSE_OTHER, "its partition is inactive, and starts no job"}},
    {"Reservation", {CAUSE_RESERVATION, "it waits for its reservation"}},
    {"ReqNodeNotAvail, Reserved",
     {CAUSE_RESERVATION, "the nodes for it are reserved for maintenance"}},
    {"ReqNodeNotAvail", {CAUSE_HARDWARE, "some node that it needs is down, drained or reserved"}},
    {"Nodes required for job",
     {CAUSE_HARDWARE, "the nodes for it are down, drained or spoken for"}},
    {"NodeDown", {CAUSE_HARDWARE, "a node that it needs is down"}},
    {"BeginTime",
     {CAUSE_OTHER, "the time at which it may begin has not come yet", REASON_BEGIN_TIME}},
    {"Licenses",
     {CAUSE_LIMIT, "it waits for a software licence", REASON_LICENCE, 1U << CAP_GROUP,
      1U << RESOURCE_QUOTA}},
    {"InvalidAccount", {CAUSE_OTHER, "its account is not valid for its owner"}},
    {"InvalidQOS", {CAUSE_OTHER, "its QoS is not valid for its account"}},
    {"Cleaning", {CAUSE_OTHER, "its last run is still being cleaned up"}},
    {"Prolog", {CAUSE_OTHER, "the site's start-up script for it is still running"}},
    {"BurstBuffer", {CAUSE_OTHER, "it waits for its burst buffer"}},
    {"SchedDefer", {CAUSE_OTHER, "the scheduler has put off looking at it"}},
    {"None", {CAUSE_UNSTATED, NULL}},
    {"launch failed requeued held", {CAUSE_HELD, "it failed to launch, and is held"}},
    {"job requeued in held state", {CAUSE_HELD, "it was requeued, and is held"}},
    {0},
};

/* The name of a limit spells out its scope and resource: QOSMaxGRESPerUser, AssocGrpNodeLimit. */
static void read_limit(const char *text, struct reason *reason)
{
    static const char *const resources[RESOURCE_QUOTA] = {
        [RESOURCE_NODES] = "Node",       [RESOURCE_GPUS] = "GRES", [RESOURCE_CPUS] = "Cpu",
        [RESOURCE_MEMORY] = "Mem",       [RESOURCE_JOBS] = "Jobs", [RESOURCE_SUBMITTED] = "Submit",
        [RESOURCE_TIME] = "WallDuration"};
    const char *const scopes[CAP_SCOPE_COUNT] = {
        [CAP_GROUP] = "Grp",
        [CAP_USER] = reason->detail == REASON_ACCOUNT_LIMIT ? "Max" : "PerUser",
        [CAP_ACCOUNT] = "PerAccount",
        [CAP_JOB] = "PerJob"};
    bool is_per_node = strstr(text, "PerNode") != NULL;
    bool is_quota = is_per_node || strcasestr(text, "Minutes") || strstr(text, "RunMin") ||
                    strstr(text, "GrpWall");

    for (unsigned i = 0; i < CAP_SCOPE_COUNT; i++)
        reason->scopes |= strstr(text, scopes[i]) ? 1U << i : 0;
    reason->scopes |= is_per_node ? 1U << CAP_JOB : 0;
    reason->resources = is_quota ? 1U << RESOURCE_QUOTA : 0;
    for (unsigned i = 0; !is_quota && i < RESOURCE_QUOTA; i++)
        reason->resources |= strcasestr(text, resources[i]) ? 1U << i : 0;
}

struct reason slurm_read_reason(const char *text)
{
    struct reason reason = reason_look_up(rows, text);

    if (reason.detail == REASON_QOS_LIMIT || reason.detail == REASON_ACCOUNT_LIMIT)
        read_limit(text, &reason);
    if (reason.cause == CAUSE_OTHER && !reason.meaning && text_ends(text, "held"))
        reason.cause = CAUSE_HELD;
    return reason;
}

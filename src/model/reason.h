/* What keeps a job waiting, as far as the scheduler's own word for it tells. */
#pragma once

#include <stdbool.h>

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

enum resource {
    RESOURCE_NODES,
    RESOURCE_GPUS,
    RESOURCE_CPUS,
    RESOURCE_MEMORY,
    RESOURCE_JOBS,
    RESOURCE_SUBMITTED,
    RESOURCE_TIME,
    RESOURCE_QUOTA, /* whatever a quota of model/quota.h counts */
    RESOURCE_COUNT,
};

/* Whose use counts towards a cap. */
enum cap_scope { CAP_GROUP, CAP_USER, CAP_ACCOUNT, CAP_JOB, CAP_SCOPE_COUNT };

enum reason_detail {
    REASON_PLAIN,
    REASON_QOS_LIMIT,
    REASON_ACCOUNT_LIMIT,
    REASON_LICENCE,
    REASON_ARRAY_THROTTLE,
    REASON_NEVER_SATISFIED, /* its dependency */
    REASON_BEGIN_TIME,
    REASON_NODE_COUNT, /* more than its partition allows, or than are in service there */
    REASON_HELD_BY_ADMIN,
};

struct reason {
    enum cause cause;
    const char *meaning; /* a clause about the job; NULL if there is nothing to add to its words */
    enum reason_detail detail;
    unsigned scopes, resources; /* of a limit: the bits of the enums that it names, if any */
};

/* A scheduler's table of these ends in {0}. */
struct reason_row {
    const char *start;
    struct reason reason;
};

/* The first row whose start matches TEXT; else CAUSE_OTHER. */
struct reason reason_look_up(const struct reason_row *rows, const char *text);
/* "limit", "hardware", ... */
const char *cause_name(enum cause cause);

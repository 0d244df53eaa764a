/* What decides whose turn it is: the parts of jobs' priorities, and people's shares. */
#pragma once

#include "base/map.h"
#include "base/units.h"

enum priority_part {
    PART_SHARE,
    PART_AGE,
    PART_SIZE,
    PART_PARTITION,
    PART_QOS,
    PART_RESOURCES,
    PART_NICE,
    PART_SITE,
    PRIORITY_PARTS
};

struct job_priority {
    double total, parts[PRIORITY_PARTS]; /* in points */
};

/* Of a user in an account, or with no user of the account. */
struct share {
    const char *user, *account; /* ACCOUNT may be NULL */
    double standing;            /* NAN if unknown */
    double use;                 /* faded with time */
    const char *parent;         /* of an account, the one above it; may be NULL */
};

struct ranking {
    const char *standing_name; /* "fair share" */
    bool lower_wins;           /* and then the standing alone decides between two people */
    const char *use_unit;      /* "billing hours" */
    int64_t half_life_s;       /* of past use; 0 if it does not fade; or UNKNOWN */
    double all_use;            /* of the cluster, or NAN */
    bool is_partial;           /* other people's shares are withheld */
    VECTOR(struct share) shares;
    struct map priorities; /* to a struct job_priority, by the scheduler's own id of the job */
};

/* The site's rules: partitions, QoS, accounts and reservations. */
#pragma once

#include "model/quota.h"

/* An amount of each resource, as a cap or as use. UNKNOWN is no cap; 0 is a cap of 0. */
struct allowance {
    int64_t nodes;
    int64_t cpus;
    int64_t mem_bytes;
    int64_t gpus;
    gpu_set gpu_types; /* may hold counts of 0 */
    int64_t jobs;      /* running */
    int64_t submitted; /* running or waiting */
};

#define ALLOWANCE_NONE \
    ((struct allowance){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, {0}, UNKNOWN, UNKNOWN})

struct partition {
    const char *name;
    const char *state;                              /* UP, DOWN, DRAIN, INACTIVE */
    const char *qos;                                /* whose limits apply to all its jobs */
    const char *allowed_accounts, *denied_accounts; /* comma lists; NULL restricts nobody */
    const char *allowed_qos, *denied_qos;
    bool is_default;
    int64_t time_limit_s;
    int64_t max_nodes;   /* for one job */
    bool is_preemptible; /* by the jobs of another partition */
    int64_t tier;        /* jobs of a higher one go first, whatever their priority */
    struct billing billing;
};

/* The flags that have a meaning here. A reader gives them in these spellings, as a comma list. */
#define QOS_NO_DECAY "NoDecay"                    /* what its jobs have spent never fades */
#define QOS_LIFTS_TIME_LIMIT "PartitionTimeLimit" /* its jobs may exceed their partition's */
#define QOS_LIFTS_NODE_LIMIT "PartitionMaxNodes"  /* likewise */
#define QOS_OVERRIDES_PARTITIONS "OverPartQOS" /* its caps go before those of a partition's QoS */
#define QOS_FACTOR_IN_LIMITS "UsageFactorSafe" /* a job must fit a budget at its usage factor */
#define RESERVATION_FLEXIBLE "FLEX"            /* its jobs may also use other nodes */

struct qos {
    const char *name;
    const char *preempts;     /* a comma list of other QoS */
    const char *preempt_mode; /* lower case: off, cancel, requeue, ...; NULL if unknown */
    const char *flags;
    int64_t priority;
    int64_t time_limit_s;
    struct allowance group, per_user, per_account, per_job;
    struct allowance group_used; /* by the scheduler's own count, where it gives one */
};

/* A user's membership of an account, or with no user the account itself. */
struct association {
    const char *account;
    const char *user;
    const char *parent;
    const char *partition; /* NULL if it holds for all */
    const char *qos;       /* a comma list of those allowed */
    const char *default_qos;
    bool is_default; /* the user's default account */
    int64_t time_limit_s;
    struct allowance group, per_user, per_job;
};

struct reservation {
    const char *name;
    const char *node_list;
    const char *users;    /* a comma list */
    const char *accounts; /* a comma list */
    const char *flags;
    bool active;
    int64_t start_time;
    int64_t end_time;
};

struct policy {
    VECTOR(struct partition) partitions;
    VECTOR(struct qos) qos;
    VECTOR(struct association) associations;
    struct quotas quotas;
    const char *enforced;       /* what the scheduler enforces, in its own words */
    const char *private_data;   /* what it hides from ordinary users */
    bool privacy_is_unknown;    /* the scheduler has such a setting, which could not be read */
    bool zero_caps_are_ignored; /* it stores a resource cap of 0 but does not enforce it */
    bool limits_are_ignored;    /* it enforces no cap of a QoS or an account */
    bool preemption_is_off;     /* whatever a QoS says about it */
};

/* Ends the walk up a tree of accounts that has a loop in it. */
enum { POLICY_DEEPEST_ACCOUNT = 32 };

/* Each gives NULL if there is none. */
const struct partition *policy_partition(const struct policy *policy, const char *name);
const struct partition *policy_default_partition(const struct policy *policy);
const struct qos *policy_qos(const struct policy *policy, const char *name);
/* The user's default account, or else the first of theirs. */
const struct association *policy_default_association(const struct policy *policy, const char *user);
/* The QoS that a job gets if it names none. */
const char *policy_default_qos(const struct association *association);
/* Whether jobs of another QoS may end or suspend this one's. */
bool policy_is_preemptible(const struct policy *policy, const struct qos *qos);
/* The same for a job, by its partition or its QoS; either may be NULL. */
bool policy_may_preempt(const struct policy *policy, const char *partition, const char *qos);
/* Whether the partition takes jobs of this account and QoS; either may be NULL for any. */
bool policy_admits(const struct policy *policy, const struct partition *partition,
                   const char *account, const char *qos);

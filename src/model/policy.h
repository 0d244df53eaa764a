/* The site's rules: partitions, QoS, accounts and reservations. */
#pragma once

#include "model/gpu.h"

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
    int64_t max_nodes; /* for one job */
};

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
    const char *qos; /* a comma list of those allowed */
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
    const char *enforced;       /* what the scheduler enforces, in its own words */
    const char *private_data;   /* what it hides from ordinary users */
    bool zero_caps_are_ignored; /* it stores a resource cap of 0 but does not enforce it */
};

/* Limits on resources times minutes, on what one node may give a job, and on licences. */
#pragma once

#include "base/period.h"
#include "model/gpu.h"
#include "model/reason.h"

enum quota_kind {
    QUOTA_SPENT,    /* a budget: the minutes that jobs have used up */
    QUOTA_RUNNING,  /* the minutes that running jobs have left */
    QUOTA_PER_JOB,  /* those of one job's time limit */
    QUOTA_PER_NODE, /* no minutes: an amount */
    QUOTA_LICENCE,  /* likewise, and for the whole cluster */
};

enum quota_unit {
    UNIT_GPU,
    UNIT_CPU,
    UNIT_BILLING,
    UNIT_NODE,
    UNIT_MIB,
    UNIT_JOB,
    UNIT_LICENCE,
    UNIT_COUNT
};

struct quota {
    /* A QoS sets it, or else the association of these three. With a QoS, USER or ACCOUNT is the one
     * whose use is counted. */
    const char *qos;
    const char *account, *user, *partition;
    enum quota_kind kind;
    enum cap_scope scope;
    enum quota_unit unit;
    const char *name; /* of the type of GPU, or of the licence; else NULL */
    int64_t most;
    int64_t used;    /* by the scheduler's count, which may decay */
    int64_t running; /* of a budget: what running jobs will add if they reach their limits */
};

typedef VECTOR(struct quota) quota_list;

/* How many times over the minutes of a QoS's jobs count. */
struct usage_factor {
    const char *qos;
    double factor;
};

struct quotas {
    VECTOR(struct usage_factor) factors;
    quota_list limits;
    quota_list spending; /* each user's part of the accounts' budgets; `most` is UNKNOWN */
    int64_t half_life_s; /* of what was spent; 0 if that does not decay */
    /* The span that it is counted for; 0 where nothing resets it. */
    int64_t last_reset, next_reset;
    const char *failure; /* why they could not be read, or NULL */
    bool is_uncounted;   /* what jobs use is never added to what was spent */
    bool must_finish;    /* a job starts only if the budget would last to its time limit */
};

/* What a job holds or asks for; or for sums of jobs, resources times hours. */
struct amounts {
    double jobs, nodes, cpus, mem_bytes, gpus;
    gpu_set gpu_types;    /* may be empty, and then: */
    const char *gpu_type; /* that of all its GPUs, or NULL */
};

/* How a partition turns resources into billing units. Without weights, each CPU is one. */
struct billing_weight {
    enum quota_unit unit;
    const char *name;
    double weight;
};

struct billing {
    VECTOR(struct billing_weight) weights;
    bool takes_largest; /* in place of the sum */
};

/* 1 unless the QoS, which may be NULL, has another. */
double quotas_usage_factor(const struct quotas *quotas, const char *qos);
/* BILLING may be NULL. */
double amount_in_unit(const struct amounts *amounts, enum quota_unit unit, const char *name,
                      const struct billing *billing);
/* "GPU", "a100 GPU", "billing". */
const char *quota_unit_words(struct arena *arena, enum quota_unit unit, const char *name);

/* A policy as flat rows, which can be stored, compared and changed one at a time. */
#pragma once

#include "model/policy.h"
#include "model/reason.h"

/* A row with a resource is a cap. One without says how its holder is tied to others. */
struct limit {
    const char *cluster;
    int64_t first_seen, last_seen;
    const char *holder;    /* qos, account or partition; or cluster, in the row that each has */
    const char *name;      /* of the holder */
    const char *user;      /* for a user's membership of the account */
    const char *partition; /* if that membership holds only there */
    const char *parent;    /* an account's parent, or a partition's QoS */
    const char *flags;     /* of a QoS */
    const char *scope;     /* whose use counts: group, user, account or job */
    const char *resource;  /* nodes, gpus, cpus, mem_bytes, jobs, submitted or time_s */
    const char *gpu_type;
    int64_t most;
};

typedef VECTOR(struct limit) limit_list;

extern const char *const limit_scopes[CAP_SCOPE_COUNT];
extern const char *const limit_resources[RESOURCE_COUNT];

/* CAP_SCOPE_COUNT and RESOURCE_COUNT for a row that is no cap, or has a word that we do not know.
 */
enum cap_scope limit_scope(const struct limit *limit);
enum resource limit_resource(const struct limit *limit);
/* The same text for rows about the same thing, whatever their amounts, ties and times. */
const char *limit_key(struct arena *arena, const struct limit *limit);

/* Only the caps that the scheduler enforces. The rows have no cluster and no times. */
limit_list limits_of_policy(struct arena *arena, const struct policy *policy);
/* Of rows with the same key, the last one counts. */
struct policy policy_of_limits(struct arena *arena, const limit_list *limits);

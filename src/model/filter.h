/* Which jobs and nodes a view is about. */
#pragma once

#include "model/snapshot.h"

/* Each is a comma list, or NULL for any. */
struct filter {
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *gpu_type; /* in any letter case */
    const char *state;    /* upper case */
    const char *cluster;
};

typedef VECTOR(const struct job *) job_list;
typedef VECTOR(const struct node *) node_list;

bool filter_takes_gpu_type(const struct filter *filter, const char *type);
/* Without a state filter, jobs that have ended are left out. */
job_list filter_jobs(struct arena *arena, const struct filter *filter,
                     const struct snapshot *snapshot);
/* A filter on user, account or QoS keeps the nodes where such jobs run. */
node_list filter_nodes(struct arena *arena, const struct filter *filter,
                       const struct snapshot *snapshot);
/* "user heron, partition gpu", or NULL if it lets everything through. */
const char *filter_describe(struct arena *arena, const struct filter *filter);

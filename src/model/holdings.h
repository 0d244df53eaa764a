/* What groups of jobs hold and wait for. */
#pragma once

#include "model/filter.h"

enum grouping { GROUP_ALL, GROUP_USER, GROUP_ACCOUNT, GROUP_QOS, GROUP_PARTITION, GROUP_GPU_TYPE };

/* A sum is UNKNOWN as soon as one of its jobs' figures is. */
struct holding {
    const char *key; /* NULL for the jobs that have none */
    int64_t running;
    int64_t gpus;
    gpu_set gpu_types;
    int64_t shards;
    int64_t cpu_slots;
    int64_t cpus;
    int64_t nodes;         /* each counted once */
    int64_t nodes_per_job; /* counted for every job on them */

    /* These count every task of an array. */
    int64_t pending;
    int64_t gpus_pending;
    gpu_set gpu_types_pending;
    int64_t cpus_pending;
    int64_t nodes_pending;

    job_list jobs;
    struct map node_names;
};

typedef VECTOR(struct holding) holding_list;

/* Most GPUs first. By GPU type, a job with several types counts under each, with its GPUs of that
 * type and that share of its CPUs; jobs without GPUs are left out. FILTER may be NULL; its GPU
 * types narrow the GPUs that are counted. GROUP_ALL always gives one holding. */
holding_list holdings_by(struct arena *arena, const job_list *jobs, enum grouping grouping,
                         const struct filter *filter);

/* The jobs that a replay is given. What many jobs have in common is kept once, so that a job costs
 * a few numbers. */
#pragma once

#include "base/map.h"
#include "model/job.h"

/* Lengths and waits are kept in 32 bits. This is also the limit of a job that has none. */
#define WORK_LONGEST_S ((int64_t)1 << 30)

struct owner {
    const char *user, *account, *qos, *partition;
};

/* What a job holds, over all its nodes. */
struct demand {
    const char *partition, *constraints;
    const char *gpu_type; /* NULL if any will do */
    int64_t nodes, cpus, mem_bytes, gpus;
};

/* Jobs with the same order differ only in when they come and how long they take. */
struct order {
    int32_t owner, demand;
    int32_t limit_s;
    int32_t throttle; /* the most tasks of its array that run at once, or 0 */
    int64_t array_id; /* only with a throttle */
};

struct work {
    int64_t arrival;
    int32_t length_s; /* if this is above its limit, it runs in pieces and waits for each */
    int32_t order;
    /* The rest is for whoever reads the results. */
    int32_t recorded_wait_s; /* negative if it is unknown */
    int16_t gpu_type;
    int8_t size_class;
    bool is_counted;
};

/* A job that already runs on these nodes when the replay opens. */
struct head_start {
    int32_t job;
    const char *node_list;
};

/* Workloads that are variants of each other share one. */
struct catalogue {
    VECTOR(struct owner) owners;
    VECTOR(struct demand) demands;
    VECTOR(struct order) orders;

    struct arena *arena;
    struct map texts;
    struct _GHashTable *owner_places, *demand_places, *order_places;
};

struct workload {
    struct catalogue *catalogue;
    int64_t opens;                         /* nothing starts before this */
    VECTOR(struct work) jobs;              /* by arrival, but those with a head start first */
    VECTOR(struct head_start) head_starts; /* for the first jobs, in their order */
};

struct catalogue *catalogue_create(struct arena *arena);
/* Each gives the place of the record, which it adds if it is new. Text is copied. */
int32_t catalogue_owner(struct catalogue *catalogue, struct owner owner);
int32_t catalogue_demand(struct catalogue *catalogue, struct demand demand);
int32_t catalogue_order(struct catalogue *catalogue, struct order order);

/* Gives a copy of a workload jobs of its own, which can then be changed. */
void workload_own_jobs(struct arena *arena, struct workload *workload);

/* A demand as placement/ takes it. TYPE is room for its GPUs' type, and must last as long. */
struct job demand_as_job(const struct demand *demand, struct gpu_count *type);
/* From 0 up to 1, evenly spread, and always the same for the same two numbers. */
double work_chance(uint64_t seed, uint64_t number);

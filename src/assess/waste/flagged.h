/* What the rules found, person by person. Unknown figures are NAN. A year has millions of these
 * records, so what a run held is in floats, which hold counts exactly. */
#pragma once

#include "model/run.h"

/* What one rule says of one run. */
struct hit {
    double measure; /* the figure in its evidence */
    double wasted_gpu_hours, wasted_cpu_hours, wasted_gib_hours;
    float needed_nodes;
    int rule; /* its place in the policy */
};

/* What a run should have asked for, from assess/sizing.h. */
struct needs {
    float mem_gib, cores, gpus, gpu_gib, time_s;
};

struct flagged_run {
    const char *id, *name, *state, *gpu_type, *scheduler;
    const char *cluster, *account; /* equal names are one pointer */
    const gpu_set *gpu_types;      /* NULL unless it has several */
    int64_t job;                   /* the same for all runs of a job */
    int64_t start_time;
    double gpu_price, cpu_price; /* of one for an hour */
    double contended_share;      /* of its time, in which others waited for its kind of GPU */
    int hit_count;
    int32_t elapsed_s;
    float time_limit_s, nodes, cpus, cores, gpus;
    float mem_gib, gpu_mem_gib, unused_gpu_mem_gib;
    struct needs needs;
    enum truth interactive;
    struct hit hits[]; /* in the order of their rules */
};

/* Anyone with a run that was judged. */
struct judged_person {
    const char *user;
    VECTOR(struct flagged_run *) runs;
    /* Where the next run goes. Passes over a person's runs are several times as fast if those lie
     * together. */
    char *room;
    size_t room_bytes;
    int64_t gpu_runs, measured_cpu_runs;
    double measured_gpu_s; /* NAN if none of their GPU runs was measured */
    bool used_a_gpu;
    uint64_t exempt_rules, flagging_rules; /* a bit for each */
    /* How many others waited while their runs wasted GPUs: in all, and by rule unless NULL. */
    int64_t people_waiting, *people_waiting_by_rule;
};

#define PERSON_RUNS_EACH(run, person)                                                \
    for (struct flagged_run * run, **run##_place = (person)->runs.items;             \
         run##_place && run##_place < (person)->runs.items + (person)->runs.count && \
         (run = *run##_place);                                                       \
         run##_place++)

#define RUN_HITS_EACH(hit, run) \
    for (const struct hit *hit = (run)->hits; hit < (run)->hits + (run)->hit_count; hit++)

static inline uint64_t rule_bit(int rule)
{
    return (uint64_t)1 << rule;
}

/* The rules that flag RUN, as bits. */
uint64_t flagged_rules(const struct flagged_run *run);
/* The most of each kind that any of them calls wasted. */
struct hit flagged_worst(const struct flagged_run *run);
/* The part of WASTED_GPU_HOURS of RUN in which others waited. */
double flagged_contended_hours(const struct flagged_run *run, double wasted_gpu_hours);
/* Of those of HIT's wasted hours that have a price. */
double flagged_cost(const struct flagged_run *run, const struct hit *hit);
/* Takes out the hits of RULES. */
void flagged_spare(struct flagged_run *run, uint64_t rules);

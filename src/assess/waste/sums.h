/* A person's flagged runs added up, by rule and by account. */
#pragma once

#include "assess/waste/flagged.h"
#include "assess/waste/rule.h"

/* A job with several runs counts once. Unknown figures are NAN. */
struct waste_sums {
    const char *account; /* a comma list, where these are of several */
    uint64_t rules;
    int64_t jobs, batch_jobs, interactive_jobs;
    double gpu_hours, cpu_hours;
    double wasted_gpu_hours, contended_gpu_hours, wasted_cpu_hours, wasted_gib_hours;
    double wasted_cost, unpriced_gpu_hours;
    int64_t last_start;
};

typedef VECTOR(struct waste_sums) waste_sums_list;

/* What would have done for all of some runs, and what they held. */
struct demand {
    struct needs needs;
    float needed_nodes;
    double usual_gpus; /* what most of them need, if that is not none */
    double gpus, gpu_gib;
    const char *cluster, *scheduler;
};

struct finding {
    struct waste_sums sums; /* the account with the most GPU hours first */
    struct demand demand;
    double measure; /* a mean over the runs' time */
};

struct person_sums {
    struct finding *by_rule[MOST_RULES]; /* NULL where a rule flags nothing */
    /* These take of each run the most that any rule calls wasted. */
    waste_sums_list by_account;
    struct waste_sums all;
};

struct person_sums person_add_up(struct arena *arena, const struct judged_person *person);
/* That of a single run. */
struct demand demand_of(const struct flagged_run *run, const struct hit *hit);

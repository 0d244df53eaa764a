/* What came of a replay, or of the record: waits and use, in all and by group. */
#pragma once

#include "commands/whatif/past.h"
#include "replay/replay.h"

enum grouping { BY_GPU_TYPE, BY_SIZE, BY_ACCOUNT, GROUPINGS };
/* Sizes of jobs with GPUs come first, then as many of those without. */
enum { SIZE_CLASSES = 33 };

/* Waits are of the counted jobs that started, and NAN without any. Use is that within the span. */
struct figures {
    int64_t jobs, waited; /* the latter did not start at once */
    double wait_s;        /* in all */
    double mean_wait_s, median_wait_s, p90_wait_s;
    double gpu_s, cpu_s;
};

/* The mean waits of a perturbed replay. */
struct perturbed {
    double wait_s;
    double *account_waits_s;
};

struct outcome {
    struct figures all;
    struct figures *groups[GROUPINGS];
    double *gpu_s_offered; /* by type */
    double all_gpu_s_offered, cpu_s_offered;
    int64_t unplaced; /* counted jobs that never started */
    int64_t jobs_on_added_nodes;
    VECTOR(struct perturbed) perturbed; /* those at one place have the same lengths of jobs */
};

/* The groups that outcomes share. */
struct groups {
    size_t counts[GROUPINGS];
    text_list accounts;
    int32_t *owner_accounts;
    bool has_gpu_jobs; /* if so, all other jobs count as of one size */
};

struct scenario {
    struct site site;
    struct workload workload;
    const struct setup *setup;
    struct outcome outcome;
};

typedef VECTOR(struct scenario *) scenario_list;

/* Once the past's GPU types include those of all scenarios. */
struct groups groups_of(const struct past *past);
/* Gives each a new outcome, from a plain replay. */
void outcomes_replay(struct past *past, const struct groups *groups, const scenario_list *scenarios,
                     const struct replay_rules *rules, size_t threads);
/* Then adds COUNT perturbed replays to each outcome. */
void outcomes_perturb(const struct past *past, const struct groups *groups,
                      const scenario_list *scenarios, const struct replay_rules *rules,
                      size_t count, size_t threads);
/* Of the jobs that the site could run, so that it compares with their replay. */
struct outcome outcome_recorded(struct past *past, const struct groups *groups,
                                const struct setup *setup);

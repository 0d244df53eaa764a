/* Runs a workload on a site, event by event, as a scheduler would. docs/whatif.md has the model.
 * The same input gives the same starts. */
#pragma once

#include "replay/setup.h"

struct replay_rules {
    int64_t fair_share_s; /* the best fair share is worth this much waiting; 0 for none */
    int backfill_depth;   /* how many waiting jobs have nodes of one kind kept for them */
    bool is_exact;        /* no short cuts on a large cluster or a long queue */
    bool heeds_closures;  /* and curfews */
    int64_t cycle_s;      /* jobs start only at multiples of this; 0 for any second */
    /* Once a job that any node suits has waited patience_s for room, only jobs with a limit up to
     * short_limit_s pass it. 0 for no such rule. */
    int64_t patience_s, short_limit_s;
};

/* First come, first served, with nodes kept for the first job that lacks room. */
extern const struct replay_rules replay_easy;
/* Priority by age and fair share, with nodes kept for the first few. */
extern const struct replay_rules replay_fair_share;
/* The same, by age alone. */
extern const struct replay_rules replay_by_age;

struct replay_start {
    int32_t job;
    int64_t time, wait_s, length_s; /* of this piece, if it runs in several */
    size_t node_count;
    const int32_t *nodes;      /* their numbers in the setup */
    const struct room *shares; /* what it takes of each */
};

struct replay {
    const struct setup *setup;
    const struct replay_rules *rules;
    int64_t until; /* the last moment at which jobs start; FOR_EVER to run them all */
    /* Other than 0, it makes each job up to a tenth shorter or longer, within its limit. */
    uint64_t seed;
    /* Told of each start, in order of time. A job whose order is refused never starts. */
    void (*started)(void *context, const struct replay_start *start);
    void *context;
};

void replay_run(const struct replay *replay);

/* Applies a policy's rules to a history. */
#pragma once

#include "assess/waste/policy.h"
#include "query/history.h"

struct waste {
    /* Set by the caller. */
    struct history *history;
    const struct waste_policy *policy;
    int64_t now;
    /* To judge as of a past moment; UNKNOWN for all that the history knows. */
    int64_t known_until;   /* only runs that had ended by then are judged */
    int64_t cleared_until; /* only runs that had started by then clear their owner */
    bool skips_harm;
    bool skips_tables; /* leaves the findings and the people NULL */

    /* Results, in the arena that is passed. */
    struct table *findings; /* one row for each person and rule, the most harmful first */
    struct table *people;   /* one for each person, each job counted once; in the same order */
    struct table *coverage; /* one row: coverage.sql */
    bool known_harm;
};

/* Leaves the tables waste_runs, flagged, flagged_runs and account_waste for further queries, in
 * which a rule is its place in the policy. */
int waste_find(struct arena *arena, struct waste *waste, struct error *err);
/* The data that RULE needs and no judged job has, as a phrase; NULL if it lacks none. */
const char *waste_lacks(struct arena *arena, const struct waste *waste, const struct rule *rule);
/* The last moment of which the history has a record, up to NOW; or UNKNOWN. */
int history_newest(struct history *history, int64_t now, int64_t *newest, struct error *err);

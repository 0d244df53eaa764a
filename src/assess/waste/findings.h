/* Applies a policy's rules to a history. */
#pragma once

#include "assess/waste/policy.h"
#include "base/parallel.h"
#include "query/history.h"

/* What was measured of the judged runs. */
struct waste_coverage {
    int64_t runs;
    unsigned needs_met, needs_possible;        /* by any of them; bits of enum need */
    double measured_gpu_pct, measured_cpu_pct; /* of their hours; NAN without any */
};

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
    VECTOR(struct judged_person *) judged_people; /* by their names */
    struct map people_by_user;                    /* the same */
    struct waste_coverage coverage;
    node_kinds hardware;
    bool known_harm;
    double unpriced_gpu_hours; /* wasted ones; set with the tables */
};

int waste_find(struct arena *arena, struct waste *waste, struct error *err);
/* Makes the table flagged_runs for further queries: user, job, start_time, and the
 * wasted_gpu_hours, contended_gpu_hours and wasted_cpu_hours of the rule that calls the most
 * wasted. */
int waste_load_runs(const struct waste *waste, struct error *err);
/* The hours of PERSON's runs in the same way. */
struct hit waste_of_person(const struct judged_person *person);
/* Calls WORK with the place of each judged person, in several threads. */
void waste_each_person(struct arena *arena, const struct waste *waste, parallel_work *work,
                       void *context);
/* Bits of enum need: what RULE needs and no judged job has. */
unsigned waste_needs_lacking(const struct waste *waste, const struct rule *rule);
/* The same as a phrase; NULL if it lacks none. */
const char *waste_lacks(struct arena *arena, const struct waste *waste, const struct rule *rule);
/* The last moment of which the history has a record, up to NOW; or UNKNOWN. */
int history_newest(struct history *history, int64_t now, int64_t *newest, struct error *err);

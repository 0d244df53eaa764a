/* The parts of the command's answer. */
#pragma once

#include "commands/whatif/outcome.h"

/* A number of added nodes that a sweep tried. */
struct step {
    int64_t nodes;
    const char *words;
    struct scenario *scenario;
    double cost;
};

struct study {
    struct past past;
    struct groups groups;
    const struct replay_rules *rules;
    struct outcome recorded;
    struct scenario replayed;
    struct scenario *changed; /* the replayed one if nothing changes; in a sweep, the knee's */
    /* What the changed one is set against: the replay, counting only jobs that can still run. */
    struct scenario *baseline;
    text_list changes; /* in words */
    double cost;       /* of the nodes added less those removed, over the span; or NAN */

    VECTOR(struct step) steps;
    struct node swept; /* what a sweep adds */
};

struct range {
    double low, high;
};

/* How many times the longer of the recorded and the replayed mean wait is the shorter; NAN if the
 * history has no waits. Waits of a few seconds are alike. */
double study_mismatch(const struct study *study);
/* If so, a change can be trusted only as a rough ratio. */
bool study_is_rough(const struct study *study);
/* Of the mean wait over the plain and the perturbed replays. */
struct range outcome_range(const struct outcome *outcome);
/* Hours that jobs waited less than in the replay; NAN unless the two ran the same jobs. */
double study_hours_saved(const struct study *study, const struct outcome *changed);

/* The sentences that lead, with who gains and loses; and the notes. */
void answer_verdict(struct document *doc, const struct study *study);
void answer_notes(struct document *doc, const struct study *study);
void answer_scenarios(struct document *doc, const struct study *study);
void answer_winners(struct document *doc, const struct study *study);
/* To the nearest second; NAN is unknown. */
void answer_put_seconds(struct table *table, double seconds);
void answer_groups(struct document *doc, const struct study *study);
/* Of the steps that run the most jobs, the first that gives most of what the best one gives. */
const struct step *sweep_knee(const struct study *study);
void answer_sweep(struct document *doc, const struct study *study);

/* "3.2 hours", "14 minutes". */
const char *wait_words(struct arena *arena, double seconds);
/* "about half as long", for the ratio of two waits. */
const char *ratio_words(struct arena *arena, double after_s, double before_s);
/* Sets *COST to that of SITE's nodes over the past's span, less that of the past's own. */
int nodes_cost(struct past *past, const struct site *site, double *cost, struct error *err);

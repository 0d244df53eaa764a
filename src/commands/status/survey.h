/* What the sections of the status report share, worked out once. */
#pragma once

#include "model/holdings.h"
#include "request/matching.h"

/* What waiting jobs ask for, counting every task of an array. */
struct demand {
    int64_t jobs, nodes, gpus;
};

struct reason_demand {
    const char *reason;
    enum cause cause;
    struct demand demand;
};

struct qos_load {
    const char *name;
    const struct qos *qos; /* NULL if only jobs name it */
    struct allowance cap;  /* for all its jobs together */
    struct holding
        holding; /* running, nodes and gpus include hidden jobs, where those are counted */
    struct demand held_back; /* by that cap */
};

/* A cap on all of an account's jobs that holds some of them back. */
struct account_cap {
    const char *account;
    struct cap cap;
    const struct job *example;
    struct demand held_back;
};

struct survey {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct diagnoser *diagnoser;
    const char *user; /* whose view it is */
    job_list jobs, own_jobs;
    node_list nodes;
    text_list idle_nodes;          /* sorted; in service and not reserved */
    int64_t usable_nodes;          /* in service */
    int64_t node_caps;             /* the sum over all QoS */
    VECTOR(struct qos_load) loads; /* by name */
    VECTOR(struct account_cap *) account_caps;
    VECTOR(struct reason_demand) reasons;
    struct demand causes[CAUSE_COUNT];
    struct demand own_causes[CAUSE_COUNT];
    text_list commands; /* the calls made beyond those of the snapshot */
};

/* Each node is in exactly one. */
enum node_class {
    NODE_IDLE,
    NODE_MIXED,
    NODE_ALLOCATED,
    NODE_RESERVED, /* and idle */
    NODE_DRAINED,  /* or draining */
    NODE_DOWN,
    NODE_OTHER, /* out of service in another way */
    NODE_CLASS_COUNT,
};

/* It may ask the scheduler which machines suit the waiting jobs. */
void survey_take(struct request *request, struct document *doc, const struct snapshot *snapshot,
                 const char *user, struct survey *survey);

enum node_class node_class_of(const struct node *node);
/* Whether use has reached a cap above 0, of nodes, GPUs, CPUs or jobs. */
bool qos_load_is_full(const struct qos_load *load);
bool qos_load_has_zero_cap(const struct qos_load *load);
/* NAN if either is unknown, or WHOLE is 0. */
double share_pct(int64_t part, int64_t whole);
/* "3 jobs (5 nodes, 12 GPUs)". */
const char *demand_text(struct arena *arena, const struct demand *demand);
/* Says in one line that the scheduler gave no WHAT, if the snapshot lacks PART. */
bool survey_lacks(const struct survey *survey, struct document *doc, enum snapshot_part part,
                  const char *what);

/* The sections, in their order. */
void status_add_insights(struct document *doc, const struct survey *survey, int64_t nodes,
                         int64_t gpus);
void status_add_access(struct document *doc, const struct survey *survey);
void status_add_nodes(struct document *doc, const struct survey *survey);
void status_add_limits(struct document *doc, const struct survey *survey);
void status_add_use(struct document *doc, const struct survey *survey, enum grouping grouping);
void status_add_reservations(struct document *doc, const struct survey *survey);
void status_add_queue(struct document *doc, const struct survey *survey);
void status_add_own_jobs(struct document *doc, const struct survey *survey);
void status_add_users(struct document *doc, const struct survey *survey);

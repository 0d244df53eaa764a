/* The caps of QoS and accounts that apply to a job, and how full they are. */
#pragma once

#include "model/filter.h"
#include "model/reason.h"

struct cap {
    const struct qos *qos; /* that sets it; or else: */
    const struct association *association;
    enum cap_scope scope;
    enum resource resource;
    const char *gpu_type; /* NULL if it covers every type */
    int64_t most;
    int64_t used; /* UNKNOWN if a job's figure is */
    int64_t asked;
    const job_list *fillers; /* the jobs in sight that count towards it */

    const struct quota *quota; /* of RESOURCE_QUOTA; a licence has neither QoS nor association */
    bool binds_only_when_full; /* a budget that lets a job start on its last minute */
    bool is_used_up;           /* one that has too little left, and never recovers */
};

typedef VECTOR(struct cap) cap_list;

/* An account and a QoS that a user may submit with. Either is NULL where the site has none. */
struct standing {
    const char *account;
    const char *qos;
};

typedef VECTOR(struct standing) standing_list;

/* Indexes a finished snapshot, and changes nothing there. */
struct caps *caps_create(struct arena *arena, const struct snapshot *snapshot);

/* Those that the scheduler enforces, valid until the next call. As in Slurm, a partition's QoS
 * overrides the job's, and that overrides the accounts'. The cap on submitted jobs applies only to
 * a job without an id, which is not in the queue yet. */
const cap_list *caps_on(struct caps *caps, const struct job *job);

/* The default first. Empty if the associations are not known, or the user has none. */
standing_list caps_standings(struct caps *caps, const char *user);

/* Gives a job that is not yet submitted its owner's account and QoS, where it names none. Fails if
 * those that it names are not theirs. */
int caps_fill_standing(struct caps *caps, struct job *job, struct error *err);

/* How much of the capped resource a job takes. */
int64_t cap_asked(const struct cap *cap, const struct job *job);
/* Whether the job would pass the cap as things stand, and whether it would even on its own. */
bool cap_blocks(const struct cap *cap);
bool cap_blocks_for_good(const struct cap *cap);
bool cap_is_budget(const struct cap *cap);
/* "2 nodes", "64G of memory", "4 a100 GPUs". */
const char *cap_amount_text(struct arena *arena, const struct cap *cap, int64_t amount);
/* "QoS normal allows each user 24 GPUs". */
const char *cap_rule_text(struct arena *arena, const struct cap *cap);

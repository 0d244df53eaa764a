/* Why a job waits: the scheduler's reason, checked against the nodes and the caps. */
#pragma once

#include "model/reason.h"
#include "placement/caps.h"
#include "placement/fit.h"

struct diagnoser {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct fitter *fitter;
    struct caps *caps;
    struct map fits_now; /* by the shape of a request */
    struct map unmet;    /* by the kind of a job */
};

/* A requirement of a job's that the scheduler finds no machine to meet. */
struct unmet {
    const char *requirement;
    bool for_good; /* however idle the machines were */
};

struct diagnosis {
    enum cause cause;
    /* The job, spread over as many nodes as it needs: a queue shows only the least number. */
    struct job request;
    struct fit ever;
    const struct unmet *unmet; /* or NULL */
    bool has_cap;              /* the cap that the reason names, or else one that is in the way */
    struct cap cap;
};

/* It changes nothing in the snapshot, which must be finished. */
struct diagnoser *diagnoser_create(struct arena *arena, const struct snapshot *snapshot);
/* It holds for every job of JOB's kind. */
void diagnoser_add_unmet(struct diagnoser *diagnoser, const struct job *job, struct unmet unmet);
/* JOB waits in the queue, or has no id and is yet to be submitted. */
struct diagnosis diagnose(struct diagnoser *diagnoser, const struct job *job);
/* fit_cluster() for now, remembered for requests of the same shape. Uncertain without nodes. */
struct fit diagnoser_fit_now(struct diagnoser *diagnoser, const struct job *request);
/* The cap in a request's way, or NULL; one that it alone exceeds comes first. Valid until the
 * diagnoser is next asked. */
const struct cap *diagnoser_blocking_cap(struct diagnoser *diagnoser, const struct job *request);
/* The same text for two jobs that ask the same of partitions and hardware. */
const char *diagnoser_shape(struct arena *arena, const struct job *job);
/* The same text for two jobs of one shape, owner and name. */
const char *diagnoser_kind(struct arena *arena, const struct job *job);

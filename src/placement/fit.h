/* Whether a request fits the cluster, now or ever, and which part of it does not. This is about
 * partitions and hardware: placement/caps.h has the caps, and the order of the queue is left aside.
 *
 * A request is a struct job. Its amounts are split evenly over its nodes (one, if that is unknown),
 * an unknown amount asks for nothing, and no partition means the default one. */
#pragma once

#include "model/filter.h"

enum fit_when { FIT_EVER, FIT_NOW };

/* In the order of the checks: a later one is nearer to fitting. */
enum misfit {
    MISFIT_PARTITION, /* there is no such partition, or it has no nodes */
    MISFIT_ACCESS,    /* the partition refuses the account or the QoS */
    MISFIT_TIME,      /* above the partition's limit */
    MISFIT_NODES,     /* more than the partition has, or allows one job */
    MISFIT_FEATURES,
    MISFIT_GPU_TYPE,
    MISFIT_GPUS,
    MISFIT_CPUS,
    MISFIT_MEMORY,
    /* The rest keep it from starting now. */
    MISFIT_PARTITION_CLOSED,
    MISFIT_OUT_OF_SERVICE,
    MISFIT_RESERVED,
    MISFIT_FREE_GPUS,
    MISFIT_FREE_CPUS,
    MISFIT_FREE_MEMORY,
    MISFIT_EXCLUSIVE,     /* it, or a job that is there, does not share a node */
    MISFIT_RESERVED_SOON, /* it would run into a reservation */
    MISFIT_PLANNED,       /* it would run into the planned start of a job that goes before it */
    MISFIT_NONE,
};

struct fit {
    enum misfit misfit;
    const char *partition; /* the one that fits or comes nearest; NULL stands for all nodes */
    int64_t nodes;         /* that passed the check that failed, or that passed them all */
    /* The amount that would pass that check: of GPUs, CPUs or bytes on each node, of nodes, or of
     * seconds. UNKNOWN for other checks. */
    int64_t most;
    const struct reservation *reservation; /* one that is in the way, or NULL */
    bool uncertain; /* a figure of the nodes is unknown, or the constraints cannot be judged */
    const struct job *planned; /* the job whose planned start is in the way, or NULL */
};

/* Groups a finished snapshot's nodes, so that each question is quick. It changes nothing there. */
struct fitter *fitter_create(struct arena *arena, const struct snapshot *snapshot);

struct fit fit_cluster(struct fitter *fitter, const struct job *job, enum fit_when when);
/* Requests of one shape fit alike if this is the same for them. */
size_t fit_plans_ahead(const struct fitter *fitter, const struct job *job);
/* Whether NODE could be one of the job's nodes, leaving aside its partitions and the plans for it.
 * It may be a changed copy of one of the snapshot's. */
enum misfit fit_node(struct fitter *fitter, const struct job *job, const struct node *node,
                     enum fit_when when);
/* The nodes of the job's partitions that could. */
node_list fit_nodes(struct fitter *fitter, const struct job *job, enum fit_when when);
/* The fewest nodes, from the job's own count up, over which it could ever run; or UNKNOWN. */
int64_t fit_least_nodes(struct fitter *fitter, const struct job *job);

/* "it asks for 8 GPUs on one node, and no node in partition gpu has more than 4". NULL if it fits.
 */
const char *fit_text(struct arena *arena, const struct job *job, const struct fit *fit);

/* Where a view gets the cluster as it is now. */
#pragma once

#include "request/command.h"
#include "schedulers/scheduler.h"

/* The first picks a scheduler; the second adds saved output in its place. */
extern const struct param_group scheduler_params, live_params;

/* With this letter, --cluster also chooses whom request_scheduler() asks. */
#define CLUSTER_PARAM                                                                              \
    {                                                                                              \
        "cluster", PARAM_TEXT, "NAME", .letter = 'M', .help = "the cluster, if not this machine's" \
    }

/* The scheduler that the request names or this machine has, and a runner to call it with. With a
 * capture the runner replays it; other saved output has no scheduler, and is an error. */
int request_scheduler(struct request *request, struct runner *runner,
                      const struct scheduler **scheduler, struct error *err);
/* The name of the cluster that is asked when none is chosen, or NULL. It calls the scheduler. */
const char *request_home_cluster(struct request *request, const struct scheduler *scheduler);
/* Whom --me means: for a live view, the caller's name at the scheduler or in the capture. */
const char *request_live_caller(struct request *request);
/* Reads the parts in WANTED, and fails without those in NEEDED. The snapshot's notes and origin go
 * into DOC, which may be NULL. */
int request_snapshot(struct request *request, struct document *doc, unsigned wanted,
                     unsigned needed, const struct snapshot **snapshot, struct error *err);

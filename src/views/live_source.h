/* Where a view gets the cluster as it is now. */
#pragma once

#include "schedulers/scheduler.h"
#include "views/command.h"

/* The first picks a scheduler; the second adds saved output in its place. */
extern const struct param_group scheduler_params, live_params;

/* The scheduler that the request names or this machine has, and a runner to call it with. */
int request_scheduler(struct request *request, struct runner *runner,
                      const struct scheduler **scheduler, struct error *err);
/* Reads the parts in WANTED, and fails without those in NEEDED. The snapshot's notes and origin go
 * into DOC, which may be NULL. */
int request_snapshot(struct request *request, struct document *doc, unsigned wanted,
                     unsigned needed, const struct snapshot **snapshot, struct error *err);

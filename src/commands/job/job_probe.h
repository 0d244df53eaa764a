/* A few seconds of readings of the GPUs, taken inside the caller's own running job. */
#pragma once

#include "request/live_use.h"

bool job_can_be_probed(const struct request *request, const struct run *run);
/* Replaces what USE has of the present of its one job, unless all its GPUs are measured already. */
int job_probe(struct request *request, struct document *doc, struct queue_use *use,
              struct error *err);

/* What a running job's card says of its use so far and now. */
#pragma once

#include "commands/job/job_summary.h"
#include "request/live_use.h"

/* Reads the use of the runs that go on, probes them if that is asked for, and puts the figures so
 * far into them. Runs that have ended get what was measured of them and is not yet ingested. */
int job_live_read(struct request *request, struct document *doc, job_searches *searches,
                  struct queue_use *use, struct error *err);
/* The lines on the present, below a card. */
void job_live_describe(const struct request *request, struct document *doc,
                       const struct job_summary *summary, const struct queue_use *use);
/* Adds the present to the table of GPUs, and shows that if it has any. */
void job_live_widen_gpus(struct table *gpus, const struct queue_use *use);

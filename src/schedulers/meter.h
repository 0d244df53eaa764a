/* What a scheduler itself can tell of a running job's use, and how to get into the job. */
#pragma once

#include "model/filter.h"
#include "model/live_use.h"
#include "schedulers/runner.h"

struct meter {
    const char *title; /* for people: "sstat" */
    /* Fills USES, one for each of JOBS, in a fixed number of calls. It troubles the jobs' nodes,
     * and answers only their owner and the scheduler's staff. NULL if the queue tells all that the
     * scheduler knows, in job->use. */
    int (*read)(struct runner *runner, const job_list *jobs, struct live_use *uses,
                struct error *err);
    /* A call that runs COMMAND once on each node of the caller's running JOB, with its GPUs. */
    struct call (*enter)(struct arena *arena, const struct job *job, const char *const *command);
};

/* A Determined task as its container sees it, for the recorder. */
#include "recorder/node_job.h"

#include <stdlib.h>

static bool read_own_job(struct arena *arena, struct node_job *job)
{
    (void)arena;
    if (!getenv("DET_TASK_ID"))
        return false;
    job->scheduler = "determined";
    job->id = getenv("DET_TASK_ID");
    job->source_id = getenv("DET_ALLOCATION_ID");
    job->node = getenv("DET_AGENT_ID");
    job->sees_only_its_gpus = true;
    return true;
}

const struct node_scheduler determined_on_node = {read_own_job};

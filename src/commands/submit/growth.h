/* More memory or time for tasks that ran out of them. */
#pragma once

#include "commands/submit/status.h"

struct growth {
    task_list out_of_memory, out_of_time;
    int64_t mem_bytes;    /* what to ask for next; UNKNOWN if no task calls for more */
    int64_t time_limit_s; /* likewise */
};

/* Looks at TASKS, or at all if that is NULL. Proposes nothing that JOB already covers. */
struct growth growth_propose(struct arena *arena, const struct batch_status *status,
                             const task_list *tasks, const struct job_request *job);
/* "task 2 ran out of memory", or NULL if nothing is proposed. */
const char *growth_cause(struct arena *arena, const struct growth *growth);
/* "--mem 32G --time 8h" */
const char *growth_options(struct arena *arena, const struct growth *growth);

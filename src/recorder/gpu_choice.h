/* Which of the GPUs in sight are a job's own. */
#pragma once

#include "recorder/gpu_driver.h"
#include "recorder/node_job.h"

struct gpu_choice {
    uint64_t chosen; /* a bit for each reading */
    /* Nothing says which are its own, so one counts except while only others use it. */
    bool yields_to_others;
};

/* From outside the job, where all of the node's GPUs are in sight. */
struct gpu_choice gpu_choice_on_node(const struct node_job *job, const struct gpu_readings *seen);
/* From inside it, or outside any job, with the help of the environment. */
struct gpu_choice gpu_choice_inside(const struct node_job *job, const struct gpu_readings *seen);
/* False if no driver need be asked. */
bool gpu_choice_is_possible(const struct node_job *job);

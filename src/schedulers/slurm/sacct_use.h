/* What a Slurm job used: the figures of its steps, and of its own row. */
#pragma once

#include "schedulers/feed.h"
#include "schedulers/slurm/sacct_fields.h"

/* The figures of a step, or those on a job's own row. */
struct sacct_use {
    struct run_step step;
    int64_t start_time, end_time; /* only of a numbered step */
    const char *node_list;
    int64_t nodes;
    double sampled_cpu_s; /* by its tasks' last samples, which is less exact than TotalCPU */
    int64_t largest_task_bytes;
    bool mem_estimated;
    int64_t gpu_util_pct; /* a peak, summed over GPUs */
    int64_t gpu_mem_bytes;
    double energy_j;
};

/* A job while its steps are gathered. */
struct sacct_job {
    struct run run;
    struct sacct_use own;
    VECTOR(struct sacct_use) steps;
    bool lost_step; /* a row that could not be read may have been one of them */
    const char *admin_comment, *submit_line;
};

int sacct_use_read(struct arena *arena, const struct reading *reading, const struct sacct_row *row,
                   struct sacct_use *use, struct error *err);
/* Fills in the run's steps, use and kind. */
void sacct_job_finish(struct arena *arena, struct sacct_job *job);

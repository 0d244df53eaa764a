/* What a Slurm job used: its steps, summed up as seff does. */
#pragma once

#include "model/run.h"
#include "schedulers/slurm/sacct_fields.h"

/* The figures of a step, or those on a job's own row. */
struct sacct_use {
    struct run_step step;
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
    const char *admin_comment, *submit_line;
};

int sacct_use_read(struct arena *arena, const struct sacct_row *row, struct sacct_use *use,
                   struct error *err);
/* Fills in the run's steps, use and kind. */
void sacct_job_finish(struct arena *arena, struct sacct_job *job);

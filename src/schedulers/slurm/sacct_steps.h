/* What a job's steps add up to. Steps that overlap in time add; steps in sequence do not; and each
 * speaks only for its own nodes. */
#pragma once

#include "schedulers/slurm/sacct_use.h"

/* Each amount is a peak, and UNKNOWN if no step has it. Covers are as in struct run. */
struct step_totals {
    int64_t mem_bytes, fullest_node_bytes, gpu_util_pct, gpu_mem_bytes;
    bool mem_estimated;
    double cpu_cover_pct, mem_cover_pct, gpu_cover_pct;
};

/* For a job with at least one step. */
struct step_totals sacct_steps_total(struct arena *arena, const struct sacct_job *job);

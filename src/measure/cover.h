/* Whether a run's figures speak for the whole job. assess/evidence.c builds on this; it lies below
 * the queries so that their efficiencies do too. */
#pragma once

#include "model/run.h"

/* What whole_use_of() reads of a run, in the order of the store's columns. */
#define WHOLE_USE_COLUMNS                                                                      \
    "gpus,cpu_time_s,mem_used_bytes,gpu_peak_pct,gpu_mem_used_bytes,gpu_source,cpu_cover_pct," \
    "mem_cover_pct,gpu_cover_pct,scheduler_release"

/* A sum over part of a job is not the job's, and is unknown here. */
struct whole_use {
    double cpu_time_s;
    int64_t mem_used_bytes;
    int64_t gpu_mem_used_bytes;
};

struct whole_use whole_use_of(const struct run *run);
/* Whether a source left out enough of a job to change a sum. A cover of NAN does not say so. */
bool cover_is_partial(double cover_pct);
/* Whether the source of the GPUs' figures saw each of them. Unknown where that depends on a release
 * that the run does not name. */
enum truth saw_every_gpu(const struct run *run);
/* Whether SOURCE is a scheduler that measures only the processes of its steps. */
bool source_measures_by_step(const char *source);

/* What a job that is not yet submitted asks for. Amounts are for one task, on one node. */
#pragma once

#include "base/units.h"

/* Text that is NULL and amounts that are UNKNOWN are left to the scheduler. */
struct job_request {
    int64_t cpus;
    int64_t mem_bytes;
    int64_t gpus;
    int64_t gpu_mem_bytes; /* at least, for each GPU */
    int64_t time_limit_s;
    const char *gpu_type;
    const char *partition;
    const char *account;
    const char *qos;
    const char *requirements; /* HTCondor expressions */
    const char *rank;
    text_list raw_options; /* in the scheduler's own words */
    int64_t most_running;  /* of the batch's tasks; 0 is no limit */
    bool low_priority;
    bool ear; /* EAR records its profile */
};

#define JOB_REQUEST_NONE   \
    ((struct job_request){ \
        .cpus = UNKNOWN, .mem_bytes = UNKNOWN, .gpu_mem_bytes = UNKNOWN, .time_limit_s = UNKNOWN})

/* The unit of --gpu-mem. Cards report a little less than their nominal size: 11019 MiB for 11 GB.
 */
#define GPU_GB_BYTES (1000 * MIB)

/* "4 cores, 16G, 2 a100 GPUs, 8h": all that is asked for. */
const char *job_request_describe(struct arena *arena, const struct job_request *job);
/* Schedulers take whole units, so these round up. */
int64_t job_request_mem_mib(const struct job_request *job);
int64_t job_request_gpu_mem_mib(const struct job_request *job);
int64_t job_request_minutes(const struct job_request *job);

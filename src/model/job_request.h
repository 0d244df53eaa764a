/* What a job that is not yet submitted asks for. Amounts are for one task, on each node. */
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
    int64_t nodes;         /* that each run the command; 0 means one */
    int64_t resumes;       /* how often a task is queued again at its time limit or on preemption */
    bool has_usual_mem;    /* nobody chose mem_bytes, so it gives way to the cluster; not stored */
    bool low_priority;
    bool ear; /* EAR records its profile */
};

#define JOB_REQUEST_NONE   \
    ((struct job_request){ \
        .cpus = UNKNOWN, .mem_bytes = UNKNOWN, .gpu_mem_bytes = UNKNOWN, .time_limit_s = UNKNOWN})

/* The unit of --gpu-mem. Cards report a little less than their nominal size: 11019 MiB for 11 GB.
 */
#define GPU_GB_BYTES (1000 * MIB)

/* What --gpu-mem means by a size that was read as any other; UNKNOWN for none. */
int64_t job_request_gpu_mem_bytes(int64_t typed_bytes);
/* "4 cores, 16G, 2 a100 GPUs, 8h": all that is asked for. */
const char *job_request_describe(struct arena *arena, const struct job_request *job);
/* How long before its time limit a task that may resume is signalled. */
int64_t job_request_warning_s(const struct job_request *job);
/* Schedulers take whole units, so these round up. */
int64_t job_request_mem_mib(const struct job_request *job);
int64_t job_request_gpu_mem_mib(const struct job_request *job);
int64_t job_request_minutes(const struct job_request *job);

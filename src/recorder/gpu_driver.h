/* The GPUs that a process can see, from each vendor's driver. Any call here may hang. */
#pragma once

#include "recorder/format.h"

#include <sys/types.h>

struct gpu_reading {
    char name[16]; /* "0", or "0/1" for a MIG slice */
    char uuid[96], model[96];
    bool is_amd;
    bool is_others; /* it has processes, and none descends from the given one */
    int64_t mem_bytes;
    struct gpu_sample sample; /* since the reading before; without its times */
};

struct gpu_readings {
    size_t count;
    struct gpu_reading gpus[RECORDING_MOST_GPUS];
};

/* Each adds its GPUs in the order in which schedulers number them, the same every time. ANCESTOR
 * may be 0. */
void nvidia_read(struct gpu_readings *readings, pid_t ancestor);
void amd_read(struct gpu_readings *readings);

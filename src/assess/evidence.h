/* What a run's measurements prove. Advice and findings rest on this, never on the raw figures. */
#pragma once

#include "model/samples.h"

/* Under this, a GPU among several counts as idle. */
#define IDLE_GPU_PCT GPU_BUSY_PCT

/* Each is unknown where the measurements do not show it. */
struct evidence {
    int64_t cores; /* that its owner answers for */
    double busy_cores;
    int64_t mem_used_bytes;     /* peak, of the whole job */
    int64_t fullest_node_bytes; /* without figures for each node, the most that one can have held */
    bool mem_is_upper_bound;    /* the true peak may be far lower */
    enum truth gpus_touched;
    double gpu_pct;
    int64_t idle_gpus;
    int64_t gpu_mem_used_bytes; /* peak, over all its GPUs */
    int64_t most_gpu_mem_bytes; /* more than that, if the figure may be of one GPU alone */
    int64_t fullest_gpu_bytes;  /* without figures for each GPU, all of it may have been on one */
};

struct evidence evidence_of(const struct run *run);

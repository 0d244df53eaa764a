/* What a job should ask for. `job`, `waste`, the mails, `submit --like` and `batch retry --grow`
 * all get their amounts here. docs/jobs.md has the method. */
#pragma once

#include "assess/evidence.h"

/* An interactive session under both of these stood idle. */
#define IDLE_SESSION_GPU_PCT 2.0
#define IDLE_SESSION_CORES 0.25
/* A program that kept at most this many cores busy runs on one. */
#define SERIAL_CORES 1.05

/* Rounded up to what people type. Each is UNKNOWN where the run does not tell. */
struct size {
    int64_t mem_bytes;     /* on each node */
    int64_t cores;         /* for each of its tasks */
    int64_t tasks;         /* of its widest step, and at least one on each node */
    int64_t gpus;          /* in all; 0 if it never used one */
    int64_t gpu_mem_bytes; /* of each GPU */
    int64_t time_limit_s;
};

struct size size_for(const struct run *run, const struct evidence *evidence);
bool is_idle_session(const struct run *run, const struct evidence *evidence);

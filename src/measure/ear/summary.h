/* The figures of a step, or of one of its nodes. Unknown is NAN. */
#pragma once

#include "measure/ear/profile.h"

#define JOULES_A_KWH 3.6e6

/* Some nodes of one step. */
struct subject {
    const struct profile *profile;
    struct profile_node *const *nodes;
    size_t node_count;
};

struct subject subject_of_step(const struct profile *profile);
struct subject subject_of_node(const struct profile *profile, size_t node);

size_t subject_records(const struct subject *subject, enum record_kind kind);
/* Whether the EAR library ran, so that there is more than time and power. */
bool subject_has_metrics(const struct subject *subject, enum record_kind kind);
/* The plain mean of the records. NAN if all are 0, which is how EAR says "not measured"; but a GPU
 * that is present may well be idle. */
double subject_mean(const struct subject *subject, enum record_kind kind, size_t metric);

struct summary {
    enum record_kind source; /* averages, unless only the samples have metrics */
    bool has_metrics;
    double seconds, energy_kwh;
    double power_w, cpi, gflops, mem_gbs; /* of one node, as are the GPUs' */
    double intensity;                     /* FLOP per byte */
    int64_t gpus, idle_gpus;              /* of all nodes */
    double gpu_util_pct, gpu_power_w, gpu_gflops;
    bool has_several_processes; /* some node has more than one row of averages */
};

struct summary subject_summarise(const struct subject *subject);

enum { GPU_IDLE_BELOW_PCT = 5 };
/* A GPU's means. `records` is 0 if there is no such GPU. */
struct gpu_sums gpu_means(const struct profile_node *node, enum record_kind kind, int gpu);

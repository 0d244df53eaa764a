/* What makes each built-in rule flag a run. rules.c has their words and thresholds. */
#pragma once

#include "assess/waste/flagged.h"
#include "assess/waste/hardware.h"

/* A run as the rules see it: its evidence, with NAN for what is unknown, so that no comparison with
 * that holds. */
struct judged_run {
    const struct run *run;
    const node_kinds *hardware;
    enum truth interactive, gpus_touched;
    double hours, time_limit_s;
    double nodes, cpus, cores, busy_cores;
    double mem_gib, mem_used_gib;
    double gpus, gpu_pct, gpu_mem_gib, gpu_mem_used_gib, gpu_mem_pct, most_gpu_mem_gib,
        fullest_gpu_gib;
    /* Whether the figures for single GPUs, and for single nodes, can be relied on. */
    bool knows_each_gpu, knows_each_node;
    struct needs needs;
};

/* The thresholds that bound a job. A rule has only some of them. */
/* clang-format off */
#define LIMITS(X)                                                                                 \
    X(min_minutes) X(busy_cores) X(busy_cores_above) X(cpu_pct) X(mem_pct) X(time_pct) X(gpu_pct) \
    X(gpu_mem_pct) X(memory_threshold) X(gpu_gib) X(used_gib) X(unused_gib) X(unused_hours)       \
    X(times_share) X(share_cores) X(share_gib) X(node_gpus) X(node_cores) X(node_pct)
/* clang-format on */

struct limits {
#define DECLARE(name) double name;
    LIMITS(DECLARE)
#undef DECLARE
};

/* Whether it flags JOB. If so it has filled in HIT, which comes with nothing wasted. */
typedef bool rule_test(const struct judged_run *job, const struct limits *limit, struct hit *hit);

rule_test test_never_used_gpu, test_idle_interactive, test_unused_nodes, test_idle_gpus,
    test_oversized_gpu, test_low_gpu_utilization, test_low_gpu_memory, test_cores_per_gpu,
    test_memory_per_gpu, test_gpu_fragmentation, test_cpu_fragmentation, test_serial_code,
    test_low_cpu_efficiency, test_excess_memory, test_excess_time_limit;

/* Of its GPUs or nodes: how many were measured, and how many of those stayed below a limit. */
struct idle_count {
    int measured, idle;
};

struct idle_count count_idle_gpus(const struct judged_run *job, double below_pct);
struct idle_count count_idle_nodes(const struct judged_run *job, double below_cores);

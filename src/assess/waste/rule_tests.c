#include "assess/waste/rule_tests.h"

#include "base/text.h"

#include <math.h>

static bool ended_as(const struct judged_run *job, const char *state)
{
    return text_equal(job->run->state, state);
}

static const struct node_kind *node_of(const struct judged_run *job, const char *gpu_type)
{
    return hardware_kind(job->hardware, job->run->cluster, job->run->partition, gpu_type);
}

static double idle_core_hours(const struct judged_run *job)
{
    return (job->cores - job->busy_cores) * job->hours;
}

static double idle_gpu_hours(const struct judged_run *job, double busy_pct)
{
    return job->gpus * job->hours * (1 - busy_pct / 100);
}

static double unused_gib_hours(const struct judged_run *job)
{
    return (job->mem_gib - job->mem_used_gib) * job->hours;
}

/* Every node gets the same memory, so one full node needs it all. */
static bool one_node_needs_the_memory(const struct judged_run *job)
{
    return job->nodes > 1 && job->needs.mem_gib * job->nodes >= job->mem_gib;
}

struct idle_count count_idle_gpus(const struct judged_run *job, double below_pct)
{
    struct idle_count count = {0};

    VECTOR_EACH (gpu, job->run->gpu_use) {
        count.measured += job->knows_each_gpu && !isnan(gpu->util_pct);
        count.idle += job->knows_each_gpu && gpu->util_pct < below_pct;
    }
    return count;
}

struct idle_count count_idle_nodes(const struct judged_run *job, double below_cores)
{
    struct idle_count count = {0};

    VECTOR_EACH (node, job->run->node_use) {
        count.measured += job->knows_each_node && !isnan(node->cpu_time_s);
        count.idle +=
            job->knows_each_node && node->cpu_time_s / (double)job->run->elapsed_s < below_cores;
    }
    return count;
}

bool test_never_used_gpu(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    (void)limit;
    hit->wasted_gpu_hours = job->gpus * job->hours;
    return job->gpus > 0 && job->gpus_touched == TRUTH_NO &&
           (ended_as(job, "COMPLETED") || ended_as(job, "TIMEOUT"));
}

/* A session with a GPU is judged by the GPU, and spared if its CPUs were seen to work. */
bool test_idle_interactive(const struct judged_run *job, const struct limits *limit,
                           struct hit *hit)
{
    if (job->interactive != TRUTH_YES)
        return false;
    hit->measure = job->hours;
    hit->wasted_gpu_hours = real_or(idle_gpu_hours(job, real_or(job->gpu_pct, 0)), 0);
    hit->wasted_cpu_hours = real_or(idle_core_hours(job), 0);
    if (job->gpus > 0)
        return (job->gpu_pct < limit->gpu_pct || job->gpus_touched == TRUTH_NO) &&
               !(job->busy_cores >= limit->busy_cores);
    return job->gpus == 0 && job->busy_cores < limit->busy_cores;
}

bool test_unused_nodes(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    struct idle_count nodes = count_idle_nodes(job, limit->busy_cores);

    if (!nodes.idle || nodes.idle == nodes.measured)
        return false;
    hit->measure = nodes.idle;
    hit->needed_nodes = (float)(job->nodes - nodes.idle);
    hit->wasted_gpu_hours = real_or(job->gpus, 0) * job->hours * nodes.idle / job->nodes;
    hit->wasted_cpu_hours = job->cpus * job->hours * nodes.idle / job->nodes;
    return true;
}

bool test_idle_gpus(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    struct idle_count gpus = count_idle_gpus(job, limit->gpu_pct);

    hit->measure = gpus.idle;
    hit->wasted_gpu_hours = gpus.idle * job->hours;
    return gpus.idle && gpus.idle < gpus.measured;
}

/* Only where the cluster has a GPU of at most half the size that would have done. */
bool test_oversized_gpu(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    double held_gib = job->gpu_mem_gib / job->gpus;
    double needed_gib = real_or(job->needs.gpu_gib, job->fullest_gpu_gib);

    if (!(job->gpus > 0 && job->gpus_touched == TRUTH_YES && job->gpu_pct < limit->gpu_pct &&
          job->fullest_gpu_gib < limit->used_gib && held_gib >= limit->gpu_gib))
        return false;
    hit->measure = job->fullest_gpu_gib;
    hit->wasted_gpu_hours = idle_gpu_hours(job, real_most(job->gpu_pct, job->gpu_mem_pct));
    return hardware_smallest_gpu(job->hardware, job->run->cluster, needed_gib)->gpu_gib <=
           held_gib / 2;
}

/* A job that fills the GPU's memory needs that GPU, however little it computes. */
bool test_low_gpu_utilization(const struct judged_run *job, const struct limits *limit,
                              struct hit *hit)
{
    hit->measure = job->gpu_pct;
    hit->wasted_gpu_hours = idle_gpu_hours(job, job->gpu_pct);
    return job->gpus > 0 && job->gpu_pct < limit->gpu_pct &&
           (job->gpu_mem_pct < limit->gpu_mem_pct || job->gpu_mem_used_gib == 0);
}

/* A GPU that computes is not wasted for having memory to spare, so the larger share counts as used.
 */
bool test_low_gpu_memory(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    if (!(job->gpus > 0 && job->gpu_mem_pct < limit->memory_threshold &&
          100 * job->most_gpu_mem_gib / job->gpu_mem_gib < limit->memory_threshold))
        return false;
    hit->measure = job->gpu_mem_pct;
    hit->wasted_gpu_hours =
        idle_gpu_hours(job, fmin(real_most(job->gpu_pct, job->gpu_mem_pct), 100));
    return !ended_as(job, "CANCELLED") && !ended_as(job, "FAILED");
}

/* A GPU's fair share is its node's cores over its node's GPUs, where nodes are recorded. */
bool test_cores_per_gpu(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    if (!(job->gpus > 0 && 100 * job->busy_cores / job->cores < limit->cpu_pct))
        return false;
    hit->measure = job->cores / job->gpus;
    hit->wasted_cpu_hours = idle_core_hours(job);
    return hit->measure >
           limit->times_share *
               real_or(node_of(job, job->run->gpu_type)->cores_per_gpu, limit->share_cores);
}

/* Likewise for memory. */
bool test_memory_per_gpu(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    if (!(job->gpus > 0 && 100 * job->mem_used_gib / job->mem_gib < limit->mem_pct) ||
        ended_as(job, "OUT_OF_MEMORY") || one_node_needs_the_memory(job))
        return false;
    hit->measure = job->mem_gib / job->gpus;
    hit->wasted_gib_hours = unused_gib_hours(job);
    return hit->measure >
           limit->times_share *
               real_or(node_of(job, job->run->gpu_type)->mem_gib_per_gpu, limit->share_gib);
}

/* Where nodes are recorded, the fewest must also hold the job's cores and memory. */
bool test_gpu_fragmentation(const struct judged_run *job, const struct limits *limit,
                            struct hit *hit)
{
    const struct node_kind *node;
    double nodes;

    if (!(job->gpus > 0 && job->nodes > 1) || job->run->gpu_types.count)
        return false;
    node = node_of(job, job->run->gpu_type);
    nodes = job->gpus / (limit->node_gpus != 0 ? limit->node_gpus : node->node_gpus);
    if (!isnan(node->cores_per_gpu))
        nodes = fmax(nodes, fmax(job->cpus / node->node_cpus, job->mem_gib / node->node_mem_gib));
    hit->measure = job->gpus / job->nodes;
    hit->needed_nodes = (float)ceil(nodes);
    return hit->needed_nodes < job->nodes;
}

/* A job may be spread for the sake of memory, so the fewest nodes must hold what it used, with
 * room.
 */
bool test_cpu_fragmentation(const struct judged_run *job, const struct limits *limit,
                            struct hit *hit)
{
    double mem_gib = real_or(job->needs.mem_gib * job->nodes, job->mem_gib), node_cores;
    const struct node_kind *node;

    if (!(job->gpus == 0 && job->nodes > 1) || ended_as(job, "OUT_OF_MEMORY"))
        return false;
    node = node_of(job, NULL);
    node_cores = limit->node_cores != 0 ? limit->node_cores : node->node_cpus;
    hit->measure = job->cpus / job->nodes;
    hit->needed_nodes = (float)ceil(fmax(job->cpus / node_cores, mem_gib / node->node_mem_gib));
    return !isnan(job->mem_used_gib + node->node_mem_gib) && hit->needed_nodes < job->nodes &&
           100 * job->cpus / job->nodes / node_cores < limit->node_pct;
}

bool test_serial_code(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    hit->measure = job->cores;
    hit->wasted_cpu_hours = (job->cores - 1) * job->hours;
    return real_or(job->gpus, 0) == 0 && real_or(job->nodes, 1) == 1 && job->cores > 1 &&
           job->busy_cores > limit->busy_cores_above && job->busy_cores < limit->busy_cores;
}

/* GPU jobs wait for their GPUs and people think between commands; other rules judge those. */
bool test_low_cpu_efficiency(const struct judged_run *job, const struct limits *limit,
                             struct hit *hit)
{
    hit->measure = 100 * job->busy_cores / job->cores;
    hit->wasted_cpu_hours = idle_core_hours(job);
    return real_or(job->gpus, 0) == 0 && job->cores > 1 && job->interactive != TRUTH_YES &&
           hit->measure < limit->cpu_pct;
}

bool test_excess_memory(const struct judged_run *job, const struct limits *limit, struct hit *hit)
{
    hit->measure = 100 * job->mem_used_gib / job->mem_gib;
    hit->wasted_gib_hours = unused_gib_hours(job);
    return hit->measure < limit->mem_pct && job->mem_gib - job->mem_used_gib >= limit->unused_gib &&
           !one_node_needs_the_memory(job);
}

bool test_excess_time_limit(const struct judged_run *job, const struct limits *limit,
                            struct hit *hit)
{
    double elapsed_s = (double)job->run->elapsed_s;

    hit->measure = 100 * elapsed_s / job->time_limit_s;
    return job->time_limit_s - elapsed_s >= HOUR_S * limit->unused_hours &&
           job->needs.time_s < job->time_limit_s && job->interactive != TRUTH_YES &&
           ended_as(job, "COMPLETED");
}

#include "measure/recording_join.h"

#include "base/text.h"

#include <math.h>
#include <sys/param.h>

/* By node, then the widest scope first, then by time. */
static int in_order(const void *left, const void *right)
{
    const struct recording *a = left, *b = right;
    int order = text_compare(a->series.node, b->series.node);

    if (order || a->scope != b->scope)
        return order ? order : (int)b->scope - (int)a->scope;
    return (a->start_time > b->start_time) - (a->start_time < b->start_time);
}

static double sum_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

static int64_t sum_amounts(int64_t a, int64_t b)
{
    return known(a) && known(b) ? known_sum(a, b) : MAX(a, b);
}

/* The share of the time from START to END that lies after UNTIL. */
static double share_after(double until, double start, double end)
{
    return !(until > start) ? 1 : end > until ? (end - until) / (end - start) : 0;
}

static void add_sample(struct node_sample *sum, const struct node_sample *more)
{
    sum->busy_cpus = sum_known(sum->busy_cpus, more->busy_cpus);
    sum->mem_used_bytes = sum_amounts(sum->mem_used_bytes, more->mem_used_bytes);
    sum->read_bytes_per_s = sum_known(sum->read_bytes_per_s, more->read_bytes_per_s);
    sum->written_bytes_per_s = sum_known(sum->written_bytes_per_s, more->written_bytes_per_s);
}

/* Adds to each of NODE's samples what MORE used at that time. */
static void add_side_by_side(struct node_series *node, const struct node_series *more)
{
    const struct node_sample *other = more->samples.items;
    size_t left = more->samples.count;

    VECTOR_EACH (sample, node->samples) {
        double middle = sample->time - sample->span_s / 2;

        for (; left && other->time < middle; left--)
            other++;
        if (left && other->time - other->span_s <= middle)
            add_sample(sample, other);
    }
}

/* Programs that run side by side add up. Two recordings of one cgroup say the same thing twice. */
static void join_node(struct arena *arena, struct node_series *node, const struct recording *next)
{
    const struct node_series *more = &next->series;
    bool adds = next->scope < SCOPE_JOB;
    double until = node->latest.time;
    double fresh = share_after(until, next->start_time, more->latest.time),
           share = adds ? 1 : fresh;
    struct node_totals *totals = &node->totals;
    struct node_sample earlier = node->latest;

    totals->measured_s += fresh * more->totals.measured_s;
    totals->cpu_time_s = sum_known(totals->cpu_time_s, share * more->totals.cpu_time_s);
    totals->read_bytes = sum_known(totals->read_bytes, share * more->totals.read_bytes);
    totals->written_bytes = sum_known(totals->written_bytes, share * more->totals.written_bytes);
    totals->mem_used_bytes = MAX(totals->mem_used_bytes, more->totals.mem_used_bytes);
    if (adds)
        add_side_by_side(node, more);
    VECTOR_EACH (sample, more->samples) {
        if (!(sample->time <= until))
            *VECTOR_PUSH(arena, node->samples) = *sample;
    }
    if (!(more->latest.time <= until))
        node->latest = more->latest;
    else
        earlier = more->latest;
    if (adds && fresh < 1 && node->latest.time - earlier.time < node->latest.span_s)
        add_sample(&node->latest, &earlier);
}

/* At most: the peaks of programs that overlap may not have come together. */
static int64_t peak_side_by_side(const struct recording *first, const struct recording *end)
{
    int64_t peak_bytes = UNKNOWN;

    for (const struct recording *next = first; next < end; next++) {
        int64_t sum_bytes = next->series.totals.mem_used_bytes;

        /* A recorder takes its last sample a moment after its program's end. */
        for (const struct recording *other = first; other < next; other++) {
            if (other->series.latest.time > next->start_time + 0.05)
                sum_bytes = sum_amounts(sum_bytes, other->series.totals.mem_used_bytes);
        }
        peak_bytes = MAX(peak_bytes, sum_bytes);
    }
    return peak_bytes;
}

static void join_gpu(struct arena *arena, struct gpu_series *gpu, const struct gpu_series *more,
                     double start_time)
{
    struct gpu_totals *totals = &gpu->totals;
    const struct gpu_totals *next = &more->totals;
    double until = gpu->latest.time, fresh = share_after(until, start_time, more->latest.time);
    bool stays_idle = !isnan(totals->idle_since) && !(next->peak_pct >= GPU_BUSY_PCT) &&
                      start_time - totals->measured_until <= SAMPLES_GAP_S;

    totals->measured_s += fresh * next->measured_s;
    totals->busy_s += fresh * next->busy_s;
    totals->energy_j = sum_known(totals->energy_j, fresh * next->energy_j);
    totals->peak_pct = fmax(totals->peak_pct, next->peak_pct);
    totals->mem_used_bytes = MAX(totals->mem_used_bytes, next->mem_used_bytes);
    if (!isnan(next->measured_until) && !(next->measured_until <= totals->measured_until)) {
        totals->idle_since = stays_idle ? totals->idle_since : next->idle_since;
        totals->measured_until = next->measured_until;
    }
    VECTOR_EACH (sample, more->samples) {
        if (!(sample->time <= until))
            *VECTOR_PUSH(arena, gpu->samples) = *sample;
    }
    if (!(more->latest.time <= until))
        gpu->latest = more->latest;
}

static void join_gpus(struct arena *arena, struct node_series *node, const struct recording *next)
{
    VECTOR_EACH (more, next->series.gpus) {
        struct gpu_series *same = NULL;
        bool is_name_taken = false;

        VECTOR_EACH (gpu, node->gpus) {
            is_name_taken |= text_equal(gpu->gpu, more->gpu);
            if (gpu->uuid && more->uuid ? text_equal(gpu->uuid, more->uuid)
                                        : text_equal(gpu->gpu, more->gpu))
                same = gpu;
        }
        if (same) {
            join_gpu(arena, same, more, next->start_time);
            continue;
        }
        /* Tasks that each see only their own GPU all call it 0. */
        if (is_name_taken)
            more->gpu = arena_printf(arena, "%zu", node->gpus.count);
        *VECTOR_PUSH(arena, node->gpus) = *more;
    }
}

/* Those from FIRST to END have one node and one scope. */
static struct node_series join_scope(struct arena *arena, const struct recording *first,
                                     const struct recording *end)
{
    struct node_series node = first->series;

    for (const struct recording *next = first + 1; next < end; next++) {
        join_node(arena, &node, next);
        join_gpus(arena, &node, next);
    }
    if (first->scope < SCOPE_JOB)
        node.totals.mem_used_bytes = peak_side_by_side(first, end);
    return node;
}

/* Recordings of different scopes are of the same work, so the widest that has a figure gives it. */
static void fill_gaps(struct node_series *node, const struct node_series *narrower)
{
    struct node_series wider = *node;

    if (node->totals.measured_s <= 0)
        *node = *narrower;
    node->gpus = wider.gpus.count ? wider.gpus : narrower->gpus;
    node->cpus = known_or(wider.cpus, narrower->cpus);
    node->mem_bytes = known_or(wider.mem_bytes, narrower->mem_bytes);
}

struct job_samples recordings_join(struct arena *arena, const char *source,
                                   recording_list *recordings)
{
    struct job_samples job = job_samples_none(source);

    VECTOR_SORT(*recordings, in_order);
    for (size_t first = 0, end = 0; first < recordings->count; first = end) {
        const struct recording *all = recordings->items;
        struct node_series node;

        for (; end < recordings->count && all[end].scope == all[first].scope &&
               text_equal(all[end].series.node, all[first].series.node);
             end++)
            job.first_time = fmin(job.first_time, all[end].start_time);
        node = join_scope(arena, all + first, all + end);
        if (first && text_equal(all[first - 1].series.node, node.node))
            fill_gaps(&job.nodes.items[job.nodes.count - 1], &node);
        else
            *VECTOR_PUSH(arena, job.nodes) = node;
    }
    job_samples_finish(&job);
    return job;
}

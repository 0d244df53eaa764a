#include "model/samples.h"

#include "base/text.h"

#include <math.h>

struct job_samples job_samples_none(const char *source)
{
    return (struct job_samples){.source = source, .first_time = NAN, .last_time = NAN};
}

struct node_sample node_sample_at(double time, double span_s)
{
    return (struct node_sample){time, span_s, NAN, UNKNOWN, NAN, NAN};
}

struct gpu_sample gpu_sample_at(double time, double span_s)
{
    return (struct gpu_sample){time, span_s, NAN, UNKNOWN, NAN, NAN};
}

struct node_totals node_totals_none(void)
{
    return (struct node_totals){0, NAN, UNKNOWN, NAN, NAN};
}

struct gpu_totals gpu_totals_none(void)
{
    return (struct gpu_totals){0, 0, NAN, UNKNOWN, NAN, NAN, NAN};
}

struct node_series *job_samples_node(struct arena *arena, struct job_samples *job, const char *node)
{
    VECTOR_EACH (series, job->nodes)
        if (text_equal(series->node, node))
            return series;
    struct node_series *added = VECTOR_PUSH(arena, job->nodes);

    *added = (struct node_series){.node = node,
                                  .cpus = UNKNOWN,
                                  .mem_bytes = UNKNOWN,
                                  .totals = node_totals_none(),
                                  .latest = node_sample_at(NAN, 0)};
    return added;
}

struct gpu_series *node_series_gpu(struct arena *arena, struct node_series *node, const char *gpu)
{
    VECTOR_EACH (series, node->gpus)
        if (text_equal(series->gpu, gpu))
            return series;
    struct gpu_series *added = VECTOR_PUSH(arena, node->gpus);

    *added = (struct gpu_series){.gpu = gpu,
                                 .mem_bytes = UNKNOWN,
                                 .totals = gpu_totals_none(),
                                 .latest = gpu_sample_at(NAN, 0)};
    return added;
}

/* UNKNOWN is the least number, so any known amount wins. */
static int64_t higher(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static void add_known(double *sum, double amount)
{
    if (!isnan(amount))
        *sum = isnan(*sum) ? amount : *sum + amount;
}

void node_totals_add(struct node_totals *totals, const struct node_sample *sample)
{
    if (!isnan(sample->busy_cpus))
        totals->measured_s += sample->span_s;
    add_known(&totals->cpu_time_s, sample->busy_cpus * sample->span_s);
    add_known(&totals->read_bytes, sample->read_bytes_per_s * sample->span_s);
    add_known(&totals->written_bytes, sample->written_bytes_per_s * sample->span_s);
    totals->mem_used_bytes = higher(totals->mem_used_bytes, sample->mem_used_bytes);
}

void gpu_totals_add(struct gpu_totals *totals, const struct gpu_sample *sample)
{
    double from = sample->time - sample->span_s;

    totals->mem_used_bytes = higher(totals->mem_used_bytes, sample->mem_used_bytes);
    add_known(&totals->energy_j, sample->power_w * sample->span_s);
    if (isnan(sample->util_pct))
        return;
    if (sample->util_pct >= GPU_BUSY_PCT)
        totals->idle_since = NAN;
    else if (isnan(totals->idle_since) || from - totals->measured_until > SAMPLES_GAP_S)
        totals->idle_since = from;
    totals->measured_s += sample->span_s;
    totals->busy_s += sample->span_s * sample->util_pct / 100;
    totals->peak_pct = fmax(totals->peak_pct, sample->util_pct);
    totals->measured_until = sample->time;
}

void node_series_add(struct arena *arena, struct node_series *node, struct node_sample sample)
{
    node_totals_add(&node->totals, &sample);
    node->latest = sample;
    *VECTOR_PUSH(arena, node->samples) = sample;
}

void gpu_series_add(struct arena *arena, struct gpu_series *gpu, struct gpu_sample sample)
{
    gpu_totals_add(&gpu->totals, &sample);
    gpu->latest = sample;
    *VECTOR_PUSH(arena, gpu->samples) = sample;
}

void job_samples_finish(struct job_samples *job)
{
    VECTOR_EACH (node, job->nodes) {
        const struct node_sample *first = node->samples.count ? node->samples.items : &node->latest;

        job->first_time = fmin(job->first_time, first->time - first->span_s);
        job->last_time = fmax(job->last_time, node->latest.time);
        VECTOR_EACH (gpu, node->gpus) {
            const struct gpu_sample *start = gpu->samples.count ? gpu->samples.items : &gpu->latest;

            job->first_time = fmin(job->first_time, start->time - start->span_s);
            job->last_time = fmax(job->last_time, gpu->latest.time);
        }
    }
}

static double mean_of(double a, double a_span_s, double b, double b_span_s)
{
    if (isnan(a) || isnan(b) || a_span_s + b_span_s <= 0)
        return isnan(b) ? a : b;
    return (a * a_span_s + b * b_span_s) / (a_span_s + b_span_s);
}

void node_sample_join(struct node_sample *into, const struct node_sample *next)
{
    double a = into->span_s, b = next->span_s;

    *into = (struct node_sample){
        .time = next->time,
        .span_s = a + b,
        .busy_cpus = mean_of(into->busy_cpus, a, next->busy_cpus, b),
        .mem_used_bytes = higher(into->mem_used_bytes, next->mem_used_bytes),
        .read_bytes_per_s = mean_of(into->read_bytes_per_s, a, next->read_bytes_per_s, b),
        .written_bytes_per_s = mean_of(into->written_bytes_per_s, a, next->written_bytes_per_s, b),
    };
}

void gpu_sample_join(struct gpu_sample *into, const struct gpu_sample *next)
{
    double a = into->span_s, b = next->span_s;

    *into = (struct gpu_sample){
        .time = next->time,
        .span_s = a + b,
        .util_pct = mean_of(into->util_pct, a, next->util_pct, b),
        .mem_used_bytes = higher(into->mem_used_bytes, next->mem_used_bytes),
        .power_w = mean_of(into->power_w, a, next->power_w, b),
        .temperature_c = fmax(into->temperature_c, next->temperature_c),
    };
}

double gpu_totals_util_pct(const struct gpu_totals *totals)
{
    return totals->measured_s > 0 ? 100 * totals->busy_s / totals->measured_s : NAN;
}

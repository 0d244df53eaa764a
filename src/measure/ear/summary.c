#include "measure/ear/summary.h"

#include "base/text.h"

#include <math.h>

struct subject subject_of_step(const struct profile *profile)
{
    return (struct subject){profile, profile->nodes.items, profile->nodes.count};
}

struct subject subject_of_node(const struct profile *profile, size_t node)
{
    return (struct subject){profile, profile->nodes.items + node, 1};
}

/* Walks over the records of all the subject's nodes. */
struct walk {
    const struct subject *subject;
    enum record_kind kind;
    size_t node;
    const char *next, *end;
};

static const struct record *walk_on(struct walk *walk)
{
    const char *record;

    while (walk->next == walk->end) {
        const struct buffer *records;

        if (walk->node == walk->subject->node_count)
            return NULL;
        records = &walk->subject->nodes[walk->node++]->records[walk->kind];
        if (records->length) {
            walk->next = records->data;
            walk->end = records->data + records->length;
        }
    }
    record = walk->next;
    walk->next += record_bytes(walk->subject->profile->set);
    return (const void *)record;
}

size_t subject_records(const struct subject *subject, enum record_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < subject->node_count; i++)
        count += record_count(subject->profile->set, subject->nodes[i], kind);
    return count;
}

bool subject_has_metrics(const struct subject *subject, enum record_kind kind)
{
    struct walk walk = {subject, kind};
    const struct record *record;

    while ((record = walk_on(&walk)) && !record_has_metrics(record))
        continue;
    return record != NULL;
}

double subject_mean(const struct subject *subject, enum record_kind kind, size_t metric)
{
    struct walk walk = {subject, kind};
    double sum = 0, count = 0;

    for (const struct record *record; (record = walk_on(&walk));) {
        if (!isnan(record->values[metric])) {
            sum += record->values[metric];
            count++;
        }
    }
    if (sum == 0 && !text_ends(subject->profile->set->metrics.items[metric].name, "UTIL_PERC"))
        return NAN;
    return count > 0 ? sum / count : NAN;
}

/* Power times duration, row by row, as eacct counts it. Where the library ran, a row without it
 * covers the same time again. */
static void add_averages(struct summary *summary, const struct subject *node)
{
    bool has_metrics = subject_has_metrics(node, RECORD_AVERAGE);
    struct walk walk = {node, RECORD_AVERAGE};
    int rows = 0;

    for (const struct record *record; (record = walk_on(&walk));) {
        if (record_has_metrics(record) != has_metrics)
            continue;
        summary->energy_kwh += record->values[METRIC_POWER] * record->seconds / JOULES_A_KWH;
        summary->seconds = fmax(summary->seconds, record->seconds);
        rows++;
    }
    summary->has_several_processes |= rows > 1;
    if (!rows)
        summary->energy_kwh = NAN;
}

/* A sample's power held since the sample before it; one without a power keeps the last. */
static void add_samples(struct summary *summary, const struct subject *node, double *first_s,
                        double *last_s)
{
    struct walk walk = {node, RECORD_SAMPLE};
    double previous_s = NAN, power_w = NAN;

    for (const struct record *record; (record = walk_on(&walk));) {
        if (!isnan(record->values[METRIC_POWER]))
            power_w = record->values[METRIC_POWER];
        if (!isnan(previous_s) && !isnan(power_w))
            summary->energy_kwh += power_w * (record->seconds - previous_s) / JOULES_A_KWH;
        previous_s = record->seconds;
        *first_s = fmin(*first_s, record->seconds);
        *last_s = fmax(*last_s, record->seconds);
    }
    if (isnan(power_w))
        summary->energy_kwh = NAN;
}

struct gpu_sums gpu_means(const struct profile_node *node, enum record_kind kind, int gpu)
{
    const struct gpu_sums *sums = &node->gpus[kind][gpu];

    if (sums->records == 0)
        return *sums;
    return (struct gpu_sums){sums->records, sums->util_pct / sums->records,
                             sums->power_w / sums->records, sums->gflops / sums->records};
}

static void add_gpus(struct summary *summary, const struct profile_node *node)
{
    for (int gpu = 0; gpu < MOST_GPUS; gpu++) {
        struct gpu_sums means = gpu_means(node, summary->source, gpu);

        summary->gpus += means.records > 0;
        summary->idle_gpus += means.records > 0 && means.util_pct < GPU_IDLE_BELOW_PCT;
    }
}

static enum record_kind best_source(const struct subject *subject)
{
    if (subject_has_metrics(subject, RECORD_AVERAGE))
        return RECORD_AVERAGE;
    return subject_has_metrics(subject, RECORD_SAMPLE) || !subject_records(subject, RECORD_AVERAGE)
               ? RECORD_SAMPLE
               : RECORD_AVERAGE;
}

struct summary subject_summarise(const struct subject *subject)
{
    enum record_kind source = best_source(subject);
    struct summary summary = {
        .source = source,
        .has_metrics = subject_has_metrics(subject, source),
        .seconds = NAN,
        .power_w = subject_mean(subject, source, METRIC_POWER),
        .cpi = subject_mean(subject, source, METRIC_CPI),
        .gflops = subject_mean(subject, source, METRIC_GFLOPS),
        .mem_gbs = subject_mean(subject, source, METRIC_MEM_GBS),
        .gpu_util_pct = subject_mean(subject, source, METRIC_GPU_UTIL),
        .gpu_power_w = subject_mean(subject, source, METRIC_GPU_POWER),
        .gpu_gflops = subject_mean(subject, source, METRIC_GPU_GFLOPS),
    };
    double first_s = NAN, last_s = NAN;

    for (size_t i = 0; i < subject->node_count; i++) {
        struct subject node = {subject->profile, subject->nodes + i, 1};

        if (source == RECORD_AVERAGE)
            add_averages(&summary, &node);
        else
            add_samples(&summary, &node, &first_s, &last_s);
        add_gpus(&summary, subject->nodes[i]);
    }
    if (source == RECORD_SAMPLE)
        summary.seconds = last_s - first_s;
    if (!(summary.seconds > 0))
        summary.seconds = summary.energy_kwh = NAN;
    summary.intensity = summary.gflops / summary.mem_gbs;
    return summary;
}

/* What a job used over time, on each node and each GPU, from any source.
 *
 * A series has totals and samples. The totals stand for all that was measured, even where the
 * samples are thinned, or left out because only the present was asked for. */
#pragma once

#include "model/run.h"

/* How the id of a program that ran outside any job starts. */
#define RECORDED_PROGRAM_ID "pid"

/* A GPU below this is idle. */
#define GPU_BUSY_PCT 1.0
/* After this long without a reading, nobody can say that a GPU stayed idle. */
#define SAMPLES_GAP_S 600.0

/* A sample stands for the SPAN_S seconds that end at TIME. Rates are means over them, and amounts
 * the highest seen. Unknown is NAN or UNKNOWN. */
struct node_sample {
    double time, span_s;
    double busy_cpus;
    int64_t mem_used_bytes;
    double read_bytes_per_s, written_bytes_per_s;
};

struct gpu_sample {
    double time, span_s;
    double util_pct;
    int64_t mem_used_bytes;
    double power_w;
    double temperature_c;
};

struct gpu_totals {
    double measured_s; /* for which its utilisation is known */
    double busy_s;     /* utilisation summed over that time: 10 s at 50% are 5 */
    double peak_pct;
    int64_t mem_used_bytes; /* peak */
    double energy_j;
    double measured_until; /* the last moment with a known utilisation, or NAN */
    double idle_since;     /* NAN if it was busy then, or never measured */
};

struct node_totals {
    double measured_s;
    double cpu_time_s;
    int64_t mem_used_bytes; /* peak */
    double read_bytes, written_bytes;
};

struct gpu_series {
    const char *gpu;          /* the device's name on its node: "0" */
    const char *model, *uuid; /* may be NULL */
    int64_t mem_bytes;
    struct gpu_totals totals;
    struct gpu_sample latest; /* its time is NAN if there is none */
    VECTOR(struct gpu_sample) samples;
};

struct node_series {
    const char *node;
    int64_t cpus, mem_bytes; /* the job's on this node, if the source knows */
    struct node_totals totals;
    struct node_sample latest; /* its time is NAN if there is none */
    VECTOR(struct node_sample) samples;
    VECTOR(struct gpu_series) gpus;
};

struct job_samples {
    const char *source;           /* as measure/sources.h ranks it */
    double first_time, last_time; /* the span that the samples stand for; NAN without any */
    VECTOR(struct node_series) nodes;
};

/* Each with nothing known. */
struct job_samples job_samples_none(const char *source);
struct node_sample node_sample_at(double time, double span_s);
struct gpu_sample gpu_sample_at(double time, double span_s);
struct node_totals node_totals_none(void);
struct gpu_totals gpu_totals_none(void);

/* Each is added if it is new, which moves the others. Names are not copied. */
struct node_series *job_samples_node(struct arena *arena, struct job_samples *job,
                                     const char *node);
struct gpu_series *node_series_gpu(struct arena *arena, struct node_series *node, const char *gpu);

/* Samples must come in order of time. These keep the totals and the latest as well. */
void node_series_add(struct arena *arena, struct node_series *node, struct node_sample sample);
void gpu_series_add(struct arena *arena, struct gpu_series *gpu, struct gpu_sample sample);
void node_totals_add(struct node_totals *totals, const struct node_sample *sample);
void gpu_totals_add(struct gpu_totals *totals, const struct gpu_sample *sample);
/* After the last sample: sets the job's span from its series, unless that is wider already. */
void job_samples_finish(struct job_samples *job);

/* Makes one sample of INTO and the NEXT after it. */
void node_sample_join(struct node_sample *into, const struct node_sample *next);
void gpu_sample_join(struct gpu_sample *into, const struct gpu_sample *next);

/* NAN if it was never measured. */
double gpu_totals_util_pct(const struct gpu_totals *totals);

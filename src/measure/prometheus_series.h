/* The series of Jobstats' exporters and of dcgm-exporter, as the samples of jobs. */
#pragma once

#include "measure/prometheus_api.h"
#include "model/samples.h"

#define PROMETHEUS_SOURCE "prometheus"

/* Each costs one query. */
enum figure {
    FIGURE_GPU_MEAN,
    FIGURE_GPU_PEAK, /* in place of the mean, so that no burst of work is averaged away */
    FIGURE_GPU_MEMORY,
    FIGURE_GPU_SIZE,
    FIGURE_GPU_POWER,
    FIGURE_GPU_TEMPERATURE,
    FIGURE_GPU_READ_TIME, /* dates the latest sample, which otherwise has its step's time */
    FIGURE_BUSY_CPUS,
    FIGURE_CPU_TIME,
    FIGURE_MEMORY,
    FIGURE_COUNT,
};

#define FIGURE_BIT(name) (1U << FIGURE_##name)

/* A run whose series are wanted. */
struct series_owner {
    const char *id, *source_id; /* the second may be NULL */
    text_list nodes;            /* may be empty, if they are not known */
    int64_t start_time;
};

typedef VECTOR(struct series_owner) series_owners;

/* Some figures, over STEPS steps that end at UNTIL. */
struct series_request {
    unsigned figures;
    int64_t until, step_s, steps;
    struct job_samples *samples; /* the result: one for each owner */
};

int prometheus_read_series(const struct prometheus *server, const series_owners *owners,
                           struct series_request *requests, size_t count, struct error *err);
/* Names, for people, the exporters whose series the server has at NOW. Fails if there is none. */
int prometheus_find_exporters(const struct prometheus *server, int64_t now, const char **names,
                              struct error *err);

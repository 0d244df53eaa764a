/* What was measured of job steps, node by node: averages over a step, and samples over time. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/units.h"
#include "measure/ear/metric.h"

#define STEP_BATCH ((int64_t)4294967291)
#define STEP_INTERACTIVE ((int64_t)4294967290)

enum record_kind { RECORD_AVERAGE, RECORD_SAMPLE, RECORD_KINDS };

/* Every set has these metrics, at these indexes. */
enum {
    METRIC_CPI,
    METRIC_MEM_GBS,
    METRIC_GFLOPS,
    METRIC_POWER,
    METRIC_GPU_UTIL,
    METRIC_GPU_POWER,
    METRIC_GPU_GFLOPS,
};

/* Unknown is NAN. */
struct record {
    double seconds;  /* an average's duration, or a sample's moment */
    double process;  /* tells the rows of one node's processes apart */
    double values[]; /* one for each of the set's metrics, in the unit that is shown */
};

/* Sums over the records in which the GPU drew power. */
struct gpu_sums {
    double records, util_pct, power_w, gflops;
};

struct profile_node {
    const char *name;
    struct buffer records[RECORD_KINDS];
    struct gpu_sums gpus[RECORD_KINDS][MOST_GPUS];
};

struct profile {
    const struct profile_set *set;
    int64_t job, step;
    const char *id;          /* "123.0", "123.sb" */
    const char *name, *user; /* only averages have these */
    VECTOR(struct profile_node *) nodes;
    struct map nodes_by_name;
    struct map measured[RECORD_KINDS]; /* after a survey: the columns with a value other than 0 */
};

typedef VECTOR(struct profile *) profile_list;

struct profile_set {
    struct arena *arena;
    VECTOR(struct metric) metrics;
    bool surveys; /* asks readers to look at every column, which is slow */

    profile_list profiles;
    struct map profiles_by_id;
    text_list columns;  /* that any input had and that could be metrics */
    text_list problems; /* sentences on what readers left out */
    int64_t repeats;    /* records that were there twice */
};

struct profile_set *profile_set_create(struct arena *arena);
/* The index of a metric, which is added if it is new. Only before anything is read. */
size_t profile_set_want(struct profile_set *set, const char *spelling);
/* Each is added if it is new. */
struct profile *profile_set_step(struct profile_set *set, int64_t job, int64_t step);
struct profile_node *profile_node(struct profile *profile, const char *name);
/* After reading: orders steps, nodes and samples, and drops records that are there twice. */
void profile_set_finish(struct profile_set *set);

size_t record_bytes(const struct profile_set *set);
size_t record_count(const struct profile_set *set, const struct profile_node *node,
                    enum record_kind kind);
const struct record *record_at(const struct profile_set *set, const struct profile_node *node,
                               enum record_kind kind, size_t index);
/* False for a record from a run without the EAR library, which has only time and power. */
bool record_has_metrics(const struct record *record);

const char *profile_id(struct arena *arena, int64_t job, int64_t step);
/* "123", "123.0", "123.sb". Without a step, *STEP is UNKNOWN. */
int profile_id_parse(const char *text, int64_t *job, int64_t *step);

/* What EAR measures, under the names of its latest releases. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { MOST_GPUS = 16 }; /* of one node */

enum metric_origin {
    FROM_COLUMN,
    FROM_GPU_MEAN, /* GPU_X stands for GPU0_X, GPU1_X, ... of the GPUs that are present */
    FROM_GPU_SUM,
    FROM_INTENSITY, /* GFLOPS over MEM_GBS */
};

struct metric {
    const char *name;
    const char *unit;    /* as it is shown; may be NULL */
    const char *meaning; /* NULL for a column that EAR is not known to write */
    enum metric_origin origin;
    bool zero_is_unknown;
    const char *label; /* the name, less a unit that is not the one shown */
    double factor;     /* from the file's unit to the one shown */
};

/* The name that a column of any release, or a user's spelling of it, has here. In old averages,
 * GPUs count from 1: this does not renumber them. */
const char *metric_name(struct arena *arena, const char *spelling);
/* NAME is a result of metric_name(). Any name gives a metric. */
struct metric metric_named(struct arena *arena, const char *name);
/* The names of the metrics that are not one GPU's or one socket's. */
text_list metric_catalogue(struct arena *arena);
/* For "GPU3_TEMP", sets *GPU to 3 and gives "TEMP". Else NULL. */
const char *metric_of_gpu(const char *name, int *gpu);

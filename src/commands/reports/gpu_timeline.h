/* GPUs held, used and waited for over the window, by type and by the hour of the week. */
#pragma once

#include "commands/reports/period.h"
#include "query/history.h"

enum gpu_measure { GPUS_HELD, GPUS_MEASURED, GPUS_USED, GPUS_WAITING, GPU_MEASURES };

/* GPU hours of each measure, and the hours of the window that they fall in. */
struct gpu_hours {
    double of[GPU_MEASURES];
    double span_h;
};

struct gpu_track {
    const char *type;
    struct gpu_hours whole;
    VECTOR(struct gpu_hours) periods; /* one for each of the timeline's starts */
    double peak_held;                 /* the largest mean of an hour */
};

struct gpu_timeline {
    enum period period;
    VECTOR(int64_t) starts;
    VECTOR(struct gpu_track) types; /* the most held first */
    struct gpu_track all;
    struct gpu_hours week[WEEK_DAYS][DAY_HOURS]; /* of all types, in local time, from Monday */
};

/* An open window covers the time from the first GPU job to the last. */
int gpu_timeline_read(struct history *history, int64_t most_periods, struct gpu_timeline *timeline,
                      struct error *err);

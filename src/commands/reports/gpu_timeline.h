/* The GPUs that there were, and those held, used and waited for, over the time that the history
 * covers: by type and by the hour of the week. */
#pragma once

#include "base/period.h"
#include "query/history.h"

enum gpu_measure {
    /* Known for all the covered time. */
    GPUS_HELD,
    GPUS_MEASURED,
    GPUS_USED,
    GPUS_WAITING,
    /* While the nodes are known. */
    GPUS_CAPACITY,
    GPUS_HELD_OF_CAPACITY,
    /* While their outages are known too. */
    GPUS_DOWN,
    GPUS_RESERVED, /* and not held */
    GPUS_IDLE,     /* neither held, down nor reserved; unknown if filters hide some holders */
    GPU_MEASURES
};

/* GPU hours of each measure, and the hours for which it is known. */
struct gpu_hours {
    double of[GPU_MEASURES];
    double span_h[GPU_MEASURES];
};

struct gpu_track {
    const char *type;
    struct gpu_hours whole;
    VECTOR(struct gpu_hours) periods; /* one for each of the timeline's starts */
    double peak_held;                 /* the largest mean of an hour */
    double gpu_hours, cost;           /* in all of the window; the cost may be NAN */
};

struct gpu_timeline {
    enum period period;
    VECTOR(int64_t) starts;
    VECTOR(struct gpu_track) types; /* the most held first */
    struct gpu_track all;
    struct gpu_hours week[WEEK_DAYS][DAY_HOURS]; /* of all types, in local time, from Monday */
};

/* For a history that request/report.h opened. */
int gpu_timeline_read(struct history *history, int64_t most_periods, struct gpu_timeline *timeline,
                      struct error *err);
/* Over the time for which it is known; NAN if there is none. */
double gpu_mean(const struct gpu_hours *hours, enum gpu_measure measure);
/* GPUs held, as a share of those that there were. */
double gpu_held_pct(const struct gpu_hours *hours);

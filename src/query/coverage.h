/* The time of which a history knows, and what it is known to lack there. */
#pragma once

#include "query/history.h"

/* Without a job for longer than this, records are missing, unless the scheduler was asked. */
enum { COVERAGE_LEAST_GAP_DAYS = 3 };

/* In order, and apart from each other. */
typedef VECTOR(struct window) window_list;

struct coverage {
    window_list spans;     /* within the window; none if the runs have no dates */
    window_list gaps;      /* between the history's first and last record, within the window */
    struct window of_runs; /* holds every dated run's part of the window; else UNKNOWN */
    text_list clusters;    /* that have runs in the window */
    int64_t rejected_rows; /* of stored sources that reach into the window */
    /* What records that lost their end claim beyond their limit, within the window and filters. */
    int64_t overruns;
    double overrun_cpu_hours, overrun_gpu_hours;
};

/* Sets history->coverage, for the present selection. Nothing after NOW is covered. */
int coverage_read(struct history *history, int64_t now, struct error *err);
/* From the first covered moment to the last; UNKNOWN if there is none. */
struct window coverage_extent(const struct coverage *coverage);

/* Sorts SPANS, and joins those that are at most SLACK_S apart. */
void windows_join(window_list *spans, int64_t slack_s);
/* The parts of SPANS that lie within LIMITS, whose ends may be open. */
window_list windows_within(struct arena *arena, const window_list *spans, struct window limits);
/* The seconds of SPANS that do. */
int64_t windows_seconds(const window_list *spans, struct window limits);

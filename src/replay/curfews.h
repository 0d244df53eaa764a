/* Hours of the week in which a site starts no long jobs, as its record of jobs shows them. */
#pragma once

#include "replay/workload.h"

enum { WEEK_HOURS = 168, LIMIT_CLASSES = 8 };

/* For each hour of the week, a bit for each class of time limit that does not start then. */
struct curfews {
    uint8_t classes[WEEK_HOURS];
    bool any;
};

/* 0 up to an hour, then by doubling. */
int curfews_class(int64_t limit_s);
/* From Monday 00:00 UTC. */
int curfews_hour(int64_t time);
/* The hours in which jobs of a class waited week after week, yet started far more seldom than in
 * other hours, and more seldom than chance explains. */
struct curfews curfews_find(const struct workload *recorded);

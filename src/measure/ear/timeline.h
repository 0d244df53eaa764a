/* A metric over time, in few enough points to draw and with none of its spikes lost. */
#pragma once

#include "measure/ear/summary.h"

struct timeline_point {
    double at; /* seconds since the step began to be sampled, or a sample's number */
    double value;
    double low, high; /* over the nodes; NAN for one node */
};

typedef VECTOR(struct timeline_point) timeline;

/* False if some samples have no moment, as those from eacct before EAR 4.2. */
bool timeline_has_clock(const struct profile *profile);
/* One node gives its samples, or the extremes of each stretch; several give their mean and range.
 */
timeline timeline_of(const struct subject *subject, size_t metric, bool by_clock);

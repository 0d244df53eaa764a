/* Quantiles of many values, without sorting them. */
#pragma once

#include <stddef.h>

/* The value below which SHARE of the COUNT values lie, interpolated between the two nearest; NAN if
 * there are none. None may be NAN. It changes their order, unless they were sorted. */
double quantile_of(double *values, size_t count, double share);

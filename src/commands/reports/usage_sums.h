/* Jobs, hours and cost within the window, as `report usage` counts them, for every report that
 * must agree with it. */
#pragma once

#include "request/report.h"

#define USAGE_KEYS "user,account,partition,qos,gpu-type,cluster,node,day,week,month,quarter,year"
enum { USAGE_TOTAL_ROW = 0, USAGE_MOST_KEYS = 2 };

bool usage_key_is_period(const char *key);
/* The rows of usage.sql. KEYS are up to two of USAGE_KEYS, and only one of them is a period. CPU
 * orders them by CPU hours. */
int usage_read(struct history *history, const text_list *keys, bool cpu, struct table **sums,
               struct error *err);
/* A table with a column for each key and a row for each of its values. */
struct table *usage_table(const struct table *sums, const char *name, const text_list *keys);
/* Adds the table `totals`, and notes on what its figures leave out. */
void usage_add_totals(struct document *doc, const struct history *history,
                      const struct table *sums);
/* "8 jobs of 4 users, 89.0 CPU hours, 34.0 GPU hours, at a cost of 94.50 USD". */
const char *usage_describe(const struct history *history, const struct table *sums);

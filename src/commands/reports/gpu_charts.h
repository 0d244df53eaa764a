/* Charts of a timeline of GPUs. Time that the history does not cover is left blank. */
#pragma once

#include "commands/reports/gpu_timeline.h"
#include "document/document.h"

/* What became of the GPUs that there were. Returns false, without a chart, if that is not known. */
bool gpu_chart_capacity(struct document *doc, const struct gpu_timeline *timeline);
void gpu_chart_demand(struct document *doc, const struct gpu_timeline *timeline);
void gpu_chart_types(struct document *doc, const struct gpu_timeline *timeline);
void gpu_chart_week(struct document *doc, const struct gpu_timeline *timeline);

extern const char *const weekday_names[WEEK_DAYS];

/* What the views of the history share. */
#pragma once

#include "views/filters.h"
#include "views/history_source.h"
#include "views/live_source.h"
#include "views/window.h"

#define REPORT_PARAM_GROUPS \
    PARAM_GROUPS(&window_params, &filter_params, &history_params, &scheduler_params)

/* Opens the history for the request's window and filters, and opens DOC with a line that has its
 * title and states both. DEFAULT_DAYS of 0 means all of the history. If a window that names no
 * date holds no job at all, it becomes all of the history, and (*HISTORY)->widened is set. */
int report_open(struct request *request, struct document *doc, int64_t default_days,
                struct history **history, struct error *err);
/* The same for a report that reads started_runs: a job must start in the window to be in it. */
int report_open_by_start(struct request *request, struct document *doc, int64_t default_days,
                         struct history **history, struct error *err);

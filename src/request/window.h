/* The span of time that a history view covers. */
#pragma once

#include "base/period.h"
#include "query/history.h"
#include "request/command.h"

extern const struct param_group window_params;

bool request_names_window(const struct request *request);
/* DEFAULT_DAYS of 0 means all of the history. */
int request_window(const struct request *request, int64_t default_days, struct window *window,
                   struct error *err);
/* "2026-03-01 14:30 to 2026-03-31 14:30", or "all of the history". */
const char *window_describe(struct arena *arena, const struct window *window);

/* Where a view gets past jobs: --db, the store, or with no store yet the scheduler. */
#pragma once

#include "history/history.h"
#include "views/command.h"

extern const struct param_group history_params;

/* The store that the request means, which need not exist. */
int request_store_path(struct request *request, const char **path, struct error *err);
/* Opens the history for WINDOW and FILTER, which need not be the request's. DOC may be NULL. */
int request_history_of(struct request *request, struct document *doc, struct window window,
                       const struct filter *filter, struct history **history, struct error *err);

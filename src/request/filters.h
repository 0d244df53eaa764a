/* The filters that views share. */
#pragma once

#include "model/filter.h"
#include "request/command.h"

extern const struct param_group filter_params;

/* Reads them as they apply to jobs, and records them among the document's facts. DOC may be NULL.
 */
int request_filter(struct request *request, struct document *doc, struct filter *filter,
                   struct error *err);
/* The same, but --state takes the states of nodes. */
int request_node_filter(struct request *request, struct document *doc, struct filter *filter,
                        struct error *err);

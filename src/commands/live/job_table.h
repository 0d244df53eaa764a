/* The table of queued jobs, as every live view shows it. */
#pragma once

#include "document/document.h"
#include "model/filter.h"

/* Running jobs first, most GPUs first; then the others as the scheduler lists them. */
struct table *job_table_add(struct document *doc, const char *name, const job_list *jobs,
                            int64_t now);

/* The table of queued jobs, as every live view shows it. */
#pragma once

#include "document/document.h"
#include "model/filter.h"

/* Running jobs first, most GPUs first; then the others as the scheduler lists them. */
struct table *job_table_add(struct document *doc, const char *name, const job_list *jobs,
                            int64_t now);
/* Once it has all its columns: gives a terminal what one looks for first, such as the time left. */
struct table *job_table_fit_screen(struct table *table, const struct filter *filter);

/* What the live views show of GPU use. People see a column only where some of it is known. */
#pragma once

#include "model/holdings.h"
#include "request/live_use.h"

/* To a table whose column `id` names jobs. */
void use_columns_add_to_jobs(struct table *table, const struct queue_use *use);
/* To one that has a row for each of HOLDINGS. */
void use_columns_add_to_holders(struct table *table, const holding_list *holdings,
                                const struct queue_use *use);
/* To one whose column `name` names nodes. */
void use_columns_add_to_nodes(struct table *table, const struct queue_use *use, const char *caller);
/* The table `node_use`, for maps: those columns for each node that has readings. */
void use_table_add(struct document *doc, const struct snapshot *snapshot,
                   const struct queue_use *use, const char *caller);
/* A line on the idle GPUs, if there are any. */
void use_summary_add(struct document *doc, const struct queue_use *use);

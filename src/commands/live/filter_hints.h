/* Tells a mistyped filter from one that rightly matches nothing. */
#pragma once

#include "document/document.h"
#include "model/filter.h"

/* Notes each user, account, QoS, partition or GPU type that is near one in the snapshot but not in
 * it, and a cluster that is not the snapshot's. */
void filter_hints_add(struct document *doc, const struct filter *filter,
                      const struct snapshot *snapshot);
/* The same for a filter on nodes, whose states are checked too. */
void filter_hints_add_for_nodes(struct document *doc, const struct filter *filter,
                                const struct snapshot *snapshot);

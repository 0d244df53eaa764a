/* The server may see more of the queue than the scheduler would show a viewer. */
#pragma once

#include "query/history.h"

/* SNAPSHOT itself if the scheduler hides nothing. Otherwise a copy without other people's jobs,
 * memberships, use and names of reservations; the nodes keep their totals. */
const struct snapshot *viewer_snapshot(struct arena *arena, const struct snapshot *snapshot,
                                       const struct scope *scope);
/* False where the scheduler shows ordinary users no nodes; such a snapshot then has none. */
bool viewer_sees_nodes(const struct snapshot *snapshot);

/* The server may see more of the queue than the scheduler would show a viewer. */
#pragma once

#include "query/history.h"

/* SNAPSHOT itself if the scheduler hides nothing. Otherwise a copy without other people's jobs,
 * memberships and reservations; the nodes keep their totals. */
const struct snapshot *viewer_snapshot(struct arena *arena, const struct snapshot *snapshot,
                                       const struct scope *scope);

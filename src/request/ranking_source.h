/* Where a view gets priorities and people's shares. */
#pragma once

#include "request/command.h"
#include "schedulers/ranking.h"

/* The snapshot's ranking, or else a new one; an empty one where the source has none. A failure
 * becomes a note in DOC, which may be NULL. A front end that shares one snapshot among many
 * requests reads it once, by asking for SNAPSHOT_RANKING. */
const struct ranking *request_ranking(struct request *request, struct document *doc,
                                      const struct snapshot *snapshot);
/* Without accounts of its own, a scheduler knows a group's member as GROUP.USER. */
bool share_is_of(const struct share *share, const char *user);

/* slurmdbd's record of node events and reservations, which sreport counts from too. */
#pragma once

#include "schedulers/feed.h"

/* A feed's read_outages. */
int slurm_read_outages(struct feed_session *session, int64_t since, outage_list *outages,
                       struct error *err);

/* These read the calls' output, which they cut up. Whatever goes on is ended at NOW. NODES tells
 * reservations of whole nodes from those of some cores, and may be NULL. */
int slurm_parse_events(struct arena *arena, char *text, int64_t since, int64_t now,
                       outage_list *outages, struct error *err);
int slurm_parse_reservations(struct arena *arena, char *text, const struct snapshot *nodes,
                             int64_t now, outage_list *outages, struct error *err);

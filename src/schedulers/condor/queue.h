/* The job ads of condor_q, joined to the slots that they run in. */
#pragma once

#include "schedulers/condor/slots.h"

/* What queue_add_jobs() reads, as a comma list. */
extern const char queue_attributes[];

/* ADS may hold a job twice, and the cluster ads of condor_q -factory. */
int queue_add_jobs(struct arena *arena, const classad_list *ads, const struct slots *slots,
                   struct snapshot *snapshot, struct error *err);
/* Adds a job for each claimed slot, but for those of SCHEDDS, whose queues were read. SCHEDDS is a
 * set of names, or NULL to leave out none. Returns how many were added. */
int64_t queue_add_claims(struct arena *arena, const struct slots *slots, const struct map *schedds,
                         struct snapshot *snapshot);
/* Puts the schedd's name before every id that two jobs share. */
void queue_tell_ids_apart(struct arena *arena, struct snapshot *snapshot);
/* The schedd in an ad's GlobalJobId, or NULL. */
const char *queue_schedd_of(struct arena *arena, const char *global_id);

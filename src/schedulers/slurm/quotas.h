/* Slurm's limits in minutes, for each node and on licences, with the controller's own count. */
#pragma once

#include "model/snapshot.h"
#include "schedulers/runner.h"

/* "scontrol -o show assoc_mgr flags=assoc,qos". Lines of another shape are passed over. */
void slurm_parse_quotas(struct arena *arena, char *text, struct quotas *quotas);
/* How usage decays and is reset, from "scontrol show config". */
void slurm_parse_usage_rules(struct arena *arena, const char *config, int64_t now,
                             struct policy *policy);
/* A partition's TRESBillingWeights, which may be NULL. */
struct billing slurm_parse_billing(struct arena *arena, const char *weights);
/* Rows of "NAME|USAGEFACTOR". */
void slurm_parse_usage_factors(struct arena *arena, const char *text, struct quotas *quotas);
/* Asks for those, if there is any limit. */
int slurm_read_usage_factors(struct runner *runner, struct quotas *quotas, struct error *err);
/* Only if some job waits for a licence, this asks who wants which, and how many there are. */
int slurm_read_licences(struct runner *runner, struct snapshot *snapshot, struct error *err);

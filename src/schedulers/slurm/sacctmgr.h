/* QoS, associations and default accounts, from sacctmgr -nP show. Each reader cuts TEXT up, the
 * policy points into it, and a failure leaves the policy as it was. */
#pragma once

#include "base/error.h"
#include "model/policy.h"

extern const char sacctmgr_qos_format[], sacctmgr_association_format[], sacctmgr_user_format[];

int sacctmgr_read_qos(struct arena *arena, char *text, struct policy *policy, struct error *err);
/* Keeps those of CLUSTER, or all if that is NULL. */
int sacctmgr_read_associations(struct arena *arena, char *text, const char *cluster,
                               struct policy *policy, struct error *err);
/* Marks each user's default association. */
int sacctmgr_read_users(struct arena *arena, char *text, struct policy *policy, struct error *err);

/* "cpu=64,node=0,gres/gpu:a100=2" as the resources of an allowance, whose job counts stay. */
int sacctmgr_parse_caps(struct arena *arena, const char *text, struct allowance *caps);

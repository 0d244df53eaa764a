/* The part of placement/caps.h that is about model/quota.h. Only caps.c calls the first four. */
#pragma once

#include "placement/caps.h"

struct quota_caps *quota_caps_create(struct arena *arena, const struct snapshot *snapshot);
/* Begins with a job, and adds the caps of its licences. The others follow in the order in which
 * they override each other. */
void quota_caps_begin(struct quota_caps *caps, const struct job *job, cap_list *found);
void quota_caps_add_qos(struct quota_caps *caps, const struct qos *qos);
void quota_caps_add_association(struct quota_caps *caps, const struct association *association);

/* How much of a unit a job holds or asks for, for one array task. */
double job_amount(const struct policy *policy, const struct job *job, enum quota_unit unit,
                  const char *name);
/* Whether what was spent of a budget decays, and is reset, as the policy says. */
bool quota_recovers(const struct policy *policy, const struct quota *quota);

/* For a cap that has a quota, these stand in for cap_amount_text() and cap_rule_text(). */
const char *quota_amount_text(struct arena *arena, const struct quota *quota, int64_t amount);
const char *quota_rule_text(struct arena *arena, const struct cap *cap);
/* How a budget that blocks a job will let it start, as a sentence. */
const char *quota_outlook_text(struct arena *arena, const struct policy *policy,
                               const struct cap *cap);

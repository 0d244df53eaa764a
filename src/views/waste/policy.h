/* The rules as a site and a request set them: which apply, their thresholds and exemptions. */
#pragma once

#include "views/command.h"
#include "views/waste/rule.h"

struct waste_policy {
    VECTOR(struct rule) rules; /* those that apply */
    int64_t min_elapsed_s;
    int64_t min_wait_s;
};

extern const struct param_group rule_params;

/* With KEEP_DISABLED, the rules that the configuration turns off are there too. */
int waste_policy_read(const struct request *request, bool keep_disabled,
                      struct waste_policy *policy, struct error *err);
/* Makes every flagged job count, however few its owner has. */
void waste_policy_drop_floors(struct waste_policy *policy);

/* NAME is that of a rule of the policy, as the tables of findings give it. */
const struct rule *waste_policy_rule(const struct waste_policy *policy, const char *name);
/* NAN if the rule has no such threshold. */
double rule_threshold(const struct rule *rule, const char *name);
/* Its summary, with the thresholds filled in. */
const char *rule_explain(struct arena *arena, const struct rule *rule);

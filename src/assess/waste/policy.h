/* The rules as a site and a request set them: which apply, their thresholds and exemptions. */
#pragma once

#include "assess/waste/rule.h"
#include "base/config.h"

struct waste_policy {
    VECTOR(struct rule) rules; /* those that apply */
    int64_t min_elapsed_s;
    int64_t min_wait_s;
    const char *userlist; /* the CSV file by which an exempt address finds its user, or NULL */
    bool knows_all_users; /* the history is the site's own and whole, so a stranger's name is a typo
                           */
};

/* What one request changes about the site's rules. */
struct rule_choices {
    text_list names;       /* only these rules; empty for all */
    text_list thresholds;  /* RULE.NAME=N */
    int64_t min_elapsed_s; /* UNKNOWN leaves the site's */
    bool keeps_disabled;   /* also the rules that the configuration turns off */
};

int waste_policy_read(struct arena *arena, const struct config *config,
                      const struct rule_choices *choices, struct waste_policy *policy,
                      struct error *err);
/* Drops the rules that never call a GPU hour wasted, for a quicker answer to that alone. */
void waste_policy_keep_gpu_rules(struct waste_policy *policy);
/* Makes every flagged job count, however few its owner has. */
void waste_policy_drop_floors(struct waste_policy *policy);

/* NAME is that of a rule of the policy, as the tables of findings give it. */
const struct rule *waste_policy_rule(const struct waste_policy *policy, const char *name);
/* NAN if the rule has no such threshold. */
double rule_threshold(const struct rule *rule, const char *name);
/* Its summary, with the thresholds filled in. */
const char *rule_explain(struct arena *arena, const struct rule *rule);

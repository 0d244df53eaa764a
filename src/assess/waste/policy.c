#include "assess/waste/policy.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const struct config_key waste_config_keys[] = {
    {"waste.min_elapsed", CONFIG_DURATION, "jobs of this length or less are never judged (10m)"},
    {"waste.min_wait", CONFIG_DURATION, "waits of this length or less are no harm (1m)"},
    {"waste.idle_after", CONFIG_DURATION, "a held GPU is idle after this long without work (30m)"},
    {"waste.exempt.users", CONFIG_LIST, "users whose jobs no rule judges"},
    {"waste.exempt.accounts", CONFIG_LIST, "accounts whose jobs no rule judges"},
    {"waste.exempt.qos", CONFIG_LIST, "QoS whose jobs no rule judges"},
    {"waste.exempt.partitions", CONFIG_LIST, "partitions whose jobs no rule judges"},
    {"waste.rules.*.enabled", CONFIG_SWITCH, "whether the rule applies without --rule (true)"},
    {"waste.rules.*.thresholds.*", CONFIG_NUMBER, "a threshold that --list-rules names"},
    {"waste.rules.*.exempt.users", CONFIG_LIST, "users whose jobs this rule skips"},
    {"waste.rules.*.exempt.accounts", CONFIG_LIST, "accounts whose jobs this rule skips"},
    {"waste.rules.*.exempt.qos", CONFIG_LIST, "QoS whose jobs this rule skips"},
    {"waste.rules.*.exempt.partitions", CONFIG_LIST, "partitions whose jobs this rule skips"},
    {"waste.rules.*.sql", CONFIG_TEXT, "a site's own rule: one SELECT that gives id and user"},
    {"waste.rules.*.title", CONFIG_TEXT, "the rule's heading in a mail"},
    {"waste.rules.*.evidence", CONFIG_TEXT, "what the jobs did: the words after 'these jobs'"},
    {"waste.rules.*.advice", CONFIG_TEXT, "what the mail suggests"},
    {0},
};

static const struct rule site_rule = {
    .summary = "A rule of this site's own.",
    .evidence = "met a rule of this site",
    .advice = "",
    .thresholds = {{"min_minutes", 0, false},
                   {"min_jobs", 1, true},
                   {"min_gpu_hours", NAN, true},
                   {"min_cpu_hours", NAN, true}},
};

static int find_rule(struct arena *arena, struct waste_policy *policy, const char *name,
                     struct rule **found, struct error *err)
{
    text_list names = {0};

    VECTOR_EACH (rule, policy->rules) {
        *found = rule;
        if (text_equal(rule->name, text_replace(arena, name, "_", "-")) ||
            text_equal(rule->name, name))
            return 0;
        *VECTOR_PUSH(arena, names) = rule->name;
    }
    return error_usage(err, "there is no rule '%s'%s", name,
                       text_nearest(name, &names) ? text_suggest(arena, name, &names)
                                                  : "; 'muster waste --list-rules' lists them");
}

static int set_threshold(struct arena *arena, struct rule *rule, const char *name, double value,
                         struct error *err)
{
    text_list names = {0};

    for (struct threshold *threshold = rule->thresholds; threshold->name; threshold++) {
        if (text_equal(threshold->name, text_replace(arena, name, "-", "_"))) {
            threshold->value = value;
            return 0;
        }
        *VECTOR_PUSH(arena, names) = threshold->name;
    }
    return error_usage(err, "%s has no threshold '%s'; it has %s", rule->name, name,
                       text_join(arena, &names, ", "));
}

static void add_names(struct arena *arena, const char **list, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));

        *list = *list ? arena_printf(arena, "%s,%s", *list, name) : name;
    }
}

static void add_exemptions(struct arena *arena, struct exemptions *exempt, const json_t *settings)
{
    add_names(arena, &exempt->users, json_object_get(settings, "users"));
    add_names(arena, &exempt->accounts, json_object_get(settings, "accounts"));
    add_names(arena, &exempt->qos, json_object_get(settings, "qos"));
    add_names(arena, &exempt->partitions, json_object_get(settings, "partitions"));
}

static int add_site_rule(struct arena *arena, struct waste_policy *policy, const char *name,
                         const char *sql, struct error *err)
{
    struct rule *rule;

    if (find_rule(arena, policy, name, &rule, err) == 0)
        return error_set(err, "'%s' is a built-in rule; give yours another name", name);
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] || !*name)
        return error_set(err, "a rule's name has only a-z, 0-9, '-' and '_', unlike '%s'", name);
    if (policy->rules.count == MOST_RULES)
        return error_set(err, "there are more than %d rules", MOST_RULES);
    rule = VECTOR_PUSH(arena, policy->rules);
    *rule = site_rule;
    rule->name = rule->title = name;
    rule->site_sql = sql;
    return 0;
}

static int configure_rule(struct arena *arena, struct waste_policy *policy, const char *name,
                          const json_t *settings, struct error *err)
{
    const char *sql = json_text_at(settings, "sql"), *threshold;
    struct rule *rule;
    json_t *value;

    if ((sql && add_site_rule(arena, policy, name, sql, err) < 0) ||
        find_rule(arena, policy, name, &rule, err) < 0)
        return -1;
    rule->disabled = json_is_false(json_object_get(settings, "enabled"));
    if (json_text_at(settings, "title"))
        rule->title = json_text_at(settings, "title");
    if (json_text_at(settings, "evidence"))
        rule->evidence = json_text_at(settings, "evidence");
    if (json_text_at(settings, "advice"))
        rule->advice = json_text_at(settings, "advice");
    add_exemptions(arena, &rule->exempt, json_object_get(settings, "exempt"));
    if (json_is_array(json_object_get(settings, "thresholds")))
        return error_set(err, "the thresholds of %s must be written as 'name: value'", name);
    json_object_foreach (json_object_get(settings, "thresholds"), threshold, value) {
        if (set_threshold(arena, rule, threshold, json_number_value(value), err) < 0)
            return -1;
    }
    return 0;
}

static int configure(struct arena *arena, const struct config *config, struct waste_policy *policy,
                     struct error *err)
{
    const char *name;
    json_t *settings;

    if (json_is_array(config_get(config, "waste.rules")))
        return error_set(err, "%s: waste.rules must be written as 'name: settings'", config->path);
    json_object_foreach (config_get(config, "waste.rules"), name, settings) {
        if (configure_rule(arena, policy, name, settings, err) < 0) {
            err->wrong_usage = false;
            return error_prefix(err, "%s: waste.rules", config->path);
        }
    }
    VECTOR_EACH (rule, policy->rules)
        add_exemptions(arena, &rule->exempt, config_get(config, "waste.exempt"));
    return 0;
}

static int apply_setting(struct arena *arena, struct waste_policy *policy, const char *setting,
                         struct error *err)
{
    char *sides[2], *names[2];
    struct rule *rule;
    double value;

    if (text_cut(arena_strdup(arena, setting), '=', sides, 2) != 2 ||
        text_cut(sides[0], '.', names, 2) != 2 || real_parse(sides[1], &value) < 0 || value < 0)
        return error_usage(err, "--threshold takes RULE.NAME=NUMBER, not '%s'", setting);
    if (find_rule(arena, policy, names[0], &rule, err) < 0)
        return -1;
    return set_threshold(arena, rule, names[1], value, err);
}

static int apply_settings(struct arena *arena, const text_list *settings,
                          struct waste_policy *policy, struct error *err)
{
    VECTOR_EACH (setting, *settings) {
        if (apply_setting(arena, policy, *setting, err) < 0)
            return -1;
    }
    return 0;
}

static int choose_rules(struct arena *arena, const struct rule_choices *choices,
                        struct waste_policy *policy, struct error *err)
{
    text_list names = choices->names;
    bool named[MOST_RULES] = {0};
    size_t kept = 0;

    VECTOR_EACH (name, names) {
        struct rule *rule;

        if (find_rule(arena, policy, *name, &rule, err) < 0)
            return -1;
        named[rule - policy->rules.items] = true;
    }
    for (size_t i = 0; i < policy->rules.count; i++) {
        if (names.count ? named[i] : choices->keeps_disabled || !policy->rules.items[i].disabled)
            policy->rules.items[kept++] = policy->rules.items[i];
    }
    policy->rules.count = kept;
    return 0;
}

int waste_policy_read(struct arena *arena, const struct config *config,
                      const struct rule_choices *choices, struct waste_policy *policy,
                      struct error *err)
{
    *policy = (struct waste_policy){
        .min_elapsed_s = known_or(choices->min_elapsed_s,
                                  config_integer(config, "waste.min_elapsed", 10 * MINUTE_S)),
        .min_wait_s = config_integer(config, "waste.min_wait", MINUTE_S),
    };
    for (const struct rule *rule = built_in_rules; rule->name; rule++)
        *VECTOR_PUSH(arena, policy->rules) = *rule;
    if (configure(arena, config, policy, err) < 0 ||
        apply_settings(arena, &choices->thresholds, policy, err) < 0)
        return -1;
    return choose_rules(arena, choices, policy, err);
}

void waste_policy_keep_gpu_rules(struct waste_policy *policy)
{
    size_t kept = 0;

    VECTOR_EACH (rule, policy->rules) {
        if (rule->site_sql || rule->wastes_gpus)
            policy->rules.items[kept++] = *rule;
    }
    policy->rules.count = kept;
}

void waste_policy_drop_floors(struct waste_policy *policy)
{
    VECTOR_EACH (rule, policy->rules) {
        for (struct threshold *threshold = rule->thresholds; threshold->name; threshold++) {
            if (threshold->is_floor && !isnan(threshold->value))
                threshold->value = 0;
        }
    }
}

const struct rule *waste_policy_rule(const struct waste_policy *policy, const char *name)
{
    VECTOR_EACH (rule, policy->rules) {
        if (text_equal(rule->name, name))
            return rule;
    }
    BUG("the policy has no rule %s", name);
}

double rule_threshold(const struct rule *rule, const char *name)
{
    for (const struct threshold *threshold = rule->thresholds; threshold->name; threshold++) {
        if (text_equal(threshold->name, name))
            return threshold->value;
    }
    return NAN;
}

const char *rule_explain(struct arena *arena, const struct rule *rule)
{
    const char *text = rule->summary;

    for (const struct threshold *threshold = rule->thresholds; threshold->name; threshold++)
        text = text_replace(arena, text, arena_printf(arena, "{%s}", threshold->name),
                            arena_printf(arena, "%g", threshold->value));
    return text;
}

#include "assess/waste/lean.h"

int waste_make_lean_runs(const struct waste *waste, struct error *err)
{
    int64_t rules[SETTING_COUNT] = {0};

    VECTOR_EACH (rule, waste->policy->rules)
        rules[rule->setting] |= (int64_t)1 << (rule - waste->policy->rules.items);
    return history_fill(waste->history, "assess/waste/lean.sql",
                        BINDINGS(BIND_INTEGER("gpu_rules", rules[SETTING_GPUS]),
                                 BIND_INTEGER("node_rules", rules[SETTING_NODES]),
                                 BIND_INTEGER("core_rules", rules[SETTING_CORES]),
                                 BIND_INTEGER("memory_rules", rules[SETTING_MEMORY]),
                                 BIND_INTEGER("time_rules", rules[SETTING_TIME])),
                        NULL, err);
}

#include "request/waste_rules.h"

#include "request/history_source.h"

const struct param_group rule_params = {
    "Rules",
    (const struct param[]){
        {"rule", PARAM_LIST, "NAME", .help = "apply only these rules"},
        {"threshold", PARAM_LIST, "RULE.NAME=N", .help = "set thresholds that --list-rules names"},
        {"min-elapsed", PARAM_DURATION, "SECONDS",
         .help = "judge only jobs that ran longer than this (600)"},
        {"min-wasted-jobs", PARAM_INTEGER, "N", .help = "low-gpu-memory: the fewest jobs (3)"},
        {"min-wasted-gb", PARAM_NUMBER, "GIB",
         .help = "low-gpu-memory: the least unused memory, over all jobs (4)"},
        {"memory-threshold", PARAM_NUMBER, "PERCENT",
         .help = "low-gpu-memory: the share of GPU memory that a job must use (10)"},
        {0},
    },
};

/* Thresholds of low-gpu-memory that are options too. */
static const char *const option_thresholds[] = {"min_wasted_jobs", "min_wasted_gb",
                                                "memory_threshold"};

int request_waste_policy(const struct request *request, bool keep_disabled,
                         struct waste_policy *policy, struct error *err)
{
    const struct args *args = &request->args;
    struct rule_choices choices = {
        .names = args_all(args, "rule"),
        .thresholds = args_all(args, "threshold"),
        .min_elapsed_s =
            args_given(args, "min-elapsed") ? args_integer(args, "min-elapsed") : UNKNOWN,
        .keeps_disabled = keep_disabled,
    };
    struct error ignored;
    struct store store;

    for (size_t i = 0; i < ARRAY_LEN(option_thresholds); i++) {
        if (args_given(args, option_thresholds[i]))
            *VECTOR_PUSH(args->arena, choices.thresholds) =
                arena_printf(args->arena, "low-gpu-memory.%s=%s", option_thresholds[i],
                             args_text(args, option_thresholds[i]));
    }
    if (waste_policy_read(request->arena, request->config, &choices, policy, err) < 0)
        return -1;
    if (request->demo_store)
        return 0;
    policy->userlist = args_given(args, "userlist")
                           ? args_text(args, "userlist")
                           : config_text(request->config, "outreach.userlist", NULL);
    policy->knows_all_users =
        args_given(args, "db") || (request_store(request, &store, &ignored) == 0 && store.exists);
    return 0;
}

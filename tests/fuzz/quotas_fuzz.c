/* Slurm's limits in minutes, and the settings that bear on them. */
#include "fuzz.h"

#include "placement/quota_caps.h"
#include "schedulers/slurm/quotas.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const struct amounts job = {.jobs = 1, .nodes = 2, .cpus = 8, .mem_bytes = 1e9, .gpus = 4};
    struct billing billing = slurm_parse_billing(arena, text);
    struct policy policy = {0};

    (void)length;
    if (amount_in_unit(&job, UNIT_BILLING, NULL, &billing) < 0)
        BUG("a job is billed less than nothing");
    slurm_parse_usage_rules(arena, text, 1800000000, &policy);
    slurm_parse_usage_factors(arena, text, &policy.quotas);
    slurm_parse_quotas(arena, text, &policy.quotas);
    VECTOR_EACH (quota, policy.quotas.limits) {
        if (quota->most < 0 || quota->used < 0 || quota->running < 0)
            BUG("a limit has a negative figure");
        quota_rule_text(arena, &(struct cap){.quota = quota, .used = quota->used});
    }
}

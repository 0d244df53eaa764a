#include "model/quota.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

double quotas_usage_factor(const struct quotas *quotas, const char *qos)
{
    VECTOR_EACH (entry, quotas->factors) {
        if (text_equal(entry->qos, qos))
            return entry->factor;
    }
    return 1;
}

static double billed(const struct amounts *amounts, const struct billing *billing)
{
    double units = 0;

    if (!billing || !billing->weights.count)
        return amounts->cpus;
    VECTOR_EACH (entry, billing->weights) {
        double part = entry->weight * amount_in_unit(amounts, entry->unit, entry->name, NULL);

        units = billing->takes_largest ? fmax(units, part) : units + part;
    }
    return units;
}

double amount_in_unit(const struct amounts *amounts, enum quota_unit unit, const char *name,
                      const struct billing *billing)
{
    switch (unit) {
    case UNIT_GPU:
        if (name && amounts->gpu_types.count)
            return (double)gpu_set_count(&amounts->gpu_types, name);
        return !name || text_equal(name, amounts->gpu_type) ? amounts->gpus : 0;
    case UNIT_CPU:
        return amounts->cpus;
    case UNIT_BILLING:
        return billed(amounts, billing);
    case UNIT_NODE:
        return amounts->nodes;
    case UNIT_MIB:
        return amounts->mem_bytes / (double)MIB;
    case UNIT_JOB:
        return amounts->jobs;
    default:
        return 0;
    }
}

const char *quota_unit_words(struct arena *arena, enum quota_unit unit, const char *name)
{
    static const char *const words[UNIT_COUNT] = {
        [UNIT_GPU] = "GPU", [UNIT_CPU] = "CPU", [UNIT_BILLING] = "billing", [UNIT_NODE] = "node",
        [UNIT_MIB] = "MiB", [UNIT_JOB] = "job", [UNIT_LICENCE] = "licence",
    };

    return name ? arena_printf(arena, "%s %s", name, words[unit]) : words[unit];
}

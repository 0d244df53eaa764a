#include "assess/waste/flagged.h"

#include <math.h>

uint64_t flagged_rules(const struct flagged_run *run)
{
    uint64_t rules = 0;

    RUN_HITS_EACH (hit, run)
        rules |= rule_bit(hit->rule);
    return rules;
}

struct hit flagged_worst(const struct flagged_run *run)
{
    struct hit worst = {NAN, NAN, NAN, NAN, NAN};

    RUN_HITS_EACH (hit, run) {
        worst.wasted_gpu_hours = real_most(worst.wasted_gpu_hours, hit->wasted_gpu_hours);
        worst.wasted_cpu_hours = real_most(worst.wasted_cpu_hours, hit->wasted_cpu_hours);
    }
    return worst;
}

double flagged_contended_hours(const struct flagged_run *run, double wasted_gpu_hours)
{
    return wasted_gpu_hours == 0 ? 0 : wasted_gpu_hours * run->contended_share;
}

double flagged_cost(const struct flagged_run *run, const struct hit *hit)
{
    double cost = hit->wasted_gpu_hours * run->gpu_price;

    real_add(&cost, hit->wasted_cpu_hours * run->cpu_price);
    return cost;
}

void flagged_spare(struct flagged_run *run, uint64_t rules)
{
    int kept = 0;

    RUN_HITS_EACH (hit, run) {
        if (!(rules & rule_bit(hit->rule)))
            run->hits[kept++] = *hit;
    }
    run->hit_count = kept;
}

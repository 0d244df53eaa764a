/* What nodes cost to have, at the prices that the reports charge for holding them. */
#include "commands/whatif/answer.h"
#include "query/prices.h"

#include <math.h>
#include <sys/param.h>

/* Adds SIGN times the hours that the site has of each type of GPU. CPUs count under TYPE_NO_GPU. */
static void add_hours(struct past *past, const struct site *site, int sign, double *hours)
{
    VECTOR_EACH (each, site->nodes) {
        int64_t seconds = sign * MAX(MIN(each->life.until, past->closes) -
                                         MAX(each->life.from, past->workload.opens),
                                     0);

        hours[TYPE_NO_GPU] += (double)known_or(each->node.cpus, 0) * (double)seconds / HOUR_S;
        VECTOR_EACH (gpus, each->node.gpu_types)
            hours[past_gpu_type(past, gpus->type)] +=
                (double)gpus->count * (double)seconds / HOUR_S;
    }
}

/* Added GPUs without a price make the cost unknown. CPUs without one are free beside priced GPUs.
 */
int nodes_cost(struct past *past, const struct site *site, double *cost, struct error *err)
{
    static const double least_hours = 1e-3;
    double *hours = ARENA_ARRAY(past->arena, double, past->gpu_types.count), sum = 0;
    bool lacks_cpu_price = false;

    *cost = NAN;
    if (!past->history->prices->any)
        return 0;
    add_hours(past, site, 1, hours);
    add_hours(past, &past->site, -1, hours);
    for (size_t type = 0; type < past->gpu_types.count; type++) {
        struct table *prices;
        double price;

        if (fabs(hours[type]) < least_hours)
            continue;
        if (history_table(past->history, "commands/whatif/price.sql",
                          BINDINGS(BIND_TIME("since", past->workload.opens),
                                   BIND_TIME("until", past->closes),
                                   BIND_TEXT("type", past->gpu_types.items[type])),
                          &prices, err) < 0)
            return -1;
        price = table_real(prices, 0, type == TYPE_NO_GPU ? "cpu_hour" : "gpu_hour");
        if (type == TYPE_NO_GPU && isnan(price))
            lacks_cpu_price = true;
        else
            sum += hours[type] * price;
    }
    *cost = lacks_cpu_price && sum == 0 ? NAN : sum;
    return 0;
}

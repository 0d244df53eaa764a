#include "replay/cap_use.h"

#include "placement/caps.h"

struct cap_count {
    int64_t used;
    int32_t *jobs_by_node; /* for a cap on nodes, once it is used */
};

struct cap_use {
    struct arena *arena;
    const struct setup *setup;
    int64_t *caps;
    struct cap_count *all;
};

struct cap_use *cap_use_create(struct arena *arena, const struct setup *setup)
{
    struct cap_use *cap_use = ARENA_NEW(arena, struct cap_use);

    *cap_use = (struct cap_use){arena, setup, ARENA_ARRAY(arena, int64_t, setup->caps.count),
                                ARENA_ARRAY(arena, struct cap_count, setup->counters.count)};
    for (size_t cap = 0; cap < setup->caps.count; cap++)
        cap_use->caps[cap] = setup->caps.items[cap];
    return cap_use;
}

void cap_use_set_cap(struct cap_use *cap_use, int32_t cap, int64_t most)
{
    cap_use->caps[cap] = most;
}

static bool blocks(const struct cap_use *cap_use, int32_t counter, int64_t asked)
{
    return cap_blocks(
        &(struct cap){.most = cap_use->caps[cap_use->setup->counters.items[counter].cap],
                      .used = cap_use->all[counter].used,
                      .asked = asked});
}

enum cap_use_verdict cap_use_judge(const struct cap_use *cap_use, const struct setup_order *order)
{
    enum cap_use_verdict verdict = CAP_USE_OPEN;

    for (int32_t i = 0; i < order->charge_count; i++) {
        const struct charge *charge = &order->charges[i];

        if (!blocks(cap_use, charge->counter, charge->amount))
            continue;
        if (!cap_use->setup->counters.items[charge->counter].counts_nodes)
            return CAP_USE_FULL;
        verdict = CAP_USE_FEW_NODES;
    }
    return verdict;
}

static bool is_new(const struct cap_count *count, int32_t node)
{
    return !count->jobs_by_node || !count->jobs_by_node[node];
}

bool cap_use_allow_node(const struct cap_use *cap_use, const struct setup_order *order,
                        const number_list *chosen, int32_t node)
{
    for (int32_t i = 0; i < order->charge_count; i++) {
        int32_t counter = order->charges[i].counter;
        const struct cap_count *count = &cap_use->all[counter];
        int64_t new_nodes = 1;

        if (!cap_use->setup->counters.items[counter].counts_nodes || !is_new(count, node))
            continue;
        VECTOR_EACH (other, *chosen)
            new_nodes += is_new(count, *other);
        if (blocks(cap_use, counter, new_nodes))
            return false;
    }
    return true;
}

void cap_use_charge(struct cap_use *cap_use, const struct setup_order *order,
                    const number_list *nodes, int sign)
{
    for (int32_t i = 0; i < order->charge_count; i++) {
        const struct charge *charge = &order->charges[i];
        struct cap_count *count = &cap_use->all[charge->counter];

        if (!cap_use->setup->counters.items[charge->counter].counts_nodes) {
            count->used = known_or(known_sum(count->used, sign * charge->amount), count->used);
            continue;
        }
        if (!count->jobs_by_node)
            count->jobs_by_node = ARENA_ARRAY(cap_use->arena, int32_t, cap_use->setup->nodes.count);
        VECTOR_EACH (node, *nodes) {
            count->used -= count->jobs_by_node[*node] > 0;
            count->jobs_by_node[*node] += sign;
            count->used += count->jobs_by_node[*node] > 0;
        }
    }
}

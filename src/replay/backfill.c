#include "replay/backfill.h"

#include <sys/param.h>

/* Planning costs as much as the pool has nodes, so the larger the pool, the longer a plan holds. */
enum { PLAN_S_PER_NODE = 2, SMALL_POOL_NODES = 32, LONGEST_PLAN_S = 900 };

struct plan {
    int32_t job;
    int64_t made, start;
    number_list nodes;
};

struct backfill {
    struct arena *arena;
    const struct setup *setup;
    struct machines *machines;
    int depth;
    bool reuses;
    struct plan **plans; /* by order; NULL until it has one */

    /* Of the pass under way. */
    uint64_t pass;
    int64_t now;
    int *kind_depths;
    uint64_t *pool_full_in; /* the pass in which each pool last had no place left */
    VECTOR(struct line)
    unplanned; /* lack room, and get a plan once a later job has some near them */
    uint64_t kept_kinds;
    number_list kept;
    int64_t *kept_from, *kept_until; /* by node */

    node_filter *filter; /* of the search under way */
    void *context;
};

struct backfill *backfill_create(struct arena *arena, const struct setup *setup,
                                 struct machines *machines, int depth, bool reuses)
{
    struct backfill *backfill = ARENA_NEW(arena, struct backfill);

    *backfill = (struct backfill){
        arena,
        setup,
        machines,
        depth,
        reuses,
        ARENA_ARRAY(arena, struct plan *, setup->order_count),
        .kind_depths = ARENA_ARRAY(arena, int, setup->kinds.count),
        .pool_full_in = ARENA_ARRAY(arena, uint64_t, setup->pools.count),
        .kept_from = ARENA_ARRAY(arena, int64_t, setup->nodes.count),
        .kept_until = ARENA_ARRAY(arena, int64_t, setup->nodes.count),
    };
    for (size_t node = 0; node < setup->nodes.count; node++) {
        backfill->kept_from[node] = FOR_EVER;
        backfill->kept_until[node] = EVER_SINCE;
    }
    return backfill;
}

void backfill_begin_pass(struct backfill *backfill, int64_t now)
{
    VECTOR_EACH (node, backfill->kept) {
        backfill->kept_from[*node] = FOR_EVER;
        backfill->kept_until[*node] = EVER_SINCE;
    }
    for (size_t kind = 0; backfill->kept_kinds && kind < backfill->setup->kinds.count; kind++)
        backfill->kind_depths[kind] = 0;
    backfill->kept.count = backfill->unplanned.count = 0;
    backfill->kept_kinds = 0;
    backfill->now = now;
    backfill->pass++;
}

static bool has_place(struct backfill *backfill, int32_t pool)
{
    if (backfill->pool_full_in[pool] == backfill->pass)
        return false;
    VECTOR_EACH (kind, backfill->setup->pools.items[pool].kinds) {
        if (backfill->kind_depths[*kind] < backfill->depth)
            return true;
    }
    backfill->pool_full_in[pool] = backfill->pass;
    return false;
}

void backfill_keep_for(struct backfill *backfill, const struct line *line)
{
    if (!has_place(backfill, line->pool))
        return;
    VECTOR_EACH (kind, backfill->setup->pools.items[line->pool].kinds)
        backfill->kind_depths[*kind]++;
    backfill->kept_kinds |= backfill->setup->pools.items[line->pool].kind_bits;
    *VECTOR_PUSH(backfill->arena, backfill->unplanned) = *line;
}

bool backfill_keeps_any(const struct backfill *backfill, int32_t pool)
{
    return backfill->kept_kinds & backfill->setup->pools.items[pool].kind_bits;
}

static const struct plan *plan_for(struct backfill *backfill, const struct line *line)
{
    int32_t nodes = backfill->setup->pools.items[line->pool].nodes;
    int64_t life_s =
        backfill->reuses ? MIN((nodes - SMALL_POOL_NODES) * PLAN_S_PER_NODE, LONGEST_PLAN_S) : 0;
    struct plan *plan = backfill->plans[line->order];

    if (plan && plan->job == line->job && backfill->now < MIN(plan->made + life_s, plan->start))
        return plan;
    if (!plan)
        plan = backfill->plans[line->order] = ARENA_NEW(backfill->arena, struct plan);
    plan->job = line->job;
    plan->made = backfill->now;
    plan->start = machines_opening(backfill->machines, &backfill->setup->needs.items[line->need],
                                   backfill->now, backfill->kept_until, &plan->nodes);
    return plan;
}

static void keep_nodes(struct backfill *backfill, const struct line *line)
{
    const struct plan *plan = plan_for(backfill, line);
    int64_t limit_s = backfill->setup->workload->catalogue->orders.items[line->order].limit_s;

    VECTOR_EACH (node, plan->nodes) {
        if (backfill->kept_from[*node] == FOR_EVER)
            *VECTOR_PUSH(backfill->arena, backfill->kept) = *node;
        backfill->kept_from[*node] = MIN(backfill->kept_from[*node], plan->start);
        backfill->kept_until[*node] = MAX(backfill->kept_until[*node], plan->start + limit_s);
    }
}

static bool is_free_to_use(void *context, int32_t node)
{
    const struct backfill *backfill = context;

    return backfill->kept_from[node] == FOR_EVER &&
           (!backfill->filter || backfill->filter(backfill->context, node));
}

bool backfill_find(struct backfill *backfill, const struct node_need *need, int64_t latest_end,
                   node_filter *filter, void *context, number_list *nodes)
{
    const struct pool *pools = backfill->setup->pools.items;
    size_t left = 0;

    VECTOR_EACH (line, backfill->unplanned) {
        if (pools[line->pool].kind_bits & pools[need->pool].kind_bits)
            keep_nodes(backfill, line);
        else
            backfill->unplanned.items[left++] = *line;
    }
    backfill->unplanned.count = left;
    nodes->count = 0;
    VECTOR_EACH (node, backfill->kept) {
        if (nodes->count < (size_t)need->nodes && latest_end <= backfill->kept_from[*node] &&
            machines_have_room(backfill->machines, need, *node) &&
            (!filter || filter(context, *node)))
            *VECTOR_PUSH(backfill->arena, *nodes) = *node;
    }
    backfill->filter = filter;
    backfill->context = context;
    return machines_find(backfill->machines, need, is_free_to_use, backfill, nodes);
}

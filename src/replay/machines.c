#include "replay/machines.h"

#include <string.h>
#include <sys/param.h>

struct holding {
    int64_t latest_end;
    int32_t holder;
    struct room share;
};

struct machine {
    struct room room;
    VECTOR(struct holding) holdings; /* by their latest ends */
    int64_t first_end;               /* of those, here so that most nodes need no look at them */
    int32_t closures;
};

/* The most that any node below a branch has free; -1 if none is open. */
struct most_free {
    int64_t mem_bytes;
    int32_t cpus, gpus;
};

/* A binary tree over one kind's nodes, so that a search skips those that are full. The root is at
 * 1, and the nodes are from `leaves` on. */
struct index {
    struct most_free *branches;
    size_t leaves;
    uint64_t gains;
};

struct machines {
    struct arena *arena;
    const struct setup *setup;
    struct machine *all;
    struct index *indexes;    /* by kind */
    heap soonest, candidates; /* room for machines_opening() */
};

static const struct most_free closed = {-1, -1, -1};

static void update_index(struct machines *machines, int32_t node)
{
    int32_t kind = machines->setup->node_kinds[node];
    struct most_free *branches = machines->indexes[kind].branches;
    const struct machine *machine = &machines->all[node];
    const struct room *room = &machine->room;
    size_t at =
        machines->indexes[kind].leaves + (size_t)(node - machines->setup->kinds.items[kind].first);

    branches[at] =
        machine->closures ? closed : (struct most_free){room->mem_bytes, room->cpus, room->gpus};
    for (at /= 2; at; at /= 2) {
        const struct most_free *a = &branches[2 * at], *b = a + 1;
        struct most_free most = {MAX(a->mem_bytes, b->mem_bytes), MAX(a->cpus, b->cpus),
                                 MAX(a->gpus, b->gpus)};

        if (memcmp(&most, &branches[at], sizeof(most)) == 0)
            return;
        branches[at] = most;
    }
}

struct machines *machines_create(struct arena *arena, const struct setup *setup)
{
    struct machines *machines = ARENA_NEW(arena, struct machines);

    *machines =
        (struct machines){arena, setup, ARENA_ARRAY(arena, struct machine, setup->nodes.count),
                          ARENA_ARRAY(arena, struct index, setup->kinds.count)};
    for (size_t kind = 0; kind < setup->kinds.count; kind++) {
        struct index *index = &machines->indexes[kind];

        for (index->leaves = 1; index->leaves < (size_t)setup->kinds.items[kind].count;)
            index->leaves *= 2;
        index->branches = ARENA_ARRAY(arena, struct most_free, 2 * index->leaves);
        for (size_t at = 0; at < 2 * index->leaves; at++)
            index->branches[at] = closed;
        index->gains = 1;
    }
    for (int32_t node = 0; node < (int32_t)setup->nodes.count; node++) {
        machines->all[node].room = room_free(&setup->nodes.items[node]->node);
        update_index(machines, node);
    }
    return machines;
}

void machines_close(struct machines *machines, int32_t node, int32_t more)
{
    machines->all[node].closures += more;
    machines->indexes[machines->setup->node_kinds[node]].gains++;
    update_index(machines, node);
}

static const struct pool *pool_of(const struct machines *machines, const struct node_need *need)
{
    return &machines->setup->pools.items[need->pool];
}

static struct room share_on(const struct machines *machines, const struct node_need *need,
                            int32_t kind)
{
    int8_t place = pool_of(machines, need)->type_places[kind];
    struct room share = need->share;

    if (place >= 0)
        room_ask_type(&share, place, share.gpus);
    return share;
}

bool machines_have_room(const struct machines *machines, const struct node_need *need, int32_t node)
{
    int32_t kind = machines->setup->node_kinds[node];
    struct room share;

    if (pool_of(machines, need)->type_places[kind] == NOT_IN_POOL || machines->all[node].closures)
        return false;
    share = share_on(machines, need, kind);
    return room_holds(&machines->all[node].room, &share);
}

static bool may_hold(const struct most_free *most, const struct room *share)
{
    return most->gpus >= share->gpus && most->cpus >= share->cpus &&
           most->mem_bytes >= share->mem_bytes;
}

bool machines_find(struct machines *machines, const struct node_need *need, node_filter *filter,
                   void *context, number_list *nodes)
{
    VECTOR_EACH (kind, pool_of(machines, need)->kinds) {
        const struct index *index = &machines->indexes[*kind];
        int32_t first = machines->setup->kinds.items[*kind].first;

        for (size_t at = 1; at && nodes->count < (size_t)need->nodes;) {
            if (may_hold(&index->branches[at], &need->share)) {
                int32_t node = first + (int32_t)at - (int32_t)index->leaves;

                if (at < index->leaves) {
                    at *= 2;
                    continue;
                }
                if (machines_have_room(machines, need, node) && (!filter || filter(context, node)))
                    *VECTOR_PUSH(machines->arena, *nodes) = node;
            }
            while (at % 2) /* on to the next branch to the right; from the last, that gives 0 */
                at /= 2;
            at += at > 0;
        }
    }
    return nodes->count == (size_t)need->nodes;
}

uint64_t machines_gains(const struct machines *machines, const struct pool *pool)
{
    uint64_t gains = 0;

    VECTOR_EACH (kind, pool->kinds)
        gains += machines->indexes[*kind].gains;
    return gains;
}

const struct room *machines_allocate(struct machines *machines, const struct node_need *need,
                                     int32_t node, int32_t holder, int64_t latest_end)
{
    struct machine *machine = &machines->all[node];
    struct holding *at = VECTOR_PUSH(machines->arena, machine->holdings);

    for (; at > machine->holdings.items && at[-1].latest_end > latest_end; at--)
        *at = at[-1];
    *at = (struct holding){latest_end, holder,
                           share_on(machines, need, machines->setup->node_kinds[node])};
    room_allocate(&machine->room, &at->share);
    machine->first_end = machine->holdings.items[0].latest_end;
    update_index(machines, node);
    return &at->share;
}

void machines_release(struct machines *machines, int32_t node, int32_t holder)
{
    struct machine *machine = &machines->all[node];
    struct holding *at = machine->holdings.items, *last = at + --machine->holdings.count;

    while (at->holder != holder)
        at++;
    room_release(&machine->room, &at->share);
    memmove(at, at + 1, (size_t)(last - at) * sizeof(*at));
    machine->first_end = machine->holdings.items[0].latest_end;
    machines->indexes[machines->setup->node_kinds[node]].gains++;
    update_index(machines, node);
}

/* FOR_EVER if that is after LATEST. */
static int64_t opening_of(const struct machine *machine, const struct room *share, int64_t earliest,
                          int64_t latest)
{
    const struct holding *next = machine->holdings.items;
    struct room room;

    if (machine->closures || earliest > latest ||
        (machine->first_end > latest && !room_holds(&machine->room, share)))
        return FOR_EVER;
    room = machine->room;
    for (size_t left = machine->holdings.count; !room_holds(&room, share); left--, next++) {
        if (!left || next->latest_end > latest)
            return FOR_EVER;
        room_release(&room, &next->share);
        earliest = MAX(earliest, next->latest_end);
    }
    return earliest;
}

int64_t machines_opening(struct machines *machines, const struct node_need *need, int64_t now,
                         const int64_t *busy_until, number_list *nodes)
{
    heap *soonest = &machines->soonest, *candidates = &machines->candidates; /* latest first */
    size_t needed = (size_t)need->nodes;
    int64_t latest = FOR_EVER - 1;

    soonest->count = candidates->count = nodes->count = 0;
    VECTOR_EACH (kind, pool_of(machines, need)->kinds) {
        const struct kind *range = &machines->setup->kinds.items[*kind];
        struct room share = share_on(machines, need, *kind);

        for (int32_t node = range->first; node < range->first + range->count; node++) {
            /* For one node, the first of equals will do. */
            int64_t time = opening_of(&machines->all[node], &share, MAX(now, busy_until[node]),
                                      latest - (needed == 1));

            if (time == FOR_EVER)
                continue;
            heap_push(machines->arena, candidates, -time, node);
            heap_push(machines->arena, soonest, -time, node);
            if (soonest->count > needed)
                heap_pop(soonest);
            if (soonest->count == needed)
                latest = -soonest->items[0].key;
        }
    }
    if (soonest->count < needed)
        return FOR_EVER;
    while (nodes->count < needed) {
        struct heap_item last = heap_pop(candidates);

        if (-last.key <= latest)
            *VECTOR_PUSH(machines->arena, *nodes) = last.value;
    }
    return latest;
}

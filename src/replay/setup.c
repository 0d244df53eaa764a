#include "replay/setup.h"

#include "base/text.h"
#include "replay/setup_caps.h"

#include <sys/param.h>

struct sorting {
    struct arena *arena;
    struct setup *setup;
    struct snapshot *snapshot; /* one node of each kind, and the site's policy */
    struct fitter *fitter;
    struct map pools, members, accounts, accesses;
};

/* The kinds that some accounts may use, and the needs of their demands. */
struct access {
    const char *allowed; /* 'y' or 'n' for each kind */
    int32_t *needs;      /* for each demand: its need + 1, or 0 before it is known */
};

/* Numbers the keys of MAP from 0 on, as they come. */
static int32_t number_of(struct arena *arena, struct map *map, const char *key)
{
    int32_t next = (int32_t)map->count, *number = map_get(map, key);

    if (!number) {
        number = *map_place(arena, map, arena_strdup(arena, key)) = ARENA_NEW(arena, int32_t);
        *number = next;
    }
    return *number;
}

/* An account's own nodes come first, so that its jobs leave the shared ones to others. */
static void number_nodes(struct arena *arena, struct setup *setup)
{
    typedef VECTOR(const struct site_node *) group;
    VECTOR(group) groups = {0};
    struct map kinds = {0};

    for (int shared = 0; shared < 2; shared++) {
        VECTOR_EACH (node, setup->site->nodes) {
            size_t kind;

            if ((node->account == NULL) != shared)
                continue;
            kind = (size_t)number_of(arena, &kinds, site_node_kind(arena, node));
            if (kind == groups.count)
                (void)VECTOR_PUSH(arena, groups);
            *VECTOR_PUSH(arena, groups.items[kind]) = node;
        }
    }
    setup->node_kinds = ARENA_ARRAY(arena, int32_t, setup->site->nodes.count);
    VECTOR_EACH (each, groups) {
        *VECTOR_PUSH(arena, setup->kinds) =
            (struct kind){(int32_t)setup->nodes.count, (int32_t)each->count};
        VECTOR_EACH (node, *each) {
            setup->node_kinds[setup->nodes.count] = (int32_t)(each - groups.items);
            *VECTOR_PUSH(arena, setup->nodes) = *node;
        }
    }
    VECTOR_EACH (node, setup->nodes) {
        void **place = map_place(arena, &setup->node_numbers, (*node)->node.name);

        if (!*place || (*node)->life.from <= setup->workload->opens)
            *place = node;
    }
}

static void add_absence(struct arena *arena, struct setup *setup, int32_t node, struct stretch out)
{
    if (out.from >= out.until)
        return;
    *VECTOR_PUSH(arena, setup->turns) = (struct turn){out.from, node, .amount = 1};
    if (out.until < FOR_EVER)
        *VECTOR_PUSH(arena, setup->turns) = (struct turn){out.until, node, .amount = -1};
}

static void add_absences(struct arena *arena, struct setup *setup)
{
    for (int32_t number = 0; number < (int32_t)setup->nodes.count; number++) {
        const struct site_node *node = setup->nodes.items[number];

        add_absence(arena, setup, number, (struct stretch){EVER_SINCE, node->life.from});
        add_absence(arena, setup, number, (struct stretch){node->life.until, FOR_EVER});
        VECTOR_EACH (outage, node->outages)
            add_absence(arena, setup, number, *outage);
    }
}

/* At one time, a cap's end comes before its new value. */
static int compare_turns(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;

    return a->time != b->time ? integer_compare(a->time, b->time)
                              : integer_compare(b->amount, a->amount);
}

static struct access *access_of(struct sorting *sorting, const char *account)
{
    const struct setup *setup = sorting->setup;
    char *allowed = arena_alloc(sorting->arena, setup->kinds.count + 1);
    struct access *access;

    for (size_t kind = 0; kind < setup->kinds.count; kind++) {
        struct partition own = {.allowed_accounts =
                                    setup->nodes.items[setup->kinds.items[kind].first]->account};

        allowed[kind] =
            !own.allowed_accounts ||
                    (account && policy_admits(&sorting->snapshot->policy, &own, account, NULL))
                ? 'y'
                : 'n';
    }
    access = map_get(&sorting->accesses, allowed);
    if (!access) {
        access = *map_place(sorting->arena, &sorting->accesses, allowed) =
            ARENA_NEW(sorting->arena, struct access);
        *access = (struct access){allowed, ARENA_ARRAY(sorting->arena, int32_t,
                                                       setup->workload->catalogue->demands.count)};
    }
    return access;
}

static int type_place_for(struct sorting *sorting, const struct job *job, const struct node *node)
{
    /* A node that is not known to have GPUs cannot be counted on for any. */
    if ((job->gpus > 0 && !known(node->gpus)) ||
        (node->partitions && job->partition &&
         !text_lists_meet(node->partitions, job->partition)) ||
        fit_node(sorting->fitter, job, node, FIT_EVER) != MISFIT_NONE)
        return NOT_IN_POOL;
    return room_type_place(node, job->gpu_types.count ? job->gpu_types.items[0].type : NULL);
}

static int32_t pool_for(struct sorting *sorting, const struct job *job, const char *allowed)
{
    struct setup *setup = sorting->setup;
    size_t kinds = setup->kinds.count;
    char *key = arena_alloc(sorting->arena, kinds + 1);
    struct pool *pool;
    int32_t number;

    for (size_t kind = 0; kind < kinds; kind++)
        key[kind] =
            (char)('c' + (allowed[kind] == 'y'
                              ? type_place_for(sorting, job, &sorting->snapshot->nodes.items[kind])
                              : NOT_IN_POOL));
    number = number_of(sorting->arena, &sorting->pools, key);
    if ((size_t)number < setup->pools.count)
        return number;
    pool = VECTOR_PUSH(sorting->arena, setup->pools);
    pool->type_places = ARENA_ARRAY(sorting->arena, int8_t, kinds);
    for (size_t kind = 0; kind < kinds; kind++) {
        pool->type_places[kind] = (int8_t)(key[kind] - 'c');
        if (pool->type_places[kind] == NOT_IN_POOL)
            continue;
        *VECTOR_PUSH(sorting->arena, pool->kinds) = (int32_t)kind;
        pool->kind_bits |= (uint64_t)1 << kind % 64;
        pool->nodes += setup->kinds.items[kind].count;
    }
    return number;
}

static int32_t need_for(struct sorting *sorting, struct access *access, int32_t demand)
{
    static const struct node untyped;
    struct setup *setup = sorting->setup;
    struct gpu_count type;
    struct node_need need;
    struct job job;

    if (access->needs[demand])
        return access->needs[demand] - 1;
    job = demand_as_job(&setup->workload->catalogue->demands.items[demand], &type);
    need =
        (struct node_need){room_share(&job, &untyped), (int32_t)MIN(MAX(job.nodes, 1), INT32_MAX),
                           pool_for(sorting, &job, access->allowed)};
    *VECTOR_PUSH(sorting->arena, setup->needs) = need;
    access->needs[demand] = (int32_t)setup->needs.count;
    return access->needs[demand] - 1;
}

static int32_t member_for(struct sorting *sorting, const struct owner *owner)
{
    const char *account = owner->account ? owner->account : "";
    struct setup *setup = sorting->setup;
    int32_t member =
        number_of(sorting->arena, &sorting->members,
                  arena_printf(sorting->arena, "%s\n%s", account, owner->user ? owner->user : ""));

    if ((size_t)member == setup->member_accounts.count)
        *VECTOR_PUSH(sorting->arena, setup->member_accounts) =
            number_of(sorting->arena, &sorting->accounts, account);
    setup->accounts = (int32_t)sorting->accounts.count;
    return member;
}

static void sort_orders(struct sorting *sorting)
{
    struct setup *setup = sorting->setup;
    const struct catalogue *catalogue = setup->workload->catalogue;
    struct access **accesses =
        ARENA_ARRAY(sorting->arena, struct access *, catalogue->owners.count);
    int32_t *members = ARENA_ARRAY(sorting->arena, int32_t, catalogue->owners.count);

    for (size_t i = 0; i < catalogue->owners.count; i++) {
        accesses[i] = access_of(sorting, catalogue->owners.items[i].account);
        members[i] = member_for(sorting, &catalogue->owners.items[i]);
    }
    for (size_t i = 0; i < catalogue->orders.count; i++) {
        const struct order *order = &catalogue->orders.items[i];
        struct setup_order *sorted = &setup->orders[i];
        const struct node_need *need;

        sorted->member = members[order->owner];
        sorted->need = need_for(sorting, accesses[order->owner], order->demand);
        need = &setup->needs.items[sorted->need];
        if (setup->pools.items[need->pool].nodes < need->nodes)
            sorted->refusal = REFUSAL_NO_NODES;
    }
}

const struct setup *setup_create(struct arena *arena, const struct site *site,
                                 const struct workload *workload)
{
    struct setup *setup = ARENA_NEW(arena, struct setup);
    struct sorting sorting = {arena, setup, ARENA_NEW(arena, struct snapshot)};

    setup->site = site;
    setup->workload = workload;
    setup->order_count = workload->catalogue->orders.count;
    setup->orders = ARENA_ARRAY(arena, struct setup_order, setup->order_count);
    number_nodes(arena, setup);
    add_absences(arena, setup);
    VECTOR_EACH (kind, setup->kinds)
        *VECTOR_PUSH(arena, sorting.snapshot->nodes) = setup->nodes.items[kind->first]->node;
    sorting.fitter = fitter_create(arena, sorting.snapshot);
    setup_add_caps(arena, setup, sorting.snapshot);
    sort_orders(&sorting);
    VECTOR_SORT(setup->turns, compare_turns);
    return setup;
}

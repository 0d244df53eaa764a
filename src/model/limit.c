#include "model/limit.h"

#include "base/map.h"
#include "base/text.h"

const char *const limit_scopes[CAP_SCOPE_COUNT] = {
    [CAP_GROUP] = "group", [CAP_USER] = "user", [CAP_ACCOUNT] = "account", [CAP_JOB] = "job"};
const char *const limit_resources[RESOURCE_COUNT] = {
    [RESOURCE_NODES] = "nodes",      [RESOURCE_GPUS] = "gpus", [RESOURCE_CPUS] = "cpus",
    [RESOURCE_MEMORY] = "mem_bytes", [RESOURCE_JOBS] = "jobs", [RESOURCE_SUBMITTED] = "submitted",
    [RESOURCE_TIME] = "time_s",
};

/* Where a QoS, an association or a partition keeps its caps. NULL where it has no such thing. */
struct places {
    struct allowance *allowances[CAP_SCOPE_COUNT];
    int64_t *time_limit_s;
};

static struct places places_of_qos(struct qos *qos)
{
    return (struct places){{[CAP_GROUP] = &qos->group,
                            [CAP_USER] = &qos->per_user,
                            [CAP_ACCOUNT] = &qos->per_account,
                            [CAP_JOB] = &qos->per_job},
                           &qos->time_limit_s};
}

static struct places places_of_association(struct association *at)
{
    return (struct places){
        {[CAP_GROUP] = &at->group, [CAP_USER] = &at->per_user, [CAP_JOB] = &at->per_job},
        &at->time_limit_s};
}

static int64_t *amount_at(const struct places *places, enum cap_scope scope, enum resource resource)
{
    struct allowance *of = places->allowances[scope];

    if (resource == RESOURCE_TIME)
        return scope == CAP_JOB ? places->time_limit_s : NULL;
    if (!of)
        return NULL;
    return (int64_t *[RESOURCE_COUNT]){
        [RESOURCE_NODES] = &of->nodes, [RESOURCE_GPUS] = &of->gpus,
        [RESOURCE_CPUS] = &of->cpus,   [RESOURCE_MEMORY] = &of->mem_bytes,
        [RESOURCE_JOBS] = &of->jobs,   [RESOURCE_SUBMITTED] = &of->submitted,
    }[resource];
}

enum cap_scope limit_scope(const struct limit *limit)
{
    enum cap_scope scope = 0;

    while (scope < CAP_SCOPE_COUNT && !text_equal(limit_scopes[scope], limit->scope))
        scope++;
    return scope;
}

enum resource limit_resource(const struct limit *limit)
{
    enum resource resource = 0;

    while (resource < RESOURCE_COUNT && !text_equal(limit_resources[resource], limit->resource))
        resource++;
    return resource;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *limit_key(struct arena *arena, const struct limit *limit)
{
    return arena_printf(arena, "%s\n%s\n%s\n%s\n%s\n%s\n%s", or_empty(limit->holder),
                        or_empty(limit->name), or_empty(limit->user), or_empty(limit->partition),
                        or_empty(limit->scope), or_empty(limit->resource),
                        or_empty(limit->gpu_type));
}

struct flattening {
    struct arena *arena;
    const struct policy *policy;
    limit_list limits;
};

static void add_cap(struct flattening *flat, struct limit row, enum resource resource, int64_t most)
{
    if (!known(most) || (!most && resource < RESOURCE_JOBS && flat->policy->zero_caps_are_ignored))
        return;
    row.resource = limit_resources[resource];
    row.most = most;
    *VECTOR_PUSH(flat->arena, flat->limits) = row;
}

static void add_holder(struct flattening *flat, struct limit row, struct places places)
{
    row.first_seen = row.last_seen = row.most = UNKNOWN;
    if (row.parent || row.flags || !row.user)
        *VECTOR_PUSH(flat->arena, flat->limits) = row;
    row.parent = row.flags = NULL;
    for (enum cap_scope scope = 0; scope < CAP_SCOPE_COUNT; scope++) {
        row.scope = limit_scopes[scope];
        row.gpu_type = NULL;
        for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
            const int64_t *most = amount_at(&places, scope, resource);

            add_cap(flat, row, resource, most ? *most : UNKNOWN);
        }
        if (!places.allowances[scope])
            continue;
        VECTOR_EACH (gpus, places.allowances[scope]->gpu_types) {
            row.gpu_type = gpus->type;
            add_cap(flat, row, RESOURCE_GPUS, gpus->type ? gpus->count : UNKNOWN);
        }
    }
}

limit_list limits_of_policy(struct arena *arena, const struct policy *policy)
{
    struct flattening flat = {arena, policy};

    add_holder(&flat, (struct limit){.holder = "cluster"}, (struct places){0});
    VECTOR_EACH (each, policy->partitions)
        add_holder(&flat,
                   (struct limit){.holder = "partition", .name = each->name, .parent = each->qos},
                   (struct places){.time_limit_s = &each->time_limit_s});
    if (policy->limits_are_ignored)
        return flat.limits;
    VECTOR_EACH (qos, policy->qos)
        add_holder(&flat, (struct limit){.holder = "qos", .name = qos->name, .flags = qos->flags},
                   places_of_qos(qos));
    VECTOR_EACH (each, policy->associations)
        add_holder(&flat,
                   (struct limit){.holder = "account",
                                  .name = each->account,
                                  .user = each->user,
                                  .partition = each->partition,
                                  .parent = each->parent},
                   places_of_association(each));
    return flat.limits;
}

struct building {
    struct arena *arena;
    struct policy policy;
    struct map holders; /* to their places in the policy's lists */
};

/* The place of the row's holder. COUNT is the place that a new one gets. */
static size_t holder_place(struct building *built, const struct limit *row, size_t count)
{
    struct limit holder = {
        .holder = row->holder, .name = row->name, .user = row->user, .partition = row->partition};
    void **place = map_place(built->arena, &built->holders, limit_key(built->arena, &holder));

    if (!*place)
        *place = memcpy(ARENA_NEW(built->arena, size_t), &count, sizeof(count));
    return *(size_t *)*place;
}

static struct places build_qos(struct building *built, const struct limit *row)
{
    size_t place = holder_place(built, row, built->policy.qos.count);
    struct qos *qos;

    if (place == built->policy.qos.count) {
        qos = VECTOR_PUSH(built->arena, built->policy.qos);
        *qos = (struct qos){.name = row->name, .priority = UNKNOWN, .time_limit_s = UNKNOWN};
        qos->group = qos->per_user = qos->per_account = qos->per_job = ALLOWANCE_NONE;
        qos->group_used = ALLOWANCE_NONE;
    }
    qos = &built->policy.qos.items[place];
    qos->flags = row->resource ? qos->flags : row->flags;
    return places_of_qos(qos);
}

static struct places build_association(struct building *built, const struct limit *row)
{
    size_t place = holder_place(built, row, built->policy.associations.count);
    struct association *at;

    if (place == built->policy.associations.count) {
        at = VECTOR_PUSH(built->arena, built->policy.associations);
        *at = (struct association){row->name, row->user, .partition = row->partition,
                                   .time_limit_s = UNKNOWN};
        at->group = at->per_user = at->per_job = ALLOWANCE_NONE;
    }
    at = &built->policy.associations.items[place];
    at->parent = row->resource ? at->parent : row->parent;
    return places_of_association(at);
}

static struct places build_partition(struct building *built, const struct limit *row)
{
    size_t place = holder_place(built, row, built->policy.partitions.count);
    struct partition *partition;

    if (place == built->policy.partitions.count)
        *VECTOR_PUSH(built->arena, built->policy.partitions) =
            (struct partition){row->name, .time_limit_s = UNKNOWN, .max_nodes = UNKNOWN};
    partition = &built->policy.partitions.items[place];
    partition->qos = row->resource ? partition->qos : row->parent;
    return (struct places){.time_limit_s = &partition->time_limit_s};
}

static void set_typed_cap(struct arena *arena, gpu_set *caps, const struct limit *row)
{
    VECTOR_EACH (gpus, *caps) {
        if (text_equal(gpus->type, row->gpu_type)) {
            gpus->count = row->most;
            return;
        }
    }
    *VECTOR_PUSH(arena, *caps) = (struct gpu_count){row->gpu_type, row->most};
}

struct policy policy_of_limits(struct arena *arena, const limit_list *limits)
{
    struct building built = {arena};

    VECTOR_EACH (row, *limits) {
        enum cap_scope scope = limit_scope(row);
        enum resource resource = limit_resource(row);
        struct places places = {0};
        int64_t *most;

        if (text_equal(row->holder, "qos") && row->name)
            places = build_qos(&built, row);
        else if (text_equal(row->holder, "account") && row->name)
            places = build_association(&built, row);
        else if (text_equal(row->holder, "partition") && row->name)
            places = build_partition(&built, row);
        if (scope == CAP_SCOPE_COUNT || resource == RESOURCE_COUNT)
            continue;
        most = amount_at(&places, scope, resource);
        if (row->gpu_type && places.allowances[scope])
            set_typed_cap(arena, &places.allowances[scope]->gpu_types, row);
        else if (most)
            *most = row->most;
    }
    return built.policy;
}

#include "replay/setup_caps.h"

#include "base/text.h"
#include "placement/caps.h"

#include <inttypes.h>
#include <sys/param.h>

/* A cap with all the values that it had. */
struct series_of_caps {
    int32_t number;
    int64_t least;
    bool is_changed;
};

/* A cap that binds an owner's jobs. */
struct tie {
    struct cap cap;
    const struct series_of_caps *series;
    int32_t counter;
};

typedef VECTOR(struct tie) tie_list;

struct capping {
    struct arena *arena;
    struct setup *setup;
    struct caps *caps;
    struct map series, counters;
    VECTOR(const struct limit *) user_caps;
};

/* Caps on one job, or on submitting, hold nobody back once the job is in the queue. */
static bool can_delay(const struct limit *limit)
{
    return limit_scope(limit) < CAP_JOB && limit_resource(limit) <= RESOURCE_JOBS &&
           known(limit->most);
}

static void add_series(struct capping *capping, const struct site_limit *row)
{
    struct setup *setup = capping->setup;
    struct arena *arena = capping->arena;
    void **place = map_place(arena, &capping->series, limit_key(arena, &row->limit));
    struct series_of_caps *series = *place;

    if (!series) {
        series = *place = ARENA_NEW(arena, struct series_of_caps);
        *series = (struct series_of_caps){(int32_t)setup->caps.count, INT64_MAX, row->is_changed};
        *VECTOR_PUSH(arena, setup->caps) = INT64_MAX;
    }
    series->least = MIN(series->least, row->limit.most);
    *VECTOR_PUSH(arena, setup->turns) =
        (struct turn){row->life.from, series->number, true, row->limit.most};
    if (row->life.until < FOR_EVER)
        *VECTOR_PUSH(arena, setup->turns) =
            (struct turn){row->life.until, series->number, true, INT64_MAX};
    if (text_equal(row->limit.holder, "user"))
        *VECTOR_PUSH(arena, capping->user_caps) = &row->limit;
}

static int32_t counter_for(struct capping *capping, const char *key, struct counter counter)
{
    void **place = map_place(capping->arena, &capping->counters, key);

    if (!*place) {
        *place = ARENA_NEW(capping->arena, int32_t);
        *(int32_t *)*place = (int32_t)capping->setup->counters.count;
        *VECTOR_PUSH(capping->arena, capping->setup->counters) = counter;
    }
    return *(int32_t *)*place;
}

static struct limit limit_of(const struct cap *cap)
{
    struct limit limit = {.holder = cap->qos ? "qos" : "account",
                          .name = cap->qos ? cap->qos->name : cap->association->account,
                          .scope = limit_scopes[cap->scope],
                          .resource = limit_resources[cap->resource],
                          .gpu_type = cap->gpu_type};

    if (!cap->qos) {
        limit.user = cap->association->user;
        limit.partition = cap->association->partition;
    }
    return limit;
}

static void add_tie(struct capping *capping, const struct owner *owner, struct cap cap,
                    const struct limit *limit, tie_list *ties)
{
    const char *key = limit_key(capping->arena, limit);
    const struct series_of_caps *series = map_get(&capping->series, key);
    const char *sharer = cap.scope == CAP_USER      ? owner->user
                         : cap.scope == CAP_ACCOUNT ? owner->account
                                                    : NULL;
    int32_t counter;

    if (!series)
        return;
    counter =
        counter_for(capping, arena_printf(capping->arena, "%s\n%s", key, sharer ? sharer : ""),
                    (struct counter){series->number, cap.resource == RESOURCE_NODES});
    *VECTOR_PUSH(capping->arena, *ties) = (struct tie){cap, series, counter};
}

static bool is_replaced(const struct capping *capping, const struct owner *owner,
                        const struct cap *cap)
{
    VECTOR_EACH (own, capping->user_caps) {
        if (text_equal((*own)->name, owner->user) && limit_resource(*own) == cap->resource &&
            text_equal((*own)->gpu_type, cap->gpu_type))
            return cap->scope == CAP_USER || (cap->association && cap->association->user);
    }
    return false;
}

static tie_list ties_of(struct capping *capping, const struct owner *owner)
{
    struct job job = demand_as_job(&(struct demand){owner->partition}, &(struct gpu_count){0});
    tie_list ties = {0};
    const cap_list *caps;

    job.user = owner->user;
    job.account = owner->account;
    job.qos = owner->qos;
    caps = caps_on(capping->caps, &job);
    VECTOR_EACH (cap, *caps) {
        struct limit limit = limit_of(cap);

        if (!is_replaced(capping, owner, cap))
            add_tie(capping, owner, *cap, &limit, &ties);
    }
    VECTOR_EACH (own, capping->user_caps) {
        struct cap cap = {
            .scope = CAP_USER, .resource = limit_resource(*own), .gpu_type = (*own)->gpu_type};

        if (text_equal((*own)->name, owner->user))
            add_tie(capping, owner, cap, *own, &ties);
    }
    return ties;
}

static int32_t throttle_counter(struct capping *capping, const struct order *order)
{
    struct setup *setup = capping->setup;
    size_t counters = setup->counters.count;
    int32_t counter =
        counter_for(capping, arena_printf(capping->arena, "%" PRId64, order->array_id),
                    (struct counter){(int32_t)setup->caps.count});

    if (setup->counters.count > counters)
        *VECTOR_PUSH(capping->arena, setup->caps) = order->throttle;
    return counter;
}

static void charge_order(struct capping *capping, const struct order *order, const tie_list *ties,
                         struct setup_order *charged)
{
    const struct catalogue *catalogue = capping->setup->workload->catalogue;
    struct charge *charges =
        ARENA_ARRAY(capping->arena, struct charge, ties->count + (order->throttle > 0));
    struct gpu_count type;
    struct job job = demand_as_job(&catalogue->demands.items[order->demand], &type);

    charged->charges = charges;
    VECTOR_EACH (tie, *ties) {
        struct cap cap = {.most = tie->series->least, .asked = cap_asked(&tie->cap, &job)};

        if (cap_blocks_for_good(&cap) && tie->series->is_changed)
            charged->refusal = REFUSAL_CAP;
        if (cap.asked > 0 && !cap_blocks_for_good(&cap))
            charges[charged->charge_count++] = (struct charge){tie->counter, cap.asked};
    }
    if (order->throttle > 0)
        charges[charged->charge_count++] = (struct charge){throttle_counter(capping, order), 1};
}

void setup_add_caps(struct arena *arena, struct setup *setup, struct snapshot *snapshot)
{
    const struct catalogue *catalogue = setup->workload->catalogue;
    tie_list *ties = ARENA_ARRAY(arena, tie_list, catalogue->owners.count);
    struct capping capping = {arena, setup};
    limit_list limits = {0};

    VECTOR_EACH (row, setup->site->limits) {
        if (can_delay(&row->limit))
            add_series(&capping, row);
        if (can_delay(&row->limit) || !row->limit.resource)
            *VECTOR_PUSH(arena, limits) = row->limit;
    }
    snapshot->policy = policy_of_limits(arena, &limits);
    capping.caps = caps_create(arena, snapshot);
    for (size_t i = 0; i < catalogue->owners.count; i++)
        ties[i] = ties_of(&capping, &catalogue->owners.items[i]);
    for (size_t i = 0; i < catalogue->orders.count; i++) {
        const struct order *order = &catalogue->orders.items[i];

        charge_order(&capping, order, &ties[order->owner], &setup->orders[i]);
    }
}

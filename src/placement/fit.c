#include "placement/fit.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "placement/features.h"
#include "placement/plans.h"
#include "placement/room.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* Nodes with the same partitions, features and hardware. */
struct kind {
    const struct node *example;
    node_list nodes;
};

struct fitter {
    struct arena *arena;
    const struct snapshot *snapshot;
    VECTOR(struct kind *) kinds;
    const struct reservation **upcoming; /* each node's next reservation, by its place */
    const struct plans *plans;
    struct map host_lists;                /* to their node_list */
    VECTOR(int64_t) amounts[MISFIT_NONE]; /* room for the check under way */
};

/* What a job asks of each of its nodes. */
struct demand {
    const struct job *job;
    int64_t nodes, gpus, cpus, mem_bytes;
    size_t plans_ahead;
};

struct verdict {
    enum misfit misfit;
    int64_t amount; /* what the node has of that which it lacks */
    const struct reservation *reservation;
    bool uncertain;
    const struct job *planned;
};

/* How many nodes drop out at each check. */
struct funnel {
    int64_t dropped[MISFIT_NONE + 1];
    int64_t nodes;
    const struct reservation *reservations[MISFIT_NONE + 1];
    bool uncertain;
    node_list *fitting;        /* may be NULL */
    const struct job *planned; /* the latest to start of those in the way */
};

static struct demand demand_of(const struct job *job)
{
    int64_t nodes = MAX(job->nodes, 1);

    return (struct demand){job, nodes, room_per_node(job->gpus, nodes),
                           room_per_node(job->cpus, nodes), room_per_node(job->mem_bytes, nodes)};
}

static size_t place_of(const struct fitter *fitter, const struct node *node)
{
    return (size_t)(node - fitter->snapshot->nodes.items);
}

static const node_list *nodes_named(struct fitter *fitter, const char *host_list)
{
    void **place = map_place(fitter->arena, &fitter->host_lists, host_list);
    text_list names = {0};
    struct error ignored;
    node_list *nodes;

    if (*place)
        return *place;
    *place = nodes = ARENA_NEW(fitter->arena, node_list);
    hostlist_expand(fitter->arena, host_list, &names, &ignored);
    VECTOR_EACH (name, names) {
        const struct node *node = snapshot_node(fitter->snapshot, *name);

        if (node)
            *VECTOR_PUSH(fitter->arena, *nodes) = node;
    }
    return nodes;
}

static void note_upcoming(struct fitter *fitter, const struct reservation *reservation)
{
    const node_list *nodes = nodes_named(fitter, reservation->node_list);

    VECTOR_EACH (node, *nodes) {
        const struct reservation **next = &fitter->upcoming[place_of(fitter, *node)];

        if (!*next || reservation->start_time < (*next)->start_time)
            *next = reservation;
    }
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

struct fitter *fitter_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct fitter *fitter = ARENA_NEW(arena, struct fitter);
    struct map by_shape = {0};

    fitter->arena = arena;
    fitter->snapshot = snapshot;
    fitter->plans = plans_create(arena, snapshot);
    fitter->upcoming = ARENA_ARRAY(arena, const struct reservation *, snapshot->nodes.count);
    VECTOR_EACH (node, snapshot->nodes) {
        void **place = map_place(arena, &by_shape,
                                 arena_printf(arena, "%s\n%s\n%s\n%" PRId64 " %" PRId64 " %" PRId64,
                                              or_empty(node->partitions), or_empty(node->features),
                                              or_empty(gpu_set_describe(arena, &node->gpu_types)),
                                              node->gpus, node->cpus, node->mem_bytes));
        struct kind *kind = *place;

        if (!kind) {
            *place = *VECTOR_PUSH(arena, fitter->kinds) = kind = ARENA_NEW(arena, struct kind);
            kind->example = node;
        }
        *VECTOR_PUSH(arena, kind->nodes) = node;
    }
    VECTOR_EACH (reservation, snapshot->reservations) {
        if (!reservation->active && reservation->start_time > snapshot->time)
            note_upcoming(fitter, reservation);
    }
    return fitter;
}

/* True, with the verdict filled in, if the node is known to have less than is asked for. */
static bool lacks(struct verdict *verdict, enum misfit misfit, int64_t has, int64_t asked)
{
    /* A scheduler that does not count CPUs has one for every job. */
    verdict->uncertain |= asked > (misfit == MISFIT_CPUS ? 1 : 0) && !known(has);
    if (!known(has) || has >= asked)
        return false;
    verdict->misfit = misfit;
    verdict->amount = has;
    return true;
}

static struct verdict judge_hardware(const struct demand *demand, const struct node *node)
{
    struct verdict verdict = {MISFIT_NONE, UNKNOWN};

    if (!features_satisfy(node->features, demand->job->constraints))
        return (struct verdict){MISFIT_FEATURES, UNKNOWN};
    VECTOR_EACH (entry, demand->job->gpu_types) {
        int64_t has = known(node->gpus) ? gpu_set_count(&node->gpu_types, entry->type) : UNKNOWN;

        if (entry->type && !has)
            return (struct verdict){MISFIT_GPU_TYPE, UNKNOWN};
        if (entry->type &&
            lacks(&verdict, MISFIT_GPUS, has, room_per_node(entry->count, demand->nodes)))
            return verdict;
    }
    if (!lacks(&verdict, MISFIT_GPUS, node->gpus, demand->gpus) &&
        !lacks(&verdict, MISFIT_CPUS, node->cpus, demand->cpus))
        lacks(&verdict, MISFIT_MEMORY, node->mem_bytes, demand->mem_bytes);
    return verdict;
}

static bool lacks_room(struct verdict *verdict, const struct demand *demand,
                       const struct node *node)
{
    struct room room = room_free(node), share = room_share(demand->job, node);

    verdict->misfit = room_shortage(&room, &share, &verdict->amount);
    /* As in lacks(), and only for the checks that it reached. */
    verdict->uncertain |=
        (share.gpus && room.gpus == INT32_MAX) ||
        (verdict->misfit > MISFIT_FREE_GPUS && share.cpus > 1 && room.cpus == INT32_MAX) ||
        (verdict->misfit > MISFIT_FREE_CPUS && share.mem_bytes && room.mem_bytes == INT64_MAX);
    return verdict->misfit != MISFIT_NONE;
}

static const struct reservation *reservation_named(const struct snapshot *snapshot,
                                                   const char *name)
{
    VECTOR_EACH (reservation, snapshot->reservations) {
        if (name && text_equal(reservation->name, name))
            return reservation;
    }
    return NULL;
}

static struct verdict judge_room(const struct fitter *fitter, const struct demand *demand,
                                 const struct node *node, size_t place)
{
    const struct reservation *next = fitter->upcoming[place];
    const struct job *planned = plans_next_on(fitter->plans, place, demand->plans_ahead);
    struct verdict verdict = {MISFIT_NONE, UNKNOWN};
    const struct job *job = demand->job;

    if (node->out_of_service)
        return (struct verdict){MISFIT_OUT_OF_SERVICE, UNKNOWN};
    if (node->reserved && !(job->reservation && text_equal(job->reservation, node->reservation)))
        return (struct verdict){MISFIT_RESERVED, UNKNOWN,
                                reservation_named(fitter->snapshot, node->reservation)};
    if (lacks_room(&verdict, demand, node))
        return verdict;
    if (node->obstacle == OBSTACLE_EXCLUSIVE ||
        (job->exclusive && (node->jobs.count || node->cpus_held > 0)))
        return (struct verdict){MISFIT_EXCLUSIVE, UNKNOWN};
    if (next && !text_equal(job->reservation, next->name) &&
        lacks(&verdict, MISFIT_RESERVED_SOON, next->start_time - fitter->snapshot->time,
              job->time_limit_s))
        verdict.reservation = next;
    else if (planned && lacks(&verdict, MISFIT_PLANNED,
                              planned->start_time - fitter->snapshot->time, job->time_limit_s))
        verdict.planned = planned;
    return verdict;
}

static void tally(struct fitter *fitter, struct funnel *funnel, const struct node *node,
                  struct verdict verdict)
{
    funnel->nodes++;
    funnel->dropped[verdict.misfit]++;
    funnel->uncertain |= verdict.uncertain;
    if (verdict.reservation)
        funnel->reservations[verdict.misfit] = verdict.reservation;
    if (verdict.planned &&
        (!funnel->planned || verdict.planned->start_time > funnel->planned->start_time))
        funnel->planned = verdict.planned;
    if (verdict.amount > 0)
        *VECTOR_PUSH(fitter->arena, fitter->amounts[verdict.misfit]) = verdict.amount;
    if (verdict.misfit == MISFIT_NONE && funnel->fitting)
        *VECTOR_PUSH(fitter->arena, *funnel->fitting) = node;
}

static void sift_kind(struct fitter *fitter, const struct demand *demand, const struct kind *kind,
                      enum fit_when when, struct funnel *funnel)
{
    struct verdict hardware = judge_hardware(demand, kind->example);
    size_t singly = kind->nodes.count;

    funnel->uncertain |= hardware.uncertain;
    /* Alike verdicts need no tally beyond the number of nodes that the job could take. */
    if (hardware.misfit != MISFIT_NONE || (when == FIT_EVER && !funnel->fitting))
        singly = MIN(singly, (size_t)demand->nodes);
    funnel->nodes += (int64_t)(kind->nodes.count - singly);
    funnel->dropped[hardware.misfit] += (int64_t)(kind->nodes.count - singly);
    for (const struct node *const *node = kind->nodes.items; singly--; node++)
        tally(fitter, funnel, *node,
              hardware.misfit == MISFIT_NONE && when == FIT_NOW
                  ? judge_room(fitter, demand, *node, place_of(fitter, *node))
                  : hardware);
}

/* The only nodes that the job may use, or NULL if it may use any. */
static const node_list *confines_of(struct fitter *fitter, const struct demand *demand)
{
    const struct reservation *own = reservation_named(fitter->snapshot, demand->job->reservation);
    const node_list *required = nodes_named(fitter, demand->job->required_nodes);

    if ((int64_t)required->count >= demand->nodes)
        return required;
    if (own && own->node_list && !text_in_list(own->flags, RESERVATION_FLEXIBLE))
        return nodes_named(fitter, own->node_list);
    return NULL;
}

static bool is_in(const struct node *node, const char *partitions)
{
    return !partitions || text_lists_meet(node->partitions, partitions);
}

static void sift(struct fitter *fitter, const struct demand *demand, const char *partitions,
                 enum fit_when when, struct funnel *funnel)
{
    const node_list *confines = confines_of(fitter, demand);

    for (size_t i = 0; i < ARRAY_LEN(fitter->amounts); i++)
        fitter->amounts[i].count = 0;
    if (confines) {
        VECTOR_EACH (node, *confines) {
            const struct node *only = *node;

            if (is_in(only, partitions))
                sift_kind(fitter, demand, &(struct kind){only, {&only, 1, 1}}, when, funnel);
        }
        return;
    }
    VECTOR_EACH (kind, fitter->kinds) {
        if (is_in((*kind)->example, partitions))
            sift_kind(fitter, demand, *kind, when, funnel);
    }
}

static int compare_downwards(const void *a, const void *b)
{
    return integer_compare(*(const int64_t *)b, *(const int64_t *)a);
}

/* The most that each of MISSING more nodes has, among those that dropped out at a check. */
static int64_t most_at(struct fitter *fitter, enum misfit misfit, int64_t missing)
{
    __typeof__(&fitter->amounts[0]) amounts = &fitter->amounts[misfit];
    int64_t most = 0;

    if ((int64_t)amounts->count < missing)
        return 0;
    if (missing > 1) {
        VECTOR_SORT(*amounts, compare_downwards);
        return amounts->items[missing - 1];
    }
    VECTOR_EACH (amount, *amounts)
        most = MAX(most, *amount);
    return most;
}

static bool has_amount(enum misfit misfit)
{
    return (misfit >= MISFIT_GPUS && misfit <= MISFIT_MEMORY) || misfit == MISFIT_RESERVED_SOON ||
           misfit == MISFIT_PLANNED || (misfit >= MISFIT_FREE_GPUS && misfit <= MISFIT_FREE_MEMORY);
}

static struct fit fit_rules(const struct policy *policy, const struct demand *demand,
                            const char *name)
{
    const struct partition *partition = policy_partition(policy, name);
    const struct job *job = demand->job;

    if (partition && !policy_admits(policy, partition, job->account, job->qos))
        return (struct fit){MISFIT_ACCESS, name, 0, UNKNOWN};
    if (partition) {
        const struct qos *qos = policy_qos(policy, job->qos);
        const char *exempt = qos ? qos->flags : NULL;

        if (partition->time_limit_s > 0 && job->time_limit_s > partition->time_limit_s &&
            !text_in_list(exempt, QOS_LIFTS_TIME_LIMIT))
            return (struct fit){MISFIT_TIME, name, 0, partition->time_limit_s};
        if (partition->max_nodes > 0 && demand->nodes > partition->max_nodes &&
            !text_in_list(exempt, QOS_LIFTS_NODE_LIMIT))
            return (struct fit){MISFIT_NODES, name, 0, partition->max_nodes};
    }
    return (struct fit){MISFIT_NONE, name, 0, UNKNOWN};
}

static struct fit fit_partition(struct fitter *fitter, const struct demand *demand,
                                const char *name, enum fit_when when)
{
    const struct partition *partition = policy_partition(&fitter->snapshot->policy, name);
    struct fit fit = fit_rules(&fitter->snapshot->policy, demand, name);
    struct funnel funnel = {0};

    if (fit.misfit != MISFIT_NONE)
        return fit;
    sift(fitter, demand, name, when, &funnel);
    if (funnel.nodes < demand->nodes)
        return (struct fit){funnel.nodes ? MISFIT_NODES : MISFIT_PARTITION, name, 0, funnel.nodes};
    fit.nodes = funnel.nodes;
    fit.uncertain = funnel.uncertain || !features_can_judge(demand->job->constraints);
    for (fit.misfit = MISFIT_FEATURES; fit.misfit < MISFIT_NONE; fit.misfit++) {
        fit.nodes -= funnel.dropped[fit.misfit];
        if (fit.misfit == MISFIT_PARTITION_CLOSED && when == FIT_NOW && partition &&
            partition->state && !text_equal(partition->state, "UP"))
            fit.nodes = 0;
        if (fit.nodes < demand->nodes)
            break;
    }
    if (has_amount(fit.misfit))
        fit.most = most_at(fitter, fit.misfit, demand->nodes - fit.nodes);
    fit.reservation = funnel.reservations[fit.misfit];
    fit.planned = fit.misfit == MISFIT_PLANNED ? funnel.planned : NULL;
    return fit;
}

static const char *partitions_of(const struct fitter *fitter, const struct job *job)
{
    const struct partition *fallback = policy_default_partition(&fitter->snapshot->policy);

    return job->partition || !fallback ? job->partition : fallback->name;
}

struct fit fit_cluster(struct fitter *fitter, const struct job *job, enum fit_when when)
{
    const char *partitions = partitions_of(fitter, job);
    struct fit best = {MISFIT_PARTITION, partitions, 0, UNKNOWN};
    struct demand demand = demand_of(job);
    text_list names;

    demand.plans_ahead = when == FIT_NOW ? fit_plans_ahead(fitter, job) : 0;
    if (!partitions || !strchr(partitions, ','))
        return fit_partition(fitter, &demand, partitions, when);
    names = text_split(fitter->arena, partitions, ',');
    VECTOR_EACH (name, names) {
        struct fit fit = fit_partition(fitter, &demand, *name, when);

        if (fit.misfit > best.misfit)
            best = fit;
    }
    return best;
}

size_t fit_plans_ahead(const struct fitter *fitter, const struct job *job)
{
    return plans_ahead_of(fitter->plans, job);
}

enum misfit fit_node(struct fitter *fitter, const struct job *job, const struct node *node,
                     enum fit_when when)
{
    struct demand demand = demand_of(job);
    enum misfit misfit = judge_hardware(&demand, node).misfit;

    if (misfit != MISFIT_NONE || when == FIT_EVER)
        return misfit;
    return judge_room(fitter, &demand, node,
                      place_of(fitter, snapshot_node(fitter->snapshot, node->name)))
        .misfit;
}

node_list fit_nodes(struct fitter *fitter, const struct job *job, enum fit_when when)
{
    struct demand demand = demand_of(job);
    node_list nodes = {0};

    sift(fitter, &demand, partitions_of(fitter, job), when, &(struct funnel){.fitting = &nodes});
    return nodes;
}

int64_t fit_least_nodes(struct fitter *fitter, const struct job *job)
{
    struct job spread = *job;

    for (spread.nodes = MAX(job->nodes, 1);;) {
        struct fit fit = fit_cluster(fitter, &spread, FIT_EVER);
        int64_t amount = fit.misfit == MISFIT_GPUS ? job->gpus : job->cpus;

        if (fit.misfit == MISFIT_NONE)
            return spread.nodes;
        if ((fit.misfit != MISFIT_GPUS && fit.misfit != MISFIT_CPUS) || fit.most <= 0)
            return UNKNOWN;
        spread.nodes = MAX(spread.nodes + 1, room_per_node(amount, fit.most));
    }
}

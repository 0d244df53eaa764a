#include "model/holdings.h"

#include "base/text.h"

struct tally {
    struct arena *arena;
    const struct filter *filter;
    struct map by_key;
    VECTOR(struct holding *) holdings;
};

static struct holding *holding_for(struct tally *tally, const char *key)
{
    void **place = map_place(tally->arena, &tally->by_key, key);

    if (!*place) {
        struct holding *holding = ARENA_NEW(tally->arena, struct holding);

        holding->key = key;
        *place = *VECTOR_PUSH(tally->arena, tally->holdings) = holding;
    }
    return *place;
}

static bool is_counted(const struct tally *tally, const struct gpu_count *entry)
{
    return !tally->filter || filter_takes_gpu_type(tally->filter, entry->type);
}

/* Adds TIMES the job's GPUs, or only those of the entry ONLY, to a total and a set. */
static void add_gpus(struct tally *tally, const struct job *job, const struct gpu_count *only,
                     int64_t times, int64_t *total, gpu_set *set)
{
    if (!known(job->gpus))
        *total = UNKNOWN;
    VECTOR_EACH (entry, job->gpu_types) {
        if (only ? entry == only : is_counted(tally, entry)) {
            gpu_set_add(tally->arena, set, entry->type, known_product(entry->count, times));
            *total = known_sum(*total, known_product(entry->count, times));
        }
    }
}

static void add_nodes(struct tally *tally, struct holding *holding, const struct job *job)
{
    if (!job->node_names.count && job->nodes != 0)
        holding->nodes = holding->nodes_per_job = UNKNOWN;
    holding->nodes_per_job = known_sum(holding->nodes_per_job, (int64_t)job->node_names.count);
    VECTOR_EACH (name, job->node_names)
        holding->nodes =
            known_sum(holding->nodes, map_add(tally->arena, &holding->node_names, *name));
}

/* The part of the job's CPUs that goes with one of its types of GPU. The parts add up. */
static int64_t cpus_beside(const struct job *job, const struct gpu_count *entry)
{
    int64_t before = 0;

    if (!known(known_product(job->cpus, job->gpus)))
        return UNKNOWN;
    for (const struct gpu_count *each = job->gpu_types.items; each < entry; each++)
        before += each->count;
    return job->cpus * (before + entry->count) / job->gpus - job->cpus * before / job->gpus;
}

static void add_job(struct tally *tally, const char *key, const struct job *job,
                    const struct gpu_count *only)
{
    struct holding *holding = holding_for(tally, key);
    int64_t cpus = only ? cpus_beside(job, only) : job->cpus;

    *VECTOR_PUSH(tally->arena, holding->jobs) = job;
    if (job->phase == JOB_WAITING) {
        holding->pending += job->tasks;
        add_gpus(tally, job, only, job->tasks, &holding->gpus_pending, &holding->gpu_types_pending);
        holding->cpus_pending = known_sum(holding->cpus_pending, known_product(cpus, job->tasks));
        holding->nodes_pending =
            known_sum(holding->nodes_pending, known_product(job->nodes, job->tasks));
        return;
    }
    holding->running++;
    add_gpus(tally, job, only, 1, &holding->gpus, &holding->gpu_types);
    holding->shards += job->shards;
    holding->cpu_slots += job->cpu_slots;
    holding->cpus = known_sum(holding->cpus, cpus);
    add_nodes(tally, holding, job);
    if (!only || only == job->gpu_types.items) {
        holding->gpus_pending = known_sum(holding->gpus_pending, job->gpus_awaited);
        gpu_set_add(tally->arena, &holding->gpu_types_pending, NULL, job->gpus_awaited);
    }
}

static const char *key_of(const struct job *job, enum grouping grouping)
{
    switch (grouping) {
    case GROUP_USER:
        return job->user;
    case GROUP_ACCOUNT:
        return job->account;
    case GROUP_QOS:
        return job->qos;
    case GROUP_PARTITION:
        return job->partition;
    default:
        return NULL;
    }
}

/* A job may wait in several, and start in any. */
static void add_to_each_partition(struct tally *tally, const struct job *job)
{
    const char *wanted = tally->filter ? tally->filter->partition : NULL;
    text_list names = text_split(tally->arena, job->partition, ',');

    VECTOR_EACH (name, names) {
        if (!wanted || text_in_list(wanted, *name))
            add_job(tally, *name, job, NULL);
    }
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    int order = integer_compare(b->gpus, a->gpus);

    if (!order)
        order = integer_compare(b->gpus_pending, a->gpus_pending);
    if (!order)
        order = integer_compare(b->cpus, a->cpus);
    return order ? order : text_compare(a->key, b->key);
}

holding_list holdings_by(struct arena *arena, const job_list *jobs, enum grouping grouping,
                         const struct filter *filter)
{
    struct tally tally = {.arena = arena, .filter = filter};
    holding_list list = {0};

    if (grouping == GROUP_ALL)
        holding_for(&tally, NULL);
    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        if (job->phase != JOB_WAITING && job->phase != JOB_HOLDING)
            continue;
        if (grouping == GROUP_PARTITION && job->partition && strchr(job->partition, ',')) {
            add_to_each_partition(&tally, job);
            continue;
        }
        if (grouping != GROUP_GPU_TYPE || !known(job->gpus)) {
            add_job(&tally, key_of(job, grouping), job, NULL);
            continue;
        }
        VECTOR_EACH (entry, job->gpu_types) {
            if (is_counted(&tally, entry))
                add_job(&tally, entry->type, job, entry);
        }
    }
    VECTOR_EACH (holding, tally.holdings)
        *VECTOR_PUSH(arena, list) = **holding;
    VECTOR_SORT(list, compare_holdings);
    return list;
}

#include "placement/alternatives.h"

#include "base/text.h"
#include "placement/features.h"

#include <sys/param.h>

enum { MOST_OFFERED = 4, MOST_TRIED = 300 };
/* With less than this share of its memory or CPUs, or half of its GPUs, it is another job. */
enum { LEAST_SHARE = 4 };
#define LEAST_TIME_S (10 * MINUTE_S)
/* A gap before a planned start shrinks while the user reads and types. */
#define TIME_TO_ACT_S (5 * MINUTE_S)

enum sacrifice {
    SACRIFICE_PLACE = 1, /* another partition, QoS or account */
    SACRIFICE_CHOICE,    /* of the GPU type, nodes or features */
    SACRIFICE_MARGIN,    /* of memory or time */
    SACRIFICE_SAFETY,    /* from preemption */
    SACRIFICE_SIZE,
};

struct search {
    struct arena *arena;
    struct diagnoser *diagnoser;
    const struct policy *policy;
    struct queue_order *order;
    const struct diagnosis *diagnosis;
    struct alternative original;
    standing_list standings;
    text_list gpu_types, partitions;
    alternative_list tried, found;
    struct map seen;
};

static bool has_room(const struct alternative *alternative)
{
    return alternative->now.misfit == MISFIT_NONE;
}

static bool is_preemptible(const struct search *search, const struct job *job)
{
    return policy_may_preempt(search->policy, job->partition, job->qos);
}

/* The scheduler fills a gap with a job that ends before those ahead of it are due. */
static bool fills_gap(const struct search *search, const struct alternative *alternative)
{
    return known(alternative->ahead.first_start) && known(alternative->request.time_limit_s) &&
           alternative->request.time_limit_s <=
               alternative->ahead.first_start - search->diagnoser->snapshot->time;
}

/* Whether it gets round a limit whose figures we lack: only by leaving its QoS or account. */
static bool leaves_limit(const struct job *before, const struct job *after)
{
    if (job_reason(before).detail == REASON_ACCOUNT_LIMIT)
        return !text_equal(before->account, after->account);
    return job_reason(before).detail != REASON_ARRAY_THROTTLE &&
           !text_equal(before->qos, after->qos);
}

static bool is_sooner(const struct search *search, const struct alternative *alternative)
{
    const struct diagnosis *diagnosis = search->diagnosis;
    const struct alternative *original = &search->original;

    if (diagnosis->cause == CAUSE_IMPOSSIBLE)
        return diagnosis->ever.misfit != MISFIT_NONE;
    if (diagnosis->cause == CAUSE_LIMIT)
        return (diagnosis->has_cap && cap_blocks(&diagnosis->cap)) ||
               leaves_limit(&original->request, &alternative->request);
    if (!has_room(alternative) || !has_room(original))
        return has_room(alternative);
    return original->ahead.rivals &&
           (!alternative->ahead.rivals ||
            (fills_gap(search, alternative) && !fills_gap(search, original)));
}

static void try(struct search *search, const struct alternative *from, struct job request,
                int sacrifice)
{
    struct alternative tried = {request, .sacrifice = from->sacrifice + sacrifice};

    if (search->tried.count >= MOST_TRIED ||
        !map_add(search->arena, &search->seen, diagnoser_shape(search->arena, &request)))
        return;
    if (is_preemptible(search, &request) && !is_preemptible(search, &from->request))
        tried.sacrifice += SACRIFICE_SAFETY;
    tried.now = diagnoser_fit_now(search->diagnoser, &request);
    tried.ahead = queue_order_ahead(search->order, &request);
    *VECTOR_PUSH(search->arena, search->tried) = tried;
    /* Neither a closed partition nor nodes out of service can be waited for. */
    if (tried.now.misfit > MISFIT_RESERVED &&
        !diagnoser_blocking_cap(search->diagnoser, &request) && is_sooner(search, &tried))
        *VECTOR_PUSH(search->arena, search->found) = tried;
}

static bool admits(const struct search *search, const struct job *job)
{
    const struct partition *partition = policy_partition(search->policy, job->partition);

    return !partition || policy_admits(search->policy, partition, job->account, job->qos);
}

/* A partition that refuses the job's QoS is tried with each of the account's others. */
static void vary_partition(struct search *search, const struct alternative *from)
{
    VECTOR_EACH (name, search->partitions) {
        struct job job = from->request;

        if (text_in_list(job.partition, *name))
            continue;
        job.partition = *name;
        if (admits(search, &job)) {
            try(search, from, job, SACRIFICE_PLACE);
            continue;
        }
        VECTOR_EACH (standing, search->standings) {
            job.qos = standing->qos;
            if (text_equal(standing->account, job.account) && admits(search, &job))
                try(search, from, job, SACRIFICE_PLACE);
        }
    }
}

static void vary_standing(struct search *search, const struct alternative *from)
{
    VECTOR_EACH (standing, search->standings) {
        struct job job = from->request;
        bool same_account = text_equal(standing->account, job.account);

        job.account = standing->account;
        job.qos = standing->qos ? standing->qos : job.qos;
        if (admits(search, &job))
            try(search, from, job, same_account ? SACRIFICE_PLACE : SACRIFICE_CHOICE);
    }
}

static struct job with_gpus(struct arena *arena, struct job job, const char *type, int64_t gpus)
{
    gpu_set types = {0};

    job.gpus_each = job.gpus > 0 ? job.gpus_each * gpus / job.gpus : 0;
    gpu_set_add(arena, &types, type, gpus);
    job_set_gpus(arena, &job, gpus, types);
    return job;
}

static void vary_choice(struct search *search, const struct alternative *from)
{
    const struct job *before = &from->request;
    struct job job = *before;

    VECTOR_EACH (type, search->gpu_types) {
        if (job_gpu_type(before) && gpu_type_is_mig(*type) == gpu_type_is_mig(job_gpu_type(before)))
            try(search, from, with_gpus(search->arena, job, *type, job.gpus), SACRIFICE_CHOICE);
    }
    job.required_nodes = NULL;
    try(search, from, job, SACRIFICE_CHOICE);
    job = *before;
    job.constraints = NULL;
    if (features_can_judge(before->constraints))
        try(search, from, job, SACRIFICE_MARGIN);
}

/* Tries the job with MOST of a resource in all. */
static void trim(struct search *search, const struct alternative *from, enum resource resource,
                 int64_t most)
{
    const struct job *first = &search->original.request;
    bool must = search->diagnosis->cause == CAUSE_IMPOSSIBLE ||
                (search->diagnosis->has_cap && cap_blocks_for_good(&search->diagnosis->cap));
    int64_t nodes = MAX(from->request.nodes, 1), share = must ? INT64_MAX : LEAST_SHARE;
    struct job job = from->request;

    if (resource == RESOURCE_MEMORY) {
        job.mem_bytes = most / nodes / GIB * GIB * nodes;
        if (job.mem_bytes > 0 && job.mem_bytes >= first->mem_bytes / share)
            try(search, from, job, SACRIFICE_MARGIN);
    } else if (resource == RESOURCE_TIME) {
        job.time_limit_s = most - most % (most > 3 * HOUR_S ? HOUR_S : MINUTE_S);
        if (job.time_limit_s >= (must ? MINUTE_S : LEAST_TIME_S))
            try(search, from, job, SACRIFICE_MARGIN);
    } else if (resource == RESOURCE_CPUS) {
        int64_t step = job.processes > 0 && most >= job.processes ? job.processes : nodes;

        job.cpus = most / step * step;
        if (job.cpus > 0 && job.cpus >= first->cpus / share)
            try(search, from, job, SACRIFICE_SIZE);
    } else if (resource == RESOURCE_GPUS && job.gpu_types.count == 1) {
        int64_t step = job.gpus_each > 0 ? MAX(job.gpus / job.gpus_each, 1) : nodes;

        if (most >= step && (must || 2 * most >= first->gpus))
            try(search, from, with_gpus(search->arena, job, job_gpu_type(&job), most / step * step),
                SACRIFICE_SIZE + 1);
    }
}

static void spread(struct search *search, const struct alternative *from)
{
    struct job job = from->request;
    int64_t nodes = MAX(job.nodes, 1);

    job.nodes = known_or(fit_least_nodes(search->diagnoser->fitter, &job), nodes);
    job.mem_bytes = known(job.mem_bytes) ? job.mem_bytes / nodes * job.nodes : UNKNOWN;
    try(search, from, job, SACRIFICE_SIZE);
}

/* Gives up just as much as the first obstacle calls for. */
static void vary_size(struct search *search, const struct alternative *from)
{
    const struct cap *blocking = diagnoser_blocking_cap(search->diagnoser, &from->request);
    int64_t each = from->now.most, nodes = MAX(from->request.nodes, 1);
    enum misfit misfit = from->now.misfit;

    if (blocking && blocking->quota && blocking->quota->kind < QUOTA_PER_NODE &&
        from->request.time_limit_s > 0)
        trim(search, from, RESOURCE_TIME,
             (int64_t)((double)from->request.time_limit_s *
                       (double)(blocking->most - blocking->used) / (double)blocking->asked));
    else if (blocking)
        trim(search, from, blocking->resource, blocking->most - known_or(blocking->used, 0));
    if (misfit == MISFIT_TIME || misfit == MISFIT_RESERVED_SOON)
        trim(search, from, RESOURCE_TIME, each);
    if (misfit == MISFIT_PLANNED)
        trim(search, from, RESOURCE_TIME, each - TIME_TO_ACT_S);
    if (misfit == MISFIT_MEMORY || misfit == MISFIT_FREE_MEMORY)
        trim(search, from, RESOURCE_MEMORY, each * nodes);
    if (misfit == MISFIT_CPUS || misfit == MISFIT_FREE_CPUS)
        trim(search, from, RESOURCE_CPUS, each * nodes);
    if (misfit == MISFIT_GPUS || misfit == MISFIT_FREE_GPUS)
        trim(search, from, RESOURCE_GPUS, each * nodes);
    if ((misfit == MISFIT_GPUS || misfit == MISFIT_CPUS) && !from->request.id)
        spread(search, from);
    if (has_room(from) && known(from->ahead.first_start) && !fills_gap(search, from))
        trim(search, from, RESOURCE_TIME,
             from->ahead.first_start - search->diagnoser->snapshot->time);
}

static void vary(struct search *search, struct alternative from)
{
    vary_size(search, &from);
    vary_choice(search, &from);
    vary_standing(search, &from);
    if (!from.request.reservation)
        vary_partition(search, &from);
}

static void list_choices(struct search *search)
{
    struct map types = {0}, lists = {0}, partitions = {0};
    struct arena *arena = search->arena;

    VECTOR_EACH (node, search->diagnoser->snapshot->nodes) {
        text_list names = text_split(
            arena, map_add(arena, &lists, node->partitions) ? node->partitions : NULL, ',');

        VECTOR_EACH (entry, node->gpu_types) {
            if (entry->type && map_add(arena, &types, entry->type))
                *VECTOR_PUSH(arena, search->gpu_types) = entry->type;
        }
        VECTOR_EACH (name, names) {
            if (map_add(arena, &partitions, *name))
                *VECTOR_PUSH(arena, search->partitions) = *name;
        }
    }
}

static int compare_alternatives(const void *left, const void *right)
{
    const struct alternative *a = left, *b = right;
    int order = has_room(b) - has_room(a);

    if (!order)
        order = a->sacrifice - b->sacrifice;
    if (!order)
        order = integer_compare(a->ahead.rivals, b->ahead.rivals);
    if (!order)
        order = integer_compare(b->now.nodes, a->now.nodes);
    return order ? order : text_compare(job_gpu_type(&a->request), job_gpu_type(&b->request));
}

static bool some_has_room(const alternative_list *list)
{
    VECTOR_EACH (alternative, *list) {
        if (has_room(alternative))
            return true;
    }
    return false;
}

/* Of the joined changes, only those with room now are better than a single one. */
static void vary_twice(struct search *search)
{
    size_t singles = search->tried.count, kept = search->found.count, found_singly = kept;

    for (size_t i = 0; i < singles; i++)
        vary(search, search->tried.items[i]);
    for (size_t i = kept; i < search->found.count; i++) {
        if (!found_singly || has_room(&search->found.items[i]))
            search->found.items[kept++] = search->found.items[i];
    }
    search->found.count = kept;
}

/* Charging another account is offered only where nothing is better. */
static alternative_list best_of(alternative_list sorted, const struct job *request)
{
    size_t kept = 0;

    for (size_t i = 0; i < sorted.count && kept < MOST_OFFERED; i++) {
        if (!kept || text_equal(sorted.items[i].request.account, request->account))
            sorted.items[kept++] = sorted.items[i];
    }
    sorted.count = kept;
    return sorted;
}

alternative_list alternatives_find(struct diagnoser *diagnoser, struct queue_order *order,
                                   const struct diagnosis *diagnosis)
{
    const struct job *request = &diagnosis->request;
    struct search search = {
        .arena = diagnoser->arena,
        .diagnoser = diagnoser,
        .policy = &diagnoser->snapshot->policy,
        .order = order,
        .diagnosis = diagnosis,
        .original = {*request, diagnoser_fit_now(diagnoser, request),
                     queue_order_ahead(order, request)},
        .standings = caps_standings(diagnoser->caps, request->user),
    };

    if (!diagnoser->snapshot->nodes.count)
        return search.found;
    map_add(search.arena, &search.seen, diagnoser_shape(search.arena, request));
    list_choices(&search);
    vary(&search, search.original);
    if (!search.found.count || (diagnosis->cause == CAUSE_LIMIT && !some_has_room(&search.found)))
        vary_twice(&search);
    VECTOR_SORT(search.found, compare_alternatives);
    return best_of(search.found, request);
}

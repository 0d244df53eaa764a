#include "placement/diagnosis.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static const struct fit unknown_fit = {MISFIT_NONE, .most = UNKNOWN, .uncertain = true};

struct diagnoser *diagnoser_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct diagnoser *diagnoser = ARENA_NEW(arena, struct diagnoser);

    *diagnoser = (struct diagnoser){arena, snapshot, fitter_create(arena, snapshot),
                                    caps_create(arena, snapshot)};
    return diagnoser;
}

const char *diagnoser_shape(struct arena *arena, const struct job *job)
{
    const char *texts[] = {job->partition,
                           job->account,
                           job->qos,
                           job->constraints,
                           job->reservation,
                           job->required_nodes,
                           gpu_set_label(arena, &job->gpu_types)};

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        texts[i] = texts[i] ? texts[i] : "";
    return arena_printf(arena,
                        "%s\n%s\n%s\n%s\n%s\n%s\n%s\n%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
                        " %" PRId64 " %d",
                        texts[0], texts[1], texts[2], texts[3], texts[4], texts[5], texts[6],
                        job->nodes, job->gpus, job->cpus, job->mem_bytes, job->time_limit_s,
                        job->exclusive);
}

const char *diagnoser_kind(struct arena *arena, const struct job *job)
{
    return arena_printf(arena, "%s\n%s\n%s", diagnoser_shape(arena, job),
                        job->user ? job->user : "", job->name ? job->name : "");
}

void diagnoser_add_unmet(struct diagnoser *diagnoser, const struct job *job, struct unmet unmet)
{
    struct arena *arena = diagnoser->arena;
    struct unmet *kept = ARENA_NEW(arena, struct unmet);

    *kept = unmet;
    *map_place(arena, &diagnoser->unmet, diagnoser_kind(arena, job)) = kept;
}

struct fit diagnoser_fit_now(struct diagnoser *diagnoser, const struct job *request)
{
    struct arena *arena = diagnoser->arena;
    void **place;

    if (!diagnoser->snapshot->nodes.count)
        return unknown_fit;
    place = map_place(arena, &diagnoser->fits_now,
                      arena_printf(arena, "%s\n%zu", diagnoser_shape(arena, request),
                                   fit_plans_ahead(diagnoser->fitter, request)));
    if (!*place) {
        struct fit *fit = *place = ARENA_NEW(arena, struct fit);

        *fit = fit_cluster(diagnoser->fitter, request, FIT_NOW);
    }
    return *(const struct fit *)*place;
}

/* A cap counts each node once, so a job costs it nothing on the nodes that fill it already. */
static bool is_in_way(struct diagnoser *diagnoser, const struct cap *cap, const struct job *request)
{
    struct cap rest = *cap;
    struct map seen = {0};

    if (cap->resource != RESOURCE_NODES || !cap_blocks(cap) || cap_blocks_for_good(cap))
        return cap_blocks(cap);
    VECTOR_EACH (filler, *cap->fillers) {
        VECTOR_EACH (name, (*filler)->node_names) {
            const struct node *node = snapshot_node(diagnoser->snapshot, *name);

            if (node &&
                (!request->partition || text_lists_meet(node->partitions, request->partition)) &&
                fit_node(diagnoser->fitter, request, node, FIT_NOW) == MISFIT_NONE)
                rest.asked -= map_add(diagnoser->arena, &seen, *name);
            if (!cap_blocks(&rest))
                return false;
        }
    }
    return true;
}

const struct cap *diagnoser_blocking_cap(struct diagnoser *diagnoser, const struct job *request)
{
    const cap_list *caps = caps_on(diagnoser->caps, request);
    const struct cap *first = NULL;

    VECTOR_EACH (cap, *caps) {
        if (cap_blocks_for_good(cap))
            return cap;
        if (!first && is_in_way(diagnoser, cap, request))
            first = cap;
    }
    return first;
}

static void fit_ever(struct diagnoser *diagnoser, enum cause stated, struct diagnosis *diagnosis)
{
    struct job *request = &diagnosis->request;
    bool may_spread =
        stated != CAUSE_IMPOSSIBLE &&
        (request->gpus_per ? !text_equal(request->gpus_per, "node") : !known(request->nodes));

    diagnosis->ever = unknown_fit;
    if (!diagnoser->snapshot->nodes.count)
        return;
    diagnosis->ever = fit_cluster(diagnoser->fitter, request, FIT_EVER);
    if (may_spread &&
        (diagnosis->ever.misfit == MISFIT_GPUS || diagnosis->ever.misfit == MISFIT_CPUS)) {
        request->nodes = known_or(fit_least_nodes(diagnoser->fitter, request), request->nodes);
        diagnosis->ever = fit_cluster(diagnoser->fitter, request, FIT_EVER);
    }
}

static bool is_named(const struct cap *cap, struct reason reason)
{
    /* A reason does not say which of several quotas it means, so only a full one is taken for it.
     */
    if (cap->quota && !cap_blocks(cap))
        return false;
    return reason.detail == (cap->association ? REASON_ACCOUNT_LIMIT
                             : cap->qos       ? REASON_QOS_LIMIT
                                              : REASON_LICENCE) &&
           reason.scopes & 1U << cap->scope && reason.resources & 1U << cap->resource;
}

static void find_cap(struct diagnoser *diagnoser, enum cause stated, struct diagnosis *diagnosis)
{
    const cap_list *caps = caps_on(diagnoser->caps, &diagnosis->request);
    int best = 0;

    VECTOR_EACH (cap, *caps) {
        bool named = stated == CAUSE_LIMIT && is_named(cap, job_reason(&diagnosis->request));
        bool blocks = stated == CAUSE_UNSTATED ? is_in_way(diagnoser, cap, &diagnosis->request)
                                               : cap_blocks(cap);
        int weight = 4 * cap_blocks_for_good(cap) +
                     2 * (named || (blocks && cap->resource == RESOURCE_SUBMITTED)) + blocks;

        /* Beside a limit that we do not model, a full cap is not what the scheduler means. */
        if (weight > best && (stated != CAUSE_LIMIT || weight > 1)) {
            best = weight;
            diagnosis->cap = *cap;
        }
    }
    diagnosis->has_cap = best > 0;
}

static bool is_reserved(enum misfit misfit)
{
    return misfit == MISFIT_RESERVED || misfit == MISFIT_RESERVED_SOON;
}

static enum cause derive_cause(struct diagnoser *diagnoser, const struct diagnosis *diagnosis)
{
    enum misfit misfit;

    if (diagnosis->has_cap)
        return CAUSE_LIMIT;
    if (diagnosis->unmet)
        return CAUSE_HARDWARE;
    misfit = diagnoser_fit_now(diagnoser, &diagnosis->request).misfit;
    if (misfit == MISFIT_NONE || misfit == MISFIT_PARTITION_CLOSED)
        return CAUSE_OTHER;
    if (misfit == MISFIT_PLANNED)
        return CAUSE_PRIORITY;
    return is_reserved(misfit) ? CAUSE_RESERVATION : CAUSE_HARDWARE;
}

static enum cause settle_cause(struct diagnoser *diagnoser, enum cause stated,
                               const struct diagnosis *diagnosis)
{
    const struct job *request = &diagnosis->request;

    if (job_reason(request).detail == REASON_NODE_COUNT &&
        diagnoser_fit_now(diagnoser, request).misfit == MISFIT_OUT_OF_SERVICE)
        return CAUSE_HARDWARE;
    if (stated != CAUSE_HARDWARE && stated != CAUSE_PRIORITY && stated != CAUSE_UNSTATED)
        return stated;
    /* A scheduler stops at the first obstacle, and names that even if a lasting one lies behind.
     * A queued job whose partition we cannot see is no sign of one. */
    if (diagnosis->ever.misfit != MISFIT_NONE &&
        (diagnosis->ever.misfit != MISFIT_PARTITION || !request->id))
        return CAUSE_IMPOSSIBLE;
    if (diagnosis->unmet && diagnosis->unmet->for_good)
        return CAUSE_IMPOSSIBLE;
    if (diagnosis->has_cap && cap_blocks_for_good(&diagnosis->cap))
        return CAUSE_LIMIT;
    if (stated == CAUSE_UNSTATED)
        return derive_cause(diagnoser, diagnosis);
    if (stated == CAUSE_HARDWARE && diagnoser->snapshot->reservations.count &&
        is_reserved(diagnoser_fit_now(diagnoser, request).misfit))
        return CAUSE_RESERVATION;
    /* For a node that is kept for another partition's job, the scheduler may blame any that is
     * down. */
    if (stated == CAUSE_HARDWARE && fit_plans_ahead(diagnoser->fitter, request) &&
        diagnoser_fit_now(diagnoser, request).misfit == MISFIT_PLANNED)
        return CAUSE_PRIORITY;
    return stated;
}

struct diagnosis diagnose(struct diagnoser *diagnoser, const struct job *job)
{
    struct diagnosis diagnosis = {.request = *job};
    enum cause stated = job_reason(job).cause;

    if (diagnoser->unmet.count)
        diagnosis.unmet = map_get(&diagnoser->unmet, diagnoser_kind(diagnoser->arena, job));
    fit_ever(diagnoser, stated, &diagnosis);
    find_cap(diagnoser, stated, &diagnosis);
    diagnosis.cause = settle_cause(diagnoser, stated, &diagnosis);
    return diagnosis;
}

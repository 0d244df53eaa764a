#include "commands/status/survey.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum node_class node_class_of(const struct node *node)
{
    if (node->out_of_service) {
        if (text_starts(node->state, "DOWN"))
            return NODE_DOWN;
        return node->state && strstr(node->state, "DRAIN") ? NODE_DRAINED : NODE_OTHER;
    }
    if (text_starts(node->state, "ALLOCATED"))
        return NODE_ALLOCATED;
    if (text_starts(node->state, "MIXED") || text_starts(node->state, "COMPLETING") ||
        node->jobs.count)
        return NODE_MIXED;
    return node->reserved ? NODE_RESERVED : NODE_IDLE;
}

static struct qos_load *load_named(const struct survey *survey, const char *name)
{
    VECTOR_EACH (load, survey->loads) {
        if (text_equal(load->name, name))
            return load;
    }
    return NULL;
}

static int compare_loads(const void *a, const void *b)
{
    return text_compare(((const struct qos_load *)a)->name, ((const struct qos_load *)b)->name);
}

/* The QoS of a partition counts every job there, besides those that name it. */
static void add_partition_jobs(struct survey *survey, struct qos_load *load)
{
    text_list partitions = {0};
    job_list jobs = {0};
    const char *names;

    VECTOR_EACH (partition, survey->snapshot->policy.partitions) {
        if (text_equal(partition->qos, load->name))
            *VECTOR_PUSH(survey->arena, partitions) = partition->name;
    }
    if (!partitions.count)
        return;
    names = text_join(survey->arena, &partitions, ",");
    VECTOR_EACH (job, survey->jobs) {
        if (text_equal((*job)->qos, load->name) || text_lists_meet((*job)->partition, names))
            *VECTOR_PUSH(survey->arena, jobs) = *job;
    }
    load->holding = *holdings_by(survey->arena, &jobs, GROUP_ALL, NULL).items;
}

static void survey_qos(struct survey *survey)
{
    holding_list holdings = holdings_by(survey->arena, &survey->jobs, GROUP_QOS, NULL);

    VECTOR_EACH (qos, survey->snapshot->policy.qos) {
        *VECTOR_PUSH(survey->arena, survey->loads) = (struct qos_load){qos->name, qos, qos->group};
        survey->node_caps += known_or(qos->group.nodes, 0);
    }
    VECTOR_EACH (holding, holdings) {
        if (!holding->key)
            continue;
        if (!load_named(survey, holding->key))
            *VECTOR_PUSH(survey->arena, survey->loads) =
                (struct qos_load){holding->key, NULL, ALLOWANCE_NONE};
        load_named(survey, holding->key)->holding = *holding;
    }
    VECTOR_SORT(survey->loads, compare_loads);
    VECTOR_EACH (load, survey->loads) {
        if (!load->qos)
            continue;
        add_partition_jobs(survey, load);
        load->holding.running = MAX(load->holding.running, load->qos->group_used.jobs);
        load->holding.nodes = MAX(load->holding.nodes, load->qos->group_used.nodes);
        load->holding.gpus = MAX(load->holding.gpus, load->qos->group_used.gpus);
    }
}

static void add_demand(struct demand *demand, const struct job *job)
{
    demand->jobs += job->tasks;
    demand->nodes = known_sum(demand->nodes, known_product(job->nodes, job->tasks));
    demand->gpus = known_sum(demand->gpus, known_product(job->gpus, job->tasks));
}

/* The QoS whose cap for all its jobs holds this one back, or NULL. */
static const char *capping_qos(const struct diagnosis *diagnosis)
{
    struct reason reason = job_reason(&diagnosis->request);

    if (diagnosis->cause != CAUSE_LIMIT)
        return NULL;
    if (diagnosis->has_cap && diagnosis->cap.qos && diagnosis->cap.scope == CAP_GROUP)
        return diagnosis->cap.qos->name;
    return reason.detail == REASON_QOS_LIMIT && reason.scopes & 1U << CAP_GROUP
               ? diagnosis->request.qos
               : NULL;
}

/* The account whose shared cap holds this job back, or NULL. It may be a parent of the job's. */
static const char *capped_account(const struct diagnosis *diagnosis)
{
    const struct cap *cap = &diagnosis->cap;

    if (diagnosis->cause != CAUSE_LIMIT || !diagnosis->has_cap || cap_blocks_for_good(cap))
        return NULL;
    if (cap->association)
        return cap->association->user ? NULL : cap->association->account;
    return cap->scope == CAP_ACCOUNT ? diagnosis->request.account : NULL;
}

static void add_to_account_cap(struct survey *survey, struct map *by_account, const struct job *job,
                               const struct diagnosis *diagnosis)
{
    const char *account = capped_account(diagnosis);
    struct account_cap *entry = map_get(by_account, account);

    if (!account)
        return;
    if (!entry) {
        entry = ARENA_NEW(survey->arena, struct account_cap);
        *entry = (struct account_cap){account, diagnosis->cap, job};
        *map_place(survey->arena, by_account, account) = entry;
        *VECTOR_PUSH(survey->arena, survey->account_caps) = entry;
    }
    add_demand(&entry->held_back, job);
}

static int compare_reasons(const void *left, const void *right)
{
    const struct reason_demand *a = left, *b = right;
    int order = integer_compare(b->demand.jobs, a->demand.jobs);

    if (!order)
        order = text_compare(a->reason, b->reason);
    return order ? order : integer_compare(a->cause, b->cause);
}

static void survey_queue(struct survey *survey)
{
    VECTOR(struct reason_demand *) reasons = {0};
    struct map by_reason[CAUSE_COUNT] = {{0}}, by_account = {0};
    struct arena *arena = survey->arena;

    VECTOR_EACH (item, survey->jobs) {
        const struct job *job = *item;
        struct diagnosis diagnosis;
        struct qos_load *load;
        void **place;

        if (job->phase != JOB_WAITING)
            continue;
        diagnosis = diagnose(survey->diagnoser, job);
        place = map_place(arena, &by_reason[diagnosis.cause], job->reason);
        if (!*place) {
            *place = *VECTOR_PUSH(arena, reasons) = ARENA_NEW(arena, struct reason_demand);
            *(struct reason_demand *)*place = (struct reason_demand){job->reason, diagnosis.cause};
        }
        add_demand(&((struct reason_demand *)*place)->demand, job);
        add_demand(&survey->causes[diagnosis.cause], job);
        if (text_equal(job->user, survey->user))
            add_demand(&survey->own_causes[diagnosis.cause], job);
        load = load_named(survey, capping_qos(&diagnosis));
        if (load)
            add_demand(&load->held_back, job);
        add_to_account_cap(survey, &by_account, job, &diagnosis);
    }
    VECTOR_EACH (reason, reasons)
        *VECTOR_PUSH(arena, survey->reasons) = **reason;
    VECTOR_SORT(survey->reasons, compare_reasons);
}

void survey_take(struct request *request, struct document *doc, const struct snapshot *snapshot,
                 const char *user, struct survey *survey)
{
    struct arena *arena = doc->arena;
    const struct filter all = {0};

    *survey = (struct survey){
        .arena = arena,
        .snapshot = snapshot,
        .diagnoser = diagnoser_create(arena, snapshot),
        .user = user,
        .jobs = filter_jobs(arena, &all, snapshot),
        .nodes = filter_nodes(arena, &all, snapshot),
    };
    VECTOR_EACH (job, survey->jobs) {
        if (user && text_equal((*job)->user, user))
            *VECTOR_PUSH(arena, survey->own_jobs) = *job;
    }
    VECTOR_EACH (node, snapshot->nodes) {
        survey->usable_nodes += !node->out_of_service;
        if (node_class_of(node) == NODE_IDLE)
            *VECTOR_PUSH(arena, survey->idle_nodes) = node->name;
    }
    survey->commands = matching_take(request, doc, survey->diagnoser, &survey->jobs).commands;
    survey_qos(survey);
    survey_queue(survey);
}

static bool has_reached(int64_t used, int64_t cap)
{
    return cap > 0 && used >= cap;
}

bool qos_load_is_full(const struct qos_load *load)
{
    VECTOR_EACH (entry, load->cap.gpu_types) {
        if (has_reached(gpu_set_count(&load->holding.gpu_types, entry->type), entry->count))
            return true;
    }
    return has_reached(load->holding.nodes, load->cap.nodes) ||
           has_reached(load->holding.gpus, load->cap.gpus) ||
           has_reached(load->holding.cpus, load->cap.cpus) ||
           has_reached(load->holding.running, load->cap.jobs);
}

bool qos_load_has_zero_cap(const struct qos_load *load)
{
    return !load->cap.nodes || !load->cap.gpus || !load->cap.cpus || !load->cap.jobs;
}

double share_pct(int64_t part, int64_t whole)
{
    return known(part) && whole > 0 ? 100 * (double)part / (double)whole : NAN;
}

const char *demand_text(struct arena *arena, const struct demand *demand)
{
    text_list parts = {0};

    if (demand->nodes > 0)
        *VECTOR_PUSH(arena, parts) = count_of(arena, demand->nodes, "node");
    if (demand->gpus > 0)
        *VECTOR_PUSH(arena, parts) = count_of(arena, demand->gpus, "GPU");
    if (!parts.count)
        return count_of(arena, demand->jobs, "job");
    return arena_printf(arena, "%s (%s)", count_of(arena, demand->jobs, "job"),
                        text_join(arena, &parts, ", "));
}

bool survey_lacks(const struct survey *survey, struct document *doc, enum snapshot_part part,
                  const char *what)
{
    if (survey->snapshot->parts & part)
        return false;
    document_text(doc, "%s gives no %s here.", survey->snapshot->scheduler, what);
    return true;
}

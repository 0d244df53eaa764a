#include "placement/caps.h"

#include "base/text.h"
#include "model/holdings.h"
#include "placement/quota_caps.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_KEY = 511 };

typedef VECTOR(const struct association *) association_list;

struct member {
    association_list associations;
    job_list jobs;
};

struct caps {
    struct arena *arena;
    const struct snapshot *snapshot;
    job_list all, holders;
    struct map members;  /* by user */
    struct map accounts; /* to the account's own association */
    struct map usages;   /* by the key of a circle */
    struct quota_caps *quotas;
    cap_list found;
    /* The kinds of cap that a QoS has set for the job under way. */
    bool overridden[CAP_SCOPE_COUNT][RESOURCE_COUNT];
};

/* The jobs that share a cap. NULL leaves a thing open. */
struct circle {
    const char *qos, *user, *account;
    bool with_subaccounts;
};

struct usage {
    struct allowance used;
    job_list holders;
};

static struct member *member_for(struct caps *caps, const char *user)
{
    void **place = map_place(caps->arena, &caps->members, user);

    if (!*place)
        *place = ARENA_NEW(caps->arena, struct member);
    return *place;
}

struct caps *caps_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct caps *caps = ARENA_NEW(arena, struct caps);

    caps->arena = arena;
    caps->snapshot = snapshot;
    caps->quotas = quota_caps_create(arena, snapshot);
    VECTOR_EACH (association, snapshot->policy.associations) {
        struct member *member = association->user ? member_for(caps, association->user) : NULL;

        if (member)
            *VECTOR_PUSH(arena, member->associations) = association;
        else
            *map_place(arena, &caps->accounts, association->account) = association;
    }
    VECTOR_EACH (job, snapshot->jobs) {
        struct member *member = member_for(caps, job->user);

        *VECTOR_PUSH(arena, member->jobs) = job;
        *VECTOR_PUSH(arena, caps->all) = job;
        if (job->phase == JOB_HOLDING)
            *VECTOR_PUSH(arena, caps->holders) = job;
    }
    return caps;
}

static const struct association *parent_of(const struct caps *caps, const struct association *child)
{
    const char *account = child->user ? child->account : child->parent;

    return account ? map_get(&caps->accounts, account) : NULL;
}

static bool is_within(const struct caps *caps, const char *account, const char *ancestor)
{
    const struct association *at = map_get(&caps->accounts, account);

    for (int depth = 0; at && depth < POLICY_DEEPEST_ACCOUNT; depth++, at = parent_of(caps, at)) {
        if (text_equal(at->account, ancestor))
            return true;
    }
    return false;
}

static const char *partition_qos(const struct policy *policy, const char *partitions)
{
    const struct partition *partition =
        partitions ? policy_partition(policy, partitions) : policy_default_partition(policy);

    return partition ? partition->qos : NULL;
}

static bool is_in_circle(const struct caps *caps, const struct circle *circle,
                         const struct job *job)
{
    if (circle->qos && !text_equal(job->qos, circle->qos) &&
        !text_equal(partition_qos(&caps->snapshot->policy, job->partition), circle->qos))
        return false;
    return !circle->account || text_equal(job->account, circle->account) ||
           (circle->with_subaccounts && is_within(caps, job->account, circle->account));
}

static struct usage *measure(struct caps *caps, const struct circle *circle, bool with_waiting)
{
    const job_list *everyone = with_waiting ? &caps->all : &caps->holders;
    const job_list *jobs = circle->user ? &member_for(caps, circle->user)->jobs : everyone;
    struct usage *usage = ARENA_NEW(caps->arena, struct usage);
    struct allowance *used = &usage->used;
    const struct holding *held;

    VECTOR_EACH (item, *jobs) {
        const struct job *job = *item;

        if (!is_in_circle(caps, circle, job))
            continue;
        if (job->phase == JOB_HOLDING || job->phase == JOB_WAITING)
            used->submitted += job->tasks;
        if (job->phase == JOB_HOLDING) {
            *VECTOR_PUSH(caps->arena, usage->holders) = job;
            used->mem_bytes = known_sum(used->mem_bytes, job->mem_bytes);
        }
    }
    held = holdings_by(caps->arena, &usage->holders, GROUP_ALL, NULL).items;
    used->nodes = held->nodes;
    used->cpus = held->cpus;
    used->gpus = held->gpus;
    used->gpu_types = held->gpu_types;
    used->jobs = held->running;
    return usage;
}

static const struct usage *usage_of(struct caps *caps, const struct circle *circle,
                                    bool with_waiting)
{
    char key[LONGEST_KEY + 1];
    struct usage *usage;

    snprintf(key, sizeof(key), "%s\n%s\n%s\n%d", circle->qos ? circle->qos : "",
             circle->user ? circle->user : "", circle->account ? circle->account : "",
             with_waiting);
    usage = map_get(&caps->usages, key);
    if (!usage) {
        usage = measure(caps, circle, with_waiting);
        *map_place(caps->arena, &caps->usages, arena_strdup(caps->arena, key)) = usage;
    }
    return usage;
}

static int64_t amount_in(const struct allowance *allowance, const struct cap *cap)
{
    const int64_t amounts[RESOURCE_COUNT] = {
        [RESOURCE_NODES] = allowance->nodes, [RESOURCE_GPUS] = allowance->gpus,
        [RESOURCE_CPUS] = allowance->cpus,   [RESOURCE_MEMORY] = allowance->mem_bytes,
        [RESOURCE_JOBS] = allowance->jobs,   [RESOURCE_SUBMITTED] = allowance->submitted,
        [RESOURCE_TIME] = UNKNOWN,
    };

    return cap->gpu_type ? gpu_set_count(&allowance->gpu_types, cap->gpu_type)
                         : amounts[cap->resource];
}

int64_t cap_asked(const struct cap *cap, const struct job *job)
{
    const struct allowance asked = {
        MAX(job->nodes, 1), job->cpus, job->mem_bytes, job->gpus, job->gpu_types, 1, job->tasks,
    };

    return known_or(cap->resource == RESOURCE_TIME ? job->time_limit_s : amount_in(&asked, cap), 0);
}

static struct circle circle_of(const struct cap *cap, const struct job *job)
{
    if (cap->association)
        return (struct circle){.user = cap->association->user,
                               .account = cap->association->account,
                               .with_subaccounts = !cap->association->user};
    return (struct circle){.qos = cap->qos->name,
                           .user = cap->scope == CAP_USER ? job->user : NULL,
                           .account = cap->scope == CAP_ACCOUNT ? job->account : NULL};
}

static bool applies(const struct caps *caps, const struct job *job, const struct cap *cap)
{
    if (!known(cap->most) || (cap->resource == RESOURCE_SUBMITTED && job->id))
        return false;
    if (!cap->most && cap->resource < RESOURCE_JOBS && caps->snapshot->policy.zero_caps_are_ignored)
        return false;
    return cap->gpu_type || !caps->overridden[cap->scope][cap->resource];
}

static void add_cap(struct caps *caps, const struct job *job, struct cap cap)
{
    static const job_list nobody;

    if (!applies(caps, job, &cap))
        return;
    if (cap.qos && !cap.gpu_type)
        caps->overridden[cap.scope][cap.resource] = true;
    cap.asked = cap_asked(&cap, job);
    cap.fillers = &nobody;
    if (cap.scope != CAP_JOB) {
        struct circle circle = circle_of(&cap, job);
        const struct usage *usage = usage_of(caps, &circle, cap.resource == RESOURCE_SUBMITTED);

        cap.used = amount_in(&usage->used, &cap);
        cap.fillers = &usage->holders;
    }
    /* The scheduler's own count includes the jobs that it hides. */
    if (cap.qos && cap.scope == CAP_GROUP)
        cap.used = MAX(cap.used, amount_in(&cap.qos->group_used, &cap));
    *VECTOR_PUSH(caps->arena, caps->found) = cap;
}

static void add_allowance(struct caps *caps, const struct job *job, struct cap cap,
                          const struct allowance *allowance, int64_t time_limit_s)
{
    for (cap.resource = 0; cap.resource < RESOURCE_QUOTA; cap.resource++) {
        cap.most = cap.resource == RESOURCE_TIME ? time_limit_s : amount_in(allowance, &cap);
        add_cap(caps, job, cap);
    }
    cap.resource = RESOURCE_GPUS;
    VECTOR_EACH (entry, allowance->gpu_types) {
        cap.gpu_type = entry->type;
        cap.most = entry->count;
        if (cap.gpu_type)
            add_cap(caps, job, cap);
    }
}

static void add_qos(struct caps *caps, const struct job *job, const struct qos *qos)
{
    if (!qos)
        return;
    add_allowance(caps, job, (struct cap){qos, .scope = CAP_JOB}, &qos->per_job, qos->time_limit_s);
    add_allowance(caps, job, (struct cap){qos, .scope = CAP_GROUP}, &qos->group, UNKNOWN);
    add_allowance(caps, job, (struct cap){qos, .scope = CAP_ACCOUNT}, &qos->per_account, UNKNOWN);
    add_allowance(caps, job, (struct cap){qos, .scope = CAP_USER}, &qos->per_user, UNKNOWN);
    quota_caps_add_qos(caps->quotas, qos);
}

static const struct association *association_of(struct caps *caps, const struct job *job)
{
    const struct member *member = member_for(caps, job->user);
    const struct association *general = map_get(&caps->accounts, job->account);

    VECTOR_EACH (each, member->associations) {
        if (!text_equal((*each)->account, job->account))
            continue;
        if (!(*each)->partition)
            general = *each;
        else if (text_in_list(job->partition, (*each)->partition))
            return *each;
    }
    return general;
}

/* A user's row repeats the limits for one job and one user that it inherits. */
static void add_associations(struct caps *caps, const struct job *job)
{
    const struct association *at = association_of(caps, job);

    if (at && at->user) {
        add_allowance(caps, job, (struct cap){NULL, at, CAP_JOB}, &at->per_job, at->time_limit_s);
        add_allowance(caps, job, (struct cap){NULL, at, CAP_USER}, &at->per_user, UNKNOWN);
    }
    for (int depth = 0; at && depth < POLICY_DEEPEST_ACCOUNT; depth++, at = parent_of(caps, at)) {
        add_allowance(caps, job, (struct cap){NULL, at, CAP_GROUP}, &at->group, UNKNOWN);
        quota_caps_add_association(caps->quotas, at);
    }
}

const cap_list *caps_on(struct caps *caps, const struct job *job)
{
    const struct policy *policy = &caps->snapshot->policy;
    const struct qos *own = policy_qos(policy, job->qos);
    const struct qos *partitions = policy_qos(policy, partition_qos(policy, job->partition));
    bool own_first = own && text_in_list(own->flags, QOS_OVERRIDES_PARTITIONS);

    caps->found.count = 0;
    quota_caps_begin(caps->quotas, job, &caps->found);
    if (policy->limits_are_ignored)
        return &caps->found;
    memset(caps->overridden, 0, sizeof(caps->overridden));
    add_qos(caps, job, own_first ? own : partitions);
    if (own != partitions)
        add_qos(caps, job, own_first ? partitions : own);
    add_associations(caps, job);
    return &caps->found;
}

static void add_standing(struct arena *arena, standing_list *list, struct standing standing)
{
    VECTOR_EACH (other, *list) {
        if (text_equal(other->account, standing.account) && text_equal(other->qos, standing.qos))
            return;
    }
    *VECTOR_PUSH(arena, *list) = standing;
}

static void add_standings(struct arena *arena, standing_list *list, const struct association *of)
{
    text_list allowed = text_split(arena, of->qos, ',');

    if (policy_default_qos(of) || !allowed.count)
        add_standing(arena, list, (struct standing){of->account, policy_default_qos(of)});
    VECTOR_EACH (qos, allowed)
        add_standing(arena, list, (struct standing){of->account, *qos});
}

standing_list caps_standings(struct caps *caps, const char *user)
{
    const struct member *member = member_for(caps, user);
    standing_list list = {0};

    VECTOR_EACH (association, member->associations) {
        if ((*association)->is_default)
            add_standings(caps->arena, &list, *association);
    }
    VECTOR_EACH (association, member->associations)
        add_standings(caps->arena, &list, *association);
    return list;
}

bool cap_blocks(const struct cap *cap)
{
    return cap->asked > 0 &&
           known_or(cap->used, 0) > cap->most - (cap->binds_only_when_full ? 1 : cap->asked);
}

bool cap_blocks_for_good(const struct cap *cap)
{
    return cap->is_used_up ||
           (cap->binds_only_when_full ? MIN(cap->asked, 1) : cap->asked) > cap->most;
}

bool cap_is_budget(const struct cap *cap)
{
    return cap->quota && cap->quota->kind == QUOTA_SPENT;
}

int caps_fill_standing(struct caps *caps, struct job *job, struct error *err)
{
    standing_list standings = caps_standings(caps, job->user);

    VECTOR_EACH (standing, standings) {
        if ((job->account && !text_equal(job->account, standing->account)) ||
            (job->qos && standing->qos && !text_equal(job->qos, standing->qos)))
            continue;
        job->account = standing->account;
        job->qos = job->qos ? job->qos : standing->qos;
        return 0;
    }
    if (!standings.count || caps->snapshot->policy.limits_are_ignored)
        return 0;
    return error_usage(
        err, "%s cannot submit with%s%s%s%s; 'muster status' lists their accounts and QoS",
        job->user, job->account ? " account " : "", job->account ? job->account : "",
        job->qos ? " QoS " : "", job->qos ? job->qos : "");
}

const char *cap_amount_text(struct arena *arena, const struct cap *cap, int64_t amount)
{
    static const char *const nouns[RESOURCE_COUNT] = {
        [RESOURCE_NODES] = "node",
        [RESOURCE_GPUS] = "GPU",
        [RESOURCE_CPUS] = "CPU",
        [RESOURCE_JOBS] = "running job",
        [RESOURCE_SUBMITTED] = "queued job",
    };

    if (cap->quota)
        return quota_amount_text(arena, cap->quota, amount);
    if (cap->resource == RESOURCE_TIME)
        return duration_format(arena, amount);
    if (cap->resource == RESOURCE_MEMORY)
        return arena_printf(arena, "%s of memory", bytes_format(arena, amount));
    return count_of(arena, amount,
                    cap->gpu_type ? arena_printf(arena, "%s GPU", cap->gpu_type)
                                  : nouns[cap->resource]);
}

const char *cap_rule_text(struct arena *arena, const struct cap *cap)
{
    static const char *const whom[CAP_SCOPE_COUNT] = {
        [CAP_GROUP] = "",
        [CAP_USER] = "each user ",
        [CAP_ACCOUNT] = "each account ",
        [CAP_JOB] = "one job ",
    };
    const char *amount = cap_amount_text(arena, cap, cap->most);

    if (cap->quota)
        return quota_rule_text(arena, cap);
    if (cap->association && cap->association->user && cap->scope != CAP_JOB)
        return arena_printf(arena, "account %s allows %s %s", cap->association->account,
                            cap->association->user, amount);
    return arena_printf(arena, "%s %s allows %s%s%s", cap->qos ? "QoS" : "account",
                        cap->qos ? cap->qos->name : cap->association->account, whom[cap->scope],
                        amount, cap->scope == CAP_GROUP ? " in all" : "");
}

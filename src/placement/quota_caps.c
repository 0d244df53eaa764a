#include "placement/quota_caps.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

enum { LONGEST_KEY = 511 };
#define MOST_ASKED 1e18

typedef VECTOR(const struct quota *) quota_refs;

struct quota_caps {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct map by_holder; /* to quota_refs */
    const struct job *job;
    cap_list *found;
};

static const job_list nobody;

static void write_key(char key[LONGEST_KEY + 1], const char *qos, const char *account,
                      const char *user, const char *partition)
{
    if (qos)
        snprintf(key, LONGEST_KEY + 1, "%s", qos);
    else
        snprintf(key, LONGEST_KEY + 1, "%s\n%s\n%s", account ? account : "", user ? user : "",
                 partition ? partition : "");
}

struct quota_caps *quota_caps_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct quota_caps *caps = ARENA_NEW(arena, struct quota_caps);

    *caps = (struct quota_caps){arena, snapshot};
    VECTOR_EACH (quota, snapshot->policy.quotas.limits) {
        char key[LONGEST_KEY + 1];
        void **list;

        write_key(key, quota->qos, quota->account, quota->user, quota->partition);
        list = map_place(arena, &caps->by_holder, arena_strdup(arena, key));
        *list = *list ? *list : ARENA_NEW(arena, quota_refs);
        *VECTOR_PUSH(arena, *(quota_refs *)*list) = quota;
    }
    return caps;
}

static quota_refs quotas_of(const struct quota_caps *caps, const char *qos, const char *account,
                            const char *user, const char *partition)
{
    char key[LONGEST_KEY + 1];
    const quota_refs *list;

    if (!caps->by_holder.count)
        return (quota_refs){0};
    write_key(key, qos, account, user, partition);
    list = map_get(&caps->by_holder, key);
    return list ? *list : (quota_refs){0};
}

double job_amount(const struct policy *policy, const struct job *job, enum quota_unit unit,
                  const char *name)
{
    const struct partition *partition = job->partition ? policy_partition(policy, job->partition)
                                                       : policy_default_partition(policy);
    int64_t nodes = MAX(job->nodes, 1);
    const struct amounts amounts = {1,
                                    (double)nodes,
                                    (double)known_or(job->cpus, nodes),
                                    (double)known_or(job->mem_bytes, 0),
                                    (double)known_or(job->gpus, 0),
                                    job->gpu_types};

    return floor(amount_in_unit(&amounts, unit, name, partition ? &partition->billing : NULL));
}

bool quota_recovers(const struct policy *policy, const struct quota *quota)
{
    const struct qos *qos = quota->qos ? policy_qos(policy, quota->qos) : NULL;

    return (policy->quotas.half_life_s || policy->quotas.next_reset) &&
           !(qos && text_in_list(qos->flags, QOS_NO_DECAY));
}

/* How many of NAME a list such as "matlab:2,abaqus" has. */
static int64_t licences_in(const char *list, const char *name)
{
    for (; list && *list; list += strcspn(list, ","), list += *list == ',') {
        const char *rest = text_after(list, name);
        int64_t count = 1;

        if (rest && strchr(":*,", *rest)) {
            digits_scan(&(const char *){rest + (*rest && *rest != ',')}, &count);
            return count;
        }
    }
    return 0;
}

void quota_caps_begin(struct quota_caps *caps, const struct job *job, cap_list *found)
{
    quota_refs licences = job->licences ? quotas_of(caps, NULL, NULL, NULL, NULL) : (quota_refs){0};

    caps->job = job;
    caps->found = found;
    VECTOR_EACH (item, licences) {
        const struct quota *quota = *item;
        int64_t asked = licences_in(job->licences, quota->name);
        job_list *holders = asked ? ARENA_NEW(caps->arena, job_list) : NULL;

        if (!holders)
            continue;
        VECTOR_EACH (other, caps->snapshot->jobs) {
            if (other->phase == JOB_HOLDING && licences_in(other->licences, quota->name))
                *VECTOR_PUSH(caps->arena, *holders) = other;
        }
        *VECTOR_PUSH(caps->arena, *found) = (struct cap){.scope = CAP_GROUP,
                                                         .resource = RESOURCE_QUOTA,
                                                         .most = quota->most,
                                                         .used = quota->used,
                                                         .asked = asked,
                                                         .fillers = holders,
                                                         .quota = quota};
    }
}

static bool is_same_limit(const struct quota *a, const struct quota *b)
{
    return a->kind == b->kind && a->scope == b->scope && a->unit == b->unit &&
           text_equal(a->name, b->name);
}

/* A QoS overrides what follows. Among accounts, a group's limits all hold, but of a job's only the
 * nearest. */
static bool is_overridden(const struct quota_caps *caps, const struct quota *quota)
{
    VECTOR_EACH (earlier, *caps->found) {
        if (earlier->quota && is_same_limit(earlier->quota, quota) &&
            (earlier->qos || quota->scope == CAP_JOB))
            return true;
    }
    return false;
}

/* In advance, a factor above 1 counts only where the QoS asks for that. */
static double factor_in_advance(const struct policy *policy, const struct job *job)
{
    const struct qos *qos = policy_qos(policy, job->qos);
    double factor = quotas_usage_factor(&policy->quotas, job->qos);

    return qos && text_in_list(qos->flags, QOS_FACTOR_IN_LIMITS) ? factor : fmin(factor, 1);
}

static void add_quota(struct quota_caps *caps, struct cap cap, const struct quota *quota,
                      int64_t used)
{
    const struct policy *policy = &caps->snapshot->policy;
    const struct job *job = caps->job;
    double amount = job_amount(policy, job, quota->unit, quota->name);
    /* A job without a time limit is given one that fits. */
    double minutes = ceil((double)known_or(job->time_limit_s, MINUTE_S) / (double)MINUTE_S);

    if (is_overridden(caps, quota))
        return;
    cap.quota = quota;
    cap.scope = quota->scope;
    cap.resource = RESOURCE_QUOTA;
    cap.most = quota->most;
    cap.used = used;
    cap.fillers = &nobody;
    if (quota->kind != QUOTA_PER_NODE)
        cap.asked = (int64_t)fmin(amount * minutes * factor_in_advance(policy, job), MOST_ASKED);
    else if (known(job->nodes) || text_equal(job->gpus_per, "node")) /* else it may spread */
        cap.asked = (int64_t)fmin(ceil(amount / (double)MAX(job->nodes, 1)), MOST_ASKED);
    if (quota->kind == QUOTA_SPENT) {
        bool must_finish = policy->quotas.must_finish;

        cap.binds_only_when_full = !must_finish;
        cap.is_used_up = !quota_recovers(policy, quota) && cap.asked > 0 &&
                         (must_finish ? cap.asked : 1) > cap.most - used;
        cap.used += must_finish ? quota->running : 0;
    }
    *VECTOR_PUSH(caps->arena, *caps->found) = cap;
}

void quota_caps_add_qos(struct quota_caps *caps, const struct qos *qos)
{
    quota_refs quotas = quotas_of(caps, qos->name, NULL, NULL, NULL);

    /* Whoever has had no job yet is not listed, but has the same limit as the others. */
    for (int round = 0; round < 2; round++) {
        VECTOR_EACH (item, quotas) {
            const struct quota *quota = *item;
            bool is_own = (!quota->user || text_equal(quota->user, caps->job->user)) &&
                          (!quota->account || text_equal(quota->account, caps->job->account));

            if (is_own == (round == 0))
                add_quota(caps, (struct cap){qos}, quota, is_own ? quota->used : 0);
        }
    }
}

void quota_caps_add_association(struct quota_caps *caps, const struct association *association)
{
    quota_refs quotas =
        quotas_of(caps, NULL, association->account, association->user, association->partition);

    VECTOR_EACH (quota, quotas)
        add_quota(caps, (struct cap){NULL, association}, *quota, (*quota)->used);
}

const char *quota_amount_text(struct arena *arena, const struct quota *quota, int64_t amount)
{
    const char *words = quota_unit_words(arena, quota->unit, quota->name);

    if (quota->kind == QUOTA_PER_NODE && quota->unit == UNIT_MIB)
        return arena_printf(arena, "%s of memory on each node",
                            bytes_format(arena, known_product(amount, MIB)));
    if (quota->kind == QUOTA_PER_NODE)
        return arena_printf(arena, "%s on each node", count_of(arena, amount, words));
    return count_of(arena, amount,
                    quota->kind == QUOTA_LICENCE ? words : arena_printf(arena, "%s minute", words));
}

const char *quota_rule_text(struct arena *arena, const struct cap *cap)
{
    const struct quota *quota = cap->quota;
    const char *amount = quota_amount_text(arena, quota, quota->most), *holder;

    if (quota->kind == QUOTA_LICENCE)
        return arena_printf(arena, "the cluster has %s", amount);
    holder = quota->qos ? arena_printf(arena, "QoS %s", quota->qos)
             : quota->user && quota->scope != CAP_JOB
                 ? arena_printf(arena, "user %s in account %s", quota->user, quota->account)
                 : arena_printf(arena, "account %s", quota->account);
    if (quota->kind == QUOTA_SPENT)
        return arena_printf(arena, "%s has a budget of %s, with %s spent%s", holder, amount,
                            count_format(arena, quota->used),
                            cap->used > quota->used
                                ? arena_printf(arena, " and %s promised to running jobs",
                                               count_format(arena, quota->running))
                                : "");
    if (quota->kind == QUOTA_RUNNING)
        return arena_printf(arena, "%s allows %s running jobs %s still to run", holder,
                            quota->scope == CAP_USER      ? "each user's"
                            : quota->scope == CAP_ACCOUNT ? "each account's"
                                                          : "its",
                            amount);
    return arena_printf(arena, "%s allows one job %s", holder, amount);
}

const char *quota_outlook_text(struct arena *arena, const struct policy *policy,
                               const struct cap *cap)
{
    const struct quotas *quotas = &policy->quotas;
    text_list ways = {0};

    if (!cap->binds_only_when_full && cap->used < cap->most)
        *VECTOR_PUSH(arena, ways) = "its time limit is shorter";
    if (quota_recovers(policy, cap->quota) && quotas->half_life_s && !cap_blocks_for_good(cap))
        *VECTOR_PUSH(arena, ways) =
            arena_printf(arena, "enough of that use has decayed (it halves in %s)",
                         duration_format(arena, quotas->half_life_s));
    if (quota_recovers(policy, cap->quota) && quotas->next_reset && !cap_blocks_for_good(cap))
        *VECTOR_PUSH(arena, ways) =
            time_format_as(arena, quotas->next_reset, "the use is reset on %Y-%m-%d");
    *VECTOR_PUSH(arena, ways) = "the budget is raised";
    return arena_printf(arena, "It can start once %s; 'muster budget' has more.",
                        text_join(arena, &ways, ", or "));
}

#include "web/viewer_snapshot.h"

#include "base/text.h"
#include "request/matching.h"
#include "request/ranking_source.h"

static bool may_see(const struct scope *scope, const char *user, const char *account)
{
    VECTOR_EACH (led, scope->accounts) {
        if (text_equal(*led, account))
            return true;
    }
    return text_equal(scope->user, user);
}

static bool hides(const struct policy *policy, const char *kinds)
{
    return policy->privacy_is_unknown || text_lists_meet(policy->private_data, kinds);
}

/* Nodes are listed by partition, so they are hidden with those. */
bool viewer_sees_nodes(const struct snapshot *snapshot)
{
    return !text_lists_meet(snapshot->policy.private_data, "nodes,partitions");
}

/* SEEN has only the viewer's associations by now. */
static bool may_use(const struct snapshot *seen, const struct scope *scope,
                    const struct reservation *reservation)
{
    VECTOR_EACH (association, seen->policy.associations) {
        if (association->user && text_in_list(reservation->accounts, association->account))
            return true;
    }
    VECTOR_EACH (job, seen->jobs) {
        if (text_equal(job->reservation, reservation->name))
            return true;
    }
    return text_in_list(reservation->users, scope->user);
}

/* One that is not the viewer's loses its names. It stays, as it still keeps their jobs out. */
static void hide_reservations(struct arena *arena, const struct snapshot *whole,
                              const struct scope *scope, struct snapshot *seen)
{
    memset(&seen->reservations, 0, sizeof(seen->reservations));
    VECTOR_EACH (reservation, whole->reservations) {
        struct reservation *copy = VECTOR_PUSH(arena, seen->reservations);

        *copy = *reservation;
        if (copy->users)
            copy->users = text_in_list(copy->users, scope->user) ? scope->user : "(hidden)";
        if (!hides(&whole->policy, "reservations") || may_use(seen, scope, reservation))
            continue;
        copy->name = arena_printf(arena, "(hidden %zu)", seen->reservations.count);
        copy->accounts = copy->accounts ? "(hidden)" : NULL;
        VECTOR_EACH (node, seen->nodes) {
            if (text_equal(node->reservation, reservation->name))
                node->reservation = copy->name;
        }
    }
}

static quota_list own_quotas(struct arena *arena, const struct policy *policy,
                             const quota_list *all, const struct scope *scope)
{
    quota_list own = {0};

    VECTOR_EACH (quota, *all) {
        bool tells_use = quota->kind == QUOTA_SPENT || quota->kind == QUOTA_RUNNING;
        bool is_private = quota->user || (tells_use && hides(policy, "usage"));

        if (!is_private || may_see(scope, quota->user, quota->account))
            *VECTOR_PUSH(arena, own) = *quota;
    }
    return own;
}

/* The jobs and nodes are copied, as they point at each other. */
static void copy_visible(struct arena *arena, const struct snapshot *whole,
                         const struct scope *scope, struct snapshot *seen)
{
    bool sees_all_jobs = !hides(&whole->policy, "jobs");
    struct error ignored;

    memset(&seen->jobs, 0, sizeof(seen->jobs));
    memset(&seen->nodes, 0, sizeof(seen->nodes));
    VECTOR_EACH (job, whole->jobs) {
        if (sees_all_jobs || may_see(scope, job->user, job->account))
            *VECTOR_PUSH(arena, seen->jobs) = *job;
    }
    if (!viewer_sees_nodes(whole))
        seen->parts &= ~(unsigned)SNAPSHOT_NODES;
    for (size_t i = 0; viewer_sees_nodes(whole) && i < whole->nodes.count; i++) {
        struct node *copy = VECTOR_PUSH(arena, seen->nodes);

        *copy = whole->nodes.items[i];
        memset(&copy->jobs, 0, sizeof(copy->jobs));
        if (copy->blocker && !sees_all_jobs &&
            !may_see(scope, copy->blocker->user, copy->blocker->account))
            copy->blocker = NULL;
    }
    snapshot_link(arena, seen, &ignored); /* it did not fail on the whole */
}

/* Notes and calls may name any job. */
static void hide_jobs(struct arena *arena, const struct snapshot *whole, const struct scope *scope,
                      struct snapshot *seen)
{
    seen->notes = seen->commands = (text_list){0};
    snapshot_note(
        arena, seen,
        "%s keeps jobs private, so only %s are shown; the nodes' totals count everyone's.",
        whole->scheduler, scope->accounts.count ? "yours and your group's" : "your own");
    if (whole->matching) {
        struct matching *matching = ARENA_NEW(arena, struct matching);

        matching->analyses = whole->matching->analyses;
        seen->matching = matching;
    }
}

static const struct ranking *own_shares(struct arena *arena, const struct ranking *whole,
                                        const struct scope *scope)
{
    struct ranking *seen = ARENA_NEW(arena, struct ranking);

    *seen = *whole;
    seen->is_partial = true;
    memset(&seen->shares, 0, sizeof(seen->shares));
    VECTOR_EACH (share, whole->shares) {
        if (share_is_of(share, scope->user) || may_see(scope, share->user, share->account))
            *VECTOR_PUSH(arena, seen->shares) = *share;
    }
    return seen;
}

const struct snapshot *viewer_snapshot(struct arena *arena, const struct snapshot *snapshot,
                                       const struct scope *scope)
{
    const struct policy *policy = &snapshot->policy;
    struct snapshot *seen;

    if (!hides(policy, "jobs,users,accounts,reservations,usage,nodes,partitions"))
        return snapshot;
    seen = ARENA_NEW(arena, struct snapshot);
    *seen = *snapshot;
    copy_visible(arena, snapshot, scope, seen);
    if (hides(policy, "jobs"))
        hide_jobs(arena, snapshot, scope, seen);
    if (text_in_list(policy->private_data, "partitions")) {
        memset(&seen->policy.partitions, 0, sizeof(seen->policy.partitions));
        seen->parts &= ~(unsigned)SNAPSHOT_PARTITIONS;
    }
    if (snapshot->ranking)
        seen->ranking = own_shares(arena, snapshot->ranking, scope);
    memset(&seen->policy.associations, 0, sizeof(seen->policy.associations));
    VECTOR_EACH (association, policy->associations) {
        if (!association->user || may_see(scope, association->user, association->account))
            *VECTOR_PUSH(arena, seen->policy.associations) = *association;
    }
    seen->policy.quotas.limits = own_quotas(arena, policy, &policy->quotas.limits, scope);
    seen->policy.quotas.spending = own_quotas(arena, policy, &policy->quotas.spending, scope);
    hide_reservations(arena, snapshot, scope, seen);
    return seen;
}

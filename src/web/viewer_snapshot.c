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

/* The jobs and nodes are copied, as they point at each other. */
static void hide_jobs(struct arena *arena, const struct snapshot *whole, const struct scope *scope,
                      struct snapshot *seen)
{
    struct error ignored;

    memset(&seen->jobs, 0, sizeof(seen->jobs));
    memset(&seen->nodes, 0, sizeof(seen->nodes));
    VECTOR_EACH (job, whole->jobs) {
        if (may_see(scope, job->user, job->account))
            *VECTOR_PUSH(arena, seen->jobs) = *job;
    }
    VECTOR_EACH (node, whole->nodes) {
        struct node *copy = VECTOR_PUSH(arena, seen->nodes);

        *copy = *node;
        memset(&copy->jobs, 0, sizeof(copy->jobs));
        if (node->blocker && !may_see(scope, node->blocker->user, node->blocker->account))
            copy->blocker = NULL;
    }
    snapshot_link(arena, seen, &ignored); /* it did not fail on the whole */

    /* Notes and calls may name any job. */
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

    if (!hides(policy, "jobs,users,accounts,reservations,usage"))
        return snapshot;
    seen = ARENA_NEW(arena, struct snapshot);
    *seen = *snapshot;
    if (hides(policy, "jobs"))
        hide_jobs(arena, snapshot, scope, seen);
    if (snapshot->ranking)
        seen->ranking = own_shares(arena, snapshot->ranking, scope);
    memset(&seen->policy.associations, 0, sizeof(seen->policy.associations));
    VECTOR_EACH (association, policy->associations) {
        if (!association->user || may_see(scope, association->user, association->account))
            *VECTOR_PUSH(arena, seen->policy.associations) = *association;
    }
    memset(&seen->reservations, 0, sizeof(seen->reservations));
    VECTOR_EACH (reservation, snapshot->reservations) {
        struct reservation *copy = VECTOR_PUSH(arena, seen->reservations);

        *copy = *reservation;
        if (copy->users)
            copy->users = text_in_list(copy->users, scope->user) ? scope->user : "(hidden)";
    }
    return seen;
}

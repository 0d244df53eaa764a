#include "model/policy.h"

#include "base/text.h"

#include <string.h>

const struct partition *policy_partition(const struct policy *policy, const char *name)
{
    VECTOR_EACH (partition, policy->partitions) {
        if (text_equal(partition->name, name))
            return partition;
    }
    return NULL;
}

const struct partition *policy_default_partition(const struct policy *policy)
{
    VECTOR_EACH (partition, policy->partitions) {
        if (partition->is_default)
            return partition;
    }
    return NULL;
}

const struct qos *policy_qos(const struct policy *policy, const char *name)
{
    VECTOR_EACH (qos, policy->qos) {
        if (text_equal(qos->name, name))
            return qos;
    }
    return NULL;
}

const struct association *policy_default_association(const struct policy *policy, const char *user)
{
    const struct association *first = NULL;

    VECTOR_EACH (association, policy->associations) {
        if (!user || !text_equal(association->user, user))
            continue;
        if (association->is_default)
            return association;
        if (!first)
            first = association;
    }
    return first;
}

const char *policy_default_qos(const struct association *association)
{
    if (association->default_qos || !association->qos)
        return association->default_qos;
    if (!strchr(association->qos, ','))
        return association->qos;
    return text_in_list(association->qos, "normal") ? "normal" : NULL;
}

bool policy_is_preemptible(const struct policy *policy, const struct qos *qos)
{
    bool some_qos_preempts = false;

    if (policy->preemption_is_off || text_equal(qos->preempt_mode, "off"))
        return false;
    VECTOR_EACH (other, policy->qos) {
        if (other->preempts && text_in_list(other->preempts, qos->name))
            return true;
        some_qos_preempts |= other->preempts != NULL;
    }
    /* Without such lists, a mode of its own is what marks it. */
    return !some_qos_preempts && qos->preempt_mode && !text_equal(qos->preempt_mode, "cluster");
}

bool policy_may_preempt(const struct policy *policy, const char *partition, const char *qos)
{
    const struct partition *place = policy_partition(policy, partition);
    const struct qos *service = policy_qos(policy, qos);

    return (place && place->is_preemptible) || (service && policy_is_preemptible(policy, service));
}

static const char *parent_of(const struct policy *policy, const char *account)
{
    VECTOR_EACH (association, policy->associations) {
        if (!association->user && text_equal(association->account, account))
            return association->parent;
    }
    return NULL;
}

static bool list_covers_account(const struct policy *policy, const char *list, const char *account)
{
    for (int depth = 0; account && depth < POLICY_DEEPEST_ACCOUNT; depth++) {
        if (text_in_list(list, account))
            return true;
        account = parent_of(policy, account);
    }
    return false;
}

/* A list of those allowed overrides a list of those denied. */
bool policy_admits(const struct policy *policy, const struct partition *partition,
                   const char *account, const char *qos)
{
    if (qos && (partition->allowed_qos
                    ? !text_in_list(partition->allowed_qos, qos)
                    : partition->denied_qos && text_in_list(partition->denied_qos, qos)))
        return false;
    if (account && partition->allowed_accounts)
        return list_covers_account(policy, partition->allowed_accounts, account);
    return !partition->denied_accounts ||
           !list_covers_account(policy, partition->denied_accounts, account);
}

#include "schedulers/slurm/policy_calls.h"

#include "base/text.h"
#include "schedulers/slurm/quotas.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/values.h"

#include <sys/param.h>

#define POLICY_PARTS (SNAPSHOT_PARTITIONS | SNAPSHOT_QOS | SNAPSHOT_ASSOCIATIONS)

static const char *const config_argv[] = {"scontrol", "show", "config", NULL};
static const char *const partitions_argv[] = {"scontrol", "-a", "-o", "show", "partition", NULL};
static const char *const qos_argv[] = {"sacctmgr", "-nP", "show", "qos", sacctmgr_qos_format, NULL};
static const char *const associations_argv[] = {
    "sacctmgr", "-nP", "show", "assoc", sacctmgr_association_format, NULL};
static const char *const users_argv[] = {"sacctmgr",           "-nP", "show", "user",
                                         sacctmgr_user_format, NULL};
static const char *const quotas_argv[] = {"scontrol",        "-o", "show", "assoc_mgr",
                                          "flags=assoc,qos", NULL};

size_t policy_calls_plan(struct policy_calls *plan, unsigned parts,
                         struct call *calls[POLICY_CALLS])
{
    size_t count = 0;

    *plan = (struct policy_calls){
        .parts = parts,
        .config = slurm_call("config", config_argv, true),
        .partitions = slurm_call("partitions", partitions_argv, true),
        .qos = slurm_call("qos", qos_argv, true),
        .associations = slurm_call("associations", associations_argv, true),
        .users = slurm_call("users", users_argv, true),
        .quotas = slurm_call("quotas", quotas_argv, true),
    };
    if (parts & POLICY_PARTS)
        calls[count++] = &plan->config;
    if (parts & SNAPSHOT_PARTITIONS)
        calls[count++] = &plan->partitions;
    if (parts & SNAPSHOT_QOS)
        calls[count++] = &plan->qos;
    if (parts & SNAPSHOT_ASSOCIATIONS) {
        calls[count++] = &plan->associations;
        calls[count++] = &plan->users;
    }
    if (parts & SNAPSHOT_QUOTAS)
        calls[count++] = &plan->quotas;
    return count;
}

/* What the configuration says about the other calls' answers. */
struct slurm_settings {
    bool lacks_database;
    bool preempts_by_tier;
};

static struct slurm_settings read_config(struct arena *arena, const char *text,
                                         struct snapshot *snapshot)
{
    const char *enforced = scontrol_setting(arena, text, "AccountingStorageEnforce");
    struct policy *policy = &snapshot->policy;

    snapshot->cluster = scontrol_setting(arena, text, "ClusterName");
    snapshot->version = scontrol_setting(arena, text, "SLURM_VERSION");
    if (!snapshot->cluster)
        return (struct slurm_settings){0};
    policy->private_data = scontrol_setting(arena, text, "PrivateData");
    policy->enforced = enforced ? enforced : "none";
    policy->limits_are_ignored = !text_lists_meet(policy->enforced, "limits,safe,all");
    policy->preemption_is_off =
        !text_equal(scontrol_setting(arena, text, "PreemptType"), "preempt/qos");
    return (struct slurm_settings){
        !text_ends(scontrol_setting(arena, text, "AccountingStorageType"), "/slurmdbd"),
        text_equal(scontrol_setting(arena, text, "PreemptType"), "preempt/partition_prio")};
}

static const char *restriction(struct arena *arena, const char *line, const char *key)
{
    const char *list = scontrol_word(arena, line, key);

    return text_equal(list, "ALL") ? NULL : list;
}

static int64_t tier_of(struct arena *arena, const char *line)
{
    int64_t tier = UNKNOWN;

    slurm_count(scontrol_word(arena, line, "PriorityTier"), &tier);
    return tier;
}

/* BY_TIER says that jobs give way to those of a partition in a higher tier. */
static void read_partitions(struct arena *arena, const char *text, bool by_tier,
                            struct policy *policy)
{
    text_list lines = text_split(arena, text, '\n');
    int64_t top_tier = UNKNOWN;

    VECTOR_EACH (line, lines)
        top_tier = MAX(top_tier, tier_of(arena, *line));
    VECTOR_EACH (line, lines) {
        struct partition partition = {
            .name = scontrol_word(arena, *line, "PartitionName"),
            .state = scontrol_word(arena, *line, "State"),
            .qos = scontrol_word(arena, *line, "QoS"),
            .allowed_accounts = restriction(arena, *line, "AllowAccounts"),
            .denied_accounts = scontrol_word(arena, *line, "DenyAccounts"),
            .allowed_qos = restriction(arena, *line, "AllowQos"),
            .denied_qos = scontrol_word(arena, *line, "DenyQos"),
            .is_default = text_equal(scontrol_word(arena, *line, "Default"), "YES"),
            .time_limit_s = UNKNOWN,
            .max_nodes = UNKNOWN,
            .is_preemptible = by_tier && tier_of(arena, *line) < top_tier &&
                              !text_equal(scontrol_word(arena, *line, "PreemptMode"), "OFF"),
            .tier = known_or(tier_of(arena, *line), 0),
        };

        slurm_duration(scontrol_word(arena, *line, "MaxTime"), MINUTE_S, &partition.time_limit_s);
        slurm_count(scontrol_word(arena, *line, "MaxNodes"), &partition.max_nodes);
        partition.billing =
            slurm_parse_billing(arena, scontrol_word(arena, *line, "TRESBillingWeights"));
        if (partition.name)
            *VECTOR_PUSH(arena, policy->partitions) = partition;
    }
}

/* Where other people's jobs are hidden, only the controller can say how full a QoS is. */
static int read_qos_use(struct runner *runner, struct policy *policy, struct error *err)
{
    struct arena *arena = runner->arena;
    struct call use =
        slurm_call("qos-use", WORDS("scontrol", "-o", "show", "assoc_mgr", "flags=qos"), true);
    text_list lines;

    if (runner_run(runner, &(struct call *){&use}, 1, err) < 0)
        return -1;
    lines = text_split(arena, use.process.failure ? "" : use.process.out, '\n');
    VECTOR_EACH (line, lines) {
        VECTOR_EACH (qos, policy->qos) {
            const char *after_name = text_after(text_after(*line, "QOS="), qos->name);

            if (text_starts(after_name, "("))
                qos->group_used = scontrol_group_use(arena, *line);
        }
    }
    return 0;
}

/* Each of these returns why its part is missing, or NULL. */

static const char *read_qos(struct arena *arena, const struct policy_calls *plan,
                            struct snapshot *snapshot)
{
    struct error err;

    if (plan->qos.process.failure)
        return plan->qos.process.failure;
    if (sacctmgr_read_qos(arena, plan->qos.process.out, &snapshot->policy, &err) < 0)
        return arena_strdup(arena, err.text);
    snapshot->parts |= SNAPSHOT_QOS;
    return NULL;
}

static const char *read_associations(struct arena *arena, const struct policy_calls *plan,
                                     struct snapshot *snapshot)
{
    const struct process *associations = &plan->associations.process, *users = &plan->users.process;
    struct error err;

    if (associations->failure)
        return associations->failure;
    if (sacctmgr_read_associations(arena, associations->out, snapshot->cluster, &snapshot->policy,
                                   &err) < 0)
        return arena_strdup(arena, err.text);
    snapshot->parts |= SNAPSHOT_ASSOCIATIONS;
    if (users->failure || sacctmgr_read_users(arena, users->out, &snapshot->policy, &err) < 0)
        snapshot_note(arena, snapshot, "Default accounts are not known: %s.",
                      users->failure ? users->failure : err.text);
    return NULL;
}

static void read_accounting(struct arena *arena, const struct policy_calls *plan,
                            struct snapshot *snapshot)
{
    const char *no_qos = plan->parts & SNAPSHOT_QOS ? read_qos(arena, plan, snapshot) : NULL;
    const char *no_accounts =
        plan->parts & SNAPSHOT_ASSOCIATIONS ? read_associations(arena, plan, snapshot) : NULL;
    const char *missing = no_qos ? "QoS" : "Accounts";

    if (no_qos || no_accounts)
        snapshot_note(arena, snapshot, "%s and their limits are not known: %s.",
                      no_qos && no_accounts ? "Accounts, QoS" : missing,
                      no_qos ? no_qos : no_accounts);
}

static int read_quotas(struct policy_calls *plan, struct runner *runner, struct snapshot *snapshot,
                       struct error *err)
{
    struct policy *policy = &snapshot->policy;

    policy->quotas.failure = plan->quotas.process.failure;
    if (!policy->quotas.failure) {
        /* Only those who may see all are shown the root's record. */
        if (text_in_list(policy->private_data, "usage") &&
            !strstr(plan->quotas.process.out, " Account=root UserName= "))
            snapshot_note(runner->arena, snapshot,
                          "Slurm keeps usage private, so an account may have a budget that is not "
                          "known here.");
        slurm_parse_quotas(runner->arena, plan->quotas.process.out, &policy->quotas);
        snapshot->parts |= SNAPSHOT_QUOTAS;
    }
    if (!plan->config.process.failure)
        slurm_parse_usage_rules(runner->arena, plan->config.process.out, runner->now, policy);
    if (slurm_read_usage_factors(runner, &policy->quotas, err) < 0)
        return -1;
    return slurm_read_licences(runner, snapshot, err);
}

int policy_calls_read(struct policy_calls *plan, struct runner *runner, struct snapshot *snapshot,
                      struct error *err)
{
    struct arena *arena = runner->arena;
    struct slurm_settings settings = {0};

    if (!(plan->parts & POLICY_PARTS))
        return 0;
    if (plan->config.process.failure)
        snapshot_note(arena, snapshot, "What Slurm enforces is not known: %s.",
                      plan->config.process.failure);
    else
        settings = read_config(arena, plan->config.process.out, snapshot);
    snapshot->policy.privacy_is_unknown = !snapshot->policy.enforced;

    if (plan->partitions.process.failure) {
        snapshot_note(arena, snapshot, "The partitions' limits are not known: %s.",
                      plan->partitions.process.failure);
    } else if (plan->parts & SNAPSHOT_PARTITIONS) {
        read_partitions(arena, plan->partitions.process.out, settings.preempts_by_tier,
                        &snapshot->policy);
        snapshot->parts |= SNAPSHOT_PARTITIONS;
    }

    if (!settings.lacks_database)
        read_accounting(arena, plan, snapshot);
    else if (plan->parts & (SNAPSHOT_QOS | SNAPSHOT_ASSOCIATIONS))
        snapshot_note(arena, snapshot,
                      "This cluster has no accounting database, and so no accounts or QoS.");
    if ((plan->parts & SNAPSHOT_QUOTAS) && read_quotas(plan, runner, snapshot, err) < 0)
        return -1;
    if (snapshot->policy.qos.count && text_in_list(snapshot->policy.private_data, "jobs"))
        return read_qos_use(runner, &snapshot->policy, err);
    return 0;
}

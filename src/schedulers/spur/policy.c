#include "schedulers/spur/policy.h"

#include "base/text.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/values.h"
#include "schedulers/spur/accounts_table.h"
#include "schedulers/spur/spur.h"

#include <string.h>

enum { FIRST_WITH_PIPES = 10, FIRST_WITH_ASSOC_MGR = 11 };

struct row {
    struct arena *arena;
    const struct accounts_table *table;
    const char *const *cells;
    bool invalid;
};

static const char *cell(const struct row *row, const char *headings)
{
    return accounts_table_cell(row->table, row->cells, headings);
}

static int64_t count_in(struct row *row, const char *headings)
{
    int64_t count = UNKNOWN;

    row->invalid |= slurm_count(cell(row, headings), &count) < 0;
    return count;
}

static int64_t wall_time_in(struct row *row)
{
    int64_t seconds = UNKNOWN;

    row->invalid |= slurm_duration(cell(row, "MaxWall"), MINUTE_S, &seconds) < 0;
    return seconds;
}

static struct allowance caps_in(struct row *row, const char *heading)
{
    struct allowance caps = ALLOWANCE_NONE;

    row->invalid |= sacctmgr_parse_caps(row->arena, cell(row, heading), &caps) < 0;
    return caps;
}

static void add_qos(struct row *row, struct policy *policy)
{
    struct qos *qos = VECTOR_PUSH(row->arena, policy->qos);

    qos->name = cell(row, "Name");
    qos->preempt_mode = cell(row, "PreemptMode,Preempt");
    qos->flags = cell(row, "Flags");
    row->invalid |=
        cell(row, "Priority,Prio") && integer_parse(cell(row, "Priority,Prio"), &qos->priority) < 0;
    qos->time_limit_s = wall_time_in(row);
    qos->group = caps_in(row, "GrpTRES");
    qos->per_job = caps_in(row, "MaxTRES");
    qos->per_user = caps_in(row, "MaxTRESPU");
    qos->per_user.jobs = count_in(row, "MaxJobsPU");
    qos->per_user.submitted = count_in(row, "MaxSubmitPU");
    qos->per_account = qos->group_used = ALLOWANCE_NONE;
}

/* A row of the accounts, or of the users. */
static void add_association(struct row *row, struct policy *policy)
{
    struct association *association = VECTOR_PUSH(row->arena, policy->associations);

    association->account = cell(row, "Account");
    association->user = cell(row, "User");
    association->parent = cell(row, "Parent");
    association->qos = cell(row, "QOS");
    association->default_qos = cell(row, "Def QOS");
    association->is_default =
        association->user && text_equal(association->account, cell(row, "Default Acct"));
    association->time_limit_s = wall_time_in(row);
    association->group = caps_in(row, "GrpTRES");
    association->group.submitted = count_in(row, "GrpSubmit");
    association->per_job = caps_in(row, "MaxTRES");
    association->per_user = ALLOWANCE_NONE;
    association->per_user.jobs = count_in(row, "MaxJobs");
    association->per_user.submitted = count_in(row, "MaxSubmit");
    row->invalid |= !association->account;
}

/* Returns why it could not be read, or NULL. */
static const char *read_table(struct arena *arena, const struct call *call, const char *key_heading,
                              void (*add)(struct row *, struct policy *), struct policy *policy)
{
    struct accounts_table table;
    struct error err;

    if (call->process.failure)
        return call->process.failure;
    if (accounts_table_read(arena, call->process.out, &table, &err) < 0)
        return arena_printf(arena, "spur accounts: %s", err.text);
    if (!text_equal(table.headings.items[0], key_heading))
        return "spur accounts printed another table than the one asked for";
    VECTOR_EACH (cells, table.rows) {
        struct row row = {arena, &table, *cells, false};

        add(&row, policy);
        if (row.invalid)
            return arena_printf(arena, "the limits of '%.80s' cannot be read", **cells);
    }
    return NULL;
}

/* The accounts' records, which follow, have lines of the same shape as those of a QoS. */
static void read_qos_use(struct arena *arena, char *text, struct policy *policy)
{
    struct qos *qos = NULL;

    for (char *line; (line = strsep(&text, "\n")) && text;) {
        if (text_starts(line, "Association Records"))
            return;
        if (text_starts(line, "QOS="))
            qos = (struct qos *)policy_qos(policy, scontrol_word(arena, line, "QOS"));
        if (!qos || !text_starts(line, "   GrpJobs="))
            continue;
        qos->group_used = scontrol_group_use(arena, line);
        /* A resource with neither a cap nor any use is left out. */
        qos->group_used.nodes = known_or(qos->group_used.nodes, 0);
        qos->group_used.gpus = known_or(qos->group_used.gpus, 0);
    }
}

/* sinfo has a row for each partition and state: "gpu*  up  infinite  3  alloc  gpu-[01-02,04]". */
static void read_partitions(struct arena *arena, char *text, struct policy *policy)
{
    enum { NAME, STATE, TIME_LIMIT, FIELDS };

    for (char *line; (line = strsep(&text, "\n"));) {
        text_list words = text_split(arena, line, ' ');
        struct partition partition = {.time_limit_s = UNKNOWN, .max_nodes = UNKNOWN};

        if (words.count < FIELDS || text_equal(words.items[NAME], "PARTITION"))
            continue;
        partition.name = arena_strndup(arena, words.items[NAME], strcspn(words.items[NAME], "*"));
        partition.is_default = text_ends(words.items[NAME], "*");
        partition.state = text_upper(arena, words.items[STATE]);
        slurm_duration(words.items[TIME_LIMIT], MINUTE_S, &partition.time_limit_s);
        if (!policy_partition(policy, partition.name))
            *VECTOR_PUSH(arena, policy->partitions) = partition;
    }
}

/* Takes back what was read of a part that turned out to be damaged. */
static void settle(struct arena *arena, struct snapshot *snapshot, unsigned part,
                   const char *subject, const char *problem)
{
    if (!problem) {
        snapshot->parts |= part;
        return;
    }
    snapshot_note(arena, snapshot, "%s are not known: %s.", subject, problem);
    if (part == SNAPSHOT_QOS)
        snapshot->policy.qos.count = 0;
    if (part == SNAPSHOT_ASSOCIATIONS)
        snapshot->policy.associations.count = 0;
}

int spur_read_policy(struct runner *runner, unsigned parts, int64_t release,
                     struct snapshot *snapshot, struct error *err)
{
    struct arena *arena = runner->arena;
    const char *piped = release >= FIRST_WITH_PIPES ? "-P" : NULL, *problem;
    struct call partitions = spur_call(arena, "partitions", WORDS("sinfo"), true);
    struct call qos = spur_call(arena, "qos", WORDS("accounts", "show", "qos", piped), true);
    struct call accounts =
        spur_call(arena, "accounts", WORDS("accounts", "show", "account", piped), true);
    struct call users = spur_call(arena, "users", WORDS("accounts", "show", "user"), true);
    struct call use = spur_call(arena, "qos-use", WORDS("scontrol", "show", "assoc_mgr"), true);
    struct call *const calls[] = {&partitions, &qos, &accounts, &users, &use};
    struct policy *policy = &snapshot->policy;
    bool asks_use = release >= FIRST_WITH_ASSOC_MGR;

    if (!(parts & (SNAPSHOT_PARTITIONS | SNAPSHOT_QOS | SNAPSHOT_ASSOCIATIONS)))
        return 0;
    if (runner_run(runner, calls, ARRAY_LEN(calls) - !asks_use, err) < 0)
        return -1;
    policy->zero_caps_are_ignored = true;
    if (!partitions.process.failure)
        read_partitions(arena, partitions.process.out, policy);
    settle(arena, snapshot, SNAPSHOT_PARTITIONS, "The partitions' limits",
           partitions.process.failure);

    if (!qos.process.failure && !strstr(qos.process.out, "GrpTRES"))
        snapshot_note(arena, snapshot,
                      "This release of Spur does not show the caps of a QoS on "
                      "nodes and GPUs.");
    settle(arena, snapshot, SNAPSHOT_QOS, "QoS and their limits",
           read_table(arena, &qos, "Name", add_qos, policy));
    if (asks_use && !use.process.failure)
        read_qos_use(arena, use.process.out, policy);

    problem = read_table(arena, &accounts, "Account", add_association, policy);
    settle(arena, snapshot, SNAPSHOT_ASSOCIATIONS, "Accounts and their limits",
           problem ? problem : read_table(arena, &users, "User", add_association, policy));
    return 0;
}

#include "schedulers/pseudonyms.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <string.h>

/* The first row that has the field, and whose labels are NULL or have the call's, counts. */
static const struct {
    const char *labels;
    enum field_kind kind;
    const char *fields;
} rules[] = {
    {"qos", FIELD_QOS, "Name"},
    {"slots,schedds", FIELD_PLAIN, "Name"},
    {"pools", FIELD_MIXED, "name"},
    {"sinfo,nodes", FIELD_TEXT, "Reason"},
    {NULL, FIELD_JOB_NAME, "Name,name,JobName,JobBatchName,Cmd"},
    {NULL, FIELD_TEXT, "HoldReason,DrainReason,Comment,WorkDir,Command,SubmitLine,StdOut,StdErr"},
    {NULL, FIELD_USER, "User,Users,UserName,UserId,username,Owner,RemoteOwner"},
    {NULL, FIELD_ACCOUNT,
     "Account,Accounts,AllowAccounts,DenyAccounts,Parent,ParentName,DefaultAccount,Default Acct,"
     "AcctGroup"},
    {NULL, FIELD_QOS, "QOS,QoS,AllowQos,DenyQos,DefaultQOS,Def QOS"},
    {NULL, FIELD_RESERVATION, "Reservation,ReservationName,ActiveReservation"},
    {NULL, FIELD_CLUSTER, "Cluster,ClusterName,clusterName,CollectorHost"},
    {NULL, FIELD_GROUP_AND_USER, "AccountingGroup"},
    {NULL, FIELD_MIXED,
     "Partition,Partitions,PartitionName,resourcePool,resourcePools,Reason,Preempt,Requirements,"
     "RequireGPUs,LastRejMatchReason,error"},
    /* Slurm and Spur: jobs, nodes, limits and settings. */
    {NULL, FIELD_PLAIN,
     "JobID,JobId,JobArrayID,ArrayJobId,ArrayTaskId,HetJobID,HetJobOffset,State,JobState,BatchFlag,"
     "OverSubscribe,Exclusive,NumNodes,NumCPUs,NumTasks,CPUs/Task,NodeList,Nodes,ReqNodes,"
     "ReqNodeList,tres-alloc,tres-per-job,tres-per-node,tres-per-task,tres-per-socket,TresPerJob,"
     "TresPerNode,TresPerTask,ReqGPUs,ReqTRES,AllocTRES,JOB_GRES,GRES,SubmitTime,StartTime,EndTime,"
     "RunTime,TimeLimit,Priority,PriorityLong,Prio,Dependency,Feature,Features,ExitCode"},
    {NULL, FIELD_PLAIN,
     "NodeName,Available,StateComplete,CPUsState,Memory,AllocMem,RealMemory,Gres,GresUsed,CPUTot,"
     "CPUAlloc,CpuLoad"},
    {NULL, FIELD_PLAIN,
     "Default,Flags,PreemptMode,MaxNodes,MaxTime,MaxWall,MaxTRES,MaxJobs,MaxSubmit,GrpTRES,GrpJobs,"
     "GrpSubmit,GrpSubmitJobs,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA"},
    {NULL, FIELD_PLAIN,
     "SLURM_VERSION,AccountingStorageEnforce,AccountingStorageTRES,AccountingStorageType,"
     "AcctGatherEnergyType,JobAcctGatherType,MaxArraySize,PreemptType,PriorityType,PrivateData,"
     "SchedulerType,SelectType,SelectTypeParameters"},
    /* HTCondor and Determined, whose numbers are all kept. */
    {NULL, FIELD_PLAIN,
     "Machine,SlotType,Activity,AssignedGPUs,Id,GlobalJobId,RemoteHost,RemoteHosts,CondorVersion,"
     "RequestCpus,RequestMemory,RequestGPUs"},
    {NULL, FIELD_PLAIN,
     "id,jobId,entityId,taskId,type,state,slotType,brand,submissionTime,registeredTime,version"},
};

enum field_kind field_kind_of(const char *label, const char *field)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
        if ((!rules[i].labels || text_in_list(rules[i].labels, label)) &&
            text_in_list(rules[i].fields, field))
            return rules[i].kind;
    }
    return text_ends(field, "DeviceName") ? FIELD_PLAIN : FIELD_SECRET;
}

static const char *one_name(struct pseudonyms *pseudonyms, enum field_kind kind, const char *name)
{
    static const char *const stems[FIELD_KINDS] = {
        [FIELD_USER] = "user",       [FIELD_ACCOUNT] = "account",
        [FIELD_QOS] = "qos",         [FIELD_RESERVATION] = "reservation",
        [FIELD_CLUSTER] = "cluster", [FIELD_JOB_NAME] = "job",
    };
    struct map *map = kind == FIELD_JOB_NAME ? &pseudonyms->job_names : &pseudonyms->names;
    void **place;

    if (!slurm_text(name) || text_in_list("root,normal,ALL", name))
        return name;
    place = map_place(pseudonyms->arena, map, name);
    if (!*place)
        *place = arena_printf(pseudonyms->arena, "%s%d", stems[kind], ++pseudonyms->counts[kind]);
    return *place;
}

/* An item may be "-bob", "bob(1002)" or "bob@domain". */
static const char *names_in(struct pseudonyms *pseudonyms, enum field_kind kind, const char *list)
{
    struct arena *arena = pseudonyms->arena;
    text_list items = text_split(arena, list, ',');

    VECTOR_EACH (item, items) {
        int signs = (int)strspn(*item, "+-");
        const char *name = *item + signs, *rest = *name ? name + 1 + strcspn(name + 1, "(@") : name;

        *item = arena_printf(
            arena, "%.*s%s%s", signs, *item,
            one_name(pseudonyms, kind, arena_strndup(arena, name, (size_t)(rest - name))),
            *rest == '(' ? "(0)" : "");
    }
    return text_join(arena, &items, ",");
}

/* Both parts may hold dots, so the user is the longest end that is known as a name. */
static const char *group_and_user(struct pseudonyms *pseudonyms, const char *value)
{
    char *group = arena_strndup(pseudonyms->arena, value, strcspn(value, "@"));
    char *dot = map_get(&pseudonyms->names, group) ? NULL : strchr(group, '.');

    while (dot && !map_get(&pseudonyms->names, dot + 1) && strchr(dot + 1, '.'))
        dot = strchr(dot + 1, '.');
    if (!dot)
        return one_name(pseudonyms, FIELD_USER, group);
    *dot = '\0';
    return arena_printf(pseudonyms->arena, "%s.%s", one_name(pseudonyms, FIELD_ACCOUNT, group),
                        one_name(pseudonyms, FIELD_USER, dot + 1));
}

static bool is_in_word(const char *c)
{
    return isalnum((unsigned char)*c) || (*c & 0x80) ||
           (*c && strchr("._-", *c) && isalnum((unsigned char)c[1]));
}

static const char *without_known_names(struct pseudonyms *pseudonyms, const char *text)
{
    struct buffer out = {0};

    while (*text) {
        size_t length = 0;
        const char *word, *pseudonym;

        while (is_in_word(text + length))
            length++;
        word = arena_strndup(pseudonyms->arena, text, length ? length : 1);
        pseudonym = map_get(&pseudonyms->names, word);
        buffer_add_text(&out, pseudonym ? pseudonym : word);
        text += strlen(word);
    }
    return buffer_finish(&out, pseudonyms->arena);
}

const char *pseudonym_of(struct pseudonyms *pseudonyms, enum field_kind kind, const char *value)
{
    switch (kind) {
    case FIELD_SECRET:
        return "";
    case FIELD_PLAIN:
        return value;
    case FIELD_MIXED:
        return without_known_names(pseudonyms, value);
    case FIELD_TEXT:
        return slurm_text(value) ? "withheld" : value;
    case FIELD_GROUP_AND_USER:
        return group_and_user(pseudonyms, value);
    case FIELD_JOB_NAME:
        return one_name(pseudonyms, kind, value);
    default:
        return names_in(pseudonyms, kind, value);
    }
}

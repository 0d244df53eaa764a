#include "schedulers/slurm/anonymize.h"

#include "base/text.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/values.h"

const struct field_rule slurm_field_rules[] = {
    {"qos", FIELD_QOS, "Name"},
    {"sinfo,nodes", FIELD_TEXT, "Reason"},
    {NULL, FIELD_JOB_NAME, "Name,JobName"},
    {NULL, FIELD_TEXT, "Comment,WorkDir,Command,SubmitLine,StdOut,StdErr"},
    {NULL, FIELD_USER, "User,Users,UserName,UserId,Owner"},
    {NULL, FIELD_ACCOUNT,
     "Account,Accounts,AllowAccounts,DenyAccounts,Parent,ParentName,DefaultAccount,Default Acct"},
    {NULL, FIELD_QOS, "QOS,QoS,AllowQos,DenyQos,DefaultQOS,Def QOS"},
    {NULL, FIELD_RESERVATION, "Reservation,ReservationName,ActiveReservation"},
    {NULL, FIELD_CLUSTER, "Cluster,ClusterName"},
    {NULL, FIELD_MIXED, "Partition,Partitions,PartitionName,Reason,Preempt"},
    {NULL, FIELD_PLAIN,
     "JobID,JobId,JobArrayID,ArrayJobId,ArrayTaskId,HetJobID,HetJobOffset,State,JobState,BatchFlag,"
     "OverSubscribe,Exclusive,SchedNodes,SchedNodeList,NumNodes,NumCPUs,NumTasks,CPUs/"
     "Task,NodeList,Nodes,ReqNodes,ReqNodeList,tres-alloc,tres-per-job,tres-per-node,tres-per-task,"
     "tres-per-socket,TresPerJob,TresPerNode,TresPerTask,ReqGPUs,ReqTRES,AllocTRES,JOB_GRES,GRES,"
     "SubmitTime,StartTime,EndTime,RunTime,TimeLimit,Priority,PriorityLong,Prio,Dependency,Feature,"
     "Features,ExitCode"},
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
    {NULL, FIELD_PLAIN,
     "GrpTRESMins,GrpTRESRunMins,GrpWall,MaxTRESPN,MaxTRESMinsPJ,TRESBillingWeights,PriorityFlags,"
     "PriorityDecayHalfLife,PriorityUsageResetPeriod"},
    {0},
};

/* squeue and sinfo, under a FORMAT such as "JobID:\x1f,Name:\x1e". */
static void rewrite_records(struct rewrite *rewrite, const char *format)
{
    text_list fields = text_split(rewrite->arena, format, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count);
    struct records records = {
        "", fields.items, fields.count, rewrite->text, rewrite->text + rewrite->call->length, 0};
    struct error ignored;
    int more;

    VECTOR_EACH (field, fields)
        *field = arena_strndup(rewrite->arena, *field, strcspn(*field, ":"));
    while ((more = records_next(&records, values, &ignored)) > 0)
        rewrite_put_row(rewrite, &fields, (const char *const *)values, SLURM_FIELD_END,
                        (const char[]){SLURM_RECORD_END, '\n', '\0'});
    if (more < 0)
        rewrite_put_damage(rewrite);
}

/* sacctmgr -nP, with the comma list NAMES as its format. */
static void rewrite_piped(struct rewrite *rewrite, const char *names)
{
    text_list fields = text_split(rewrite->arena, names, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count);

    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        if (!*line)
            continue;
        if (!rewrite->text || text_cut(line, '|', values, fields.count) != fields.count)
            rewrite_put_damage(rewrite);
        else
            rewrite_put_row(rewrite, &fields, (const char *const *)values, '|', "\n");
    }
}

static void rewrite_settings(struct rewrite *rewrite)
{
    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        char *value = line, *key = text_trim(strsep(&value, "="));

        if (!value || field_kind_of(rewrite, key) == FIELD_SECRET)
            continue;
        buffer_printf(&rewrite->out, "%s = ", key);
        rewrite_put_field(rewrite, key, text_trim(value));
        buffer_add_char(&rewrite->out, '\n');
    }
}

/* Free text takes the rest of its line, and a job's reason all up to the next key. */
static size_t value_length(const char *key, enum field_kind kind, const char *value)
{
    const char *end = text_equal(key, "Reason") ? strstr(value, " Dependency=") : NULL;

    if (kind == FIELD_TEXT || kind == FIELD_JOB_NAME || (text_equal(key, "Reason") && !end))
        return strlen(value);
    return end ? (size_t)(end - value) : strcspn(value, " ");
}

static void rewrite_pairs(struct rewrite *rewrite, const char *line)
{
    const char *gap = arena_strndup(rewrite->arena, line, strspn(line, " "));
    size_t before = rewrite->out.length;

    for (const char *at = line; *(at += strspn(at, " "));) {
        const char *key = arena_strndup(rewrite->arena, at, strcspn(at, "= "));
        enum field_kind kind = field_kind_of(rewrite, key);
        size_t length;

        at += strlen(key);
        if (*at != '=')
            continue;
        length = value_length(key, kind, ++at);
        if (kind != FIELD_SECRET) {
            buffer_printf(&rewrite->out, "%s%s=", gap, key);
            rewrite_put_field(rewrite, key, arena_strndup(rewrite->arena, at, length));
            gap = " ";
        }
        at += length;
    }
    if (rewrite->out.length > before)
        buffer_add_char(&rewrite->out, '\n');
}

/* scontrol show. A line that neither starts a record nor is indented is a part of free text. */
void slurm_rewrite_show(struct rewrite *rewrite)
{
    static const char first_keys[] =
        "JobId,NodeName,PartitionName,ReservationName,QOS,Account,ClusterName";

    for (char *line; (line = strsep(&rewrite->text, "\n")) && (rewrite->text || *line);) {
        if (!*line || text_in_list("QOS Records,Association Records", line))
            buffer_printf(&rewrite->out, "%s\n", line);
        else if (text_starts(line, "   ") ||
                 text_in_list(first_keys, arena_strndup(rewrite->arena, line, strcspn(line, "="))))
            rewrite_pairs(rewrite, line);
    }
}

static void rewrite_output(struct rewrite *rewrite)
{
    const char *const *last = rewrite->call->argv;

    while (last[1])
        last++;
    if (strchr(*last, SLURM_RECORD_END))
        rewrite_records(rewrite, *last);
    else if (text_starts(*last, "format="))
        rewrite_piped(rewrite, text_after(*last, "format="));
    else if (text_equal(*last, "config"))
        rewrite_settings(rewrite);
    else
        slurm_rewrite_show(rewrite);
}

const struct anonymizer slurm_anonymizer = {rewrite_output, slurm_field_rules, "normal,ALL",
                                            slurm_text};

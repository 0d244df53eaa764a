#include "schedulers/slurm/sacctmgr.h"

#include "base/map.h"
#include "base/text.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <string.h>

/* An allowance takes three fields in a row: resources, running jobs and submitted jobs. */
enum { ALLOWANCE_FIELDS = 3 };

const char sacctmgr_qos_format[] =
    "format=Name,Priority,Preempt,PreemptMode,Flags,MaxWall,MaxTRES,GrpTRES,GrpJobs,GrpSubmit,"
    "MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA";

enum {
    QOS_NAME,
    QOS_PRIORITY,
    QOS_PREEMPTS,
    QOS_PREEMPT_MODE,
    QOS_FLAGS,
    QOS_TIME_LIMIT,
    QOS_PER_JOB,
    QOS_GROUP,
    QOS_PER_USER = QOS_GROUP + ALLOWANCE_FIELDS,
    QOS_PER_ACCOUNT = QOS_PER_USER + ALLOWANCE_FIELDS,
    QOS_FIELDS = QOS_PER_ACCOUNT + ALLOWANCE_FIELDS,
};

const char sacctmgr_association_format[] =
    "format=Cluster,Account,User,Partition,ParentName,QOS,DefaultQOS,MaxWall,MaxTRES,MaxJobs,"
    "MaxSubmit,GrpTRES,GrpJobs,GrpSubmit";

enum {
    ASSOCIATION_CLUSTER,
    ASSOCIATION_ACCOUNT,
    ASSOCIATION_USER,
    ASSOCIATION_PARTITION,
    ASSOCIATION_PARENT,
    ASSOCIATION_QOS,
    ASSOCIATION_DEFAULT_QOS,
    ASSOCIATION_TIME_LIMIT,
    ASSOCIATION_PER_JOB,
    ASSOCIATION_JOBS,
    ASSOCIATION_SUBMITTED,
    ASSOCIATION_GROUP,
    ASSOCIATION_FIELDS = ASSOCIATION_GROUP + ALLOWANCE_FIELDS,
};

const char sacctmgr_user_format[] = "format=User,DefaultAccount";

enum { USER_NAME, USER_DEFAULT_ACCOUNT, USER_FIELDS };

struct rows {
    const char *subject; /* for messages */
    char *rest;
    size_t field_count;
    size_t number;
};

/* Returns 1, 0 at the end, or -1. A row without its line break has been cut off. */
static int next_row(struct rows *rows, char **fields, struct error *err)
{
    char *line;

    rows->rest += strspn(rows->rest, "\n");
    if (!*rows->rest)
        return 0;
    line = strsep(&rows->rest, "\n");
    rows->number++;
    if (!rows->rest || text_cut(line, '|', fields, rows->field_count) != rows->field_count)
        return error_set(err, "sacctmgr's %s %zu is cut off or not what was asked for",
                         rows->subject, rows->number);
    return 1;
}

static int invalid_row(const struct rows *rows, const char *name, struct error *err)
{
    return error_set(err, "sacctmgr's %s '%.80s' has a limit that cannot be read", rows->subject,
                     name);
}

/* Names are free text, so only an empty field is unknown: a QoS may well be called "none". */
static const char *name_in(const char *field)
{
    return *field ? field : NULL;
}

int sacctmgr_parse_caps(struct arena *arena, const char *text, struct allowance *caps)
{
    text_list items = text_split(arena, text, ',');
    struct tres tres;

    if (tres_parse(arena, text, &tres) < 0)
        return -1;
    /* A list of resources leaves out a type of which it has none, but a cap of 0 is a cap. */
    VECTOR_EACH (item, items) {
        const char *type = text_after(*item, "gres/gpu:");

        if (type && text_ends(type, "=0"))
            *VECTOR_PUSH(arena, tres.gpu_types) =
                (struct gpu_count){arena_strndup(arena, type, strcspn(type, "=")), 0};
    }
    caps->nodes = tres.nodes;
    caps->cpus = tres.cpus;
    caps->mem_bytes = tres.mem_bytes;
    caps->gpus = tres.gpus;
    caps->gpu_types = tres.gpu_types;
    return 0;
}

static int read_allowance(struct arena *arena, char *const *fields, struct allowance *caps)
{
    if (sacctmgr_parse_caps(arena, fields[0], caps) < 0 || slurm_count(fields[1], &caps->jobs) < 0)
        return -1;
    return slurm_count(fields[2], &caps->submitted);
}

static int read_qos(struct arena *arena, char *const *fields, struct qos *qos)
{
    *qos = (struct qos){
        .name = fields[QOS_NAME],
        .preempts = name_in(fields[QOS_PREEMPTS]),
        .preempt_mode = name_in(fields[QOS_PREEMPT_MODE]),
        .flags = name_in(fields[QOS_FLAGS]),
        .per_job = ALLOWANCE_NONE,
        .group_used = ALLOWANCE_NONE,
    };
    if (slurm_count(fields[QOS_PRIORITY], &qos->priority) < 0 ||
        slurm_duration(fields[QOS_TIME_LIMIT], MINUTE_S, &qos->time_limit_s) < 0 ||
        sacctmgr_parse_caps(arena, fields[QOS_PER_JOB], &qos->per_job) < 0 ||
        read_allowance(arena, fields + QOS_GROUP, &qos->group) < 0 ||
        read_allowance(arena, fields + QOS_PER_USER, &qos->per_user) < 0)
        return -1;
    return read_allowance(arena, fields + QOS_PER_ACCOUNT, &qos->per_account);
}

int sacctmgr_read_qos(struct arena *arena, char *text, struct policy *policy, struct error *err)
{
    struct rows rows = {"QoS", text, QOS_FIELDS, 0};
    struct policy read = {0};
    char *fields[QOS_FIELDS];
    int more;

    while ((more = next_row(&rows, fields, err)) > 0) {
        if (read_qos(arena, fields, VECTOR_PUSH(arena, read.qos)) < 0)
            return invalid_row(&rows, fields[QOS_NAME], err);
    }
    if (more == 0)
        policy->qos = read.qos;
    return more;
}

static int read_association(struct arena *arena, char *const *fields, struct association *read)
{
    *read = (struct association){
        .account = fields[ASSOCIATION_ACCOUNT],
        .user = name_in(fields[ASSOCIATION_USER]),
        .partition = name_in(fields[ASSOCIATION_PARTITION]),
        .parent = name_in(fields[ASSOCIATION_PARENT]),
        .qos = name_in(fields[ASSOCIATION_QOS]),
        .default_qos = name_in(fields[ASSOCIATION_DEFAULT_QOS]),
        .per_user = ALLOWANCE_NONE,
        .per_job = ALLOWANCE_NONE,
    };
    if (slurm_duration(fields[ASSOCIATION_TIME_LIMIT], MINUTE_S, &read->time_limit_s) < 0 ||
        sacctmgr_parse_caps(arena, fields[ASSOCIATION_PER_JOB], &read->per_job) < 0 ||
        slurm_count(fields[ASSOCIATION_JOBS], &read->per_user.jobs) < 0 ||
        slurm_count(fields[ASSOCIATION_SUBMITTED], &read->per_user.submitted) < 0)
        return -1;
    return read_allowance(arena, fields + ASSOCIATION_GROUP, &read->group);
}

int sacctmgr_read_associations(struct arena *arena, char *text, const char *cluster,
                               struct policy *policy, struct error *err)
{
    struct rows rows = {"association", text, ASSOCIATION_FIELDS, 0};
    struct policy read = {0};
    char *fields[ASSOCIATION_FIELDS];
    int more;

    while ((more = next_row(&rows, fields, err)) > 0) {
        if (cluster && strcasecmp(fields[ASSOCIATION_CLUSTER], cluster) != 0)
            continue;
        if (read_association(arena, fields, VECTOR_PUSH(arena, read.associations)) < 0)
            return invalid_row(&rows, fields[ASSOCIATION_ACCOUNT], err);
    }
    if (more == 0)
        policy->associations = read.associations;
    return more;
}

int sacctmgr_read_users(struct arena *arena, char *text, struct policy *policy, struct error *err)
{
    struct rows rows = {"user", text, USER_FIELDS, 0};
    struct map default_accounts = {0};
    char *fields[USER_FIELDS];
    int more;

    while ((more = next_row(&rows, fields, err)) > 0)
        *map_place(arena, &default_accounts, fields[USER_NAME]) = fields[USER_DEFAULT_ACCOUNT];
    if (more < 0)
        return -1;
    VECTOR_EACH (association, policy->associations)
        association->is_default =
            text_equal(map_get(&default_accounts, association->user), association->account);
    return 0;
}

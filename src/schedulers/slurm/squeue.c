#include "schedulers/slurm/squeue.h"

#include "base/text.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <string.h>
#include <sys/param.h>

#define FIELDS(X)                    \
    X(RAW_ID, "JobID")               \
    X(ID, "JobArrayID")              \
    X(HET_ID, "HetJobID")            \
    X(HET_OFFSET, "HetJobOffset")    \
    X(USER, "UserName")              \
    X(ACCOUNT, "Account")            \
    X(QOS, "QOS")                    \
    X(PARTITION, "Partition")        \
    X(STATE, "State")                \
    X(REASON, "Reason")              \
    X(BATCH, "BatchFlag")            \
    X(SHARING, "OverSubscribe")      \
    X(NODES, "NumNodes")             \
    X(CPUS, "NumCPUs")               \
    X(TASKS, "NumTasks")             \
    X(NODE_LIST, "NodeList")         \
    X(TRES, "tres-alloc")            \
    X(PER_JOB, "tres-per-job")       \
    X(PER_NODE, "tres-per-node")     \
    X(PER_TASK, "tres-per-task")     \
    X(PER_SOCKET, "tres-per-socket") \
    X(SUBMIT, "SubmitTime")          \
    X(START, "StartTime")            \
    X(END, "EndTime")                \
    X(TIME_LIMIT, "TimeLimit")       \
    X(PRIORITY, "PriorityLong")      \
    X(RESERVATION, "Reservation")    \
    X(DEPENDENCY, "Dependency")      \
    X(FEATURES, "Feature")           \
    X(REQUIRED_NODES, "ReqNodes")    \
    X(NAME, "Name")                  \
    X(EXCLUSIVE, "Exclusive")        \
    X(PLANNED_NODES, "SchedNodes")

#define AS_CONSTANT(constant, name) constant,
#define AS_NAME(constant, name) name,
enum field { FIELDS(AS_CONSTANT) FIELD_COUNT, ALL_VALID = FIELD_COUNT };
static const char *const field_names[] = {FIELDS(AS_NAME)};

const char *squeue_format(struct arena *arena)
{
    return records_format(arena, field_names, FIELD_COUNT);
}

/* Each reader of fields returns the first that is not valid. */

static enum field read_identity(struct arena *arena, char *const *fields, struct job *job)
{
    int64_t number;

    if (integer_parse(fields[RAW_ID], &number) < 0)
        return RAW_ID;
    if (!*fields[ID] || job_id_tasks(fields[ID], &job->tasks) < 0)
        return ID;
    job->source_id = fields[RAW_ID];
    job->id = fields[ID];
    if (slurm_text(fields[HET_ID]) && slurm_text(fields[HET_OFFSET]))
        job->id = arena_printf(arena, "%s+%s", fields[HET_ID], fields[HET_OFFSET]);
    job->user = *fields[USER] ? fields[USER] : NULL;
    job->name = separators_restore(fields[NAME]);
    job->account = slurm_text(fields[ACCOUNT]);
    job->qos = slurm_text(fields[QOS]);
    job->partition = slurm_text(fields[PARTITION]);
    job->kind = text_equal(fields[BATCH], "0") ? "interactive" : "batch";
    job_set_state(job, fields[STATE]);
    job->reason = slurm_text(fields[REASON]);
    job->node_list = slurm_text(fields[NODE_LIST]);
    job->reservation = slurm_text(fields[RESERVATION]);
    job->dependency = slurm_text(fields[DEPENDENCY]);
    job->constraints = slurm_text(fields[FEATURES]);
    job->required_nodes = slurm_text(fields[REQUIRED_NODES]);
    job->planned_nodes = slurm_text(fields[PLANNED_NODES]);
    job->exclusive = slurm_is_exclusive(fields[EXCLUSIVE], fields[SHARING]);
    return ALL_VALID;
}

static enum field read_times(char *const *fields, struct job *job)
{
    if (slurm_time(fields[SUBMIT], &job->submit_time) < 0)
        return SUBMIT;
    if (slurm_time(fields[START], &job->start_time) < 0)
        return START;
    if (slurm_time(fields[END], &job->end_time) < 0)
        return END;
    if (slurm_duration(fields[TIME_LIMIT], MINUTE_S, &job->time_limit_s) < 0)
        return TIME_LIMIT;
    return slurm_count(fields[PRIORITY], &job->priority) < 0 ? PRIORITY : ALL_VALID;
}

/* What --gpus, --gres, --gpus-per-task or --gpus-per-socket add up to, at the least. */
static enum field read_request(struct arena *arena, char *const *fields, struct job *job,
                               struct gres *request)
{
    static const char *const units[] = {"job", "node", "task", "socket"};
    int64_t nodes = known_or(job->nodes, 1);

    if (slurm_count(fields[TASKS], &job->processes) < 0)
        return TASKS;
    const int64_t times[] = {1, nodes, MAX(job->processes, 1), nodes};

    *request = (struct gres){0};
    job->gpus_per = units[0];
    for (enum field field = PER_JOB; field <= PER_SOCKET; field++) {
        struct gres gres;

        if (gres_parse(arena, fields[field], &gres) < 0 || times[field - PER_JOB] > INT32_MAX)
            return field;
        request->shards = MAX(request->shards, gres.shards * times[field - PER_JOB]);
        if (request->gpus.count || !gres.gpus.count)
            continue;
        job->gpus_per = units[field - PER_JOB];
        job->gpus_each = gpu_set_total(&gres.gpus);
        request->gpus = gres.gpus;
        VECTOR_EACH (entry, request->gpus)
            entry->count *= times[field - PER_JOB];
    }
    return ALL_VALID;
}

static enum field read_resources(struct arena *arena, char *const *fields, struct job *job,
                                 bool *totals_tracked)
{
    struct gres request;
    struct tres tres;
    enum field invalid;

    if (slurm_count(fields[NODES], &job->nodes) < 0)
        return NODES;
    if (slurm_count(fields[CPUS], &job->cpus) < 0)
        return CPUS;
    if (tres_parse(arena, fields[TRES], &tres) < 0)
        return TRES;
    invalid = read_request(arena, fields, job, &request);
    if (invalid != ALL_VALID)
        return invalid;
    *totals_tracked |= known(tres.gpus);
    job->mem_bytes = slurm_job_memory(tres.mem_bytes, job->nodes);
    job->shards = known_or(tres.shards, request.shards);
    if (text_equal(job->state, "SUSPENDED"))
        job->cpus = 0; /* it keeps its GPUs and memory, but its cores go to others */

    /* The request names types that the accounting does not track, but an exclusive job may hold
     * more than it asked for. */
    VECTOR_EACH (entry, request.gpus) {
        if (entry->type && !gpu_set_count(&tres.gpu_types, entry->type) &&
            (!known(tres.gpus) || gpu_set_total(&tres.gpu_types) + entry->count <= tres.gpus))
            gpu_set_add(arena, &tres.gpu_types, entry->type, entry->count);
    }
    job_set_gpus(arena, job, known_or(tres.gpus, gpu_set_total(&request.gpus)), tres.gpu_types);
    return ALL_VALID;
}

int squeue_read(struct arena *arena, char *text, size_t length, struct snapshot *snapshot,
                bool *totals_tracked, struct error *err)
{
    struct records records = {"squeue", field_names,   FIELD_COUNT,
                              text,     text + length, .later_fields = FIELD_COUNT - EXCLUSIVE};
    char *fields[FIELD_COUNT];
    int more;

    *totals_tracked = false;
    while ((more = records_next(&records, fields, err)) > 0) {
        struct job *job = snapshot_add_job(arena, snapshot);
        enum field invalid = read_identity(arena, fields, job);

        if (invalid == ALL_VALID)
            invalid = read_times(fields, job);
        if (invalid == ALL_VALID)
            invalid = read_resources(arena, fields, job, totals_tracked);
        if (invalid != ALL_VALID)
            return records_invalid(&records, fields, invalid, err);
    }
    return more;
}

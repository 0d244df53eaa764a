/* Submitting to Slurm: its limits, and its queue. */
#include "base/text.h"
#include "schedulers/slurm/directives.h"
#include "schedulers/slurm/find_jobs.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/submit_sbatch.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ARRAY_SIZE = 1001 };

/* The number that follows KEY in the value of a SETTING. */
static int64_t number_in(struct arena *arena, const char *config, const char *setting,
                         const char *key, int64_t fallback)
{
    const char *value = scontrol_setting(arena, config, setting);
    const char *at = value ? text_after(strstr(value, key), key) : NULL;
    int64_t number;

    return at && digits_scan(&at, &number) == 0 ? number : fallback;
}

/* Without an answer Slurm's default stands in, and sbatch has the last word. */
static int read_array_limits(struct submission *submission, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    struct sbatch_plan *plan = submission->plan;
    struct call call = slurm_call("config", WORDS("scontrol", "show", "config"), true);

    plan->index_limit = plan->most_tasks = DEFAULT_ARRAY_SIZE;
    if (submission->task_count == 1)
        return 0;
    if (runner_run(submission->runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (!call.process.failure) {
        plan->index_limit =
            number_in(arena, call.process.out, "MaxArraySize", "", DEFAULT_ARRAY_SIZE);
        plan->most_tasks = number_in(arena, call.process.out, "SchedulerParameters",
                                     "max_array_tasks=", plan->index_limit);
    }
    return 0;
}

/* sbatch would apply it anyway; this way the checks judge the job as it will be. */
static void take_site_default(const char *variable, const char **value)
{
    const char *set = getenv(variable);

    if (!*value && set && *set && !strchr(set, '\n'))
        *value = set;
}

static int prepare(struct submission *submission, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    struct job_request *job = &submission->batch->job;
    struct sbatch_plan *plan;

    take_site_default("SBATCH_PARTITION", &job->partition);
    take_site_default("SBATCH_ACCOUNT", &job->account);
    take_site_default("SBATCH_QOS", &job->qos);
    if (sbatch_prepare(submission, err) < 0)
        return -1;
    plan = submission->plan;
    *VECTOR_PUSH(arena, plan->batch_only) = "--export=ALL";
    if (submission->after_success.count)
        *VECTOR_PUSH(arena, plan->batch_only) = "--kill-on-invalid-dep=yes";
    if (job->resumes) {
        *VECTOR_PUSH(arena, plan->batch_only) = "--requeue";
        *VECTOR_PUSH(arena, plan->batch_only) = "--open-mode=append";
        *VECTOR_PUSH(arena, plan->batch_only) =
            arena_printf(arena, "--signal=B:USR1@%lld", (long long)job_request_warning_s(job));
    }
    if (job->low_priority)
        *VECTOR_PUSH(arena, plan->resources) = "--nice=10000";
    if (job->ear) {
        *VECTOR_PUSH(arena, plan->resources) = "--ear=on";
        /* A policy loads EAR's library; this one only watches. A raw one comes later, and wins. */
        *VECTOR_PUSH(arena, plan->batch_only) = "--ear-policy=monitoring";
    }
    return read_array_limits(submission, err);
}

/* The first field takes the heading that squeue prints for another cluster. */
enum { HEADING, ARRAY_ID, INDEX, RAW_ID, STATE, NODES, REASON, FOLDER, FIELD_COUNT };

static const char *const queue_fields[FIELD_COUNT] = {
    [HEADING] = "UserName", [ARRAY_ID] = "ArrayJobID", [INDEX] = "ArrayTaskID",
    [RAW_ID] = "JobID",     [STATE] = "State",         [NODES] = "NodeList",
    [REASON] = "Reason",    [FOLDER] = "WorkDir",
};

static int read_rows(struct arena *arena, const struct process *squeue, queued_list *queue,
                     struct error *err)
{
    struct records records = {
        .program = "squeue",
        .names = queue_fields,
        .field_count = FIELD_COUNT,
        .at = squeue->out,
        .end = squeue->out + squeue->out_length,
    };
    char *fields[FIELD_COUNT];
    int more;

    if (!strchr(squeue->out, SLURM_RECORD_END) && text_starts(squeue->out, "CLUSTER:"))
        return 0;
    if (!squeue->out_length && strstr(squeue->errors, "error"))
        return error_set(err, "squeue failed: %s", text_trim(squeue->errors));
    while ((more = records_next(&records, fields, err)) > 0) {
        struct queued_task task =
            sbatch_queued_task(fields[FOLDER], fields[STATE], fields[REASON], fields[NODES]);

        task.job_id = fields[ARRAY_ID];
        task.status.source_id = fields[RAW_ID];
        if (integer_parse(fields[INDEX], &task.index) < 0)
            task.index = UNKNOWN;
        *VECTOR_PUSH(arena, *queue) = task;
    }
    return more;
}

static int read_cluster_queue(struct runner *runner, const char *user, const char *cluster,
                              queued_list *queue, struct error *err)
{
    struct arena *arena = runner->arena;
    struct call call =
        slurm_call("batch-queue",
                   WORDS("squeue", "-h", "-a", "-r", "-t", "all", "-u", user, "-O",
                         records_format(arena, queue_fields, FIELD_COUNT),
                         cluster ? arena_printf(arena, "--clusters=%s", cluster) : NULL),
                   false);

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    return read_rows(arena, &call.process, queue, err);
}

static int read_queue(struct runner *runner, const batch_list *batches, queued_list *queue,
                      struct error *err)
{
    struct map asked = {0};

    VECTOR_EACH (batch, *batches) {
        VECTOR_EACH (part, (*batch)->parts) {
            const char *cluster = (*part)->cluster;
            const char *key =
                arena_printf(runner->arena, "%s %s", (*batch)->user, cluster ? cluster : "");

            if (map_add(runner->arena, &asked, key) &&
                read_cluster_queue(runner, (*batch)->user, cluster, queue, err) < 0)
                return -1;
        }
    }
    return 0;
}

static int cancel(struct runner *runner, const char *cluster, const text_list *ids,
                  struct error *err)
{
    struct call call = sbatch_cancel_call(runner->arena, cluster, ids);

    return runner_run(runner, &(struct call *){&call}, 1, err);
}

static const char *task_id(struct arena *arena, const struct batch_part *part, size_t position)
{
    if (part->tasks.count == 1)
        return part->job_id;
    return arena_printf(arena, "%s_%lld", part->job_id,
                        (long long)(part->tasks.items[position] - part->offset));
}

#define MEMORY_KILL " exceeded memory limit (" /* the peak follows, in bytes */

/* These outlast the queue's memory, and need no accounting. */
static const char *read_last_words(const char *text, int64_t *peak_bytes)
{
    static const struct {
        const char *words, *state;
    } endings[] = {
        {" DUE TO TIME LIMIT ***", "TIMEOUT"},   {" DUE TO NODE FAILURE", "NODE_FAIL"},
        {" DUE TO PREEMPTION ***", "PREEMPTED"}, {" oom-kill event", "OUT_OF_MEMORY"},
        {" oom_kill event", "OUT_OF_MEMORY"},    {"Exceeded job memory limit", "OUT_OF_MEMORY"},
        {MEMORY_KILL, "OUT_OF_MEMORY"},
    };

    const char *peak = text_after(strstr(text, MEMORY_KILL), MEMORY_KILL);

    if (peak)
        digits_scan(&peak, peak_bytes);
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        if (strstr(text, endings[i].words))
            return endings[i].state;
    }
    return NULL;
}

const struct submitter slurm_submitter = {
    .scheduler = "slurm",
    .title = "Slurm",
    .folder = ".muster_jobs",
    .lacks = "requirements,rank",
    .needs_gpu_map = true,
    .launcher_mark = "srun: ",
    .job_variables = {"SLURM_JOB_ID", "SLURM_,SLURMD_,SRUN_,PMI_,PMIX_",
                      "SLURM_CONF,SLURM_CONF_SERVER,SLURM_JWT,SLURM_TIME_FORMAT,SLURM_ACCOUNT,"
                      "SLURM_PARTITION,SLURM_QOS"},
    .dialect = &sbatch_dialect,
    .read_raw = sbatch_read_raw,
    .prepare = prepare,
    .cut = sbatch_cut,
    .describe = sbatch_describe,
    .send = sbatch_send,
    .read_queue = read_queue,
    .cancel = cancel,
    .task_id = task_id,
    .read_last_words = read_last_words,
    .shell = sbatch_shell,
    .attach = sbatch_attach,
    .find_jobs = slurm_find_jobs,
    .locate_output = sbatch_locate_output,
};

/* Submitting to HTCondor. A batch is one cluster: the schedd makes its jobs as it goes where a
 * limit calls for that, and HTCondor itself writes each task's log. */
#include "schedulers/condor/submit.h"

#include "base/text.h"
#include "schedulers/condor/job_status.h"

#include <string.h>
#include <strings.h>

enum { DEFAULT_MOST_JOBS = 20000 };
#define UNMADE_REASON "JobArrayTaskLimit"

/* Where the site forbids passing on the whole environment. */
#define USUAL_VARIABLES "PATH, HOME, USER, LOGNAME, SHELL, LANG, LD_LIBRARY_PATH, PYTHONPATH"

/* Without an answer the defaults stand in, and condor_submit has the last word. */
static int read_limits(struct submission *submission, struct condor_plan *plan, struct error *err)
{
    struct call most = {
        "most-jobs", {.argv = WORDS("condor_config_val", "MAX_JOBS_PER_SUBMISSION")}, true};
    struct call getenv = {
        "allow-getenv", {.argv = WORDS("condor_config_val", "SUBMIT_ALLOW_GETENV")}, true};

    if (runner_run(submission->runner, (struct call *[]){&most, &getenv}, 2, err) < 0)
        return -1;
    if (integer_parse(text_trim(most.process.out), &plan->most_jobs) < 0 || plan->most_jobs < 1)
        plan->most_jobs = DEFAULT_MOST_JOBS;
    plan->getenv = "true";
    if (strcasecmp(text_trim(getenv.process.out), "false") == 0) {
        plan->getenv = USUAL_VARIABLES;
        submission_note(submission, "This pool passes on only %s; use --env for others.",
                        USUAL_VARIABLES);
    }
    return 0;
}

/* condor_submit only warns of a command that it does not know, and makes the job without it. */
static int check_raw_lines(struct submission *submission, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    const text_list *lines = &submission->batch->job.raw_options;
    struct call trial = {
        "trial", {.argv = WORDS("condor_submit", "-dry-run", "/dev/null", "-")}, false};
    const char *warning;

    VECTOR_EACH (line, *lines) {
        if (condor_check_raw_line(*line, err) < 0)
            return -1;
        submission->reshaped |=
            text_starts(*line, "request_cpus") || text_starts(*line, "request_memory");
    }
    if (!lines->count)
        return 0;
    trial.process.input =
        arena_printf(arena, "executable = /bin/bash\nrequest_gpus = %lld\n%s\nqueue\n",
                     (long long)submission->batch->job.gpus, text_join(arena, lines, "\n"));
    if (runner_run(submission->runner, &(struct call *){&trial}, 1, err) < 0)
        return -1;
    warning = strstr(trial.process.errors, "the line '");
    if (warning && strstr(warning, "was unused"))
        return error_set(err, "HTCondor would ignore this: %.*s", (int)strcspn(warning, "\n"),
                         warning);
    return 0;
}

/* Beside another clause, "a) || (b" would escape its brackets. */
static bool is_balanced(const char *expression)
{
    bool quoted = false;
    int depth = 0;

    for (const char *c = expression; *c && depth >= 0; c++) {
        if (*c == '\\' && !*++c)
            return false;
        if (*c == '"' && (c == expression || c[-1] != '\\'))
            quoted = !quoted;
        else if (!quoted)
            depth += (*c == '(') - (*c == ')');
    }
    return !depth && !quoted;
}

static int check_text(const struct batch *batch, struct error *err)
{
    const char *const texts[] = {batch->folder, batch->name, batch->job.account};
    const char *const expressions[] = {batch->job.requirements, batch->job.rank};

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        if (texts[i] && ((strstr(texts[i], "$$") && strchr(texts[i], '(')) ||
                         strcasestr(texts[i], "$(DOLLAR)")))
            return error_usage(err, "HTCondor would take part of '%s' for a macro", texts[i]);
    }
    if (batch->job.account && text_ends(batch->job.account, "\\"))
        return error_usage(err, "'%s' is not the name of a group", batch->job.account);
    for (size_t i = 0; i < ARRAY_LEN(expressions); i++) {
        if (expressions[i] && !is_balanced(expressions[i]))
            return error_usage(err, "the brackets or quotes of '%s' do not match", expressions[i]);
    }
    return 0;
}

/* Without machines that are set aside for it, a job of several nodes would wait for ever. */
static int check_nodes(struct submission *submission, struct error *err)
{
    const struct job_request *job = &submission->batch->job;
    struct call call = {"dedicated",
                        {.argv = WORDS("condor_status", "-constraint",
                                       "DedicatedScheduler isnt undefined", "-af", "Machine")},
                        false};

    if (job->nodes <= 1)
        return 0;
    if (job->resumes || (job->most_running && submission->task_count > 1))
        return error_usage(err, "HTCondor cannot honour --resume or --J together with --nodes");
    if (submission->unchecked)
        return 0;
    if (runner_run(submission->runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (!*text_trim(call.process.out))
        return error_set(err, "--nodes needs HTCondor's parallel universe, and no machine of this "
                              "pool has a DedicatedScheduler");
    return 0;
}

static int prepare(struct submission *submission, struct error *err)
{
    struct condor_plan *plan = ARENA_NEW(submission->runner->arena, struct condor_plan);

    submission->plan = plan;
    if (check_text(submission->batch, err) < 0 || check_raw_lines(submission, err) < 0 ||
        check_nodes(submission, err) < 0 || read_limits(submission, plan, err) < 0)
        return -1;
    return condor_plan_gpus(submission, plan, err);
}

/* The jobs of one cluster in the parallel universe would be the parts of one task. */
static void cut(const struct submission *submission, struct batch_part *part)
{
    if (submission->batch->job.nodes > 1)
        part->tasks.count = 1;
}

static int cancel(struct runner *runner, const char *cluster, const text_list *ids,
                  struct error *err)
{
    struct call call = {"condor_rm", {0}, true};
    text_list argv = {0};

    (void)cluster;
    *VECTOR_PUSH(runner->arena, argv) = "condor_rm";
    VECTOR_EACH (id, *ids)
        *VECTOR_PUSH(runner->arena, argv) = *id;
    call.process.argv = argv_finish(runner->arena, &argv);
    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    /* A job may end between our look at the queue and this call. */
    if (call.process.failure && !strstr(call.process.errors, "not found") &&
        !strstr(call.process.errors, "Couldn't find"))
        return error_set(err, "%s", call.process.failure);
    return 0;
}

/* Without the job that releases it, the part would wait for ever, so then it is taken back. */
static int send_wait_job(struct submission *submission, struct batch_part *part, struct error *err)
{
    struct call call = {
        "gate",
        {.argv = WORDS("condor_submit", "-terse", "-"),
         .input = condor_wait_job(submission->runner->arena, submission->batch, part)},
        false,
    };
    struct error ignored;

    if (runner_run(submission->runner, &(struct call *){&call}, 1, err) == 0)
        return 0;
    if (cancel(submission->runner, NULL, &(text_list){&part->job_id, 1, 1}, &ignored) == 0)
        part->outcome = PART_REFUSED;
    return error_prefix(err, "cannot queue the job that waits for the earlier ones");
}

static int send(struct submission *submission, struct batch_part *part, const struct job_file *file,
                struct error *err)
{
    struct arena *arena = submission->runner->arena;
    struct call call = {"condor_submit", {.argv = file->argv}, true};
    text_list lines;

    if (runner_run(submission->runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    lines = text_split(arena, call.process.failure ? "" : call.process.out, '\n');
    VECTOR_EACH (line, lines) {
        size_t digits = strspn(*line, "0123456789");

        if (digits && (*line)[digits] == '.' && strstr(*line, " - "))
            part->job_id = arena_strndup(arena, *line, digits);
    }
    if (!part->job_id) {
        part->outcome = part_outcome_of(&call.process, WORDS("timed out", "connection reset"), err);
        return -1;
    }
    part->outcome = PART_QUEUED;
    submission_relay(submission, &call.process);
    return file->wait_script ? send_wait_job(submission, part, err) : 0;
}

enum { BATCH, CLUSTER, WAITS, PROCESS, STATUS, HOLD_CODE, HOST, HOLD_REASON, FIELD_COUNT };
enum { FACTORY_FIELD_COUNT = PROCESS };

static const char *defined(const char *value)
{
    return text_equal(value, "undefined") ? NULL : value;
}

static void read_job(char *const *fields, struct queued_task *task)
{
    static const char *const states[] = {
        [STATUS_IDLE] = "PENDING",        [STATUS_RUNNING] = "RUNNING",
        [STATUS_REMOVED] = "COMPLETING",  [STATUS_COMPLETED] = "COMPLETING",
        [STATUS_HELD] = "HELD",           [STATUS_SENDING_OUTPUT] = "COMPLETING",
        [STATUS_SUSPENDED] = "SUSPENDED",
    };
    const char *machine = strchr(fields[HOST], '@');
    int64_t status = STATUS_IDLE, hold_code = UNKNOWN;

    integer_parse(fields[PROCESS], &task->index);
    integer_parse(fields[STATUS], &status);
    integer_parse(fields[HOLD_CODE], &hold_code);
    if (status >= STATUS_IDLE && status < (int64_t)ARRAY_LEN(states))
        task->status.state = states[status];
    task->status.node = machine ? machine + 1 : defined(fields[HOST]);
    if (text_equal(task->status.state, "HELD")) {
        task->status.reason = defined(fields[HOLD_REASON]);
        task->status.state = condor_hold_state(hold_code, task->status.reason);
    }
}

static void read_rows(struct arena *arena, char *text, size_t field_count, queued_list *queue)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        struct queued_task task = {.index = UNKNOWN, .status = TASK_STATUS_NONE};
        char *fields[FIELD_COUNT];

        if (text_cut(line, '\t', fields, FIELD_COUNT) < field_count)
            continue;
        task.batch_id = fields[BATCH];
        task.job_id = fields[CLUSTER];
        task.status.state = "PENDING";
        task.status.in_queue = true;
        if (text_equal(fields[WAITS], "true"))
            task.status.reason = "Dependency";
        if (field_count == FIELD_COUNT)
            read_job(fields, &task);
        else if (!task.status.reason)
            task.status.reason = UNMADE_REASON;
        *VECTOR_PUSH(arena, *queue) = task;
    }
}

/* The factories come first, as a job that is made between the two calls must not be missed. */
static int read_queue(struct runner *runner, const batch_list *batches, queued_list *queue,
                      struct error *err)
{
    struct call factories = {
        "batch-factories",
        {.argv = WORDS("condor_q", "-allusers", "-factory", "-af:t", "MusterBatch", "ClusterId",
                       "MusterWaits")},
        false,
    };
    struct call jobs = {
        "batch-queue",
        {.argv = WORDS("condor_q", "-allusers", "-constraint", "MusterBatch isnt undefined",
                       "-af:t", "MusterBatch", "ClusterId", "MusterWaits", "ProcId", "JobStatus",
                       "HoldReasonCode", "RemoteHost", "HoldReason")},
        false,
    };

    (void)batches;
    if (runner_run(runner, &(struct call *){&factories}, 1, err) < 0 ||
        runner_run(runner, &(struct call *){&jobs}, 1, err) < 0)
        return -1;
    read_rows(runner->arena, factories.process.out, FACTORY_FIELD_COUNT, queue);
    read_rows(runner->arena, jobs.process.out, FIELD_COUNT, queue);
    return 0;
}

static const char *task_id(struct arena *arena, const struct batch_part *part, size_t position)
{
    return arena_printf(arena, "%s.%zu", part->job_id, position);
}

static const char *const *attach(struct arena *arena, const struct found_job *job)
{
    text_list argv = {0};

    *VECTOR_PUSH(arena, argv) = "condor_ssh_to_job";
    *VECTOR_PUSH(arena, argv) = job->status.id;
    return argv_finish(arena, &argv);
}

const struct submitter condor_submitter = {
    .scheduler = "condor",
    .title = "HTCondor",
    .folder = ".condor_jobs",
    .lacks = "partition,qos,ear,cluster",
    .counts_by_position = true,
    .unmade_reason = UNMADE_REASON,
    .drops_long_variables = true,
    .job_variables = {"_CONDOR_JOB_AD",
                      "_CONDOR_JOB_,_CONDOR_MACHINE_AD=,_CONDOR_SCRATCH_DIR=,_CONDOR_SLOT,"
                      "_CONDOR_Assigned,_CONDOR_ANCESTOR_,_CONDOR_CHIRP_,_CONDOR_WRAPPER_,"
                      "_CONDOR_PROCNO=,_CONDOR_NPROCS=,BATCH_SYSTEM=,TMPDIR=,TMP=,TEMP=,"
                      "OMP_NUM_THREADS=,MKL_NUM_THREADS=,OPENBLAS_NUM_THREADS="},
    .read_raw = condor_read_raw,
    .prepare = prepare,
    .cut = cut,
    .describe = condor_describe,
    .send = send,
    .read_queue = read_queue,
    .cancel = cancel,
    .task_id = task_id,
    .read_log = condor_read_log,
    .shell = condor_shell,
    .attach = attach,
    .find_jobs = condor_find_jobs,
};

/* HTCondor's submit description. Commands stay in NUM.sh, so only paths and names need escaping. */
#include "base/asset.h"
#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/condor/submit.h"

#include <string.h>
#include <strings.h>

enum { LOW_PRIORITY = -10, REQUEUE_EXIT_CODE = 85 /* of run.sh */, RESUME_SLACK_S = 60 };

/* Raw lines that would break the batch, and what to use in their place. */
static const struct {
    const char *command, *instead;
} reserved[] = {
    {"executable", "use --command"},
    {"arguments", "use --command"},
    {"output", "tasks write NUM.out in the batch's folder"},
    {"error", "tasks write NUM.err in the batch's folder"},
    {"log", "HTCondor writes NUM.log in the batch's folder"},
    {"requirements", "use --requirements"},
    {"max_materialize", "use --J"},
    {"queue", "use --queue-count or --commands-fn"},
};

/* A second line for one of these would silently replace ours, so the two are joined. */
static const char *raw_value(const struct job_request *job, const char *command)
{
    const char *value = NULL;

    VECTOR_EACH (line, job->raw_options) {
        size_t length = strcspn(*line, " =");

        if (length == strlen(command) && strncasecmp(*line, command, length) == 0)
            value = *line + length + strspn(*line + length, " =");
    }
    return value;
}

void condor_read_raw(struct arena *arena, struct job_request *job, text_list *extras)
{
    const struct {
        const char *command;
        int64_t *amount, bare_unit;
    } amounts[] = {{"request_cpus", &job->cpus, 1},
                   {"request_memory", &job->mem_bytes, MIB},
                   {"request_gpus", &job->gpus, 1}};

    for (size_t i = 0; i < ARRAY_LEN(amounts); i++) {
        const char *value = raw_value(job, amounts[i].command);

        if (!value || bytes_parse(value, amounts[i].bare_unit, amounts[i].amount) == 0)
            continue;
        *amounts[i].amount = UNKNOWN;
        *VECTOR_PUSH(arena, *extras) = arena_printf(arena, "%s = %s", amounts[i].command, value);
    }
}

int condor_check_raw_line(const char *line, struct error *err)
{
    size_t length = strcspn(line, " =");

    for (size_t i = 0; i < ARRAY_LEN(reserved); i++) {
        if (length == strlen(reserved[i].command) &&
            strncasecmp(line, reserved[i].command, length) == 0)
            return error_usage(err, "'%s' cannot be passed on: %s", line, reserved[i].instead);
    }
    if (!length || line[length + strspn(line + length, " ")] != '=' || text_ends(line, "\\"))
        return error_usage(err, "'%s' is not a line of a submit file, such as 'request_disk = 2G'",
                           line);
    return 0;
}

/* TEXT with its macros disarmed, and with each of DOUBLED written twice. "$$" means itself, as
 * prepare() refuses it beside a bracket. */
static const char *escape(struct arena *arena, const char *text, const char *doubled)
{
    struct buffer out = {0};

    for (const char *c = text; *c; c++) {
        if (c[0] == '$' && c[1] == '$') {
            buffer_add_text(&out, "$$");
            c++;
        } else if (*c == '$') {
            buffer_add_text(&out, "$(DOLLAR)");
        } else {
            buffer_printf(&out, "%c%.*s", *c, strchr(doubled, *c) ? 1 : 0, c);
        }
    }
    return buffer_finish(&out, arena);
}

/* For use between single quotes, within `arguments = "..."`. */
static const char *escape_argument(struct arena *arena, const char *text)
{
    return escape(arena, text, "'\"");
}

/* In a submit file a backslash stands for itself unless a quote follows. */
static const char *classad_string(struct arena *arena, const char *text)
{
    struct buffer out = {0};

    buffer_add_char(&out, '"');
    for (const char *c = escape(arena, text, ""); *c; c++)
        buffer_printf(&out, "%s%c", *c == '"' ? "\\" : "", *c);
    buffer_add_char(&out, '"');
    return buffer_finish(&out, arena);
}

/* Writes the clauses that are not NULL, joined by CONNECTIVE. */
static void add_joined(struct buffer *file, const char *command, const char *connective,
                       const char *const *clauses, size_t count)
{
    size_t present = 0, written = 0;

    for (size_t i = 0; i < count; i++)
        present += clauses[i] != NULL;
    if (!present)
        return;
    buffer_printf(file, "%s = ", command);
    for (size_t i = 0; i < count; i++) {
        if (clauses[i])
            buffer_printf(file, "%s%s%s%s", written++ ? connective : "", present > 1 ? "(" : "",
                          clauses[i], present > 1 ? ")" : "");
    }
    buffer_add_char(file, '\n');
}

static bool waits_for_jobs(const struct submission *submission)
{
    return submission->after_success.count || submission->after_any.count;
}

static void add_conditions(const struct submission *submission, struct buffer *file)
{
    struct arena *arena = submission->runner->arena;
    const struct job_request *job = &submission->batch->job;
    const struct condor_plan *plan = submission->plan;
    const char *const requirements[] = {
        waits_for_jobs(submission) ? "!MY.MusterWaits" : NULL,
        plan->gpu_requirement ? escape(arena, plan->gpu_requirement, "") : NULL,
        job->requirements,
    };
    const char *const devices[] = {
        plan->require_gpus ? escape(arena, plan->require_gpus, "") : NULL,
        raw_value(job, "require_gpus"),
    };
    /* allowed_job_duration would hold the job, which then keeps its place under --J for ever. */
    const char *const removals[] = {
        known(job->time_limit_s) ? "JobStatus == 2 && time() - EnteredCurrentStatus > MusterLimit"
                                 : NULL,
        raw_value(job, "periodic_remove"),
    };

    if (waits_for_jobs(submission))
        buffer_add_text(file, "MY.MusterWaits = true\n");
    if (plan->every_gpu)
        buffer_printf(file, "MY.MusterGPU = %s\n", escape(arena, plan->every_gpu, ""));
    if (known(job->time_limit_s))
        buffer_printf(file, "MY.MusterLimit = %lld\n",
                      (long long)job->time_limit_s + (job->resumes ? RESUME_SLACK_S : 0));
    add_joined(file, "requirements", " && ", requirements, ARRAY_LEN(requirements));
    add_joined(file, "require_gpus", " && ", devices, ARRAY_LEN(devices));
    add_joined(file, "periodic_remove", " || ", removals, ARRAY_LEN(removals));
}

static void add_request(const struct submission *submission, struct buffer *file)
{
    struct arena *arena = submission->runner->arena;
    const struct job_request *job = &submission->batch->job;
    const struct condor_plan *plan = submission->plan;

    buffer_printf(file, "MY.JobBatchName = %s\n", classad_string(arena, submission->batch->name));
    buffer_printf(file, "getenv = %s\n", plan->getenv);
    buffer_printf(file, "request_cpus = %lld\n", (long long)job->cpus);
    if (known(job->mem_bytes))
        buffer_printf(file, "request_memory = %lld\n", (long long)job_request_mem_mib(job));
    if (job->gpus) {
        buffer_printf(file, "request_gpus = %lld\n", (long long)job->gpus);
        /* Or the history would not say which type it ran on. */
        buffer_add_text(file, "job_machine_attrs = GPUs_DeviceName, CUDADeviceName\n");
    }
    if (job->account)
        buffer_printf(file, "accounting_group = %s\n", escape(arena, job->account, ""));
    if (job->low_priority)
        buffer_printf(file, "priority = %d\n", LOW_PRIORITY);
    if (job->rank)
        buffer_printf(file, "rank = %s\n", job->rank);
    VECTOR_EACH (line, job->raw_options) {
        if (strncasecmp(*line, "require_gpus", strlen("require_gpus")) != 0 &&
            strncasecmp(*line, "periodic_remove", strlen("periodic_remove")) != 0)
            buffer_printf(file, "%s\n", *line);
    }
    add_conditions(submission, file);
}

static void add_queue(const struct submission *submission, const struct batch_part *part,
                      struct buffer *file)
{
    const struct condor_plan *plan = submission->plan;
    int64_t count = (int64_t)part->tasks.count, most = submission->batch->job.most_running;

    if (!most || most > plan->most_jobs)
        most = plan->most_jobs;
    if (most < count)
        buffer_printf(file, "max_materialize = %lld\n", (long long)most);
    if (part->tasks.items[count - 1] == count - 1) {
        buffer_printf(file, "task = $(Process)\nqueue %lld\n", (long long)count);
        return;
    }
    buffer_add_text(file, "queue task from (\n");
    VECTOR_EACH (task, part->tasks)
        buffer_printf(file, "%lld\n", (long long)*task);
    buffer_add_text(file, ")\n");
}

static const char *wait_script_of(const struct submission *submission)
{
    struct arena *arena = submission->runner->arena;
    const struct batch *after = submission->after_success.count ? submission->after_batch : NULL;

    return arena_printf(arena, "awaited=(%s %s)\njobs=(%s)\nfolder=%s\ntasks=%lld\n\n%s",
                        text_join(arena, &submission->after_success, " "),
                        text_join(arena, &submission->after_any, " "),
                        after ? "" : text_join(arena, &submission->after_success, " "),
                        shell_quote(arena, after ? after->folder : ""),
                        after ? (long long)after->tasks : 0,
                        asset_text("schedulers/condor/submit_wait.sh"));
}

static const char *const *submit_call(struct arena *arena, const char *option, const char *path)
{
    text_list argv = {0};

    *VECTOR_PUSH(arena, argv) = "condor_submit";
    *VECTOR_PUSH(arena, argv) = option;
    *VECTOR_PUSH(arena, argv) = path;
    return argv_finish(arena, &argv);
}

/* HTCondor would empty the output of a task at each start, and for each of its nodes. */
static void add_launch(struct arena *arena, const struct batch *batch, struct buffer *file)
{
    const char *folder = escape(arena, batch->folder, "");
    const struct job_request *job = &batch->job;
    long long warning_s = job_request_warning_s(job);
    bool appends = job->resumes || job->nodes > 1;

    buffer_printf(file, "arguments = \"'%s/run.sh' --log=%s", escape_argument(arena, batch->folder),
                  appends ? " --append=yes" : "");
    if (job->nodes > 1)
        buffer_printf(file, " --nodes=%lld --rank=_CONDOR_PROCNO --job=$(Cluster)",
                      (long long)job->nodes);
    if (job->resumes)
        buffer_printf(file, " --resumes=%lld --grace=%lld", (long long)job->resumes, warning_s);
    if (job->resumes && known(job->time_limit_s))
        buffer_printf(file, " --warn_after=%lld", (long long)job->time_limit_s - warning_s);
    buffer_add_text(file, " $(task)\"\n");
    if (!appends)
        buffer_printf(file, "output = %s/$(task).out\nerror = %s/$(task).err\n", folder, folder);
    buffer_printf(file, "log = %s/$(task).log\n", folder);
    if (job->resumes)
        buffer_printf(file, "on_exit_remove = ExitCode =!= %d\n", REQUEUE_EXIT_CODE);
    if (job->nodes > 1)
        buffer_printf(file,
                      "universe = parallel\nmachine_count = %lld\nMY.ParallelShutdownPolicy = "
                      "\"WAIT_FOR_ALL\"\n",
                      (long long)job->nodes);
}

struct job_file condor_describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous)
{
    struct arena *arena = submission->runner->arena;
    const struct batch *batch = submission->batch;
    struct buffer file = {0};

    (void)previous; /* one submission takes any number of tasks */
    buffer_add_text(&file, "executable = /bin/bash\ntransfer_executable = false\n");
    add_launch(arena, batch, &file);
    buffer_printf(&file, "MY.MusterBatch = %s\n", classad_string(arena, batch->id));
    add_request(submission, &file);
    add_queue(submission, part, &file);
    return (struct job_file){
        buffer_finish(&file, arena),
        submit_call(arena, "-terse", batch_part_path(arena, batch, part)),
        waits_for_jobs(submission) ? wait_script_of(submission) : NULL,
    };
}

const char *condor_wait_job(struct arena *arena, const struct batch *batch,
                            const struct batch_part *part)
{
    const char *script = batch_task_path(arena, batch, part->tasks.items[0], "gate");

    return arena_printf(arena,
                        "universe = scheduler\nexecutable = /bin/bash\narguments = \"'%s' %s\"\n"
                        "getenv = PATH, HOME, CONDOR_CONFIG\nMY.JobBatchName = %s\nqueue\n",
                        escape_argument(arena, script), part->job_id,
                        classad_string(arena, arena_printf(arena, "%s (gate)", batch->name)));
}

/* HTCondor starts the user's login shell and takes no command, so its first prompt sets it up. */
struct job_file condor_shell(const struct submission *submission)
{
    struct arena *arena = submission->runner->arena;
    const struct batch *batch = submission->batch;
    const char *setup = arena_printf(
        arena, "unset PROMPT_COMMAND; %s %s", submission->has_command ? "exec bash" : ".",
        shell_quote(arena, arena_printf(arena, "%s/%s.sh", batch->folder,
                                        submission->has_command ? "0" : "environment")));
    struct buffer file = {0};

    buffer_printf(&file, "environment = \"PROMPT_COMMAND='%s'\"\n", escape_argument(arena, setup));
    add_request(submission, &file);
    buffer_add_text(&file, "queue\n");
    return (struct job_file){
        buffer_finish(&file, arena),
        submit_call(arena, "-interactive", batch_task_path(arena, batch, 0, "job")), NULL};
}

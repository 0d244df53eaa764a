#include "schedulers/slurm/submit_sbatch.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/submit_gpus.h"
#include "schedulers/slurm/values.h"

#include <stdlib.h>
#include <string.h>

/* These would change what was asked for, or keep sbatch from returning. SBATCH_ACCOUNT and its
 * like stay: sites set them as defaults. */
static const struct environment_change sbatch_environment = {
    .drop_prefixes = WORDS("SBATCH_ARRAY_INX=", "SBATCH_WAIT=", "SBATCH_GPUS", "SBATCH_GRES=",
                           "SBATCH_MEM_PER_", "SBATCH_CPUS_PER_GPU=", "SLURM_ARRAY_"),
};

/* SCANCEL_STATE and its like would spare some of the jobs without a word. */
static const struct environment_change scancel_environment = {
    .drop_prefixes = WORDS("SCANCEL_", "SLURM_CLUSTERS=")};

/* Raw options that would break the batch, and what to use in their place. */
static const struct {
    const char *long_name, *letter, *instead;
} reserved[] = {
    {"--array", "-a", "use --queue-count or --commands-fn"},
    {"--output", "-o", "tasks write NUM.out in the batch's folder"},
    {"--error", "-e", "tasks write NUM.err in the batch's folder"},
    {"--chdir", "-D", "tasks run in the folder of submission"},
    {"--wait", "-W", "use --wait"},
    {"--wrap", NULL, "use --command"},
    {"--test-only", NULL, "use --dry-run"},
};

#define ADD_OPTION(arena, options, ...) \
    (*VECTOR_PUSH(arena, options) = arena_printf(arena, __VA_ARGS__))

static bool is_option(const char *option, const char *long_name, const char *letter)
{
    const char *rest = text_after(option, long_name);

    return (rest && (!*rest || *rest == '=')) || (letter && text_starts(option, letter));
}

/* As one word, so "--exclude gpu01" becomes "--exclude=gpu01". */
static const char *as_one_word(struct arena *arena, const char *option)
{
    size_t name_length = strcspn(option, "= ");
    const char *value = option + name_length + strspn(option + name_length, " ");

    if (option[name_length] != ' ')
        return option;
    return arena_printf(arena, "%.*s%s%s", (int)name_length, option, option[1] == '-' ? "=" : "",
                        value);
}

static bool waits_for_jobs(const struct submission *submission)
{
    return submission->after_success.count || submission->after_any.count ||
           submission->batch->job.most_running;
}

static int check_raw_option(const struct submission *submission, const char *option,
                            struct error *err)
{
    if (*option != '-' || !option[1] || text_equal(option, "--"))
        return error_usage(err, "'%s' is not an option of sbatch, such as --exclusive", option);
    for (size_t i = 0; i < ARRAY_LEN(reserved); i++) {
        if (is_option(option, reserved[i].long_name, reserved[i].letter))
            return error_usage(err, "'%s' cannot be passed on: %s", option, reserved[i].instead);
    }
    if (is_option(option, "--dependency", "-d") && waits_for_jobs(submission))
        return error_usage(err, "'%s' cannot go with --after or --J, which set the dependency",
                           option);
    return 0;
}

static bool has_option(const text_list *options, const char *long_name, const char *letter)
{
    VECTOR_EACH (option, *options) {
        if (is_option(*option, long_name, letter))
            return true;
    }
    return false;
}

/* A raw option takes the place of our own where sbatch would refuse the two together. */
static void add_amounts(struct arena *arena, const struct job_request *job, const text_list *raw,
                        text_list *options)
{
    if (job->nodes > 1) {
        ADD_OPTION(arena, *options, "--nodes=%lld", (long long)job->nodes);
        ADD_OPTION(arena, *options, "--ntasks-per-node=1");
    } else if (!has_option(raw, "--nodes", "-N") && !has_option(raw, "--ntasks", "-n")) {
        ADD_OPTION(arena, *options, "--nodes=1");
        if (!has_option(raw, "--ntasks-per-node", NULL))
            ADD_OPTION(arena, *options, "--ntasks=1");
    }
    if (!has_option(raw, "--cpus-per-gpu", NULL))
        ADD_OPTION(arena, *options, "--cpus-per-task=%lld", (long long)job->cpus);
    if (known(job->mem_bytes) && !has_option(raw, "--mem-per-cpu", NULL) &&
        !has_option(raw, "--mem-per-gpu", NULL))
        ADD_OPTION(arena, *options, "--mem=%lldM", (long long)job_request_mem_mib(job));
    /* Whole minutes are the one spelling that both schedulers read alike. */
    if (known(job->time_limit_s))
        ADD_OPTION(arena, *options, "--time=%lld", (long long)job_request_minutes(job));
    if (job->partition)
        ADD_OPTION(arena, *options, "--partition=%s", job->partition);
    if (job->account)
        ADD_OPTION(arena, *options, "--account=%s", job->account);
    if (job->qos)
        ADD_OPTION(arena, *options, "--qos=%s", job->qos);
}

/* Of two --exclude options only the last counts, so ours joins the user's. */
static void add_raw_options(struct arena *arena, const text_list *raw, const char *excluded,
                            text_list *options)
{
    VECTOR_EACH (option, *raw) {
        const char *nodes = text_after(*option, "--exclude=");

        nodes = nodes ? nodes : text_after(*option, "-x");
        if (nodes && excluded)
            excluded = arena_printf(arena, "%s,%s", excluded, nodes);
        else
            *VECTOR_PUSH(arena, *options) = *option;
    }
    if (excluded)
        ADD_OPTION(arena, *options, "--exclude=%s", excluded);
}

static bool changes_shape(const text_list *raw)
{
    static const char *const starts[] = {"--partition", "-p", "--clusters", "-M", "--reservation",
                                         "--time",      "-t", "--mem",      "-c", "--cpus-per-task",
                                         "--qos",       "-q", "--account",  "-A"};

    VECTOR_EACH (option, *raw) {
        for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
            if (text_starts(*option, starts[i]))
                return true;
        }
    }
    return false;
}

static bool has_gpu_gres(const text_list *raw)
{
    VECTOR_EACH (option, *raw) {
        if (is_option(*option, "--gres", NULL) && strstr(*option, "gpu"))
            return true;
    }
    return false;
}

/* Of two --gres options only the last counts. */
static void add_gpus(struct arena *arena, const char *gpus, text_list *raw, text_list *options)
{
    VECTOR_EACH (option, *raw) {
        if (text_starts(*option, "--gres="))
            *option = arena_printf(arena, "%s,%s", *option, gpus);
    }
    if (!has_option(raw, "--gres", NULL))
        ADD_OPTION(arena, *options, "--gres=%s", gpus);
}

int sbatch_prepare(struct submission *submission, struct error *err)
{
    struct arena *arena = submission->runner->arena;
    struct sbatch_plan *plan = submission->plan = ARENA_NEW(arena, struct sbatch_plan);
    const struct job_request *job = &submission->batch->job;
    struct gpu_choice gpus = {job->gpu_type, NULL};
    text_list raw = {0};

    VECTOR_EACH (option, job->raw_options) {
        *VECTOR_PUSH(arena, raw) = as_one_word(arena, *option);
        if (check_raw_option(submission, raw.items[raw.count - 1], err) < 0)
            return -1;
    }
    submission->reshaped = changes_shape(&raw);
    if (job->gpus && has_gpu_gres(&raw))
        return error_usage(err, "a raw --gres with GPUs would replace --gpus; give only one");
    if (job->nodes > 1 &&
        (has_option(&raw, "--nodes", "-N") || has_option(&raw, "--ntasks", "-n") ||
         has_option(&raw, "--ntasks-per-node", NULL)))
        return error_usage(err, "--nodes runs the command once on each node, and cannot go with a "
                                "raw number of nodes or tasks");
    if (known(job->gpu_mem_bytes) && gpu_choice_by_memory(submission, &gpus, err) < 0)
        return -1;
    ADD_OPTION(arena, plan->resources, "--job-name=%s", submission->batch->name);
    add_amounts(arena, job, &raw, &plan->resources);
    if (job->gpus)
        add_gpus(arena,
                 arena_printf(arena, "gpu:%s%s%lld", gpus.type ? gpus.type : "",
                              gpus.type ? ":" : "", (long long)job->gpus),
                 &raw, &plan->resources);
    if (submission->cluster_name)
        ADD_OPTION(arena, plan->resources, "--clusters=%s", submission->cluster_name);
    add_raw_options(arena, &raw, gpus.excluded_nodes, &plan->resources);
    return 0;
}

void sbatch_cut(const struct submission *submission, struct batch_part *part)
{
    const struct sbatch_plan *plan = submission->plan;
    const int64_t *tasks = part->tasks.items;
    size_t count = 1;

    part->offset = tasks[0] < plan->index_limit ? 0 : tasks[0];
    while (count < part->tasks.count && (int64_t)count < plan->most_tasks &&
           tasks[count] - part->offset < plan->index_limit)
        count++;
    part->tasks.count = count;
}

/* A limit on running tasks holds over several arrays because each waits for the one before. */
static void add_dependency(const struct submission *submission, const char *previous,
                           text_list *options)
{
    struct arena *arena = submission->runner->arena;
    text_list conditions = {0};

    if (submission->after_success.count)
        ADD_OPTION(arena, conditions, "afterok:%s",
                   text_join(arena, &submission->after_success, ":"));
    if (previous && submission->batch->job.most_running)
        ADD_OPTION(arena, conditions, "afterany:%s", previous);
    else if (submission->after_any.count)
        ADD_OPTION(arena, conditions, "afterany:%s", text_join(arena, &submission->after_any, ":"));
    if (conditions.count)
        ADD_OPTION(arena, *options, "--dependency=%s", text_join(arena, &conditions, ","));
}

/* The scheduler opens the output itself where it can, so that its last words end up there. It
 * cannot if the path has a character that it would take for a pattern. */
static bool can_name_output(const struct batch *batch)
{
    return !strpbrk(batch->folder, "%\\");
}

/* Without its ending. A pattern cannot add the offset, so the job renames such a file. */
static const char *output_stem(struct arena *arena, const struct batch_part *part,
                               const char *index)
{
    if (part->tasks.count == 1)
        return arena_printf(arena, "%lld", (long long)part->tasks.items[0]);
    return part->offset ? arena_printf(arena, "%lld+%s", (long long)part->offset, index) : index;
}

static text_list part_options(const struct submission *submission, const struct batch_part *part,
                              const char *previous)
{
    struct arena *arena = submission->runner->arena;
    const struct sbatch_plan *plan = submission->plan;
    const struct batch *batch = submission->batch;
    const char *stem = arena_printf(arena, "%s/%s", batch->folder, output_stem(arena, part, "%a"));
    const char *throttle = batch->job.most_running
                               ? arena_printf(arena, "%%%lld", (long long)batch->job.most_running)
                               : "";
    text_list options = {0};

    VECTOR_EACH (option, plan->batch_only)
        *VECTOR_PUSH(arena, options) = *option;
    VECTOR_EACH (option, plan->resources)
        *VECTOR_PUSH(arena, options) = *option;
    if (part->tasks.count > 1)
        ADD_OPTION(arena, options, "--array=%s%s",
                   task_list_format(arena, &part->tasks, part->offset), throttle);
    add_dependency(submission, previous, &options);
    ADD_OPTION(arena, options, "--chdir=%s", batch->folder);
    if (can_name_output(batch)) {
        ADD_OPTION(arena, options, "--output=%s.out", stem);
        ADD_OPTION(arena, options, "--error=%s.err", stem);
    } else {
        ADD_OPTION(arena, options, "--output=/dev/null");
        ADD_OPTION(arena, options, "--error=/dev/null");
    }
    return options;
}

static void add_directive(struct arena *arena, struct buffer *script, const char *option)
{
    size_t name_length = option[1] == '-' ? strcspn(option, "=") + 1 : 2;

    if (shell_quote(arena, option) == option || name_length > strlen(option)) {
        buffer_printf(script, "#SBATCH %s\n", option);
        return;
    }
    buffer_printf(script, "#SBATCH %.*s\"", (int)name_length, option);
    for (const char *c = option + name_length; *c; c++)
        buffer_printf(script, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
    buffer_add_text(script, "\"\n");
}

/* Each node has a run.sh of its own, which leaves out the "bash NUM.sh" that follows a launcher. */
static void add_nodes_launcher(struct buffer *script, const struct job_request *job)
{
    if (job->ear)
        buffer_add_text(script, "export EARL_REPORT_LOOPS=1\n");
    buffer_printf(script,
                  "set -- srun --cpus-per-task=%lld --kill-on-bad-exit=1%s \\\n"
                  "\tbash run.sh --log= --relay=take --nodes=%lld --rank=SLURM_PROCID \\\n"
                  "\t--job=\"$SLURM_JOB_ID\" --address=\"$(uname -n)\" \"$task\"\n",
                  (long long)job->cpus,
                  job->ear ? " --ear=on --ear-user-db=\"$PWD/$task.ear\"" : "",
                  (long long)job->nodes);
}

static void add_body(struct arena *arena, struct buffer *script, const struct batch *batch,
                     const struct batch_part *part)
{
    buffer_printf(script, "\ncd %s || exit\n", shell_quote(arena, batch->folder));
    if (part->tasks.count == 1)
        buffer_printf(script, "task=%lld\n", (long long)part->tasks.items[0]);
    else
        buffer_printf(script, "task=$((%lld + SLURM_ARRAY_TASK_ID))\n", (long long)part->offset);
    if (!can_name_output(batch))
        buffer_add_text(script, "exec >>\"$task.out\" 2>>\"$task.err\"\n");
    else if (part->tasks.count > 1 && part->offset)
        buffer_printf(script,
                      "for end in out err; do\n"
                      "\tnew=%s.$end\n"
                      "\t[[ ! -e $task.$end ]] || cat \"$task.$end\" >>\"$new\"\n"
                      "\tmv -f \"$new\" \"$task.$end\"\ndone\n",
                      output_stem(arena, part, "$SLURM_ARRAY_TASK_ID"));
    if (batch->job.nodes > 1)
        add_nodes_launcher(script, &batch->job);
    else if (batch->job.ear)
        buffer_add_text(
            script,
            "# EAR sees only job steps, so a command that starts none is made one.\n"
            "export EARL_REPORT_LOOPS=1\n"
            "tail -n +4 \"$task.sh\" | grep -qwE 'srun|mpirun|mpiexec|erun' ||\n"
            "\tset -- srun --ntasks=1 --overlap --ear=on --ear-user-db=\"$PWD/$task.ear\"\n");
    buffer_add_text(script, "exec bash run.sh");
    if (batch->job.nodes > 1)
        buffer_add_text(script, " --relay=send");
    if (batch->job.resumes)
        buffer_printf(
            script,
            " --resumes=%lld --grace=%lld \\\n"
            "\t--requeue='scontrol requeue $SLURM_JOB_ID' \\\n"
            "\t--preempted='squeue -h -t all -j $SLURM_JOB_ID -O PreemptTime,RestartCnt |\n"
            "\t\tgrep -qvE \"^(N/A|None) +${SLURM_RESTART_COUNT:-0} *$\"'",
            (long long)batch->job.resumes, (long long)job_request_warning_s(&batch->job));
    buffer_add_text(script, " \"$task\" \"$@\"\n");
}

/* SBATCH_ variables override the file's directives, so each option is an argument as well. */
struct job_file sbatch_describe(const struct submission *submission, const struct batch_part *part,
                                const char *previous)
{
    struct arena *arena = submission->runner->arena;
    text_list options = part_options(submission, part, previous), argv = {0};
    struct buffer script = {0};

    ADD_OPTION(arena, argv, "sbatch");
    ADD_OPTION(arena, argv, "--parsable");
    buffer_add_text(&script, "#!/usr/bin/env bash\n");
    VECTOR_EACH (option, options) {
        add_directive(arena, &script, *option);
        *VECTOR_PUSH(arena, argv) = *option;
    }
    add_body(arena, &script, submission->batch, part);
    *VECTOR_PUSH(arena, argv) = batch_part_path(arena, submission->batch, part);
    return (struct job_file){buffer_finish(&script, arena), argv_finish(arena, &argv), NULL};
}

int sbatch_read_reply(struct arena *arena, const char *reply, struct batch_part *part)
{
    text_list lines = text_split(arena, reply, '\n');

    /* A site's wrapper may print other lines first. */
    for (size_t i = lines.count; i--;) {
        const char *id = text_after(lines.items[i], "Submitted batch job "), *rest, *cluster;

        id = id ? id : lines.items[i];
        rest = id + strspn(id, "0123456789");
        cluster = *rest == ';' ? rest + 1 : text_after(rest, " on cluster ");
        if (rest == id || (*rest && !cluster))
            continue;
        part->job_id = arena_strndup(arena, id, (size_t)(rest - id));
        part->cluster = cluster && *cluster ? cluster : NULL;
        return 0;
    }
    return -1;
}

int sbatch_send(struct submission *submission, struct batch_part *part, const struct job_file *file,
                struct error *err)
{
    struct call call = {"sbatch", {.argv = file->argv, .environment = &sbatch_environment}, true};

    if (runner_run(submission->runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (!call.process.failure &&
        sbatch_read_reply(submission->runner->arena, call.process.out, part) == 0) {
        part->outcome = PART_QUEUED;
        submission_relay(submission, &call.process);
        return 0;
    }
    part->outcome = part_outcome_of(&call.process,
                                    WORDS("timed out", "zero bytes", "connection reset",
                                          "receive failure", "deadline", "transport error"),
                                    err);
    return -1;
}

struct call sbatch_cancel_call(struct arena *arena, const char *cluster, const text_list *ids)
{
    text_list argv = {0};

    ADD_OPTION(arena, argv, "scancel");
    if (cluster)
        ADD_OPTION(arena, argv, "--clusters=%s", cluster);
    VECTOR_EACH (id, *ids)
        *VECTOR_PUSH(arena, argv) = *id;
    return (struct call){
        "scancel", {.argv = argv_finish(arena, &argv), .environment = &scancel_environment}, false};
}

struct job_file sbatch_shell(const struct submission *submission)
{
    struct arena *arena = submission->runner->arena;
    const struct sbatch_plan *plan = submission->plan;
    text_list argv = {0};

    ADD_OPTION(arena, argv, "srun");
    VECTOR_EACH (option, plan->resources)
        *VECTOR_PUSH(arena, argv) = *option;
    add_dependency(submission, NULL, &argv);
    ADD_OPTION(arena, argv, "--pty");
    ADD_OPTION(arena, argv, "bash");
    *VECTOR_PUSH(arena, argv) = batch_task_path(arena, submission->batch, 0, "sh");
    return (struct job_file){.argv = argv_finish(arena, &argv)};
}

const char *const *sbatch_attach(struct arena *arena, const struct found_job *job)
{
    const char *shell = getenv("SHELL");
    text_list argv = {0};

    ADD_OPTION(arena, argv, "srun");
    if (job->cluster)
        ADD_OPTION(arena, argv, "--clusters=%s", job->cluster);
    ADD_OPTION(arena, argv, "--jobid=%s",
               job->status.source_id ? job->status.source_id : job->status.id);
    ADD_OPTION(arena, argv, "--overlap");
    if (job->folder)
        ADD_OPTION(arena, argv, "--chdir=%s", job->folder);
    ADD_OPTION(arena, argv, "--pty");
    *VECTOR_PUSH(arena, argv) = shell && *shell ? shell : "bash";
    return argv_finish(arena, &argv);
}

struct queued_task sbatch_queued_task(const char *folder, const char *state, const char *reason,
                                      const char *node)
{
    const char *slash = strrchr(folder, '/');
    struct queued_task task = {.batch_id = slash ? slash + 1 : folder, .status = TASK_STATUS_NONE};
    enum job_phase phase = job_state_phase(state);

    task.status.state = state;
    task.status.node = slurm_text(node);
    task.status.in_queue = phase != JOB_ENDED;
    if (phase == JOB_WAITING) {
        task.status.reason = slurm_text(reason);
        if (strcasestr(reason, "held") || text_starts(reason, "JobHold") ||
            text_equal(reason, "DependencyNeverSatisfied"))
            task.status.state = "HELD";
    }
    return task;
}

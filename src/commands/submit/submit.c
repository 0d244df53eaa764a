/* muster submit: commands become a batch, and the batch is queued. */
#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "commands/control/target.h"
#include "commands/record/record.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/batch_find.h"
#include "commands/submit/batch_watch.h"
#include "commands/submit/check_command.h"
#include "commands/submit/code_copy.h"
#include "commands/submit/dispatch.h"
#include "commands/submit/grid.h"
#include "commands/submit/job_script.h"
#include "commands/submit/jupyter.h"
#include "commands/submit/like.h"
#include "commands/submit/resources.h"
#include "request/history_source.h"
#include "request/live_source.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct column task_columns[] = {
    {"task", COLUMN_COUNT, 0, "its number"},
    {"command", COLUMN_TEXT, COLUMN_PROSE, "the shell line that it runs"},
};

enum { PREVIEWED_TASKS = 10 };
#define MOST_COPIED_BYTES (256 * MIB)

struct order {
    struct request *request;
    struct document *doc;
    const struct submitter *submitter;
    struct batch *batch;
    const char *parent; /* of the batch's folder */
    struct commands commands;
    struct task_setting setting;
    struct likeness likeness;
    struct dispatch dispatch;
    struct grid grid;
    struct code_copy copy;
    const char *cluster;
    bool interactive, is_shell, jupyter;
};

static int check_one_source(struct order *order, struct error *err)
{
    const struct args *args = &order->request->args;
    int sources = args_given(args, "command") + args_given(args, "commands-fn") +
                  args_given(args, "program") + order->jupyter;
    const char *single = order->interactive ? "-i" : order->jupyter ? "--jupyter" : NULL;

    order->is_shell = order->interactive && !sources;
    if (sources != 1 && !order->is_shell)
        return error_usage(
            err, "give %s of --command, --commands-fn, --jupyter%s and '-- PROGRAM ARG...'",
            sources ? "only one" : "one", sources ? "" : ", -i");
    if (args_integer(args, "queue-count") > 1 && (single || args_given(args, "commands-fn")))
        return error_usage(err, "--queue-count repeats one command, and cannot go with %s",
                           single ? single : "--commands-fn");
    if (order->interactive && (order->jupyter || args_given(args, "commands-fn") ||
                               args_given(args, "after") || args_switch(args, "snapshot")))
        return error_usage(err,
                           "-i cannot go with --jupyter, --commands-fn, --after or --snapshot");
    if (single && (args_switch(args, "wait") || args_given(args, "grid") ||
                   args_integer(args, "nodes") > 1 || args_integer(args, "resume") > 0))
        return error_usage(err, "%s cannot go with --wait, --grid, --nodes or --resume", single);
    return 0;
}

static int read_lines(struct order *order, struct error *err)
{
    struct arena *arena = order->request->arena;
    const struct args *args = &order->request->args;
    int64_t count = args_integer(args, "queue-count");
    const char *line = args_text(args, "command");

    if (count < 1 || count > BATCH_MOST_TASKS)
        return error_usage(err, "--queue-count takes a number from 1 to %d", BATCH_MOST_TASKS);
    if (args_given(args, "commands-fn")) {
        if (commands_read(arena, args_text(args, "commands-fn"), &order->commands, err) < 0)
            return -1;
        if (order->commands.lines.count > BATCH_MOST_TASKS)
            return error_set(err, "'%s' has more than %d commands", order->commands.path,
                             BATCH_MOST_TASKS);
        return 0;
    }
    if (order->is_shell)
        line = scripts_shell_command(&order->setting);
    else if (order->jupyter)
        line = JUPYTER_COMMAND;
    else if (!line)
        line = scripts_exact_command(arena, args_all(args, "program"));
    if (!line[strspn(line, " \t\r\n")] || text_equal(line, "''"))
        return error_usage(err, "the command is empty");
    while (count--)
        *VECTOR_PUSH(arena, order->commands.lines) = line;
    return 0;
}

static int read_commands(struct order *order, struct error *err)
{
    struct arena *arena = order->request->arena;
    text_list axes = args_all(&order->request->args, "grid");
    text_list words = args_all(&order->request->args, "program");

    if (check_one_source(order, err) < 0 || read_lines(order, err) < 0 ||
        grid_read(arena, &axes, &order->grid, err) < 0)
        return -1;
    return axes.count ? grid_expand(arena, &order->grid, &words, &order->commands, err) : 0;
}

/* After the script or the program, so that --like finds its earlier runs. */
static const char *usual_name(const struct order *order)
{
    struct arena *arena = order->request->arena;
    text_list words = command_plain_words(arena, order->commands.lines.items[0]);
    const char *path = words.count ? words.items[0] : "", *slash;

    if (order->interactive)
        return "interactive";
    if (order->jupyter)
        return "jupyter";
    if (order->likeness.name)
        return utf8_clean(arena, order->likeness.name);
    if (words.count && command_script(&words))
        path = command_script(&words);
    slash = strrchr(path, '/');
    path = utf8_clean(arena, slash ? slash + 1 : path);
    return *path && !strchr(path, '$') ? path : "batch";
}

static int describe_batch(struct order *order, struct error *err)
{
    struct request *request = order->request;
    struct arena *arena = request->arena;
    struct batch *batch = order->batch = ARENA_NEW(arena, struct batch);
    const char *script_name = NULL;
    const char *parent = batches_folder(request), *name = args_text(&request->args, "name");

    *batch = (struct batch){
        .user = request->caller,
        .scheduler = order->submitter->scheduler,
        .work_folder = path_resolve(arena, "."),
        .commit = request->demo_capture ? NULL : code_commit(arena),
        .grid = order->grid,
    };
    if (!batch->user)
        return error_set(err, "cannot tell who you are; set USER");
    if (*batch->work_folder != '/')
        return error_set(err, "the current folder does not exist any more");
    order->parent = path_resolve(arena, parent ? parent : order->submitter->folder);
    batch_name_folder(arena, batch, order->parent, request->now);
    if (resources_check_text(arena, "--name", name, err) < 0 ||
        resources_default(request, order->submitter, &batch->job, err) < 0 ||
        (args_given(&request->args, "like") && like_read(request, order->submitter, order->doc,
                                                         &batch->job, &order->likeness, err) < 0) ||
        job_script_apply(request, order->submitter, &order->commands, &batch->job, &script_name,
                         order->doc, err) < 0 ||
        resources_apply(request, order->submitter, &batch->job, order->doc, err) < 0)
        return -1;
    if (order->likeness.runs.count)
        like_size(&request->args, order->submitter, &batch->job, &order->likeness);
    batch->name = name ? name : script_name ? utf8_clean(arena, script_name) : usual_name(order);
    batch->tasks = (int64_t)order->commands.lines.count;
    if (order->interactive && batch->tasks > 1)
        return error_usage(err, "-i runs one command, not a script that is an array");
    return order->jupyter ? jupyter_set_up(arena, batch->folder, &order->setting, err) : 0;
}

static int plan_copy(struct order *order, struct error *err)
{
    const struct request *request = order->request;

    if (!args_switch(&request->args, "snapshot") || request->demo_capture)
        return 0;
    if (code_copy_plan(order->batch, &order->commands,
                       config_integer(request->config, "submit.snapshot_max", MOST_COPIED_BYTES),
                       &order->copy, order->doc, err) < 0)
        return -1;
    order->batch->code_folder = order->copy.folder;
    return 0;
}

static bool was_retried(const struct batch *batch)
{
    return batch->parts.count && batch->parts.items[batch->parts.count - 1]->attempt > 1;
}

/* A scheduler would take the ids of another cluster for those of its own jobs. */
static int check_same_cluster(const struct order *order, const char *wanted, const char *theirs,
                              struct error *err)
{
    const struct scheduler *scheduler = scheduler_named(order->submitter->scheduler);
    const char *ours = order->cluster;

    if (text_equal(ours, theirs) || (!ours && !theirs))
        return 0;
    ours = ours ? ours : request_home_cluster(order->request, scheduler);
    theirs = theirs ? theirs : request_home_cluster(order->request, scheduler);
    if (text_equal(ours, theirs))
        return 0;
    return error_usage(err,
                       "--after: '%s' is on the cluster %s, and a job can wait only for one on its "
                       "own; give --cluster",
                       wanted, theirs ? theirs : "of this machine");
}

static int wait_for_jobs(struct order *order, const char *wanted, struct error *err)
{
    text_list *ids = &order->dispatch.submission.after_success;
    struct target target;

    if (target_find(order->request, wanted, NULL, 0, &target, err) < 0 ||
        target_refresh(&target, err) < 0)
        return error_prefix(err, "--after");
    for (size_t i = 0; i < target.jobs.count; i++) {
        const struct task_status *job = &target.jobs.items[i].status;

        if (task_stage_of(job) == STAGE_FAILED || task_stage_of(job) == STAGE_UNKNOWN)
            return error_set(err, "--after waits for '%s' to succeed, but %s is %s", wanted,
                             target_job_label(&target, i), job->state);
        if (task_stage_of(job) != STAGE_COMPLETED && job->id)
            *VECTOR_PUSH(order->request->arena, *ids) =
                target.submitter->knows_only_task_ids && job->source_id ? job->source_id : job->id;
    }
    if (ids->count && check_same_cluster(order, wanted, target.jobs.items[0].cluster, err) < 0)
        return -1;
    if (ids->count && target.group_id && !target.submitter->knows_only_task_ids) {
        ids->items[0] = target.group_id;
        ids->count = 1;
    }
    return 0;
}

static int wait_for_batch(struct order *order, struct error *err)
{
    struct submission *submission = &order->dispatch.submission;
    const char *wanted = args_text(&order->request->args, "after");
    struct batch_status status;
    struct batch *earlier;
    struct task_counts counts;
    struct target target;

    if (!wanted)
        return 0;
    if (target_is_id(wanted) && target_find(order->request, wanted, NULL, 0, &target, err) == 0 &&
        !target.batch)
        return wait_for_jobs(order, wanted, err);
    if (batch_find(order->request, wanted, &earlier, err) < 0)
        return err->not_found ? wait_for_jobs(order, wanted, err) : error_prefix(err, "--after");
    if (status_read(submission->runner, earlier, &status, err) < 0)
        return -1;
    counts = status_counts(&status);
    if (counts.tasks[STAGE_FAILED] || counts.tasks[STAGE_UNKNOWN])
        return error_set(err, "--after waits for '%s' to succeed, but it has %s; retry that first",
                         wanted, counts_describe(order->request->arena, &counts));
    if (counts.tasks[STAGE_COMPLETED] < earlier->tasks && status.submitter != order->submitter)
        return error_usage(err, "%s cannot wait for a batch on %s", order->submitter->title,
                           status.submitter->title);
    if (counts.tasks[STAGE_COMPLETED] < earlier->tasks &&
        check_same_cluster(order, wanted, batch_cluster(earlier), err) < 0)
        return -1;
    submission->after_batch = earlier;
    /* An array stays failed when its failed tasks succeed in a retry, so name the others singly. */
    submission->after_success =
        status_queued_ids(order->request->arena, &status,
                          was_retried(earlier) && !order->submitter->counts_by_position);
    return 0;
}

static int prepare(struct order *order, struct error *err)
{
    struct request *request = order->request;
    struct dispatch *dispatch = &order->dispatch;

    dispatch_init(dispatch, request, order->doc, order->submitter, order->batch);
    dispatch->submission.cluster_name = order->cluster;
    dispatch->submission.has_command = !order->is_shell;
    dispatch->chosen = order->likeness.chosen;
    for (int64_t task = 0; task < order->batch->tasks; task++)
        *VECTOR_PUSH(request->arena, dispatch->tasks) = task;
    /* The demo's cluster has programs that this machine lacks. */
    if (!dispatch->submission.unchecked && !request->demo_capture &&
        check_commands(request->arena, &order->commands, &order->setting,
                       order->submitter->in_containers, err) < 0)
        return -1;
    if (args_given(&request->args, "output"))
        commands_guard_files(&order->commands);
    if (dispatch_check_output(dispatch, err) < 0 || plan_copy(order, err) < 0 ||
        wait_for_batch(order, err) < 0)
        return -1;
    return dispatch_prepare(dispatch, err);
}

/* One that no mount holds may be part of the image. */
static const char *on_node(const struct order *order, const char *path)
{
    const char *mapped = path && order->submitter->node_path
                             ? order->submitter->node_path(&order->dispatch.submission, path)
                             : NULL;

    return mapped ? mapped : path;
}

static int write_scripts(const struct order *order, struct error *err)
{
    struct task_setting setting = order->setting;

    if (order->copy.folder &&
        code_copy_make(order->request->arena, order->batch, &order->copy, err) < 0)
        return -1;
    setting.work_folder =
        on_node(order, order->copy.folder ? order->copy.folder : order->batch->work_folder);
    setting.batch_folder = on_node(order, order->batch->folder);
    setting.carry_long_variables = order->submitter->drops_long_variables;
    setting.venv = on_node(order, setting.venv);
    setting.conda = on_node(order, setting.conda);
    if (!args_switch(&order->request->args, "no-record")) {
        setting.recorder = on_node(order, recorder_path(order->request->arena));
        setting.recordings = on_node(order, record_prepare_folder(order->request));
    }
    return scripts_write(order->request->arena, order->batch, &setting, &order->commands.lines,
                         err);
}

static void remove_folder(const struct order *order)
{
    folder_remove(order->batch->folder);
    if (!batches_folder(order->request))
        rmdir(order->parent); /* if that leaves it empty */
}

static void report(struct order *order)
{
    dispatch_report(&order->dispatch);
    if (order->copy.folder)
        document_text(order->doc,
                      "It runs in a copy of %s (%s) there, in code/; new files end up in the copy.",
                      count_of(order->doc->arena, (int64_t)order->copy.files.count, "file"),
                      bytes_format(order->doc->arena, order->copy.bytes));
    if (order->likeness.sizing)
        like_report(&order->likeness, order->doc);
}

static void preview(struct order *order)
{
    struct document *doc = order->doc;
    struct table *tasks;

    report(order);
    if (order->interactive) {
        struct job_file file = order->submitter->shell(&order->dispatch.submission);

        document_code(doc, shell_line(doc->arena, file.argv));
        if (file.text)
            document_code(doc, text_trim(arena_strdup(doc->arena, file.text)));
        return;
    }
    document_section(doc, "Commands");
    if (order->setting.venv || order->setting.conda)
        document_text(doc, "In the %s %s%s%s:", order->setting.venv ? "venv" : "conda environment",
                      order->setting.conda_name ? order->setting.conda_name : "",
                      order->setting.conda_name ? " of " : "",
                      order->setting.venv ? order->setting.venv : order->setting.conda);
    tasks = DOCUMENT_TABLE(doc, "tasks", task_columns);
    tasks->preview_rows = PREVIEWED_TASKS;
    for (size_t task = 0; task < order->commands.lines.count; task++) {
        table_put_integer(tasks, (int64_t)task);
        table_put_text(tasks, order->commands.lines.items[task]);
    }
    dispatch_preview(&order->dispatch);
}

/* A shell leaves no output to keep, so its folder goes when it ends. */
static int open_shell(struct order *order, struct error *err)
{
    struct arena *arena = order->request->arena;
    struct job_file file = order->submitter->shell(&order->dispatch.submission);
    int status = -1;

    if (batch_make_folder(arena, order->batch, err) < 0)
        return -1;
    if (write_scripts(order, err) == 0 &&
        (!file.text || file_write(arena, batch_task_path(arena, order->batch, 0, "job"), file.text,
                                  strlen(file.text), 0666, err) == 0)) {
        fprintf(stderr, "Asking %s for a %s with %s.\n", order->submitter->title,
                order->is_shell ? "shell" : "terminal",
                submitter_describe_request(arena, order->submitter, &order->batch->job));
        status = terminal_hand_over(file.argv, err);
    }
    remove_folder(order);
    order->doc->failed = status != 0;
    return status < 0 ? -1 : 0;
}

static int queue(struct order *order, struct error *err)
{
    struct arena *arena = order->request->arena, *lock;
    bool sent;

    if (batch_make_folder(arena, order->batch, err) < 0)
        return -1;
    lock = arena_create();
    batches_remember(arena, order->parent);
    /* JupyterLab may print its token. */
    sent = (!order->jupyter || chmod(order->batch->folder, 0700) == 0 ||
            error_system(err, "cannot make '%s' private", order->batch->folder) == 0) &&
           batch_lock(lock, order->batch, err) == 0 && write_scripts(order, err) == 0 &&
           batch_save(arena, order->batch, err) == 0 && dispatch_send(&order->dispatch, err) == 0;
    arena_destroy(lock);
    if (!sent) {
        if (!dispatch_reached_queue(&order->dispatch))
            remove_folder(order);
        return -1;
    }
    report(order);
    if (order->jupyter)
        return jupyter_await(order->request, order->batch, order->doc, err);
    if (!args_switch(&order->request->args, "wait"))
        return 0;
    return watch_until_settled(order->request, order->batch, order->doc, err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct order order = {request, doc, .interactive = args_switch(&request->args, "interactive"),
                          .jupyter = args_switch(&request->args, "jupyter")};
    const struct scheduler *scheduler;
    struct runner runner;

    doc->title = "Submission";
    if (resources_setting(request, &order.setting, err) < 0 || read_commands(&order, err) < 0 ||
        request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    order.submitter = scheduler->submitter;
    order.cluster = arena_strdup(
        request->arena, scheduler_chosen_clusters(scheduler, args_text(&request->args, "cluster")));
    if (resources_check_text(request->arena, "--cluster", order.cluster, err) < 0)
        return -1;
    if (describe_batch(&order, err) < 0 || prepare(&order, err) < 0)
        return -1;
    if (!order.dispatch.dry_run)
        return order.interactive ? open_shell(&order, err) : queue(&order, err);
    preview(&order);
    return 0;
}

const struct command submit_command = {
    .name = "submit",
    .links = "fly,fly.py",
    .topic = TOPIC_JOBS,
    .summary = "run commands on the cluster, with no job file to write",
    .description =
        "Queues one command, or one for each line of a file. Bash runs each in the current folder, "
        "exactly as it would by hand; after '--', a program gets its arguments as they are. A task "
        "finds its number in MUSTER_TASK. A script's #SBATCH lines count, and options win over "
        "them.\n"
        "Task NUM writes NUM.out, NUM.err and NUM.log in the batch's folder, and 'muster batch' "
        "follows, cancels and retries them. The usual mistakes are caught before anything is "
        "queued, and an option that the scheduler cannot honour is an error.\n"
        "Every command line of fly.py works, here and under the names fly and fly.py.",
    .params =
        (const struct param[]){
            {"program", PARAM_TEXT, "PROGRAM", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "after '--': a program and its exact arguments"},
            {"command", PARAM_TEXT, "CMD", .help = "a shell line to run"},
            {"commands-fn", PARAM_PATH, "FILE", .aliases = "commands,commands-file",
             .help = "run each line of this file as a task; '-' is standard input"},
            {"queue-count", PARAM_INTEGER, "N", .fallback = "1", .help = "run the command N times"},
            {"no-record", PARAM_SWITCH, .help = "do not measure what the tasks use"},
            {"interactive", PARAM_SWITCH, .letter = 'i',
             .help = "run the command on your terminal; without one, a shell"},
            {"jupyter", PARAM_SWITCH, .help = "start JupyterLab, and say how to reach it"},
            {"grid", PARAM_TEXT, "NAME=A,B", .flags = PARAM_REPEATED,
             .help = "a task for each value, or each of 1..5, in place of {NAME}"},
            {"snapshot", PARAM_SWITCH, .help = "run a copy of what git tracks, as it is now"},
            CLUSTER_PARAM,
            {"name", PARAM_TEXT, "NAME", .help = "the batch's name; otherwise the program's"},
            {"venv", PARAM_PATH, "DIR", .help = "activate this virtual environment"},
            {"conda", PARAM_PATH, "DIR", .help = "activate this conda installation or environment"},
            {"conda-name", PARAM_TEXT, "ENV", .help = "the environment of that installation"},
            {"env", PARAM_TEXT, "K=V", .flags = PARAM_REPEATED, .help = "set a variable"},
            {"after", PARAM_TEXT, "JOB",
             .help = "start once that job, or all of that batch, has succeeded"},
            {"like", PARAM_TEXT, "JOB|NAME",
             .help = "size memory, time and GPU memory from your earlier jobs"},
            BATCH_FOLDER_PARAM("where the batch's folder goes; otherwise .condor_jobs on HTCondor "
                               "and .muster_jobs elsewhere"),
            {0},
        },
    .groups = PARAM_GROUPS(&resource_params, &dispatch_params, &scheduler_params, &history_params),
    .examples = EXAMPLES(
        {"submit --gpus 1 --gpu-mem 40 --venv .venv -- python train.py", "one job on a large GPU"},
        {"submit --commands-fn sweep.txt --J 4 --wait", "a task for each line, four at a time"},
        {"submit --grid lr=0.1,0.01 --grid seed=1..5 -- python train.py --lr {lr} --seed {seed}",
         "ten tasks"},
        {"submit --jupyter --gpus 1 --time 4h", "a notebook"},
        {"submit --like train.py --command 'python train.py'", "sized as earlier runs needed"},
        {"submit -i --gpus 1 --time 1h", "a shell on a GPU node"}),
    .build = build,
};

/* muster batch cancel and muster batch attach. */
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/batch_params.h"
#include "commands/submit/batch_watch.h"

static const struct column cancel_columns[] = {
    {"batch", COLUMN_TEXT, 0, "the batch's id"},
    {"cancelled", COLUMN_COUNT, 0, "tasks that were waiting or running"},
};

/* The latest part goes first, or the end of an earlier one would let it start. */
static int cancel_queued(struct request *request, const struct batch_status *status,
                         struct error *err)
{
    struct arena *arena = request->arena;
    const struct batch *batch = status->batch;
    text_list ids = status_queued_ids(arena, status, false);
    struct runner runner;

    status_runner(request, arena, &runner);
    if (status->submitter->cancel(&runner, batch_cluster(batch), &ids, err) < 0)
        return -1;
    for (size_t i = 0; i < batch->parts.count; i++) {
        struct batch_part *part = batch->parts.items[i];

        VECTOR_EACH (task, part->tasks)
            part->cancelled |= status->tasks[*task].part == part && status->tasks[*task].in_queue;
        if (part->cancelled && batch_save_part(arena, batch, i, err) < 0)
            return -1;
    }
    return 0;
}

static int build_cancel(struct request *request, struct document *doc, struct error *err)
{
    bool dry_run = request->demo_capture || args_switch(&request->args, "dry-run");
    struct arena *arena = request->arena;
    struct batch_status status;
    task_list queued = {0};
    struct table *table;

    doc->title = "Cancellation";
    if (batch_open(request, dry_run ? NULL : arena, &status, err) < 0)
        return -1;
    for (int64_t task = 0; task < status.batch->tasks; task++) {
        if (status.tasks[task].in_queue)
            *VECTOR_PUSH(arena, queued) = task;
    }
    if (queued.count && !dry_run && cancel_queued(request, &status, err) < 0)
        return -1;
    if (status_counts(&status).tasks[STAGE_UNKNOWN]) {
        document_note(doc, "The state of some tasks is not known, so they may still run; 'muster "
                           "batch show' says why.");
        doc->failed = true;
    }
    if (queued.count)
        document_text(doc, "%s %s of '%s' (%s).", dry_run ? "Would cancel" : "Cancelled",
                      task_list_describe(arena, &queued), status.batch->name, status.batch->id);
    else
        document_text(doc, "No task of '%s' (%s) is in the queue.", status.batch->name,
                      status.batch->id);
    table = DOCUMENT_TABLE(doc, "batch", cancel_columns);
    table->detail = true;
    table_put_text(table, status.batch->id);
    table_put_integer(table, (int64_t)queued.count);
    return 0;
}

static int pick_running(struct arena *arena, const struct batch_status *status, const char *wanted,
                        const struct task_status **task, struct error *err)
{
    struct task_counts counts = status_counts(status);
    task_list tasks;

    if (batch_pick_tasks(arena, status->batch, wanted, &tasks, err) < 0)
        return -1;
    VECTOR_EACH (number, tasks) {
        *task = &status->tasks[*number];
        if (text_equal((*task)->state, "RUNNING") && (*task)->id) {
            fprintf(stderr, "Attaching to task %lld.\n", (long long)*number);
            return 0;
        }
    }
    if (wanted && tasks.count == 1)
        return error_set(err, "task %s is %s, not running", wanted, (*task)->state);
    return error_set(err, "no %stask of '%s' is running: it has %s", wanted ? "such " : "",
                     status->batch->name, counts_describe(arena, &counts));
}

static int run_attach(struct request *request, struct error *err)
{
    const char *wanted = args_text(&request->args, "task");
    const char *name = args_text(&request->args, "batch");
    const struct task_status *task = NULL;
    struct batch_status status;
    const char *const *argv;
    struct runner runner;
    struct batch *batch;
    int64_t number;

    /* The batch may come first, as it does for the other commands. */
    if (wanted && integer_parse(wanted, &number) < 0) {
        wanted = name;
        name = args_text(&request->args, "task");
    }
    status_runner(request, request->arena, &runner);
    if (batch_find(request, name, &batch, err) < 0 || status_read(&runner, batch, &status, err) < 0)
        return -1;
    if (!status.submitter->attach)
        return error_set(err, "%s cannot open a shell beside a running task",
                         status.submitter->title);
    if (pick_running(request->arena, &status, wanted, &task, err) < 0)
        return -1;
    argv = status.submitter->attach(request->arena, batch, task);
    if (!request->demo_capture && !args_switch(&request->args, "dry-run"))
        return terminal_hand_over(argv, err);
    puts(shell_line(request->arena, argv));
    return 0;
}

const struct command batch_cancel_command = {
    .name = "batch cancel",
    .topic = TOPIC_JOBS,
    .summary = "stop a batch's waiting and running tasks",
    .description = "Takes the batch's tasks out of the queue. Their files stay, and 'muster batch "
                   "retry' runs them again.",
    .params =
        (const struct param[]){
            BATCH_PARAM,
            {"dry-run", PARAM_SWITCH, .aliases = "pretend",
             .help = "only say what would be stopped"},
            {0},
        },
    .groups = PARAM_GROUPS(&batch_params),
    .examples =
        EXAMPLES({"batch cancel", "the latest batch"}, {"batch cancel sweep", "one by name"}),
    .build = build_cancel,
};

const struct command batch_attach_command = {
    .name = "batch attach",
    .topic = TOPIC_JOBS,
    .summary = "a shell beside a running task",
    .description = "Opens a shell on the task's node, with its GPUs, to run nvidia-smi or a "
                   "debugger. It uses 'srun --overlap' or condor_ssh_to_job.",
    .params =
        (const struct param[]){
            {"task", PARAM_TEXT, "TASK", .flags = PARAM_POSITIONAL,
             .help = "its number; else the first that runs"},
            BATCH_PARAM,
            {"dry-run", PARAM_SWITCH, .aliases = "pretend", .help = "only show the command"},
            {0},
        },
    .groups = PARAM_GROUPS(&batch_params),
    .examples = EXAMPLES({"batch attach", "beside a running task of the latest batch"},
                         {"batch attach 4 sweep", "beside task 4 of a sweep"}),
    .run = run_attach,
};

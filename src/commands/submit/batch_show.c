/* muster batch list and muster batch show. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/control/failure.h"
#include "commands/submit/batch_params.h"
#include "commands/submit/growth.h"
#include "commands/submit/jupyter.h"
#include "commands/submit/scripts.h"
#include "commands/submit/task_use.h"

enum { LISTED_BATCHES = 20, SHOWN_TASKS = 40, US_PER_S = 1000000 };

static const struct column batch_columns[] = {
    {"batch", COLUMN_TEXT, 0, "its id, which is its folder's name"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE, "its name"},
    {"tasks", COLUMN_COUNT, 0, "how many it has"},
    {"progress", COLUMN_TEXT, COLUMN_PROSE, "the counts that follow, in words"},
    {"completed", COLUMN_COUNT, COLUMN_DETAIL, "tasks that exited with 0"},
    {"failed", COLUMN_COUNT, COLUMN_DETAIL, "tasks that failed in any way, or were never queued"},
    {"cancelled", COLUMN_COUNT, COLUMN_DETAIL, "tasks that were cancelled"},
    {"running", COLUMN_COUNT, COLUMN_DETAIL, "tasks that run"},
    {"pending", COLUMN_COUNT, COLUMN_DETAIL, "tasks that wait"},
    {"held", COLUMN_COUNT, COLUMN_DETAIL, "tasks that wait for a person"},
    {"unknown", COLUMN_COUNT, COLUMN_DETAIL, "tasks that may or may not have been queued"},
    {"submitted", COLUMN_TIME, COLUMN_DETAIL, "when it was made"},
    {"scheduler", COLUMN_TEXT, COLUMN_DETAIL, "where it went"},
    {"job_id", COLUMN_TEXT, COLUMN_DETAIL, "the scheduler's ids, as a comma list"},
    {"directory", COLUMN_TEXT, COLUMN_DETAIL, "where its scripts, output and logs are"},
    {"commit", COLUMN_TEXT, COLUMN_DETAIL, "of its code, ending in -dirty if that had changes"},
};

static const struct column task_columns[] = {
    {"task", COLUMN_COUNT, 0, "its number"},
    {"state", COLUMN_TEXT, 0, "Slurm's word for it, or HELD, NOT_QUEUED or UNKNOWN"},
    {"exit_code", COLUMN_COUNT, 0, "128 plus the signal, if one ended it"},
    {"elapsed_s", COLUMN_SECONDS, COLUMN_OPTIONAL, "how long it ran, or has run so far"},
    {"reason", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE, "why it waits, is held or was ended"},
    {"command", COLUMN_TEXT, COLUMN_MINOR, "the shell line that it runs"},
    {"id", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR, "the scheduler's id for it"},
    {"node", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR, "where it ran"},
    {"attempt", COLUMN_COUNT, COLUMN_DETAIL, "1, or more after a retry"},
};

static const char *job_ids(struct arena *arena, const struct batch *batch)
{
    text_list ids = {0};

    VECTOR_EACH (part, batch->parts) {
        if ((*part)->outcome == PART_QUEUED)
            *VECTOR_PUSH(arena, ids) = (*part)->job_id;
    }
    return ids.count ? text_join(arena, &ids, ",") : NULL;
}

static void put_batch(struct table *table, const struct batch_status *status)
{
    static const enum task_stage unended[] = {STAGE_RUNNING, STAGE_WAITING, STAGE_HELD,
                                              STAGE_UNKNOWN};
    const struct batch *batch = status->batch;
    struct task_counts counts = status_counts(status);

    table_put_text(table, batch->id);
    table_put_text(table, batch->name);
    table_put_integer(table, batch->tasks);
    table_put_text(table, counts_describe(table->arena, &counts));
    table_put_integer(table, counts.tasks[STAGE_COMPLETED]);
    table_put_integer(table, counts.tasks[STAGE_FAILED] - counts.cancelled);
    table_put_integer(table, counts.cancelled);
    for (size_t i = 0; i < ARRAY_LEN(unended); i++)
        table_put_integer(table, counts.tasks[unended[i]]);
    table_put_integer(table, batch->created_us / US_PER_S);
    table_put_text(table, batch->scheduler);
    table_put_text(table, job_ids(table->arena, batch));
    table_put_text(table, batch->folder);
    table_put_text(table, batch->commit);
}

static void note_silence(struct document *doc, const struct batch_status *status)
{
    if (!status->unanswered)
        return;
    document_note(doc, "The states on %s come from the logs alone: %s.", status->submitter->title,
                  status->unanswered);
    doc->failed |= status_counts(status).tasks[STAGE_UNKNOWN] > 0;
}

static int build_list(struct request *request, struct document *doc, struct error *err)
{
    batch_list batches = batches_find(request, doc);
    struct table *table = DOCUMENT_TABLE(doc, "batches", batch_columns);
    struct batch_status *statuses;
    struct runner runner;

    doc->title = "Batches";
    table->when_empty = "You have no batch yet; 'muster submit' makes one.";
    if (batches.count > LISTED_BATCHES && !args_switch(&request->args, "all")) {
        document_note(doc, "These are the latest %d of %zu; --all lists the rest.", LISTED_BATCHES,
                      batches.count);
        batches.count = LISTED_BATCHES;
    }
    statuses = ARENA_ARRAY(request->arena, struct batch_status, batches.count);
    status_runner(request, request->arena, &runner);
    if (status_read_all(&runner, &batches, statuses, err) < 0)
        return -1;
    for (size_t i = 0; i < batches.count; i++) {
        put_batch(table, &statuses[i]);
        note_silence(doc, &statuses[i]);
    }
    return 0;
}

static int64_t elapsed_s(const struct task_status *task, int64_t now)
{
    enum task_stage stage = task_stage_of(task);
    int64_t end = known_or(task->end_time, stage == STAGE_RUNNING ? now : UNKNOWN);

    if (stage == STAGE_WAITING || !known(task->start_time) || !known(end))
        return UNKNOWN;
    return end > task->start_time ? end - task->start_time : 0;
}

static void put_task(struct table *table, const struct batch_status *status, int64_t number,
                     int64_t now)
{
    const struct task_status *task = &status->tasks[number];
    bool ended = task_stage_of(task) == STAGE_COMPLETED || task_stage_of(task) == STAGE_FAILED;

    table_put_integer(table, number);
    table_put_text(table, task->state);
    table_put_integer(table, ended ? task->exit_code : UNKNOWN);
    table_put_integer(table, elapsed_s(task, now));
    table_put_text(table, task->reason);
    table_put_text(table, scripts_read_command(table->arena, status->batch, number));
    table_put_text(table, task->id);
    table_put_text(table, task->node);
    table_put_integer(table, task->part ? task->part->attempt : UNKNOWN);
    for (size_t axis = 0; axis < status->batch->grid.axes.count; axis++)
        table_put_text(table, grid_value(&status->batch->grid, axis, number, status->batch->tasks));
}

/* A sweep's parameters say more than its commands do. */
static struct table *task_table(struct arena *arena, const struct grid *grid)
{
    struct table *plain = table_create(arena, "tasks", task_columns, ARRAY_LEN(task_columns));
    VECTOR(struct column) columns = {0};

    for (size_t i = 0; i < plain->column_count; i++)
        *VECTOR_PUSH(arena, columns) = plain->columns[i];
    VECTOR_EACH (axis, grid->axes) {
        bool is_taken = table_find_column(plain, axis->name) >= 0;

        *VECTOR_PUSH(arena, columns) =
            (struct column){is_taken ? arena_printf(arena, "grid_%s", axis->name) : axis->name,
                            COLUMN_TEXT, 0, "a parameter of --grid"};
        columns.items[table_column(plain, "command")].flags |= COLUMN_DETAIL;
    }
    return table_create(arena, "tasks", columns.items, columns.count);
}

static const char *code_text(struct arena *arena, const struct batch *batch)
{
    const char *changes = batch->commit ? strchr(batch->commit, '-') : NULL;

    if (!batch->commit)
        return "";
    return arena_printf(arena, " from %scommit %.10s%s", batch->code_folder ? "a copy of " : "",
                        batch->commit, changes ? changes : "");
}

static void explain_failures(struct document *doc, const struct batch_status *status)
{
    struct table *table = failures_table(doc->arena);
    task_list numbers = {0};
    found_list jobs = {0};

    for (int64_t number = 0; number < status->batch->tasks; number++) {
        *VECTOR_PUSH(doc->arena, numbers) = number;
        *VECTOR_PUSH(doc->arena, jobs) = (struct found_job){
            status->tasks[number],
            .out_path = batch_task_path(doc->arena, status->batch, number, "out"),
            .err_path = batch_task_path(doc->arena, status->batch, number, "err"),
        };
    }
    failures_report(status->submitter, &jobs, &numbers, doc, table);
    document_add_table(doc, table);
}

static void advise(struct document *doc, const struct batch_status *status)
{
    struct growth growth = growth_propose(doc->arena, status, NULL, &status->batch->job);
    const char *cause = growth_cause(doc->arena, &growth);

    if (cause)
        document_note(doc, "As %s, try 'muster batch retry %s %s'.", cause, status->batch->id,
                      growth_options(doc->arena, &growth));
}

static int build_show(struct request *request, struct document *doc, struct error *err)
{
    struct arena *arena = request->arena;
    struct table *tasks, *summary;
    struct batch_status status;
    const struct batch *batch;
    struct task_counts counts;

    if (batch_open(request, NULL, &status, err) < 0)
        return -1;
    batch = status.batch;
    counts = status_counts(&status);
    doc->title = arena_printf(arena, "Batch %s", batch->name);
    document_text(doc, "'%s', submitted %s%s with %s: %s.", batch->name,
                  time_format(arena, batch->created_us / US_PER_S), code_text(arena, batch),
                  submitter_describe_request(arena, status.submitter, &batch->job),
                  counts_describe(arena, &counts));
    document_code(doc, batch->folder);
    tasks = document_add_table(doc, task_table(arena, &batch->grid));
    tasks->preview_rows = SHOWN_TASKS;
    tasks->more_rows = "--table tasks shows all, and --failed the failed ones";
    tasks->when_empty = "No task has failed.";
    for (int64_t number = 0; number < batch->tasks; number++) {
        if (!args_switch(&request->args, "failed") ||
            task_stage_of(&status.tasks[number]) == STAGE_FAILED)
            put_task(tasks, &status, number, request->now);
    }
    task_use_add(request, doc, &status, tasks);
    summary = DOCUMENT_TABLE(doc, "batch", batch_columns);
    summary->detail = true;
    put_batch(summary, &status);
    explain_failures(doc, &status);
    if (counts.tasks[STAGE_RUNNING])
        jupyter_report(batch, doc);
    note_silence(doc, &status);
    advise(doc, &status);
    return 0;
}

const struct command batch_list_command = {
    .name = "batch list",
    .topic = TOPIC_JOBS,
    .summary = "your batches, and how far each has come",
    .description = "Lists what you have submitted with 'muster submit', the latest first.",
    .params =
        (const struct param[]){
            {"all", PARAM_SWITCH, .help = "every batch, not only the latest 20"},
            {0},
        },
    .groups = PARAM_GROUPS(&batch_params),
    .examples = EXAMPLES({"batch list", "the latest batches"}),
    .build = build_list,
};

const struct command batch_show_command = {
    .name = "batch show",
    .topic = TOPIC_JOBS,
    .summary = "each task's state, exit code and hold reason",
    .description = "Reads the tasks' logs and the queue, and so works with accounting off. "
                   "Failures are grouped by cause, each with the telling lines of a log.",
    .params =
        (const struct param[]){
            BATCH_PARAM,
            {"failed", PARAM_SWITCH, .help = "only the tasks that failed"},
            {0},
        },
    .groups = PARAM_GROUPS(&batch_params),
    .examples = EXAMPLES({"batch show", "the latest batch"},
                         {"batch show sweep --failed", "what went wrong in a sweep"}),
    .build = build_show,
};

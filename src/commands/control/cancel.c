/* muster cancel and muster batch cancel. */
#include "commands/control/cancel.h"

#include "base/text.h"
#include "base/utf8.h"
#include "commands/control/target.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/batch_params.h"

#include <unistd.h>

static const struct column columns[] = {
    {"batch", COLUMN_TEXT, 0, "the batch's id, if the jobs are of one"},
    {"cancelled", COLUMN_COUNT, 0, "tasks that were waiting or running"},
    {"job_id", COLUMN_TEXT, 0, "the ids that the scheduler was given, as a comma list"},
};

/* What there is to stop of one target. */
struct plan {
    struct target target;
    struct task_counts counts; /* of the jobs in the queue */
    int64_t queued, unknown;
    text_list ids;
    const char *text; /* "tasks 4-5 of 'sweep' (its id): 1 running, 1 pending" */
};

static bool is_whole_batch(const struct target *target)
{
    VECTOR_EACH (job, target->jobs) {
        if (job->is_superseded)
            return false;
    }
    return target->batch && (int64_t)target->tasks.count == target->batch->tasks;
}

/* Some schedulers run several tasks as one job, or have no job yet for a task. */
static int check_separable(const struct plan *plan, struct error *err)
{
    const struct target *target = &plan->target;
    struct map ids = {0}, own = {0};
    struct arena *arena = target->request->arena;

    for (size_t i = 0; i < target->jobs.count; i++) {
        const struct task_status *task = &target->jobs.items[i].status;

        if (task->in_queue &&
            (!task->id ||
             (task->reason && text_equal(task->reason, target->submitter->unmade_reason))))
            return error_set(err, "%s has no job for %s yet; cancel the whole batch",
                             target->submitter->title, target_job_label(target, i));
        map_add(arena, &own, arena_printf(arena, "%lld", (long long)target->tasks.items[i]));
        if (task->in_queue)
            map_add(arena, &ids, task->id);
    }
    for (int64_t number = 0; number < target->batch->tasks; number++) {
        const struct task_status *task = &target->watch.status.tasks[number];

        if (task->in_queue && task->id && map_get(&ids, task->id) &&
            !map_get(&own, arena_printf(arena, "%lld", (long long)number)))
            return error_set(err,
                             "%s runs task %lld in the same job; cancel it too, or the whole batch",
                             target->submitter->title, (long long)number);
    }
    return 0;
}

static const char *describe(struct arena *arena, const struct plan *plan, const task_list *tasks)
{
    const struct target *target = &plan->target;
    const char *states = counts_describe(arena, &plan->counts);

    if (target->batch)
        return arena_printf(arena, "%s of %s: %s", task_list_describe(arena, tasks), target->label,
                            states);
    if (target->jobs.count > 1)
        return arena_printf(arena, "%s of %s: %s", count_of(arena, plan->queued, "task"),
                            target->label, states);
    return arena_printf(arena, "%s: %s%s%s", target->label, states + strlen("1 "),
                        target->jobs.items[0].status.node ? " on " : "",
                        target->jobs.items[0].status.node ? target->jobs.items[0].status.node : "");
}

static int make_plan(struct plan *plan, bool locks, struct error *err)
{
    struct target *target = &plan->target;
    struct request *request = target->request;
    struct arena *arena = request->arena;
    const char *owner = target->jobs.items[0].user;
    task_list tasks = {0};
    struct map seen = {0};

    if (target->namesakes.count)
        return error_usage(err,
                           "%zu submissions of that name are in the queue; name those to stop, as "
                           "in 'muster cancel %s'",
                           target->namesakes.count, text_join(arena, &target->namesakes, " "));
    if (!text_equal(owner, request->caller) && geteuid() != 0)
        return error_set(err, "%s is %s's, not yours", target->label,
                         owner ? owner : "someone else");
    if ((locks && batch_lock(arena, target->batch, err) < 0) || target_refresh(target, err) < 0)
        return -1;
    for (size_t i = 0; i < target->jobs.count; i++) {
        const struct task_status *task = &target->jobs.items[i].status;

        plan->unknown += task_stage_of(task) == STAGE_UNKNOWN;
        if (!task->in_queue)
            continue;
        plan->queued++;
        plan->counts
            .tasks[task_stage_of(task) == STAGE_FAILED ? STAGE_HELD : task_stage_of(task)]++;
        if (target->batch)
            *VECTOR_PUSH(arena, tasks) = target->tasks.items[i];
        if (map_add(arena, &seen, task->id))
            *VECTOR_PUSH(arena, plan->ids) =
                target->submitter->knows_only_task_ids && task->source_id ? task->source_id
                                                                          : task->id;
    }
    plan->text = plan->queued ? describe(arena, plan, &tasks) : NULL;
    /* The latest part goes first, or the end of an earlier one would let it start. */
    if (is_whole_batch(target))
        plan->ids = status_queued_ids(arena, &target->watch.status, false);
    else if (target->batch)
        return check_separable(plan, err);
    else if (plan->queued && target->group_id && !target->submitter->knows_only_task_ids)
        plan->ids = (text_list){&target->group_id, 1, 1};
    return 0;
}

static int mark_cancelled(struct arena *arena, const struct batch_status *status, struct error *err)
{
    const struct batch *batch = status->batch;

    for (size_t i = 0; i < batch->parts.count; i++) {
        struct batch_part *part = batch->parts.items[i];

        VECTOR_EACH (task, part->tasks)
            part->cancelled |= status->tasks[*task].part == part && status->tasks[*task].in_queue;
        if (part->cancelled && batch_save_part(arena, batch, i, err) < 0)
            return -1;
    }
    return 0;
}

static int carry_out(const struct plan *plan, struct error *err)
{
    const struct target *target = &plan->target;
    struct arena *arena = target->request->arena;
    struct runner runner;

    status_runner(target->request, arena, &runner);
    if (target->submitter->cancel(&runner, target->jobs.items[0].cluster, &plan->ids, err) < 0)
        return -1;
    return is_whole_batch(target) ? mark_cancelled(arena, &target->watch.status, err) : 0;
}

/* A script's bare `batch cancel` has always meant its latest batch. */
static int confirm(const struct request *request, const struct plan *plan, bool is_batch_form,
                   struct error *err)
{
    struct arena *arena = request->arena;
    int64_t age_s =
        known_sum(request->now, known_product(plan->target.jobs.items[0].submit_time, -1));
    char answer[16];

    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return is_batch_form
                   ? 0
                   : error_usage(err, "name what to cancel, or give --yes for your latest, %s",
                                 plan->text);
    fprintf(stderr, "Your latest%s is %s.\nCancel it? [y/N] ",
            age_s >= 0 ? arena_printf(arena, ", submitted %s ago,", duration_format(arena, age_s))
                       : "",
            utf8_clean(arena, plan->text));
    if (fgets(answer, sizeof(answer), stdin) && (*answer == 'y' || *answer == 'Y'))
        return 0;
    return error_set(err, "nothing was cancelled");
}

static void report(const struct plan *plan, bool dry_run, struct table *table, struct document *doc)
{
    const struct target *target = &plan->target;

    if (plan->unknown) {
        document_note(doc, "The state of some tasks is not known, so they may still run; 'muster "
                           "batch show' says why.");
        doc->failed = true;
    }
    if (plan->queued)
        document_text(doc, "%s %s.", dry_run ? "Would cancel" : "Cancelled", plan->text);
    else
        document_text(doc, "No %stask of %s is in the queue.",
                      !target->batch || is_whole_batch(target) ? "" : "such ", target->label);
    table_put_text(table, target->batch ? target->batch->id : NULL);
    table_put_integer(table, plan->queued);
    table_put_text(table, plan->queued ? text_join(doc->arena, &plan->ids, ",") : NULL);
}

/* In "cancel sweep 3" the number is a task; in "cancel 7 8" it is a job. */
static text_list wanted_words(const struct args *args, const char **tasks)
{
    text_list words = args_all(args, args_find(args, "batch") ? "batch" : "job");

    *tasks = args_text(args, "task");
    if (words.count == 2 && !*tasks && !target_is_id(words.items[0]) &&
        !words.items[1][strspn(words.items[1], "0123456789,-")])
        *tasks = words.items[--words.count];
    return words;
}

/* All is found before anything is stopped. */
static int build(struct request *request, struct document *doc, struct error *err)
{
    bool dry_run = request->demo_capture || args_switch(&request->args, "dry-run");
    bool is_batch_form = args_find(&request->args, "batch") != NULL;
    struct table *table = table_create(doc->arena, "batch", columns, ARRAY_LEN(columns));
    const char *tasks;
    text_list words = wanted_words(&request->args, &tasks);
    size_t count = words.count ? words.count : 1;
    struct plan *plans = ARENA_ARRAY(request->arena, struct plan, count);
    struct map locked = {0};

    doc->title = "Cancellation";
    for (size_t i = 0; i < count; i++) {
        struct target *target = &plans[i].target;

        if (target_find(request, words.count ? words.items[i] : NULL, tasks,
                        TARGET_IN_QUEUE | (is_batch_form ? TARGET_BATCH_FIRST : 0), target,
                        err) < 0 ||
            make_plan(&plans[i],
                      !dry_run && target->batch &&
                          map_add(doc->arena, &locked, target->batch->folder),
                      err) < 0)
            return -1;
    }
    if (!words.count && plans->queued && !dry_run && !args_switch(&request->args, "yes") &&
        confirm(request, plans, is_batch_form, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (plans[i].queued && !dry_run && carry_out(&plans[i], err) < 0)
            return i ? error_prefix(err, "those before %s are cancelled, but",
                                    plans[i].target.label)
                     : -1;
        report(&plans[i], dry_run, table, doc);
    }
    document_add_table(doc, table)->detail = true;
    return 0;
}

#define CANCEL_PARAMS                                                                           \
    {"task", PARAM_TEXT, "TASK", .aliases = "tasks",                                            \
     .help = "only these tasks, such as 3 or 0-4,9"},                                           \
        {"yes", PARAM_SWITCH, .letter = 'y', .help = "with nothing named, do not ask"},         \
    {                                                                                           \
        "dry-run", PARAM_SWITCH, .aliases = "pretend", .help = "only say what would be stopped" \
    }

const struct command cancel_command = {
    .name = "cancel",
    .topic = TOPIC_JOBS,
    .summary = "stop a job of yours, a task or a batch",
    .description = "Takes your jobs out of the queue, whoever's tool submitted them, and says what "
                   "it stopped. With nothing named it asks about your latest. A name that several "
                   "submissions in the queue share is refused, with their ids.",
    .params = (const struct param[]){TARGET_PARAM(PARAM_REPEATED), CANCEL_PARAMS, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples = EXAMPLES({"cancel 7 23_3", "a job, and one task of another"},
                         {"cancel sweep 4-9", "some tasks of a sweep"}),
    .build = build,
};

const struct command batch_cancel_command = {
    .name = "batch cancel",
    .topic = TOPIC_JOBS,
    .summary = "stop a batch's waiting and running tasks",
    .description = "Takes the batch's tasks out of the queue. Their files stay, and 'muster batch "
                   "retry' runs them again. At a terminal it asks first if no batch is named.",
    .params = (const struct param[]){BATCH_PARAM, CANCEL_PARAMS, {0}},
    .groups = PARAM_GROUPS(&target_params),
    .examples =
        EXAMPLES({"batch cancel", "the latest batch"}, {"batch cancel sweep", "one by name"}),
    .build = build,
};

/* muster batch retry: the tasks that failed go into the queue again. */
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/batch_params.h"
#include "commands/submit/batch_watch.h"
#include "commands/submit/check_fit.h"
#include "commands/submit/dispatch.h"
#include "commands/submit/growth.h"
#include "commands/submit/resources.h"

#include <unistd.h>

static int pick_failed(struct dispatch *dispatch, const struct batch_status *status,
                       struct error *err)
{
    struct arena *arena = dispatch->request->arena;
    const struct args *args = &dispatch->request->args;
    task_list wanted, unknown = {0};

    if (batch_pick_tasks(arena, status->batch, args_text(args, "task"), &wanted, err) < 0)
        return -1;
    VECTOR_EACH (task, wanted) {
        enum task_stage stage = task_stage_of(&status->tasks[*task]);

        if (stage == STAGE_UNKNOWN)
            *VECTOR_PUSH(arena, unknown) = *task;
        if (stage == STAGE_FAILED || stage == STAGE_UNKNOWN)
            *VECTOR_PUSH(arena, dispatch->tasks) = *task;
    }
    if (!unknown.count || args_switch(args, "force"))
        return 0;
    return error_set(err,
                     "the state of %s is not known: %s; once you are sure that it is not queued, "
                     "--force submits it again",
                     task_list_describe(arena, &unknown), status->tasks[unknown.items[0]].reason);
}

static bool agrees(const char *cause, const char *options)
{
    char answer[16];

    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return false;
    fprintf(stderr, "As %s, retry with %s? [Y/n] ", cause, options);
    return fgets(answer, sizeof(answer), stdin) && *answer != 'n' && *answer != 'N';
}

static void propose_growth(struct dispatch *dispatch, const struct batch_status *status)
{
    struct arena *arena = dispatch->request->arena;
    const struct args *args = &dispatch->request->args;
    struct job_request *job = &status->batch->job;
    struct growth growth = growth_propose(arena, status, &dispatch->tasks, job);
    const char *cause, *options;

    growth.mem_bytes = args_given(args, "mem") ? UNKNOWN : growth.mem_bytes;
    growth.time_limit_s = args_given(args, "time") ? UNKNOWN : growth.time_limit_s;
    cause = growth_cause(arena, &growth);
    options = growth_options(arena, &growth);
    if (!cause)
        return;
    if (!args_switch(args, "grow") && (dispatch->dry_run || !agrees(cause, options))) {
        document_note(
            dispatch->doc,
            "As %s, that may well happen again; the proposal is %s, which --grow accepts.", cause,
            options);
        return;
    }
    job->mem_bytes = known_or(growth.mem_bytes, job->mem_bytes);
    job->time_limit_s = known_or(growth.time_limit_s, job->time_limit_s);
    dispatch->chosen = (known(growth.mem_bytes) ? CHOSEN_MEM : 0U) |
                       (known(growth.time_limit_s) ? CHOSEN_TIME : 0U);
}

/* --J holds for the batch as a whole, so the retry waits for the tasks that are still going. */
static void wait_for_others(struct dispatch *dispatch, const struct batch_status *status)
{
    struct task_counts counts = status_counts(status);
    int64_t going = counts.tasks[STAGE_WAITING] + counts.tasks[STAGE_RUNNING];
    int64_t most = status->batch->job.most_running;

    if (!most || !going || going + (int64_t)dispatch->tasks.count <= most)
        return;
    dispatch->submission.after_any = status_queued_ids(dispatch->request->arena, status, false);
    document_note(dispatch->doc,
                  "To keep to --J %lld, these start once the other tasks have ended.",
                  (long long)most);
}

/* HTCondor holds a job that ran out of memory, and it stays in the queue until it is removed. */
static int remove_leftovers(struct dispatch *dispatch, const struct batch_status *status,
                            struct error *err)
{
    text_list ids = {0};

    VECTOR_EACH (task, dispatch->tasks) {
        if (status->tasks[*task].in_queue && status->tasks[*task].id)
            *VECTOR_PUSH(dispatch->request->arena, ids) = status->tasks[*task].id;
    }
    if (!ids.count)
        return 0;
    return status->submitter->cancel(dispatch->submission.runner, batch_cluster(status->batch),
                                     &ids, err);
}

static int send_again(struct dispatch *dispatch, const struct batch_status *status,
                      struct error *err)
{
    struct arena *arena = dispatch->request->arena;
    const struct batch *batch = status->batch;
    struct error unsaved;
    int rc;

    if (batch_save_found(arena, batch, err) < 0 || scripts_renew_runner(arena, batch, err) < 0 ||
        remove_leftovers(dispatch, status, err) < 0)
        return -1;
    rc = dispatch_send(dispatch, err);
    if (dispatch_reached_queue(dispatch) && batch_save(arena, batch, &unsaved) < 0)
        document_note(dispatch->doc, "The changed resources are not recorded: %s.", unsaved.text);
    return rc;
}

/* Sets *QUEUED to the batch if tasks went into the queue. */
static int retry(struct request *request, struct document *doc, struct arena *lock,
                 struct batch **queued, struct error *err)
{
    struct batch_status status;
    struct dispatch dispatch;

    if (batch_open(request, lock, &status, err) < 0)
        return -1;
    dispatch_init(&dispatch, request, doc, status.submitter, status.batch);
    VECTOR_EACH (part, status.batch->parts) {
        if ((*part)->outcome != PART_REFUSED)
            dispatch.attempt = (*part)->attempt + 1;
    }
    if (resources_apply(request, status.submitter, &status.batch->job, doc, err) < 0 ||
        pick_failed(&dispatch, &status, err) < 0)
        return -1;
    if (!dispatch.tasks.count) {
        struct task_counts counts = status_counts(&status);

        document_text(doc, "Nothing to retry: '%s' has %s.", status.batch->name,
                      counts_describe(request->arena, &counts));
        dispatch_add_table(&dispatch, doc);
        return 0;
    }
    propose_growth(&dispatch, &status);
    wait_for_others(&dispatch, &status);
    if (dispatch_check_output(&dispatch, err) < 0 || dispatch_prepare(&dispatch, err) < 0 ||
        (!dispatch.dry_run && send_again(&dispatch, &status, err) < 0))
        return -1;
    dispatch_report(&dispatch);
    if (dispatch.dry_run)
        dispatch_preview(&dispatch);
    else
        *queued = status.batch;
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    bool dry_run = request->demo_capture || args_switch(&request->args, "dry-run");
    struct arena *lock = dry_run ? NULL : arena_create();
    struct batch *queued = NULL;
    int rc = retry(request, doc, lock, &queued, err);

    doc->title = "Retry";
    arena_destroy(lock);
    if (rc < 0 || !queued || !args_switch(&request->args, "wait"))
        return rc;
    return watch_until_settled(request, queued, doc, err);
}

const struct command batch_retry_command = {
    .name = "batch retry",
    .topic = TOPIC_JOBS,
    .summary = "run a batch's failed tasks again",
    .description =
        "Submits the tasks that failed, were cancelled or were never queued, with the batch's "
        "resources as your options change them. Their earlier output stays as NUM.out.1, NUM.err.1 "
        "and NUM.log.1.\n"
        "For tasks that ran out of memory or time it proposes twice as much as they had or took. "
        "At a terminal it "
        "asks; --grow accepts without asking.",
    .params =
        (const struct param[]){
            BATCH_PARAM,
            {"task", PARAM_TEXT, "TASK", .aliases = "tasks",
             .help = "only the failed among these tasks, such as 3 or 0-4,9"},
            {"grow", PARAM_SWITCH, .help = "take the proposed memory or time"},
            {"force", PARAM_SWITCH, .help = "also submit tasks that may have been queued already"},
            {0},
        },
    .groups = PARAM_GROUPS(&resource_params, &dispatch_params, &batch_params),
    .examples = EXAMPLES({"batch retry", "the latest batch's failed tasks"},
                         {"batch retry sweep --mem 32G", "with more memory"},
                         {"batch retry --grow", "with more of whatever they ran out of"}),
    .build = build,
};

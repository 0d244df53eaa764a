#include "commands/job/job_by_name.h"

#include "base/text.h"
#include "commands/control/failure.h"
#include "commands/control/target.h"
#include "request/history_source.h"
#include "request/live_source.h"

#include <stdlib.h>

/* Ids come round again. */
#define SAME_SUBMISSION_S DAY_S

/* A server reads nobody's files, and asks the scheduler nothing on a viewer's behalf. */
static bool is_at_command_line(const struct request *request)
{
    return !request->snapshot && !request->scope && !request->demo_store &&
           !args_given(&request->args, "db");
}

static const struct table *latest_in_history(struct request *request, const char *name)
{
    const struct filter filter = {.user = request->caller,
                                  .cluster = args_text(&request->args, "cluster")};
    struct store store = {.exists = args_given(&request->args, "db")};
    struct history *history;
    struct table *latest;
    struct error ignored;

    if (!request->caller || (!store.exists && request_store(request, &store, &ignored) < 0) ||
        !store.exists ||
        request_history_of(request, NULL, (struct window){UNKNOWN, UNKNOWN}, &filter, &history,
                           &ignored) < 0 ||
        history_table(history, "commands/job/job_by_name.sql", BINDINGS(BIND_TEXT("name", name)),
                      &latest, &ignored) < 0)
        return NULL;
    return table_rows(latest) ? latest : NULL;
}

/* The scheduler knows what is recent, so the history is for what it has forgotten. */
text_list job_ids_named(struct request *request, const char *name, const char **cluster)
{
    const struct table *latest;
    text_list ids = {0};
    struct target target;
    struct error ignored;

    if (is_at_command_line(request) &&
        target_find(request, name, NULL, 0, &target, &ignored) == 0) {
        if (target.batch)
            *cluster = batch_cluster(target.batch);
        else
            *VECTOR_PUSH(request->arena, ids) = target.jobs.items[0].group_id;
        for (size_t i = 0; target.batch && i < target.batch->parts.count; i++) {
            if (target.batch->parts.items[i]->job_id)
                *VECTOR_PUSH(request->arena, ids) = target.batch->parts.items[i]->job_id;
        }
    }
    if (!ids.count && (latest = latest_in_history(request, name)))
        *VECTOR_PUSH(request->arena, ids) = table_text(latest, 0, "id");
    return ids;
}

void job_adopt_chosen_cluster(struct request *request)
{
    struct args *args = &request->args;
    const struct scheduler *scheduler;
    bool is_chosen = false;
    struct runner runner;
    struct error ignored;

    for (size_t i = 0; schedulers[i]; i++)
        is_chosen |= scheduler_chosen_clusters(schedulers[i], NULL) != NULL;
    if (is_chosen && is_at_command_line(request) && !args_given(args, "cluster") &&
        request_scheduler(request, &runner, &scheduler, &ignored) == 0 && runner.cluster)
        args_add(args, args_find(args, "cluster"), runner.cluster, &ignored);
}

static bool has_failed(const struct job_summary *job)
{
    VECTOR_EACH (task, job->tasks) {
        if (job_state_phase((*task)->state) == JOB_ENDED &&
            !text_in_list("COMPLETED,COMPLETING,CANCELLED", (*task)->state))
            return true;
    }
    return false;
}

static bool is_same_job(const struct target *target, const struct run *run)
{
    const struct found_job *job = &target->jobs.items[0];

    return text_equal(job->user, run->user) && (!run->name || text_equal(job->name, run->name)) &&
           (target->batch || !known(job->submit_time) || !known(run->submit_time) ||
            llabs(job->submit_time - run->submit_time) < SAME_SUBMISSION_S);
}

void job_explain_failure(struct request *request, const struct job_summary *job,
                         struct document *doc, struct table *failures)
{
    struct target target;
    struct error ignored;

    if (!has_failed(job) || !is_at_command_line(request) ||
        !text_equal(job->run.user, request->caller) ||
        target_find(request, job->run.id, NULL, 0, &target, &ignored) < 0 ||
        !is_same_job(&target, &job->run) || target_refresh(&target, &ignored) < 0)
        return;
    /* The card has the last word on how it ended. */
    if (!job->is_array && target.jobs.count == 1) {
        target.jobs.items[0].status.state = job->run.state;
        target.jobs.items[0].status.exit_code =
            known_or(target.jobs.items[0].status.exit_code, job->run.exit_code);
    }
    target_locate_output(&target);
    failures_report(target.submitter, &target.jobs, target.batch ? &target.tasks : NULL, doc,
                    failures);
}

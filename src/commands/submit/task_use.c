#include "commands/submit/task_use.h"

#include "commands/live/use_columns.h"

static struct queue_use read_use(struct request *request, struct document *doc,
                                 const struct batch_status *status)
{
    struct arena *arena = request->arena;
    struct snapshot *snapshot = ARENA_NEW(arena, struct snapshot);
    const struct batch *batch = status->batch;
    struct map running = {0};
    job_list jobs = {0};
    struct runner runner;
    struct error err;

    /* Another cluster's ids mean other jobs here. */
    if (batch->job.gpus <= 0 || status->unanswered || batch_cluster(batch))
        return (struct queue_use){0};
    for (int64_t number = 0; number < batch->tasks; number++) {
        if (task_stage_of(&status->tasks[number]) == STAGE_RUNNING && status->tasks[number].id)
            map_add(arena, &running, status->tasks[number].id);
    }
    if (!running.count)
        return (struct queue_use){0};
    status_runner(request, arena, &runner);
    if (scheduler_snapshot(scheduler_named(batch->scheduler), &runner, SNAPSHOT_JOBS, snapshot,
                           &err) < 0) {
        document_note(doc, "The tasks' use of their GPUs is not known: %s.", err.text);
        return (struct queue_use){0};
    }
    VECTOR_EACH (job, snapshot->jobs) {
        if (map_get(&running, job->id))
            *VECTOR_PUSH(arena, jobs) = job;
    }
    return request_queue_use(request, doc, snapshot, &jobs, USE_NOW);
}

void task_use_add(struct request *request, struct document *doc, const struct batch_status *status,
                  struct table *tasks)
{
    struct queue_use use = read_use(request, doc, status);

    use_columns_add_to_jobs(tasks, &use);
}

/* What has become of a batch's tasks: from their logs, and from the queue for those that have not
 * ended well. It needs no accounting. */
#pragma once

#include "request/command.h"
#include "schedulers/submitter.h"

struct batch_status {
    struct batch *batch;
    const struct submitter *submitter;
    struct task_status *tasks; /* by number */
    const char *host;          /* this machine */
    const char *unanswered;    /* why the queue could not be read, or NULL */
};

enum task_stage {
    STAGE_WAITING,
    STAGE_RUNNING,
    STAGE_HELD, /* waits for a person */
    STAGE_COMPLETED,
    STAGE_FAILED, /* ended in any other way, or was never queued */
    STAGE_UNKNOWN,
    STAGE_COUNT,
};

struct task_counts {
    int64_t tasks[STAGE_COUNT];
    int64_t cancelled; /* of the failed */
};

/* The name of this machine, or NULL. */
const char *status_host(struct arena *arena);
/* A runner for the request's calls about batches, in ARENA. */
void status_runner(const struct request *request, struct arena *arena, struct runner *runner);
/* Fills one status for each batch, in the runner's arena, asking each scheduler at most once. A
 * part of unknown outcome that the queue has is given its job id. Where a scheduler does not
 * answer, the tasks that have not ended by their logs are UNKNOWN. */
int status_read_all(struct runner *runner, const batch_list *batches, struct batch_status *statuses,
                    struct error *err);
/* For one batch; it fails rather than leave tasks UNKNOWN for want of an answer. */
int status_read(struct runner *runner, struct batch *batch, struct batch_status *status,
                struct error *err);

enum task_stage task_stage_of(const struct task_status *task);
struct task_counts status_counts(const struct batch_status *status);
/* "3 completed, 1 failed, 2 running". */
const char *counts_describe(struct arena *arena, const struct task_counts *counts);
/* Whether nothing more will happen unless a person steps in. */
bool status_is_settled(const struct batch_status *status);
/* The ids of the tasks that are still in the queue, or of their parts; the latest part's first. */
text_list status_queued_ids(struct arena *arena, const struct batch_status *status, bool of_tasks);

/* What has become of a batch's tasks: from their logs, and from the queue for those that have not
 * ended well. It needs no accounting. */
#pragma once

#include "schedulers/submitter.h"
#include "views/command.h"

struct batch_status {
    struct batch *batch;
    const struct submitter *submitter;
    struct task_status *tasks; /* by number */
    const char *host;          /* this machine */
    const char *unanswered;    /* why the queue could not be read, or NULL */
};

enum progress {
    PROGRESS_WAITING,
    PROGRESS_RUNNING,
    PROGRESS_HELD, /* waits for a person */
    PROGRESS_COMPLETED,
    PROGRESS_FAILED, /* ended in any other way, or was never queued */
    PROGRESS_UNKNOWN,
    PROGRESS_COUNT,
};

struct tally {
    int64_t tasks[PROGRESS_COUNT];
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

enum progress task_progress(const struct task_status *task);
struct tally status_tally(const struct batch_status *status);
/* "3 completed, 1 failed, 2 running". */
const char *tally_describe(struct arena *arena, const struct tally *tally);
/* Whether nothing more will happen unless a person steps in. */
bool status_is_settled(const struct batch_status *status);
/* The ids of the tasks that are still in the queue, or of their parts; the latest part's first. */
text_list status_queued_ids(struct arena *arena, const struct batch_status *status, bool of_tasks);

#include "commands/submit/status.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "model/outcome.h"

#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LAST_WORDS_BYTES = 4096, CLOCK_SLACK_S = 2 };

const char *status_host(struct arena *arena)
{
    struct utsname system;

    return uname(&system) == 0 ? arena_strdup(arena, system.nodename) : NULL;
}

void status_runner(const struct request *request, struct arena *arena, struct runner *runner)
{
    runner_init(runner, arena, request->config, request->now);
    runner->master = args_text(&request->args, "master");
    runner->replay_dir = request->demo_capture;
}

enum task_stage task_stage_of(const struct task_status *task)
{
    if (text_equal(task->state, "COMPLETED"))
        return STAGE_COMPLETED;
    if (text_equal(task->state, "HELD"))
        return STAGE_HELD;
    if (text_equal(task->state, "UNKNOWN"))
        return STAGE_UNKNOWN;
    if (text_equal(task->state, "COMPLETING") || job_state_phase(task->state) == JOB_HOLDING)
        return STAGE_RUNNING;
    if (job_state_phase(task->state) == JOB_ENDED || !task->in_queue)
        return STAGE_FAILED;
    return STAGE_WAITING;
}

/* The lines of run.sh. A job that was requeued starts again in the same log. */
static void read_wrapper_log(char *text, struct task_status *task)
{
    bool stopped = false, requeued = false;
    struct run run;

    for (char *line; (line = strsep(&text, "\n")) && text;) {
        const char *stamp = strsep(&line, " "), *rest;
        int64_t time;

        if (!line || time_parse(stamp, &time) < 0)
            continue;
        if ((rest = text_after(line, "started on "))) {
            task->state = "RUNNING";
            task->node = rest;
            task->start_time = time;
            task->end_time = task->exit_code = UNKNOWN;
            stopped = requeued = false;
        } else if (text_equal(line, "queued again")) {
            task->state = "PENDING";
            requeued = true;
        } else if (requeued) {
            continue;
        } else if (text_equal(line, "stopped")) {
            stopped = true;
            task->end_time = time;
        } else if ((rest = text_after(line, "ended with exit code ")) &&
                   integer_parse(rest, &task->exit_code) == 0) {
            task->state = task->exit_code ? "FAILED" : "COMPLETED";
            task->end_time = time;
        }
    }
    run = task_as_run(task);
    task->state = outcome_of(&run);
    /* The scheduler's clock starts a little before ours. */
    if (stopped)
        task->state = run.time_limit_s > 0 && run.elapsed_s >= run.time_limit_s - CLOCK_SLACK_S
                          ? "TIMEOUT"
                          : "CANCELLED";
}

static void read_log(struct arena *arena, const struct batch_status *status, int64_t number)
{
    struct task_status *task = &status->tasks[number];
    struct error ignored;
    char *text;

    if (task->part->job_id && status->submitter->task_id)
        task->id = status->submitter->task_id(arena, task->part, task->position);
    if (file_read(arena, batch_task_path(arena, status->batch, number, "log"), &text, NULL,
                  &ignored) < 0)
        return;
    if (status->submitter->read_log)
        status->submitter->read_log(arena, text, task);
    else
        read_wrapper_log(text, task);
}

/* Tasks that have completed by their logs are left as they are. Returns whether others remain. */
static bool read_logs(struct arena *arena, const struct batch_status *status)
{
    bool open = false;

    for (int64_t number = 0; number < status->batch->tasks; number++) {
        struct task_status *task = &status->tasks[number];

        if (!task->part || text_equal(task->state, "COMPLETED"))
            continue;
        *task = (struct task_status){NULL,
                                     .exit_code = UNKNOWN,
                                     .start_time = UNKNOWN,
                                     .end_time = UNKNOWN,
                                     .part = task->part,
                                     .position = task->position};
        read_log(arena, status, number);
        open |= !text_equal(task->state, "COMPLETED");
    }
    return open;
}

static int begin(struct arena *arena, struct batch *batch, struct batch_status *status,
                 struct error *err)
{
    const struct scheduler *scheduler = scheduler_named(batch->scheduler);

    *status = (struct batch_status){batch, scheduler ? scheduler->submitter : NULL,
                                    ARENA_ARRAY(arena, struct task_status, (size_t)batch->tasks),
                                    .host = status_host(arena)};
    if (!status->submitter)
        return error_set(err, "the batch '%s' went to '%s', a scheduler that this muster lacks",
                         batch->id, batch->scheduler);
    for (int64_t number = 0; number < batch->tasks; number++)
        status->tasks[number] = TASK_STATUS_NONE;
    VECTOR_EACH (part, batch->parts) {
        for (size_t i = 0; (*part)->outcome != PART_REFUSED && i < (*part)->tasks.count; i++) {
            status->tasks[(*part)->tasks.items[i]].part = *part;
            status->tasks[(*part)->tasks.items[i]].position = i;
        }
    }
    return 0;
}

static struct map parts_by_id(struct arena *arena, const struct batch *batch)
{
    struct map parts = {0};

    VECTOR_EACH (part, batch->parts) {
        if ((*part)->job_id)
            *map_place(arena, &parts, (*part)->job_id) = *part;
    }
    return parts;
}

/* Sending stops at a part of unknown outcome, so a job of this batch that no part claims is it. */
static void claim_unknown_part(struct arena *arena, struct batch *batch, const queued_list *queue)
{
    struct batch_part *last = NULL;
    struct map parts;

    VECTOR_EACH (part, batch->parts)
        last = (*part)->outcome == PART_REFUSED ? last : *part;
    if (!last || last->outcome != PART_UNKNOWN)
        return;
    parts = parts_by_id(arena, batch);
    VECTOR_EACH (job, *queue) {
        if (text_equal(job->batch_id, batch->id) && !map_get(&parts, job->job_id) &&
            (known(job->index) || last->tasks.count == 1 || !job->status.id)) {
            last->job_id = job->job_id;
            last->outcome = PART_QUEUED;
            last->found = true;
        }
    }
}

static bool has_ended(const struct task_status *task)
{
    return job_state_phase(task->state) == JOB_ENDED;
}

/* The queue knows the present, and why a job was ended; the log knows what the task itself did. */
static void merge(struct task_status *task, const struct task_status *queued, bool exact)
{
    if (queued->id)
        task->id = queued->id;
    if (queued->node)
        task->node = queued->node;
    task->source_id = queued->source_id;
    if (text_equal(task->state, "COMPLETED") || (!exact && has_ended(task)))
        return;
    task->in_queue = queued->in_queue;
    if (has_ended(task) && !text_equal(queued->state, "TIMEOUT") &&
        text_in_list("COMPLETED,COMPLETING,FAILED", queued->state))
        return;
    if (!exact && queued->in_queue && text_equal(task->state, "RUNNING"))
        return;
    task->state = queued->state;
    task->reason = queued->reason;
    if (text_equal(task->state, "COMPLETED"))
        task->exit_code = 0;
}

static void apply_job(const struct batch_status *status, const struct batch_part *part,
                      const struct queued_task *job)
{
    int64_t number;

    if (!known(job->index)) {
        /* A job with an id of its own is exact; one that stands for many tasks is not. */
        bool exact = part->tasks.count == 1 && (job->status.id || job->status.source_id);

        VECTOR_EACH (task, part->tasks) {
            if (status->tasks[*task].part == part && (exact || !job->status.source_id))
                merge(&status->tasks[*task], &job->status, exact);
        }
        return;
    }
    if (job->index < 0 || job->index >= status->batch->tasks)
        return;
    if (!status->submitter->counts_by_position)
        number = part->offset + job->index;
    else
        number = job->index < (int64_t)part->tasks.count ? part->tasks.items[job->index] : UNKNOWN;
    if (known(number) && number < status->batch->tasks && status->tasks[number].part == part)
        merge(&status->tasks[number], &job->status, true);
}

static const char *last_words_state(struct arena *arena, const struct batch_status *status,
                                    int64_t number)
{
    char text[LAST_WORDS_BYTES + 1];
    const char *last = text;
    ssize_t length;
    int fd;

    fd = open(batch_task_path(arena, status->batch, number, "err"), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    lseek(fd, -LAST_WORDS_BYTES, SEEK_END); /* a shorter file is read from its start */
    length = read(fd, text, LAST_WORDS_BYTES);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    /* These are run.sh's words. What an earlier run said is over and done with. */
    for (const char *resumed; (resumed = strstr(last, "muster: resuming on "));)
        last = resumed + 1;
    if (strstr(last, ", and has no resume left"))
        return strstr(last, "muster: the task was preempted") ? "PREEMPTED" : "TIMEOUT";
    if (!status->submitter->read_last_words)
        return NULL;
    return status->submitter->read_last_words(last, &status->tasks[number].mem_used_bytes);
}

/* Why a task's absence from the queue proves nothing; or NULL. A home folder may be shared with
 * another cluster, or with another of HTCondor's access points. */
static const char *doubt(struct arena *arena, const struct batch_status *status,
                         const struct batch_part *part, bool batch_in_sight)
{
    if (status->unanswered)
        return "the scheduler does not answer";
    if (part->outcome == PART_UNKNOWN)
        return "no answer came to its submission, and the queue does not have it";
    if (part->host && !text_equal(part->host, status->host) && !part->cancelled && !batch_in_sight)
        return arena_printf(arena, "it was submitted on %s, and the queue here does not have it",
                            part->host);
    return NULL;
}

/* For a task that the queue does not have. */
static void conclude(struct arena *arena, const struct batch_status *status, int64_t number,
                     bool batch_in_sight)
{
    struct task_status *task = &status->tasks[number];
    const char *cause;

    if (!task->part) {
        task->state = "NOT_QUEUED";
        return;
    }
    if (!has_ended(task) && (cause = doubt(arena, status, task->part, batch_in_sight))) {
        task->state = "UNKNOWN";
        task->reason = cause;
        return;
    }
    if (!has_ended(task)) {
        bool started = text_equal(task->state, "RUNNING");

        task->state = started ? "FAILED" : "CANCELLED";
        task->reason = started ? "it left the queue without an exit code"
                               : "it left the queue without having run";
    }
    if (task->part->cancelled && !known(task->exit_code) && text_equal(task->state, "FAILED")) {
        task->state = "CANCELLED";
        task->reason = NULL;
    }
    if (text_in_list("FAILED,CANCELLED,OUT_OF_MEMORY", task->state) &&
        (cause = last_words_state(arena, status, number))) {
        task->state = cause;
        task->reason = NULL;
    }
}

/* The logs are read again after the queue, or a task that ends in between would seem lost. */
static void finish(struct arena *arena, const struct batch_status *status, const queued_list *queue)
{
    bool batch_in_sight = false;
    struct map parts;

    claim_unknown_part(arena, status->batch, queue);
    read_logs(arena, status);
    parts = parts_by_id(arena, status->batch);
    VECTOR_EACH (job, *queue) {
        const struct batch_part *part = map_get(&parts, job->job_id);

        if (part && text_equal(job->batch_id, status->batch->id)) {
            batch_in_sight = true;
            apply_job(status, part, job);
        }
    }
    for (int64_t number = 0; number < status->batch->tasks; number++) {
        if (!status->tasks[number].in_queue)
            conclude(arena, status, number, batch_in_sight);
    }
}

struct question {
    batch_list batches;
    queued_list queue;
    bool asked;
    const char *failure;
};

int status_read_all(struct runner *runner, const batch_list *batches, struct batch_status *statuses,
                    struct error *err)
{
    struct arena *arena = runner->arena;
    struct map questions = {0};

    for (size_t i = 0; i < batches->count; i++) {
        struct question **question;

        if (begin(arena, batches->items[i], &statuses[i], err) < 0)
            return -1;
        question = (struct question **)map_place(arena, &questions, batches->items[i]->scheduler);
        *question = *question ? *question : ARENA_NEW(arena, struct question);
        if (read_logs(arena, &statuses[i]))
            *VECTOR_PUSH(arena, (*question)->batches) = batches->items[i];
    }
    for (size_t i = 0; i < batches->count; i++) {
        struct question *question = map_get(&questions, batches->items[i]->scheduler);

        if (question->batches.count && !question->asked &&
            statuses[i].submitter->read_queue(runner, &question->batches, &question->queue, err) <
                0) {
            question->failure = arena_strdup(arena, err->text);
            question->queue = (queued_list){0};
        }
        question->asked = true;
        statuses[i].unanswered = question->failure;
        finish(arena, &statuses[i], &question->queue);
    }
    return 0;
}

int status_read(struct runner *runner, struct batch *batch, struct batch_status *status,
                struct error *err)
{
    if (status_read_all(runner, &(batch_list){&batch, 1, 1}, status, err) < 0)
        return -1;
    if (status->unanswered && status_counts(status).tasks[STAGE_UNKNOWN])
        return error_set(err, "%s", status->unanswered);
    return 0;
}

struct task_counts status_counts(const struct batch_status *status)
{
    struct task_counts counts = {0};

    for (int64_t number = 0; number < status->batch->tasks; number++) {
        counts.tasks[task_stage_of(&status->tasks[number])]++;
        counts.cancelled += text_equal(status->tasks[number].state, "CANCELLED");
    }
    return counts;
}

const char *counts_describe(struct arena *arena, const struct task_counts *counts)
{
    const struct {
        int64_t count;
        const char *word;
    } kinds[] = {
        {counts->tasks[STAGE_COMPLETED], "completed"},
        {counts->tasks[STAGE_FAILED] - counts->cancelled, "failed"},
        {counts->cancelled, "cancelled"},
        {counts->tasks[STAGE_RUNNING], "running"},
        {counts->tasks[STAGE_WAITING], "pending"},
        {counts->tasks[STAGE_HELD], "held"},
        {counts->tasks[STAGE_UNKNOWN], "unknown"},
    };
    text_list parts = {0};

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (kinds[i].count)
            *VECTOR_PUSH(arena, parts) =
                arena_printf(arena, "%s %s", count_format(arena, kinds[i].count), kinds[i].word);
    }
    return text_join(arena, &parts, ", ");
}

bool status_is_settled(const struct batch_status *status)
{
    struct task_counts counts = status_counts(status);
    int64_t most = status->batch->job.most_running, stuck = 0;

    for (int64_t number = 0; number < status->batch->tasks; number++) {
        enum task_stage stage = task_stage_of(&status->tasks[number]);

        stuck += status->tasks[number].in_queue &&
                 (stage == STAGE_HELD || (stage == STAGE_FAILED && status->tasks[number].reason));
    }
    /* Held jobs keep their places under --J, and so may block all the rest. */
    return !counts.tasks[STAGE_RUNNING] &&
           (!counts.tasks[STAGE_WAITING] || (most && stuck >= most));
}

text_list status_queued_ids(struct arena *arena, const struct batch_status *status, bool of_tasks)
{
    struct map seen = {0};
    text_list ids = {0};

    of_tasks |= status->submitter->knows_only_task_ids;
    for (size_t i = status->batch->parts.count; i--;) {
        const struct batch_part *part = status->batch->parts.items[i];

        VECTOR_EACH (number, part->tasks) {
            const struct task_status *task = &status->tasks[*number];
            const char *id = of_tasks && task->id ? task->id : part->job_id;

            if (task->part == part && task->in_queue && map_add(arena, &seen, id))
                *VECTOR_PUSH(arena, ids) = id;
        }
    }
    return ids;
}

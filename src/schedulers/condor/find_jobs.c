/* Jobs that any tool submitted, from the queue and the history. */
#include "base/text.h"
#include "schedulers/condor/submit.h"

enum {
    CLUSTER,
    PROCESS,
    OWNER,
    STATUS,
    EXIT_CODE,
    EXIT_SIGNAL,
    STARTS,
    SUBMITTED,
    HOST,
    HOLD_CODE,
    FOLDER,
    OUT,
    ERRORS,
    PROGRAM,
    BATCH_NAME,
    HOLD_REASON,
    REMOVE_REASON,
    FIELD_COUNT
};
enum { IDLE = 1, RUNNING, REMOVED, COMPLETED, HELD, TRANSFERRING, SUSPENDED };
enum { SIGNAL_EXIT_BASE = 128 };

#define ATTRIBUTES                                                                           \
    "-af:t", "ClusterId", "ProcId", "Owner", "JobStatus", "ExitCode", "ExitSignal",          \
        "NumJobStarts", "QDate", "RemoteHost", "HoldReasonCode", "Iwd", "Out", "Err", "Cmd", \
        "JobBatchName", "HoldReason", "RemoveReason"

static int64_t number_at(char *const *fields, size_t field)
{
    int64_t number = UNKNOWN;

    if (fields[field])
        integer_parse(fields[field], &number);
    return number;
}

static void read_state(char *const *fields, struct task_status *status)
{
    int64_t code = number_at(fields, STATUS), signal = number_at(fields, EXIT_SIGNAL);

    status->in_queue = code != REMOVED && code != COMPLETED;
    if (code == COMPLETED) {
        status->exit_code =
            known_or(number_at(fields, EXIT_CODE), known_sum(signal, SIGNAL_EXIT_BASE));
        status->state = status->exit_code == 0 ? "COMPLETED" : "FAILED";
    } else if (code == REMOVED) {
        status->state = condor_removal_state(NULL, fields[REMOVE_REASON]);
    } else if (code == HELD) {
        status->state = condor_hold_state(number_at(fields, HOLD_CODE), fields[HOLD_REASON]);
    } else {
        status->state = code == IDLE ? "PENDING" : code == SUSPENDED ? "SUSPENDED" : "RUNNING";
    }
}

static const char *path_at(struct arena *arena, char *const *fields, size_t field)
{
    return !fields[field] || *fields[field] == '/' || !fields[FOLDER]
               ? fields[field]
               : arena_printf(arena, "%s/%s", fields[FOLDER], fields[field]);
}

static struct found_job read_job(struct arena *arena, char *const *fields)
{
    const char *program = fields[PROGRAM] ? strrchr(fields[PROGRAM], '/') : NULL;
    const char *machine = fields[HOST] ? strchr(fields[HOST], '@') : NULL;
    struct found_job job = {
        TASK_STATUS_NONE,
        .group_id = fields[CLUSTER],
        .name = fields[BATCH_NAME] ? fields[BATCH_NAME]
                : program          ? program + 1
                                   : fields[PROGRAM],
        .user = fields[OWNER],
        .folder = fields[FOLDER],
        .out_path = path_at(arena, fields, OUT),
        .err_path = path_at(arena, fields, ERRORS),
        .submit_time = number_at(fields, SUBMITTED),
    };

    job.status.id = arena_printf(arena, "%s.%s", fields[CLUSTER], fields[PROCESS]);
    job.status.node = machine ? machine + 1 : fields[HOST];
    read_state(fields, &job.status);
    job.is_unstarted =
        number_at(fields, STARTS) <= 0 && text_in_list("PENDING,HELD,CANCELLED", job.status.state);
    return job;
}

static void read_rows(struct arena *arena, char *text, const struct job_query *query,
                      struct map *seen, found_list *jobs)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        char *fields[FIELD_COUNT];
        struct found_job job;

        if (text_cut(line, '\t', fields, FIELD_COUNT) < FIELD_COUNT ||
            !known(number_at(fields, CLUSTER)) || !known(number_at(fields, PROCESS)))
            continue;
        for (size_t i = 0; i < FIELD_COUNT; i++)
            fields[i] = text_equal(fields[i], "undefined") ? NULL : fields[i];
        job = read_job(arena, fields);
        if ((query->number || !job.name || !text_ends(job.name, " (gate)")) &&
            map_add(arena, seen, job.status.id))
            *VECTOR_PUSH(arena, *jobs) = job;
    }
}

/* The history is read from its newest end, and is slow to read whole. */
int condor_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                     struct error *err)
{
    struct arena *arena = runner->arena;
    const char *whose = query->number ? query->number : query->user;
    const char *since =
        arena_printf(arena, "EnteredCurrentStatus < %lld",
                     (long long)(runner->now - (query->number || query->name ? 30 : 7) * DAY_S));
    struct call queue = {"found-jobs", {.argv = WORDS("condor_q", whose, ATTRIBUTES)}, false};
    struct call past = {
        "past-jobs", {.argv = WORDS("condor_history", whose, "-since", since, ATTRIBUTES)}, true};
    struct map seen = {0};

    /* In this order, a job that ends in between is in the history. */
    if (runner_run(runner, &(struct call *){&queue}, 1, err) < 0 ||
        (query->with_ended && runner_run(runner, &(struct call *){&past}, 1, err) < 0))
        return -1;
    read_rows(arena, queue.process.out, query, &seen, jobs);
    if (query->with_ended && !past.process.failure)
        read_rows(arena, past.process.out, query, &seen, jobs);
    return 0;
}

#include "tui/task.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "commands/control/cancel.h"
#include "commands/control/logs.h"
#include "commands/live/who.h"
#include "commands/why/why.h"
#include "request/live_source.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { STOP_PATIENCE_S = 1 };

static int read_cluster(struct task *task)
{
    const struct snapshot *rules = task->source ? task->source->snapshot : NULL;
    struct request *request = &task->request;

    if (request_snapshot(request, NULL, (rules ? SNAPSHOT_LIVE : SNAPSHOT_ALL) | SNAPSHOT_MATCHING,
                         SNAPSHOT_JOBS, &task->snapshot, &task->err) < 0)
        return -1;
    if (rules) {
        struct snapshot *joined = ARENA_NEW(request->arena, struct snapshot);

        *joined = *task->snapshot;
        joined->policy = rules->policy;
        joined->cluster = rules->cluster;
        joined->version = rules->version;
        joined->parts |= rules->parts & ~(unsigned)SNAPSHOT_LIVE;
        task->snapshot = joined;
    }
    request->snapshot = task->snapshot;
    return request_answer(request, &task->doc, &task->err);
}

static int explain(struct task *task)
{
    task->request.snapshot = task->source->snapshot;
    return request_answer(&task->request, &task->doc, &task->err);
}

static void finish(struct task *task, int result)
{
    int wake_fd = task->wake_fd;

    if (result < 0)
        task->doc = NULL;
    task->ended_s = clock_elapsed_s();
    task->done = true;
    /* A full pipe will wake the screen anyway. */
    (void)!write(wake_fd, "", 1);
}

static void *run(void *task)
{
    finish(task, ((struct task *)task)->work(task));
    return NULL;
}

static struct task *prepare(struct task_pool *tasks, const struct command *command,
                            struct task *source, int (*work)(struct task *))
{
    const struct request *parent = tasks->request;
    struct arena *arena = arena_create();
    struct task *task = ARENA_NEW(arena, struct task);
    struct request *request = &task->request;

    *task = (struct task){tasks->first, task_hold(source),         1,
                          .work = work, .wake_fd = tasks->wake_fd, .began_s = clock_elapsed_s()};
    tasks->first = task;
    request_init(request, arena, command);
    request->config = parent->config;
    request->caller = parent->caller;
    request->demo_capture = parent->demo_capture;
    request->demo_store = parent->demo_store;
    request->demo_recordings = parent->demo_recordings;
    if (parent->demo_capture)
        request->now = parent->now;
    VECTOR_EACH (arg, parent->args.given) {
        const struct param *param = args_find(&request->args, arg->param->name);

        /* Whom `why` is asked about is for the keys to say. */
        if (param && !(command == &why_command && text_in_list("user,me", param->name)))
            args_add(&request->args, param, arg->text, &task->err);
    }
    return task;
}

/* Signals from outside are for the screen's thread. */
static struct task *start(struct task *task)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < ARRAY_LEN(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    errno = pthread_create(&task->thread, NULL, run, task);
    task->has_thread = !errno;
    if (!task->has_thread)
        finish(task, error_system(&task->err, "cannot start a thread"));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return task;
}

struct task *task_refresh(struct task_pool *tasks, struct task *rules)
{
    return start(prepare(tasks, &who_command, rules, read_cluster));
}

struct task *task_why(struct task_pool *tasks, struct task *refresh, const char *kind,
                      const char *name)
{
    struct task *task = prepare(tasks, &why_command, refresh, explain);
    struct args *args = &task->request.args;

    args_add(args, args_find(args, kind), arena_strdup(args->arena, name), &task->err);
    return start(task);
}

static int answer(struct task *task)
{
    return request_answer(&task->request, &task->doc, &task->err);
}

/* The ids of saved output may be those of other jobs on the cluster that is here. */
static int refuse_saved(struct task *task)
{
    return error_set(&task->err, "this is saved output, whose jobs cannot be reached");
}

static struct task *start_on_job(struct task_pool *tasks, const struct command *command,
                                 const char *id)
{
    struct task *task = prepare(tasks, command, NULL,
                                args_given(&tasks->request->args, "from") ? refuse_saved : answer);
    struct args *args = &task->request.args;

    args_add(args, args_find(args, "job"), arena_strdup(args->arena, id), &task->err);
    return start(task);
}

struct task *task_log(struct task_pool *tasks, const char *id)
{
    return start_on_job(tasks, &log_page_command, id);
}

struct task *task_cancel(struct task_pool *tasks, const char *id)
{
    return start_on_job(tasks, &cancel_command, id);
}

struct task *task_hold(struct task *task)
{
    if (task)
        task->holds++;
    return task;
}

void task_drop(struct task **task)
{
    if (*task)
        (*task)->holds--;
    *task = NULL;
}

/* A task comes before its source in the list, so one pass frees both. */
void tasks_sweep(struct task_pool *tasks)
{
    for (struct task **link = &tasks->first; *link;) {
        struct task *task = *link;

        if (task->holds || !task->done) {
            link = &task->next;
            continue;
        }
        if (task->has_thread)
            pthread_join(task->thread, NULL);
        *link = task->next;
        task_drop(&task->source);
        arena_destroy(task->request.arena);
    }
}

bool tasks_stop(struct task_pool *tasks)
{
    struct timespec deadline;

    process_give_up();
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_PATIENCE_S;
    for (struct task *task = tasks->first; task; task = task->next) {
        if (task->has_thread && pthread_timedjoin_np(task->thread, NULL, &deadline) != 0)
            return false;
        task->has_thread = false;
        task->source = NULL;
        task->holds = 0;
    }
    tasks_sweep(tasks);
    return true;
}

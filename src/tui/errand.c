#include "tui/errand.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "views/live_source.h"
#include "views/who.h"
#include "views/why/why.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { STOP_PATIENCE_S = 1 };

static int read_cluster(struct errand *errand)
{
    const struct snapshot *rules = errand->source ? errand->source->snapshot : NULL;
    struct request *request = &errand->request;

    if (request_snapshot(request, NULL, rules ? SNAPSHOT_LIVE : SNAPSHOT_ALL, SNAPSHOT_JOBS,
                         &errand->snapshot, &errand->err) < 0)
        return -1;
    if (rules) {
        struct snapshot *joined = ARENA_NEW(request->arena, struct snapshot);

        *joined = *errand->snapshot;
        joined->policy = rules->policy;
        joined->cluster = rules->cluster;
        joined->version = rules->version;
        joined->parts |= rules->parts & ~(unsigned)SNAPSHOT_LIVE;
        errand->snapshot = joined;
    }
    request->snapshot = errand->snapshot;
    return request_answer(request, &errand->doc, &errand->err);
}

static int explain(struct errand *errand)
{
    errand->request.snapshot = errand->source->snapshot;
    return request_answer(&errand->request, &errand->doc, &errand->err);
}

static void finish(struct errand *errand, int result)
{
    int wake_fd = errand->wake_fd;

    if (result < 0)
        errand->doc = NULL;
    errand->ended_s = clock_elapsed_s();
    errand->done = true;
    /* A full pipe will wake the screen anyway. */
    (void)!write(wake_fd, "", 1);
}

static void *run(void *errand)
{
    finish(errand, ((struct errand *)errand)->work(errand));
    return NULL;
}

static struct errand *prepare(struct errands *errands, const struct command *command,
                              struct errand *source, int (*work)(struct errand *))
{
    const struct request *parent = errands->request;
    struct arena *arena = arena_create();
    struct errand *errand = ARENA_NEW(arena, struct errand);
    struct request *request = &errand->request;

    *errand =
        (struct errand){errands->first, errand_hold(source),         1,
                        .work = work,   .wake_fd = errands->wake_fd, .began_s = clock_elapsed_s()};
    errands->first = errand;
    request_init(request, arena, command);
    request->config = parent->config;
    request->caller = parent->caller;
    request->demo_capture = parent->demo_capture;
    request->demo_store = parent->demo_store;
    if (parent->demo_capture)
        request->now = parent->now;
    VECTOR_EACH (arg, parent->args.given) {
        const struct param *param = args_find(&request->args, arg->param->name);

        /* Whom `why` is asked about is for the keys to say. */
        if (param && !(command == &why_command && text_in_list("user,me", param->name)))
            args_add(&request->args, param, arg->text, &errand->err);
    }
    return errand;
}

/* Signals from outside are for the screen's thread. */
static struct errand *start(struct errand *errand)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;

    sigfillset(&blocked);
    for (size_t i = 0; i < ARRAY_LEN(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    errno = pthread_create(&errand->thread, NULL, run, errand);
    errand->has_thread = !errno;
    if (!errand->has_thread)
        finish(errand, error_system(&errand->err, "cannot start a thread"));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errand;
}

struct errand *errand_refresh(struct errands *errands, struct errand *rules)
{
    return start(prepare(errands, &who_command, rules, read_cluster));
}

struct errand *errand_why(struct errands *errands, struct errand *refresh, const char *kind,
                          const char *name)
{
    struct errand *errand = prepare(errands, &why_command, refresh, explain);
    struct args *args = &errand->request.args;

    args_add(args, args_find(args, kind), arena_strdup(args->arena, name), &errand->err);
    return start(errand);
}

struct errand *errand_hold(struct errand *errand)
{
    if (errand)
        errand->holds++;
    return errand;
}

void errand_drop(struct errand **errand)
{
    if (*errand)
        (*errand)->holds--;
    *errand = NULL;
}

/* An errand comes before its source in the list, so one pass frees both. */
void errands_sweep(struct errands *errands)
{
    for (struct errand **link = &errands->first; *link;) {
        struct errand *errand = *link;

        if (errand->holds || !errand->done) {
            link = &errand->next;
            continue;
        }
        if (errand->has_thread)
            pthread_join(errand->thread, NULL);
        *link = errand->next;
        errand_drop(&errand->source);
        arena_destroy(errand->request.arena);
    }
}

bool errands_stop(struct errands *errands)
{
    struct timespec deadline;

    process_give_up();
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += STOP_PATIENCE_S;
    for (struct errand *errand = errands->first; errand; errand = errand->next) {
        if (errand->has_thread && pthread_timedjoin_np(errand->thread, NULL, &deadline) != 0)
            return false;
        errand->has_thread = false;
        errand->source = NULL;
        errand->holds = 0;
    }
    errands_sweep(errands);
    return true;
}

#include "commands/submit/batch_watch.h"

#include "base/clock.h"
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/growth.h"
#include "request/output.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_US = 250000, MOST_FAILURES = 20, SIGNAL_EXIT_BASE = 128 };
#define SHORTEST_INTERVAL_S 1.0
#define LONGEST_INTERVAL_S 30.0
#define INTERVAL_SHARE 0.1 /* of the time waited so far */

static void release(void *arena)
{
    arena_destroy(*(struct arena **)arena);
}

void watch_start(struct watch *watch, struct request *request, struct batch *batch)
{
    *watch = (struct watch){request, batch, .started_s = clock_elapsed_s()};
    watch->arena = ARENA_NEW(request->arena, struct arena *);
    arena_defer(request->arena, release, watch->arena);
}

/* The record is read anew, since a retry from another terminal adds to it. */
static int read_status(struct watch *watch, struct arena *arena, struct batch_status *status,
                       struct error *err)
{
    struct batch *batch = watch->batch;
    struct runner runner;

    status_runner(watch->request, arena, &runner);
    if (!watch->request->demo_capture && batch_load(arena, batch->folder, &batch, err) < 0)
        return -1;
    return status_read(&runner, batch, status, err);
}

bool watch_is_due(struct watch *watch)
{
    double now_s = clock_elapsed_s();

    if (now_s < watch->due_s)
        return false;
    watch->due_s = now_s + fmin(fmax((now_s - watch->started_s) * INTERVAL_SHARE,
                                     SHORTEST_INTERVAL_S + watch->failures),
                                LONGEST_INTERVAL_S);
    return true;
}

int watch_bear_failure(struct watch *watch, const struct error *err)
{
    if (!watch->failures)
        output_message(watch->request->arena, "note: Trying again: ", err->text);
    return ++watch->failures > MOST_FAILURES ? -1 : 0;
}

int watch_refresh(struct watch *watch, struct error *err)
{
    struct batch_status status;
    struct arena *arena;

    if (!watch_is_due(watch))
        return 0;
    arena = arena_create();
    if (read_status(watch, arena, &status, err) < 0) {
        arena_destroy(arena);
        return *watch->arena ? watch_bear_failure(watch, err) : -1;
    }
    arena_destroy(*watch->arena);
    *watch->arena = arena;
    watch->status = status;
    watch->failures = 0;
    return 1;
}

void watch_pause(void)
{
    usleep(PAUSE_US);
}

static void report_end(const struct batch_status *status, struct document *doc)
{
    struct arena *arena = doc->arena;
    struct task_counts counts = status_counts(status);
    struct growth growth = growth_propose(arena, status, NULL, &status->batch->job);

    doc->failed = counts.tasks[STAGE_COMPLETED] < status->batch->tasks;
    document_text(doc, "Of %s: %s.", count_of(arena, status->batch->tasks, "task"),
                  counts_describe(arena, &counts));
    if (doc->failed)
        document_note(doc, "'muster batch show' says what went wrong, and 'muster batch logs "
                           "--failed' has the output.");
    if (growth_cause(arena, &growth))
        document_note(doc, "As %s, try 'muster batch retry %s %s'.", growth_cause(arena, &growth),
                      status->batch->id, growth_options(arena, &growth));
}

/* After a table or a page, standard output takes no more. */
static int write_end(struct request *request, const struct batch_status *status,
                     struct document *doc, struct error *err)
{
    struct document *end = document_create(doc->arena, doc->command, request->now);
    const struct renderer *renderer;

    report_end(status, end);
    doc->failed = end->failed;
    if (output_renderer(&request->args, &renderer, err) < 0)
        return -1;
    if (renderer == &terminal_renderer && !args_given(&request->args, "output") &&
        !args_given(&request->args, "table"))
        return output_document(&request->args, end, err);
    VECTOR_EACH (block, end->sections.items[0].blocks) {
        if (block->text)
            output_message(doc->arena, "", block->text);
    }
    VECTOR_EACH (note, end->notes)
        output_message(doc->arena, "note: ", *note);
    return 0;
}

int watch_until_settled(struct request *request, struct batch *batch, struct document *doc,
                        struct error *err)
{
    bool on_terminal = isatty(STDERR_FILENO);
    const struct shape shape = request_shape(request);
    const char *shown = NULL;
    struct watch watch;
    int fresh;

    doc->is_written = true;
    if (document_shape(doc, &shape, err) < 0 || output_document(&request->args, doc, err) < 0)
        return -1;
    fprintf(stderr, "Waiting for %s; Ctrl-C leaves it running.\n", batch->id);
    for (watch_start(&watch, request, batch); (fresh = watch_refresh(&watch, err)) >= 0;
         watch_pause()) {
        struct task_counts counts;
        const char *progress;

        if (!fresh)
            continue;
        if (status_is_settled(&watch.status))
            break;
        counts = status_counts(&watch.status);
        progress = counts_describe(*watch.arena, &counts);
        if (!text_equal(progress, shown))
            fprintf(stderr, on_terminal ? "\r%s\033[K" : "%s\n",
                    shown = arena_strdup(request->arena, progress));
    }
    if (on_terminal && shown)
        fputs("\r\033[K", stderr);
    if (fresh < 0)
        return error_prefix(err, "%s is queued, but cannot be followed", batch->id);
    return write_end(request, &watch.status, doc, err);
}

/* Ctrl-C is for the program alone, so that we are still there to clean up after it. */
int terminal_hand_over(const char *const *argv, struct error *err)
{
    void (*on_interrupt)(int) = signal(SIGINT, SIG_IGN);
    posix_spawnattr_t attributes;
    int status = 0, failure;
    sigset_t all;
    pid_t pid;

    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    failure = posix_spawnp(&pid, argv[0], NULL, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    while (!failure && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    signal(SIGINT, on_interrupt);
    errno = failure;
    if (failure)
        return error_system(err, "cannot run %s", argv[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_EXIT_BASE + WTERMSIG(status);
}

/* All that a live scheduler says. The input is its name, and then for each call a form feed, the
 * name of the call's file in a capture, a line break and the answer. */
#include "fuzz.h"

#include "schedulers/queue_helper.h"
#include "schedulers/ranking.h"
#include "schedulers/scheduler.h"
#include "schedulers/submitter.h"

#include <stdio.h>
#include <string.h>

static void write_answer(struct arena *arena, const char *folder, char *section)
{
    const char *name = strsep(&section, "\n");
    FILE *file = section && !strchr(name, '/')
                     ? fopen(arena_printf(arena, "%s/%s", folder, name), "we")
                     : NULL;

    if (file) {
        fputs(section, file);
        fclose(file);
    }
}

static void ask_the_rest(const struct scheduler *scheduler, struct runner *runner)
{
    const struct job_query query = {.user = runner->caller, .with_ended = true};
    struct ranking ranking;
    found_list jobs = {0};
    struct error err;

    if (scheduler->submitter->find_jobs)
        scheduler->submitter->find_jobs(runner, &query, &jobs, &err);
    if (scheduler->queue_helper && scheduler->queue_helper->rank)
        scheduler->queue_helper->rank(runner, &ranking, &err);
}

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    const char *name = strsep(&text, "\f");
    const struct scheduler *scheduler;
    struct snapshot snapshot;
    struct runner runner;
    struct error err;

    (void)length;
    runner_init(&runner, arena, ARENA_NEW(arena, struct config), 1790000000);
    runner.replay_dir = fuzz_folder(arena);
    runner.caller = "heron";
    if (scheduler_find(&runner, name, &scheduler, &err) < 0)
        return;
    while (text)
        write_answer(arena, runner.replay_dir, strsep(&text, "\f"));
    if (scheduler_snapshot(scheduler, &runner, SNAPSHOT_ALL, &snapshot, &err) == 0)
        fuzz_show_snapshot(arena, &snapshot);
    ask_the_rest(scheduler, &runner);
}

#include "schedulers/scheduler.h"

#include "base/text.h"
#include "schedulers/feed.h"

#include <stdlib.h>

#define DECLARE_SCHEDULER(name) extern const struct scheduler name##_scheduler;
#define LIST_SCHEDULER(name) &name##_scheduler,
SCHEDULERS(DECLARE_SCHEDULER)

const struct scheduler *const schedulers[] = {SCHEDULERS(LIST_SCHEDULER) NULL};

enum presence scheduler_presence(const struct scheduler *scheduler, struct runner *runner)
{
    for (const struct scheduler *const *each = schedulers; *each; each++) {
        if ((*each)->imitates == scheduler && (*each)->stands_in(runner->arena))
            return SCHEDULER_ABSENT;
    }
    return scheduler->detect(runner);
}

const struct scheduler *scheduler_named(const char *name)
{
    const struct scheduler *const *each = schedulers;

    while (*each && !text_equal((*each)->name, name) && !text_equal((*each)->title, name))
        each++;
    return *each;
}

const struct scheduler *scheduler_of_layout(const char *layout)
{
    const struct scheduler *const *each = schedulers;

    while (*each && !text_in_list((*each)->feed->layouts, layout))
        each++;
    return *each;
}

static int find_named(struct arena *arena, const char *name, const struct scheduler **scheduler,
                      struct error *err)
{
    text_list names = {0};

    for (const struct scheduler *const *each = schedulers; *each; each++) {
        *VECTOR_PUSH(arena, names) = (*each)->name;
        *scheduler = *each;
        if (text_equal((*each)->name, name))
            return 0;
    }
    return error_usage(err, "unknown scheduler '%s' (known: %s)%s", name,
                       text_join(arena, &names, ", "), text_suggest(arena, name, &names));
}

int scheduler_find(struct runner *runner, const char *name, const struct scheduler **scheduler,
                   struct error *err)
{
    enum presence best = SCHEDULER_UNSET;
    text_list found = {0};

    for (const struct scheduler *const *each = schedulers; !name && runner->master && *each; each++)
        name = (*each)->has_master ? (*each)->name : NULL;
    if (!name)
        name = config_text(runner->config, "scheduler.name", NULL);
    if (name)
        return find_named(runner->arena, name, scheduler, err);
    for (const struct scheduler *const *each = schedulers; *each; each++) {
        enum presence presence = scheduler_presence(*each, runner);

        if (presence > best) {
            best = presence;
            found.count = 0;
        }
        if (presence == best) {
            *VECTOR_PUSH(runner->arena, found) = (*each)->name;
            *scheduler = *each;
        }
    }
    if (!found.count)
        return error_set(err, "no scheduler found on this machine; run muster on a login node, "
                              "or try it with --demo");
    if (found.count > 1)
        return error_usage(err, "several schedulers found (%s); pick one with --scheduler",
                           text_join(runner->arena, &found, ", "));
    return 0;
}

const char *scheduler_chosen_clusters(const struct scheduler *scheduler, const char *named)
{
    const char *set = scheduler->clusters ? getenv(scheduler->clusters->variable) : NULL;

    return named ? named : set && *set ? set : NULL;
}

bool scheduler_aim(const struct scheduler *scheduler, struct runner *runner, const char *clusters)
{
    if (!clusters || !scheduler->clusters || runner->replay_dir || strchr(clusters, ',') ||
        text_equal(clusters, scheduler->clusters->everyone))
        return false;
    runner->cluster = clusters;
    runner->clusters = scheduler->clusters;
    return true;
}

int scheduler_snapshot(const struct scheduler *scheduler, struct runner *runner, unsigned parts,
                       struct snapshot *snapshot, struct error *err)
{
    *snapshot = (struct snapshot){
        .scheduler = scheduler->title,
        .caller = runner->caller ? runner->caller : process_user(runner->arena),
        .cluster = runner->cluster,
        .time = runner->now,
    };
    if (scheduler->snapshot(runner, parts, snapshot, err) < 0)
        return -1;
    snapshot->commands = runner->commands;
    return scheduler_finish(scheduler, runner->arena, snapshot, err);
}

int scheduler_finish(const struct scheduler *scheduler, struct arena *arena,
                     struct snapshot *snapshot, struct error *err)
{
    struct map by_text = {0};

    VECTOR_EACH (job, snapshot->jobs) {
        void **reason = job->reason ? map_place(arena, &by_text, job->reason) : NULL;

        if (reason && !*reason) {
            *reason = ARENA_NEW(arena, struct reason);
            *(struct reason *)*reason = scheduler->read_reason(job->reason);
        }
        job->typed_reason = reason ? *reason : NULL;
    }
    return snapshot_finish(arena, snapshot, err);
}

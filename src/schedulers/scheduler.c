#include "schedulers/scheduler.h"

#include "base/text.h"
#include "schedulers/condor/condor.h"
#include "schedulers/determined/determined.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/spur/spur.h"

const struct scheduler *const schedulers[] = {&slurm_scheduler, &spur_scheduler, &condor_scheduler,
                                              &determined_scheduler, NULL};

enum presence scheduler_presence(const struct scheduler *scheduler, struct runner *runner)
{
    if (scheduler == &slurm_scheduler && spur_stands_in_for_slurm(runner->arena))
        return SCHEDULER_ABSENT;
    return scheduler->detect(runner);
}

const struct scheduler *scheduler_named(const char *name)
{
    const struct scheduler *const *each = schedulers;

    while (*each && !text_equal((*each)->name, name) && !text_equal((*each)->title, name))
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

    if (!name && runner->master)
        name = determined_scheduler.name;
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

int scheduler_snapshot(const struct scheduler *scheduler, struct runner *runner, unsigned parts,
                       struct snapshot *snapshot, struct error *err)
{
    *snapshot = (struct snapshot){
        .scheduler = scheduler->title,
        .caller = runner->caller ? runner->caller : process_user(runner->arena),
        .time = runner->now,
    };
    if (scheduler->snapshot(runner, parts, snapshot, err) < 0)
        return -1;
    snapshot->commands = runner->commands;
    return snapshot_finish(runner->arena, snapshot, err);
}

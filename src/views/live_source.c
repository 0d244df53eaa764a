#include "views/live_source.h"

#include "base/clock.h"

#define SCHEDULER_PARAMS                                                                         \
    {"scheduler", PARAM_CHOICE, .choices = "slurm,spur,condor,determined", .flags = PARAM_LOCAL, \
     .help = "the scheduler to ask; otherwise it is detected"},                                  \
    {                                                                                            \
        "master", PARAM_TEXT, "URL", .flags = PARAM_LOCAL,                                       \
                                     .help = "the address of Determined's master"                \
    }

const struct param_group scheduler_params = {"Scheduler",
                                             (const struct param[]){SCHEDULER_PARAMS, {0}}};
const struct param_group live_params = {"Scheduler", (const struct param[]){SCHEDULER_PARAMS, {0}}};

int request_scheduler(struct request *request, struct runner *runner,
                      const struct scheduler **scheduler, struct error *err)
{
    runner_init(runner, request->arena, request->config, request->now);
    runner->master = args_text(&request->args, "master");
    runner->replay_dir = request->demo_capture;
    return scheduler_find(runner,
                          request->demo_capture ? "slurm" : args_text(&request->args, "scheduler"),
                          scheduler, err);
}

static int read_snapshot(struct request *request, unsigned wanted, const struct snapshot **snapshot,
                         struct error *err)
{
    struct snapshot *fresh = ARENA_NEW(request->arena, struct snapshot);
    const struct scheduler *scheduler;
    struct runner runner;

    if (request_scheduler(request, &runner, &scheduler, err) < 0 ||
        scheduler_snapshot(scheduler, &runner, wanted, fresh, err) < 0)
        return -1;
    *snapshot = fresh;
    return 0;
}

int request_snapshot(struct request *request, struct document *doc, unsigned wanted,
                     unsigned needed, const struct snapshot **snapshot, struct error *err)
{
    unsigned missing;

    *snapshot = request->snapshot;
    if (!*snapshot && read_snapshot(request, wanted, snapshot, err) < 0)
        return -1;
    missing = needed & ~(*snapshot)->parts;
    if (missing)
        return error_set(err, "'%s' needs the cluster's %s, which this source lacks",
                         request->command->name, missing & SNAPSHOT_JOBS ? "jobs" : "nodes");
    if (!doc)
        return 0;
    document_fact(doc, "Cluster", (*snapshot)->cluster);
    document_fact(doc, "Scheduler", (*snapshot)->scheduler);
    document_fact(doc, "As of",
                  time_format_as(request->arena, (*snapshot)->time, "%Y-%m-%d %H:%M:%S %Z"));
    VECTOR_EACH (note, (*snapshot)->notes)
        document_note(doc, "%s", *note);
    return 0;
}

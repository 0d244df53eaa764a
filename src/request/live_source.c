#include "request/live_source.h"

#include "base/clock.h"
#include "base/text.h"
#include "demo/demo.h"
#include "request/matching.h"
#include "request/ranking_source.h"
#include "schedulers/capture.h"
#include "schedulers/saved.h"

#define SCHEDULER_PARAMS                                                          \
    {"scheduler", PARAM_CHOICE, .choices = SCHEDULER_NAMES, .flags = PARAM_LOCAL, \
     .help = "the scheduler to ask; otherwise it is detected"},                   \
    {                                                                             \
        "master", PARAM_TEXT, "URL", .flags = PARAM_LOCAL,                        \
                                     .help = "the address of Determined's master" \
    }

const struct param_group scheduler_params = {"Scheduler",
                                             (const struct param[]){SCHEDULER_PARAMS, {0}}};
const struct param_group live_params = {
    "Scheduler",
    (const struct param[]){
        SCHEDULER_PARAMS,
        {"from", PARAM_PATH, "PATH", .flags = PARAM_REPEATED,
         .help = "read a capture or saved scheduler output, not the cluster"},
        {0},
    },
};

/* The capture that --from names, or NULL. */
static const char *capture_folder(const struct request *request)
{
    text_list paths = args_all(&request->args, "from");

    VECTOR_EACH (path, paths) {
        if (capture_is_at(request->arena, *path))
            return *path;
    }
    return NULL;
}

static int replay_capture(struct request *request, const char *folder, struct runner *runner,
                          const struct scheduler **scheduler, struct error *err)
{
    const char *asked_for = args_text(&request->args, "scheduler");
    struct capture capture;

    if (args_all(&request->args, "from").count > 1)
        return error_usage(err, "the capture '%s' is complete; give it alone to --from", folder);
    if (capture_open(request->arena, folder, &capture, err) < 0)
        return -1;
    if (asked_for && !text_equal(asked_for, capture.scheduler))
        return error_usage(err, "'%s' is a capture of %s, not of %s", folder, capture.scheduler,
                           asked_for);
    runner->replay_dir = folder;
    runner->now = capture.time;
    runner->caller = capture.caller;
    return scheduler_find(runner, capture.scheduler, scheduler, err);
}

static const char *chosen_clusters(const struct request *request, const struct scheduler *scheduler)
{
    return scheduler_chosen_clusters(scheduler, args_text(&request->args, "cluster"));
}

int request_scheduler(struct request *request, struct runner *runner,
                      const struct scheduler **scheduler, struct error *err)
{
    const struct param *cluster = args_find(&request->args, "cluster");
    const char *folder = capture_folder(request);

    runner_init(runner, request->arena, request->config, request->now);
    runner->master = args_text(&request->args, "master");
    runner->caller = request->caller;
    if (request->demo_capture) {
        runner->replay_dir = request->demo_capture;
        return scheduler_find(runner, DEMO_SCHEDULER, scheduler, err);
    }
    if (folder)
        return replay_capture(request, folder, runner, scheduler, err);
    if (args_given(&request->args, "from"))
        return error_set(err, "saved output has only jobs and nodes, and no scheduler to ask");
    if (scheduler_find(runner, args_text(&request->args, "scheduler"), scheduler, err) < 0)
        return -1;
    if (cluster && cluster->letter)
        scheduler_aim(*scheduler, runner, chosen_clusters(request, *scheduler));
    return 0;
}

const char *request_live_caller(struct request *request)
{
    const struct scheduler *scheduler;
    const char *name_there = NULL;
    struct runner runner;
    struct error ignored;

    /* A front end that has set another caller knows better. */
    if (!args_find(&request->args, "from") ||
        !text_equal(request->caller, process_user(request->arena)))
        return request->caller;
    if (request->snapshot)
        return request->snapshot->caller;
    if (request_scheduler(request, &runner, &scheduler, &ignored) < 0)
        return request->caller;
    if (scheduler->caller)
        name_there = scheduler->caller(&runner);
    return name_there ? name_there : runner.caller;
}

static void note_unmet_choice(const struct request *request, const struct scheduler *scheduler,
                              const struct runner *runner, struct snapshot *snapshot)
{
    const char *chosen = runner->replay_dir ? args_text(&request->args, "cluster")
                                            : chosen_clusters(request, scheduler);

    if (!chosen || text_equal(chosen, snapshot->cluster))
        return;
    if (runner->replay_dir)
        snapshot_note(request->arena, snapshot,
                      "--cluster picks nothing here: saved output holds one cluster.");
    else if (scheduler->clusters)
        snapshot_note(request->arena, snapshot,
                      "This is only this machine's cluster, though '%s' is chosen; --cluster NAME "
                      "shows one other.",
                      chosen);
    else
        snapshot_note(
            request->arena, snapshot,
            "%s cannot honour --cluster; this is the cluster that its client is set up for.",
            scheduler->title);
}

const char *request_home_cluster(struct request *request, const struct scheduler *scheduler)
{
    struct snapshot snapshot;
    struct runner runner;
    struct error ignored;

    runner_init(&runner, request->arena, request->config, request->now);
    return scheduler_snapshot(scheduler, &runner, SNAPSHOT_PARTITIONS, &snapshot, &ignored) < 0
               ? NULL
               : snapshot.cluster;
}

static int read_snapshot(struct request *request, unsigned wanted, struct snapshot *snapshot,
                         struct error *err)
{
    text_list paths = args_all(&request->args, "from");
    const char *folder = capture_folder(request);
    const struct scheduler *scheduler;
    struct runner runner;

    if (paths.count && request->demo_capture)
        return error_usage(err, "--from and --demo exclude each other");
    if (paths.count && !folder)
        return saved_snapshot(request->arena, &paths, args_text(&request->args, "scheduler"),
                              request->now, snapshot, err);
    if (request_scheduler(request, &runner, &scheduler, err) < 0 ||
        scheduler_snapshot(scheduler, &runner, wanted, snapshot, err) < 0)
        return -1;
    if (!runner.cluster)
        note_unmet_choice(request, scheduler, &runner, snapshot);
    return folder ? capture_check_losses(request->arena, folder, snapshot, err) : 0;
}

static int refuse_lack(const struct request *request, const struct snapshot *snapshot,
                       unsigned missing, struct error *err)
{
    const char *part = missing & SNAPSHOT_JOBS ? "jobs" : "nodes";

    if (args_given(&request->args, "from") && !capture_folder(request))
        return error_set(err,
                         "'%s' needs the cluster's %s, which this source lacks; save them too, and "
                         "give --from for each file",
                         request->command->name, part);
    if (!snapshot->notes.count)
        return error_set(err, "'%s' needs the cluster's %s, which this source lacks",
                         request->command->name, part);
    return error_set(err, "'%s' needs the cluster's %s. %s", request->command->name, part,
                     text_join(request->arena, &snapshot->notes, " "));
}

int request_snapshot(struct request *request, struct document *doc, unsigned wanted,
                     unsigned needed, const struct snapshot **snapshot, struct error *err)
{
    struct snapshot *fresh = ARENA_NEW(request->arena, struct snapshot);
    text_list paths = args_all(&request->args, "from");

    *snapshot = request->snapshot ? request->snapshot : fresh;
    if (!request->snapshot && read_snapshot(request, wanted, fresh, err) < 0)
        return -1;
    if (!request->snapshot && (wanted & SNAPSHOT_MATCHING) && queue_helper_of(fresh)->analyse) {
        struct matching *matching = ARENA_NEW(request->arena, struct matching);
        job_list jobs = filter_jobs(request->arena, &(struct filter){0}, fresh);

        *matching = matching_read(request, fresh, &jobs);
        fresh->matching = matching;
    }
    if (!request->snapshot && (wanted & SNAPSHOT_RANKING))
        fresh->ranking = request_ranking(request, doc, fresh);
    if (needed & ~(*snapshot)->parts)
        return refuse_lack(request, *snapshot, needed & ~(*snapshot)->parts, err);
    if (!doc)
        return 0;
    document_fact(doc, "Cluster", (*snapshot)->cluster);
    document_fact(doc, "Scheduler", (*snapshot)->scheduler);
    document_fact(doc, "Read from", paths.count ? text_join(request->arena, &paths, ", ") : NULL);
    document_fact(doc, "As of",
                  time_format_as(request->arena, (*snapshot)->time, "%Y-%m-%d %H:%M:%S %Z"));
    VECTOR_EACH (note, (*snapshot)->notes)
        document_note(doc, "%s", *note);
    return 0;
}

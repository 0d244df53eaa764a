#include "request/live_use.h"

#include "base/text.h"
#include "query/history.h"
#include "request/live_source.h"

#include <sys/param.h>

struct use_places request_use_places(struct request *request)
{
    struct use_places places = {request->arena, request->config, request->now};

    places.is_offline = request->demo_store || args_given(&request->args, "from");
    if (request->demo_store)
        places.recordings = recordings_open_folder(request->arena, request->demo_recordings);
    else if (!places.is_offline)
        places.recordings = recordings_open(request->arena, request->config);
    return places;
}

bool request_may_see_use(const struct request *request, const char *user, const char *account)
{
    const struct scope *scope = request->scope;
    bool may = !scope || (user && text_equal(user, scope->user));

    for (size_t i = 0; !may && account && i < scope->accounts.count; i++)
        may = text_equal(scope->accounts.items[i], account);
    return may;
}

void request_note_troubles(const struct request *request, struct document *doc,
                           const struct use_places *places)
{
    VECTOR_EACH (trouble, places->troubles) /* it may quote anyone's series */
        document_note(doc, "%s",
                      request->scope ? "A source of use failed; staff can see why." : *trouble);
}

/* Asking troubles the jobs' nodes, so it is done only for jobs that were named, or for someone who
 * lists their own; and never by a front end that keeps a snapshot and refreshes by itself. */
static struct runner *runner_to_ask(struct request *request, const struct use_question *question)
{
    struct runner *runner = ARENA_NEW(request->arena, struct runner);
    const struct args *args = &request->args;
    bool lists_all = args_find(args, "me") && !args_switch(args, "me") &&
                     !text_equal(args_text(args, "user"), request->caller);

    if (request->snapshot || request->scope || (lists_all && question->depth != USE_SO_FAR))
        return NULL;
    runner_init(runner, request->arena, request->config, request->now);
    return runner;
}

/* NULL for this machine's. */
static const char *chosen_cluster(const struct request *request, const struct scheduler *scheduler)
{
    struct runner runner = {0};

    scheduler_aim(scheduler, &runner,
                  scheduler_chosen_clusters(scheduler, args_text(&request->args, "cluster")));
    return runner.cluster;
}

static int64_t idle_after_s(const struct request *request)
{
    return MAX(known_or(args_integer(&request->args, "idle-after"),
                        config_integer(request->config, "waste.idle_after", DEFAULT_IDLE_AFTER_S)),
               1);
}

struct queue_use request_queue_use(struct request *request, struct document *doc,
                                   const struct snapshot *snapshot, const job_list *jobs,
                                   enum use_depth depth)
{
    struct arena *arena = request->arena;
    struct use_places places = request_use_places(request);
    struct queue_use use = {places.is_offline ? snapshot->time : request->now,
                            idle_after_s(request)};
    struct use_question question = {.depth = depth, .quiet_span_s = use.idle_after_s};
    const struct live_use *readings;
    const char *elsewhere;

    /* A suspended job's idleness is not its own, and a snapshot of the past has no scheduler. */
    VECTOR_EACH (job, *jobs) {
        if (text_equal((*job)->state, "RUNNING") && snapshot->scheduler &&
            ((*job)->gpus > 0 || depth == USE_SO_FAR) &&
            request_may_see_use(request, (*job)->user, (*job)->account))
            *VECTOR_PUSH(arena, question.jobs) = *job;
    }
    if (!question.jobs.count)
        return use;
    places.now = use.now;
    places.scheduler = scheduler_named(snapshot->scheduler);
    elsewhere = places.scheduler ? chosen_cluster(request, places.scheduler) : NULL;
    places.cluster = snapshot->cluster ? snapshot->cluster : elsewhere;
    if (!places.is_offline && !elsewhere) /* its ids mean other jobs here */
        places.runner = runner_to_ask(request, &question);
    readings = use_read_live(&places, &question);
    VECTOR_EACH (job, question.jobs) {
        *VECTOR_PUSH(arena, use.jobs) = (struct job_use){
            *job, *readings, activity_of(arena, *job, readings, use.now, use.idle_after_s)};
        readings++;
    }
    VECTOR_EACH (job, use.jobs)
        *map_place(arena, &use.by_id, job->job->id) = job;
    request_note_troubles(request, doc, &places);
    return use;
}

struct job_use *queue_use_of(const struct queue_use *use, const char *id)
{
    return map_get(&use->by_id, id);
}

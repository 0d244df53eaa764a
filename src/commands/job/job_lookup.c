#include "commands/job/job_lookup.h"

#include "base/text.h"
#include "commands/submit/task_ending.h"
#include "engine/loader.h"
#include "engine/record.h"
#include "model/outcome.h"
#include "request/report.h"
#include "store/schema.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

struct gathering {
    struct arena *arena;
    run_list runs;
};

static int gather_run(void *context, const void *run, struct error *err)
{
    struct gathering *gathering = context;

    (void)err;
    *VECTOR_PUSH(gathering->arena, gathering->runs) = record_copy(gathering->arena, &run_type, run);
    return 0;
}

static bool has_ended(const struct run *run)
{
    return known(run->end_time) || job_state_phase(run->state) == JOB_ENDED;
}

/* Nothing is known of it, or the scheduler may know more by now. */
static bool is_open(const struct job_search *search)
{
    VECTOR_EACH (run, search->runs) {
        if (!has_ended(*run))
            return true;
    }
    return !search->runs.count;
}

struct wanted {
    text_list numbers, words;
    int64_t lowest, highest;
};

static struct wanted open_names(struct arena *arena, const job_searches *searches)
{
    struct wanted wanted = {.lowest = UNKNOWN, .highest = UNKNOWN};

    VECTOR_EACH (search, *searches) {
        int64_t number = search->name.number;

        if (!is_open(search))
            continue;
        if (known(number)) {
            *VECTOR_PUSH(arena, wanted.numbers) = arena_printf(arena, "%" PRId64, number);
            wanted.lowest = MIN(known_or(wanted.lowest, number), number);
            wanted.highest = MAX(wanted.highest, number);
        } else {
            *VECTOR_PUSH(arena, wanted.words) = search->name.id;
        }
    }
    return wanted;
}

/* What HISTORY has of an open search takes the place of what was found before. */
static int search_history(struct history *history, job_searches *searches, struct error *err)
{
    struct arena *arena = history->database->arena;
    struct wanted *wanted = ARENA_NEW(arena, struct wanted);
    struct gathering all = {arena};

    *wanted = open_names(arena, searches);
    if (!wanted->words.count)
        history_narrow_to_jobs(history, &wanted->numbers);
    if (history_fill(history, "commands/job/job_lookup.sql",
                     BINDINGS(BIND_LIST("numbers", &wanted->numbers),
                              BIND_LIST("words", &wanted->words),
                              BIND_INTEGER("lowest", wanted->lowest),
                              BIND_INTEGER("highest", wanted->highest)),
                     NULL, err) < 0 ||
        query_unload(history->database, "FROM named_runs", NULL, &run_type, gather_run, &all, err) <
            0)
        return -1;
    VECTOR_EACH (search, *searches) {
        run_list found = {0};

        VECTOR_EACH (run, all.runs) {
            if (job_name_matches(&search->name, *run))
                *VECTOR_PUSH(arena, found) = *run;
        }
        if (found.count && is_open(search))
            search->runs = found;
    }
    return 0;
}

/* The history's record of the same run has more than the queue tells, such as the request. */
static struct run *known_part(struct arena *arena, const struct job *job, const run_list *found)
{
    struct run *run = ARENA_NEW(arena, struct run);

    VECTOR_EACH (record, *found) {
        if (!has_ended(*record) && text_equal((*record)->id, job->id) &&
            (*record)->submit_time == job->submit_time) {
            *run = **record;
            return run;
        }
    }
    run_init(run);
    run_set_id(run, job->id);
    return run;
}

static const struct run *queued_run(struct run *run, struct arena *arena, const struct job *job,
                                    const struct snapshot *snapshot)
{
    bool started =
        job->phase != JOB_WAITING && known(job->start_time) && job->start_time <= snapshot->time;

    run->scheduler = scheduler_named(snapshot->scheduler)->name;
    run->id = job->id;
    run->source_id = job->source_id;
    run->name = job->name;
    run->user = job->user;
    run->account = job->account;
    run->partition = job->partition;
    run->qos = job->qos;
    run->kind = job->kind;
    run->state = job->state;
    run->submit_time = job->submit_time;
    run->time_limit_s = job->time_limit_s;
    run->elapsed_s = job->phase == JOB_WAITING ? 0 : UNKNOWN;
    run->cpu_time_s = NAN; /* it would be of an earlier moment than the elapsed time */
    run->node_list = job->node_list;
    run->nodes = job->nodes;
    run->cpus = job->cpus;
    run->mem_bytes = job->mem_bytes;
    run_set_gpus(arena, run, job->gpus, job->gpu_types);
    if (started) {
        run->start_time = job->start_time;
        run->elapsed_s =
            (job->phase == JOB_ENDED ? MIN(known_or(job->end_time, snapshot->time), snapshot->time)
                                     : snapshot->time) -
            job->start_time;
    }
    return run;
}

/* What the queue has takes the place of the runs that were not known to have ended. */
static void search_queue(const struct request *request, const struct snapshot *snapshot,
                         struct job_search *search)
{
    run_list queued = {0}, runs = {0};

    VECTOR_EACH (job, snapshot->jobs) {
        struct run named;

        run_init(&named);
        run_set_id(&named, job->id);
        named.id = job->id;
        named.source_id = job->source_id;
        if (job_name_matches(&search->name, &named) &&
            (job->phase != JOB_ENDED || !search->runs.count))
            *VECTOR_PUSH(request->arena, queued) = queued_run(
                known_part(request->arena, job, &search->runs), request->arena, job, snapshot);
    }
    VECTOR_EACH (run, search->runs) {
        if (has_ended(*run) || !queued.count)
            *VECTOR_PUSH(request->arena, runs) = *run;
    }
    VECTOR_EACH (run, queued)
        *VECTOR_PUSH(request->arena, runs) = *run;
    search->runs = runs;
    search->queue = snapshot;
}

static bool any_open(const job_searches *searches)
{
    VECTOR_EACH (search, *searches) {
        if (is_open(search))
            return true;
    }
    return false;
}

static bool all_found(const job_searches *searches)
{
    VECTOR_EACH (search, *searches) {
        if (!search->runs.count)
            return false;
    }
    return true;
}

/* False unless the accounting could be asked, and every job is then known. */
static bool search_accounting(struct request *request, job_searches *searches, text_list *places)
{
    struct wanted wanted = open_names(request->arena, searches);
    struct history *history;
    struct error ignored = {0};

    /* A server that has a snapshot asks the scheduler nothing on a viewer's behalf. */
    if (!wanted.numbers.count || request->demo_store || request->snapshot || request->scope ||
        request_accounted_history(request, &wanted.numbers, &history, &ignored) < 0 ||
        search_history(history, searches, &ignored) < 0)
        return false;
    *VECTOR_PUSH(request->arena, *places) = history->source;
    return all_found(searches);
}

static int search_scheduler(struct request *request, job_searches *searches, text_list *places,
                            struct error *err)
{
    const struct snapshot *snapshot;

    if (search_accounting(request, searches, places))
        return 0;
    if (request_snapshot(request, NULL, SNAPSHOT_JOBS, SNAPSHOT_JOBS, &snapshot, err) < 0)
        return -1;
    *VECTOR_PUSH(request->arena, *places) = "the queue";
    VECTOR_EACH (search, *searches) {
        if (is_open(search))
            search_queue(request, snapshot, search);
    }
    /* A job that ended between the two questions was in neither answer. */
    if (!all_found(searches))
        search_accounting(request, searches, &(text_list){0});
    return 0;
}

/* Reading a batch asks the scheduler, so that is for a job named by itself, at a command line. */
static void settle_outcomes(struct request *request, struct job_search *search,
                            bool may_read_batches)
{
    VECTOR_EACH (found, search->runs) {
        struct run *run = ARENA_NEW(request->arena, struct run);

        *run = **found;
        run->state = outcome_of(run);
        if (may_read_batches && search->runs.count == 1 && text_equal(run->user, request->caller) &&
            text_in_list("FAILED,CANCELLED,PENDING,OUT_OF_MEMORY", run->state))
            task_ending_apply(request, run);
        *found = run;
    }
}

static bool can_ask_cluster(struct request *request)
{
    const struct scheduler *scheduler;
    struct runner runner;
    struct error ignored;

    return !request->snapshot && request_scheduler(request, &runner, &scheduler, &ignored) == 0 &&
           runner.cluster;
}

int job_lookup(struct request *request, struct document *doc, job_searches *searches,
               const char **where, struct error *err)
{
    const struct filter filter = {.cluster = args_text(&request->args, "cluster")};
    bool from_file = args_given(&request->args, "db") && !request->demo_store;
    struct store store = {0};
    struct history *history;
    text_list places = {0};
    struct error live_err = {0};

    if (!from_file && request_store(request, &store, err) < 0)
        return -1;
    if (from_file || store.exists) {
        if (request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &filter, &history,
                               err) < 0 ||
            search_history(history, searches, err) < 0)
            return -1;
        *VECTOR_PUSH(request->arena, places) = history->source;
    }
    if (!from_file && (!filter.cluster || can_ask_cluster(request)) && any_open(searches) &&
        search_scheduler(request, searches, &places, &live_err) < 0) {
        if (!places.count)
            return error_set(err, "no history in '%s', and %s", store.path, live_err.text);
        document_note(doc, "The scheduler could not be asked for the present state: %s.",
                      live_err.text);
    }
    VECTOR_EACH (search, *searches)
        settle_outcomes(request, search, !from_file && !request->snapshot && !request->demo_store);
    *where = places.count ? text_join(request->arena, &places, " or ") : "the store";
    return 0;
}

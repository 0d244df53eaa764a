/* Finds the jobs that plot is asked for, and their samples. */
#include "base/text.h"
#include "commands/job/job_lookup.h"
#include "commands/plot/timelines.h"
#include "request/live_use.h"

#include <math.h>

/* A recording that was cut off has no end, but gets no more samples. */
#define SILENT_S 60.0

enum { MOST_JOBS = 64 };

bool timelines_are_named(const struct request *request)
{
    text_list paths = args_all(&request->args, "csv");

    VECTOR_EACH (path, paths) {
        if (recordings_are_at(request->arena, *path))
            return true;
    }
    return false;
}

static const struct run *run_of_recordings(const struct request *request,
                                           const struct recorded_job *job)
{
    struct run *run = ARENA_NEW(request->arena, struct run);
    double silent_s = (double)request->now - job->samples.last_time;

    run_init(run);
    run->id = job->key.id;
    run->name = job->name;
    run->start_time = job->key.start_time;
    run->elapsed_s = llround(job->samples.last_time - job->samples.first_time);
    run->state = "RUNNING";
    if (job->has_ended || silent_s > SILENT_S + 2 * job->samples.nodes.items->latest.span_s) {
        run->state = "COMPLETED";
        run->end_time = (int64_t)job->samples.last_time;
    }
    return run;
}

static void add_job(struct timelines *timelines, const struct run *run, struct job_samples samples)
{
    *VECTOR_PUSH(timelines->request->arena, timelines->jobs) = (struct timed_job){run, samples};
    timelines->goes_on |= !run_has_ended(run);
}

/* ID may be NULL. */
static bool add_recorded(struct timelines *timelines, struct recordings *recordings, const char *id,
                         text_list *problems)
{
    recorded_jobs jobs = recordings_read_jobs(recordings, id, RECORDING_SAMPLES, problems);

    VECTOR_EACH (job, jobs) {
        const struct run *run = run_of_recordings(timelines->request, job);

        add_job(timelines, run, job->samples);
        if (!job->has_ended && run_has_ended(run))
            document_note(timelines->doc,
                          "The recording of %s has no end: it was killed, or its node was lost.",
                          run->id);
    }
    return jobs.count;
}

static int load_folders(struct timelines *timelines, const text_list *ids, struct error *err)
{
    struct arena *arena = timelines->request->arena;
    text_list paths = args_all(&timelines->request->args, "csv"), problems = {0};
    struct map seen = {0}, found = {0};

    VECTOR_EACH (path, paths) {
        struct recordings *recordings = recordings_open_folder(arena, *path);

        if (!recordings_are_at(arena, *path))
            return error_usage(err, "'%s' is not a recording, and other files of -c are", *path);
        if (!map_add(arena, &seen, *path))
            continue;
        if (!ids->count)
            add_recorded(timelines, recordings, NULL, &problems);
        VECTOR_EACH (id, *ids) {
            if (add_recorded(timelines, recordings, *id, &problems))
                map_add(arena, &found, *id);
        }
    }
    VECTOR_EACH (id, *ids) {
        if (map_add(arena, &found, *id))
            *VECTOR_PUSH(arena, timelines->missing) =
                arena_printf(arena, "no recording there is of job %s", *id);
    }
    VECTOR_EACH (problem, problems)
        *VECTOR_PUSH(arena, timelines->missing) = *problem;
    return 0;
}

static const char *why_no_samples(struct arena *arena, const struct run *run)
{
    if (!known(run->start_time))
        return arena_printf(arena, "job %s has not started", run->id);
    return arena_printf(arena,
                        "nothing that you can read has measured job %s over time; to record a job, "
                        "use 'muster submit', or put 'muster record --' before its program",
                        run->id);
}

/* Of a job that was requeued, the last run that has any. */
static void add_runs(struct timelines *timelines, const run_list *runs)
{
    struct use_places *places = &timelines->places;
    struct arena *arena = timelines->request->arena;
    size_t before = timelines->jobs.count, asked = 0;

    for (size_t first = 0, end = 0; first < runs->count; first = end) {
        const struct run *last;
        struct job_samples samples;

        while (end < runs->count && text_equal(runs->items[end]->id, runs->items[first]->id))
            end++;
        last = runs->items[end - 1];
        timelines->goes_on |= !run_has_ended(last);
        if (known(last->start_time) && asked++ >= MOST_JOBS)
            continue;
        if (known(last->start_time) && last->source_id)
            *VECTOR_PUSH(arena, timelines->own_ids) = last->source_id;
        for (size_t i = end; i-- > first;) {
            places->cluster = runs->items[i]->cluster;
            if (known(runs->items[i]->start_time) &&
                use_read_samples(places, runs->items[i], &samples)) {
                add_job(timelines, runs->items[i], samples);
                break;
            }
        }
    }
    if (asked > MOST_JOBS)
        document_note(timelines->doc, "Only the first %d of %zu tasks were read; name others.",
                      MOST_JOBS, asked);
    if (timelines->jobs.count == before)
        *VECTOR_PUSH(arena, timelines->missing) = why_no_samples(arena, runs->items[0]);
}

/* Everybody may see the queue, but not what its jobs use. */
static run_list visible_runs(const struct request *request, const run_list *runs)
{
    run_list visible = {0};

    VECTOR_EACH (run, *runs) {
        if (request_may_see_use(request, (*run)->user, (*run)->account))
            *VECTOR_PUSH(request->arena, visible) = *run;
    }
    return visible;
}

static int load_jobs(struct timelines *timelines, const text_list *ids, struct error *err)
{
    struct request *request = timelines->request;
    struct arena *arena = request->arena;
    struct use_places *places = &timelines->places;
    job_searches searches = {0};
    struct error lookup = {0};
    const char *where = NULL;

    VECTOR_EACH (id, *ids) {
        struct job_name name = job_name_read(arena, *id);

        if (!*name.id || strpbrk(name.id, " ;/\\'\""))
            return error_usage(err, "'%s' is not a job's own number or id; files go after -c", *id);
        *VECTOR_PUSH(arena, searches) = (struct job_search){name};
    }
    *places = request_use_places(request);
    if (job_lookup(request, document_create(arena, "plot", request->now), &searches, &where,
                   &lookup) < 0) {
        if (lookup.wrong_usage)
            return error_usage(err, "%s", lookup.text);
        /* A server has the queue already, so it is the history that failed. */
        if (request->snapshot)
            return error_set(err, "%s", lookup.text);
    }
    VECTOR_EACH (search, searches) {
        run_list runs = visible_runs(request, &search->runs);
        text_list problems = {0};

        /* One's own recordings need no scheduler to vouch for them. */
        if (runs.count)
            add_runs(timelines, &runs);
        else if (search->runs.count)
            *VECTOR_PUSH(arena, timelines->missing) =
                arena_printf(arena, "job %s is not yours or your group's, so its use is hidden",
                             search->name.id);
        else if (request->scope || !places->recordings ||
                 !add_recorded(timelines, places->recordings, search->name.id, &problems))
            *VECTOR_PUSH(arena, timelines->missing) =
                where ? arena_printf(arena, "there is no job %s in %s", search->name.id, where)
                      : arena_printf(arena, "job %s has no recording, and there is %s",
                                     search->name.id, lookup.text);
    }
    return 0;
}

int timelines_load(struct timelines *timelines, struct error *err)
{
    const struct args *args = &timelines->request->args;
    text_list named = args_all(args, "jobid"), ids = {0};
    struct map seen = {0};

    VECTOR_EACH (id, named) {
        if (map_add(args->arena, &seen, *id))
            *VECTOR_PUSH(args->arena, ids) = *id;
    }
    if (ids.count > MOST_JOBS)
        return error_usage(err, "at most %d jobs can be compared", MOST_JOBS);
    return (args_given(args, "csv") ? load_folders : load_jobs)(timelines, &ids, err);
}

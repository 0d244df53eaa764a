/* sacct prints a job's steps right after it, but people sort and filter its output. So jobs are
 * held in batches, among which a step finds its own, and early steps wait for theirs. */
#include "schedulers/slurm/sacct_jobs.h"

#include "base/map.h"
#include "base/text.h"
#include "schedulers/slurm/sacct_durations.h"
#include "schedulers/slurm/sacct_row.h"
#include "schedulers/slurm/sacct_use.h"

#include <string.h>

enum { BATCH_JOBS = 2048, MOST_EARLY_STEPS = 100000, MOST_STEPS_COMPARED = 64 };

#define BATCH_TEXT_BYTES (64 * MIB)

typedef VECTOR(struct sacct_use) step_list;

struct batch {
    struct arena *arena;
    VECTOR(struct sacct_job *) jobs;
    struct map latest_by_id;
    size_t text_bytes;
};

struct sacct_jobs {
    struct arena *arena;
    const struct reading *reading;
    struct run_sink *sink;
    struct batch current, previous;
    struct map early_steps; /* from a job's id to a step_list */
    int64_t jobs, stray_steps;
    struct durations durations;
};

static void destroy_batches(void *resource)
{
    struct sacct_jobs *jobs = resource;

    arena_destroy(jobs->current.arena);
    arena_destroy(jobs->previous.arena);
}

struct sacct_jobs *sacct_jobs_create(struct arena *arena, const struct reading *reading,
                                     struct run_sink *sink)
{
    struct sacct_jobs *jobs = ARENA_NEW(arena, struct sacct_jobs);

    *jobs = (struct sacct_jobs){arena, reading, sink, {arena_create()}, {arena_create()}};
    arena_defer(arena, destroy_batches, jobs);
    return jobs;
}

struct arena *sacct_jobs_arena(struct sacct_jobs *jobs)
{
    return jobs->current.arena;
}

/* Sends the previous batch, and lets the current one take its place. */
static int rotate(struct sacct_jobs *jobs, struct error *err)
{
    struct arena *arena = jobs->previous.arena;

    VECTOR_EACH (job, jobs->previous.jobs) {
        sacct_job_finish(arena, *job);
        if (jobs->sink->add(jobs->sink, &(*job)->run, err) < 0)
            return -1;
    }
    arena_reset(arena);
    jobs->previous = jobs->current;
    jobs->current = (struct batch){arena};
    return 0;
}

int sacct_jobs_spend(struct sacct_jobs *jobs, size_t bytes, struct error *err)
{
    jobs->current.text_bytes += bytes;
    return jobs->current.text_bytes < BATCH_TEXT_BYTES ? 0 : rotate(jobs, err);
}

/* The same row twice is one step. */
static void attach(struct arena *arena, struct sacct_job *job, const struct sacct_use *use)
{
    for (size_t i = 0; i < job->steps.count && i < MOST_STEPS_COMPARED; i++) {
        const struct run_step *other = &job->steps.items[i].step;

        if (text_equal(other->step, use->step.step) && other->elapsed_s == use->step.elapsed_s)
            return;
    }
    *VECTOR_PUSH(arena, job->steps) = *use;
}

static void keep_early(struct sacct_jobs *jobs, const char *id, struct sacct_use use)
{
    void **place;

    if (jobs->stray_steps++ >= MOST_EARLY_STEPS)
        return;
    place = map_place(jobs->arena, &jobs->early_steps, arena_strdup(jobs->arena, id));
    if (!*place)
        *place = ARENA_NEW(jobs->arena, step_list);
    use.step.step = arena_strdup(jobs->arena, use.step.step);
    use.node_list = arena_strdup(jobs->arena, use.node_list);
    use.step.name = arena_strdup(jobs->arena, use.step.name);
    use.step.state = arena_strdup(jobs->arena, use.step.state);
    *VECTOR_PUSH(jobs->arena, *(step_list *)*place) = use;
}

static struct sacct_job *latest_job(const struct sacct_jobs *jobs, const char *id)
{
    struct sacct_job *job = map_get(&jobs->current.latest_by_id, id);

    return job ? job : map_get(&jobs->previous.latest_by_id, id);
}

static int add_step(struct sacct_jobs *jobs, const struct sacct_row *row, struct error *err)
{
    struct arena *arena = jobs->current.arena;
    const char *id = sacct_row_id(row);
    struct sacct_job *job;
    struct sacct_use use;

    if (*id < '0' || *id > '9')
        return sacct_invalid(row, id == row->values[SACCT_ID] ? SACCT_ID : SACCT_RAW_ID, err);
    if (sacct_use_read(arena, jobs->reading, row, &use, err) < 0)
        return -1;
    id = arena_strndup(arena, id, strcspn(id, "."));
    job = latest_job(jobs, id); /* if it is of the previous batch, the step's text outlives it */
    if (job)                    /* its list of steps must grow in the arena that has it */
        attach(map_get(&jobs->current.latest_by_id, id) ? arena : jobs->previous.arena, job, &use);
    else
        keep_early(jobs, id, use);
    return 0;
}

static int add_job(struct sacct_jobs *jobs, const struct sacct_row *row, int64_t line,
                   struct error *err)
{
    struct batch *batch = &jobs->current;
    struct sacct_job *job = ARENA_NEW(batch->arena, struct sacct_job);
    step_list *early;

    if (sacct_row_read(batch->arena, jobs->reading, row, &job->run, err) < 0 ||
        sacct_use_read(batch->arena, jobs->reading, row, &job->own, err) < 0)
        return -1;
    job->run.line = line;
    job->admin_comment = sacct_whole(row, SACCT_ADMIN_COMMENT);
    job->submit_line = sacct_whole(row, SACCT_SUBMIT_LINE);
    early = map_get(&jobs->early_steps, job->run.id);
    if (early) {
        VECTOR_EACH (use, *early)
            attach(batch->arena, job, use);
        jobs->stray_steps -= (int64_t)early->count;
        early->count = 0;
    }
    *VECTOR_PUSH(batch->arena, batch->jobs) = job;
    *map_place(batch->arena, &batch->latest_by_id, job->run.id) = job;
    jobs->jobs++;
    return 0;
}

/* A spreadsheet takes the ids 103, 103.0 and 103.1 for numbers, and may save them as 103.0, 103 and
 * 103,1. Unlike their job, steps have no user. Gives such a row's real id, or NULL. */
static const char *mended_id(struct sacct_jobs *jobs, const struct sacct_row *row)
{
    const char *id = sacct_row_id(row), *rest = id + strspn(id, "0123456789");
    const struct sacct_job *job;

    if (rest > id && *rest == ',' && !rest[1 + strspn(rest + 1, "0123456789")])
        return arena_printf(jobs->current.arena, "%.*s.%s", (int)(rest - id), id, rest + 1);
    if (rest > id && text_equal(rest, ".0") && row->values[SACCT_USER] &&
        *row->values[SACCT_USER]) {
        id = arena_strndup(jobs->current.arena, id, (size_t)(rest - id));
        return latest_job(jobs, id) ? NULL : id;
    }
    if (*rest || !text_equal(row->values[SACCT_USER], ""))
        return NULL;
    job = latest_job(jobs, id);
    return job && job->run.user ? arena_printf(jobs->current.arena, "%s.0", id) : NULL;
}

/* Where the id is not the first field, a step is taken to follow its job. */
void sacct_jobs_lose(struct sacct_jobs *jobs, const char *record)
{
    size_t length = strspn(record, "0123456789_+");
    const struct batch *batch = jobs->current.jobs.count ? &jobs->current : &jobs->previous;
    struct sacct_job *job = latest_job(jobs, arena_strndup(jobs->current.arena, record, length));

    if (!length && batch->jobs.count) {
        job = batch->jobs.items[batch->jobs.count - 1];
        job = strstr(record, arena_printf(jobs->current.arena, "%s.", job->run.id)) ? job : NULL;
    }
    if (job)
        job->lost_step = true;
}

int sacct_jobs_add(struct sacct_jobs *jobs, const struct sacct_row *row, int64_t line,
                   const char *record, struct error *err)
{
    const char *real_id = mended_id(jobs, row);
    struct sacct_row mended;
    struct error cause;

    if (real_id || sacct_durations_are_odd(&jobs->durations, row)) {
        mended = *row;
        if (real_id)
            mended.values[SACCT_ID] = real_id;
        sacct_durations_mend(jobs->current.arena, jobs->reading, &jobs->durations, &mended);
        row = &mended;
    }
    if ((sacct_row_step(row) ? add_step(jobs, row, &cause) : add_job(jobs, row, line, &cause)) == 0)
        return jobs->current.jobs.count < BATCH_JOBS ? 0 : rotate(jobs, err);
    sacct_jobs_lose(jobs, sacct_row_id(row));
    return run_sink_refuse(jobs->sink, line, record, &cause, err);
}

int sacct_jobs_finish(struct sacct_jobs *jobs, struct error *err)
{
    const char *steps = count_of(jobs->arena, jobs->stray_steps, "step");

    for (int batch = 0; batch < 2; batch++) {
        if (rotate(jobs, err) < 0)
            return -1;
    }
    if (jobs->stray_steps && !jobs->jobs)
        return error_set(err, "it has only steps (%s), and no readable row of a job", steps);
    if (jobs->durations.doubt)
        jobs->sink->note(jobs->sink, jobs->durations.doubt);
    if (jobs->stray_steps)
        jobs->sink->note(jobs->sink,
                         arena_printf(jobs->arena, "Left out %s without a job's row.", steps));
    return 0;
}

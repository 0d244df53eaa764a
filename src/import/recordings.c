#include "import/recordings.h"

#include "base/text.h"
#include "measure/recording.h"
#include "measure/samples_use.h"

struct matcher {
    struct intake *intake;
    struct recordings *recordings;
    struct arena *scratch;
    struct run_set measured;
    VECTOR(struct recording_key) ended;
    int64_t partial_runs;
};

static int match_run(void *context, const void *record, struct error *err)
{
    struct matcher *matcher = context;
    struct arena *arena = matcher->intake->arena;
    struct run run = *(const struct run *)record;
    struct recording_key key = {run.id,      run.source_id,  run.user,
                                run.cluster, run.start_time, run.end_time};
    struct job_samples samples;

    (void)err;
    arena_reset(matcher->scratch);
    /* Without its user, nothing shows that a recording is its own. */
    if (!run.user || text_starts(run.id, RECORDED_PROGRAM_ID) || !known(run.start_time) ||
        !recordings_read(matcher->recordings, matcher->scratch, &key, RECORDING_LATEST, &samples))
        return 0;
    matcher->partial_runs += run_take_samples(matcher->scratch, &run, &samples) == TAKEN_PART;
    matcher->intake->tally.runs++;
    run_set_add(&matcher->measured, &run);
    if (run_has_ended(&run))
        *VECTOR_PUSH(arena, matcher->ended) =
            (struct recording_key){arena_strdup(arena, key.id),
                                   arena_strdup(arena, key.source_id),
                                   arena_strdup(arena, key.user),
                                   arena_strdup(arena, key.cluster),
                                   key.start_time,
                                   key.end_time};
    return 0;
}

/* The ids come from recording_name_part(), and so have no character that needs quoting. */
static const char *has_id_sql(struct arena *arena, const text_list *ids)
{
    const char *list =
        arena_printf(arena, "(SELECT unnest(string_split('%s', ',')))", text_join(arena, ids, ","));

    return arena_printf(arena, "(id IN %s OR source_id IN %s)", list, list);
}

static int match_stored_runs(struct matcher *matcher, bool with_retired, struct error *err)
{
    struct intake *intake = matcher->intake;
    struct store_writer *writer = intake->writer;
    int64_t first_time;
    text_list ids = recordings_ids(matcher->recordings, with_retired, &first_time);
    const char *condition = has_id_sql(intake->arena, &ids);

    VECTOR_EACH (file, writer->store.tables[STORE_RUNS]) {
        if (ids.count && !file->damage &&
            (file->unfinished || file->last_time >= first_time - MINUTE_S) &&
            store_read_file(writer->database, &writer->store, STORE_RUNS, file, condition,
                            match_run, matcher, err) < 0)
            return -1;
    }
    if (matcher->partial_runs)
        *VECTOR_PUSH(intake->arena, intake->tally.notes) = arena_printf(
            intake->arena,
            "Recorded only in part: %s. What misses a node, a GPU or much of the time is not taken "
            "for the whole job.",
            count_of(intake->arena, matcher->partial_runs, "run"));
    return 0;
}

static struct matcher begin(struct intake *intake, struct recordings *recordings,
                            const char *source)
{
    struct matcher matcher = {intake, recordings, arena_create(), {intake->arena}};

    arena_defer(intake->arena, (void (*)(void *))arena_destroy, matcher.scratch);
    intake_begin(intake, source);
    return matcher;
}

static int merge(struct matcher *matcher, struct error *err)
{
    struct intake *intake = matcher->intake;

    return matcher->measured.runs.count
               ? store_merge(intake->writer, &matcher->measured, &intake->tally.merged, err)
               : 0;
}

int intake_new_recordings(struct intake *intake, bool with_retired, int64_t now, struct error *err)
{
    struct matcher matcher =
        begin(intake, recordings_open(intake->arena, intake->config), "recordings");

    if (match_stored_runs(&matcher, with_retired, err) < 0 || merge(&matcher, err) < 0 ||
        (intake->tally.runs && store_commit(intake->writer, now, err) < 0))
        return -1;
    VECTOR_EACH (key, matcher.ended)
        recordings_retire(matcher.recordings, key);
    recordings_expire(matcher.recordings, intake->config, now);
    return 0;
}

static void add_program(struct matcher *matcher, const struct recorded_job *job)
{
    const struct node_series *node = job->samples.nodes.items;
    const char *cluster = matcher->intake->options.cluster;
    struct job_samples samples;
    struct run run;

    /* Read by its key, a file counts only if its user may have written it. */
    if (!recordings_read(matcher->recordings, matcher->scratch, &job->key, RECORDING_LATEST,
                         &samples))
        return;
    run_init(&run);
    run.cluster = cluster ? cluster : node->node;
    run.id = run.source_id = job->key.id;
    run.name = job->name;
    run.user = job->key.user;
    run.exit_code = job->exit_code;
    run.state = job->exit_code ? "FAILED" : "COMPLETED";
    run.submit_time = run.start_time = job->key.start_time;
    run.end_time = job->key.end_time;
    run.elapsed_s = run.end_time - run.start_time;
    run.nodes = 1;
    run.node_list = node->node;
    run.gpus = (int64_t)node->gpus.count;
    run_take_samples(matcher->scratch, &run, &samples);
    matcher->intake->tally.runs++;
    run_set_add(&matcher->measured, &run);
}

int intake_recordings_at(struct intake *intake, const char *path, struct error *err)
{
    struct arena *arena = intake->arena;
    struct matcher matcher = begin(intake, recordings_open_folder(arena, path), path);
    text_list problems = {0};
    recorded_jobs jobs =
        recordings_read_jobs(matcher.recordings, NULL, RECORDING_LATEST, &problems);
    int64_t unmatched;

    if (problems.count && (intake->options.strict || !jobs.count))
        return error_set(err, "%s", problems.items[0]);
    if (match_stored_runs(&matcher, true, err) < 0)
        return -1;
    VECTOR_EACH (job, jobs) {
        if (!job->scheduler && job->has_ended)
            add_program(&matcher, job);
    }
    unmatched = (int64_t)jobs.count - intake->tally.runs;
    if (unmatched > 0)
        *VECTOR_PUSH(arena, intake->tally.notes) = arena_printf(
            arena,
            "Left out: the recordings of %s, as the store has no such run of the same user. Ingest "
            "the scheduler's history first.",
            count_of(arena, unmatched, "job"));
    VECTOR_EACH (problem, problems)
        *VECTOR_PUSH(arena, intake->tally.notes) = arena_printf(arena, "Left out: %s.", *problem);
    return merge(&matcher, err);
}

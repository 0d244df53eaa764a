#include "import/intake.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "import/site_records.h"
#include "model/outcome.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Such as a title and a line of totals, beside a single job. */
enum { STRAY_ROWS = 2 };
enum { REJECTIONS_SHOWN = 5, RUNS_PER_PROGRESS = 4096 };
/* Far beyond any real run; and so sums of times and products of counts stay within 64 bits. */
#define LONGEST_RUN_S (DAY_S * 365 * 100)
#define LATEST_TIME (LONGEST_RUN_S * 3)
#define MOST_DEVICES ((int64_t)1 << 31)

static void end_merge(void *intake)
{
    struct error ignored;

    background_merge_wait(&((struct intake *)intake)->merge, &ignored);
}

static int make_temporary_store(struct intake *intake, struct error *err)
{
    const char *parent = config_text(intake->config, "engine.temporary_dir", NULL), *path;
    static const struct config private;

    intake->writer = ARENA_NEW(intake->arena, struct store_writer);
    if (folder_temporary(intake->arena, parent, &path, err) < 0)
        return -1;
    if (store_writer_open(intake->arena, path, &private, intake->writer, err) < 0)
        return -1;
    arena_defer(intake->arena, end_merge, intake); /* before the writer closes */
    return 0;
}

static void clear_batch(struct intake *intake)
{
    arena_reset(intake->batch.arena);
    intake->batch = (struct run_set){intake->batch.arena};
}

void intake_date_waits(struct intake *intake)
{
    int64_t seen_time = intake->read_at ? intake->read_at : intake->tally.last_time;

    VECTOR_EACH (item, intake->batch.runs) {
        struct run *run = *item;

        if (run && run->state && !run_has_ended(run) && !known(run->seen_time) &&
            known(run->submit_time))
            run->seen_time = MAX(seen_time, run->submit_time);
    }
}

static int start_merge(struct intake *intake, struct error *err)
{
    intake_date_waits(intake);
    if ((!intake->writer && make_temporary_store(intake, err) < 0) ||
        background_merge_wait(&intake->merge, err) < 0)
        return -1;
    background_merge_start(&intake->merge, intake->writer, intake->batch, &intake->tally.merged);
    intake->batch = (struct run_set){arena_create()};
    return 0;
}

int intake_flush(struct intake *intake, struct error *err)
{
    if (intake->rejects && fflush(intake->rejects) != 0)
        return error_system(err, "cannot write '%s'", intake->rejects_path);
    if (start_merge(intake, err) < 0 || background_merge_wait(&intake->merge, err) < 0)
        return -1;
    return site_keep_rejections(intake, err);
}

static int open_rejects(struct intake *intake, struct error *err)
{
    const char *folder = arena_printf(intake->arena, "%s/rejects", intake->writer->store.path);
    char *path = arena_printf(intake->arena, "%s/%s-XXXXXX.txt", folder,
                              time_format_as(intake->arena, clock_now(), "%Y-%m-%d"));
    int fd;

    if (folder_make(intake->arena, folder, 0700, err) < 0)
        return -1;
    fd = mkostemps(path, (int)strlen(".txt"), O_CLOEXEC);
    intake->rejects = fd < 0 ? NULL : fdopen(fd, "w");
    intake->rejects_path = path;
    return intake->rejects ? 0 : error_system(err, "cannot write '%s'", path);
}

static int reject(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                  struct error *err)
{
    struct intake *intake = (struct intake *)sink;
    struct tally *tally = &intake->tally;
    const char *place;

    arena_reset(intake->scratch);
    place =
        known(line) ? arena_printf(intake->scratch, "line %" PRId64 ": %s", line, cause) : cause;
    if (intake->options.strict)
        return error_set(err, "%s", place);
    if (tally->rejected++ < REJECTIONS_SHOWN)
        *VECTOR_PUSH(intake->arena, tally->rejections) = arena_strdup(intake->arena, place);
    if (!intake->keeps_rejects)
        return 0;
    if (!intake->rejects && open_rejects(intake, err) < 0)
        return -1;
    if (fprintf(intake->rejects, "# %s: %s\n%s\n", tally->source, place, record) < 0)
        return error_system(err, "cannot write '%s'", intake->rejects_path);
    return 0;
}

static bool within(int64_t value, int64_t most)
{
    return !known(value) || (value >= 0 && value <= most);
}

/* NULL unless the run has a figure that no job can have. */
static const char *impossible_figure(const struct run *run)
{
    if (!within(run->submit_time, LATEST_TIME) || !within(run->eligible_time, LATEST_TIME) ||
        !within(run->start_time, LATEST_TIME) || !within(run->end_time, LATEST_TIME))
        return "date";
    if (!within(run->elapsed_s, LONGEST_RUN_S))
        return "elapsed time";
    if (!within(run->cpus, MOST_DEVICES) || !within(run->gpus, MOST_DEVICES) ||
        !within(run->nodes, MOST_DEVICES) || run->tasks < 1)
        return "count";
    return within(run->mem_bytes, INT64_MAX) ? NULL : "amount of memory";
}

static void count_runaway(struct intake *intake, const struct run *run)
{
    struct arena *arena = intake->arena;

    if (intake->tally.runaways++)
        return;
    intake->tally.runaway =
        arena_printf(arena, "job %s, at %s %s", run->id, duration_format(arena, run->elapsed_s),
                     run->time_limit_s > 0 ? arena_printf(arena, "against a limit of %s",
                                                          duration_format(arena, run->time_limit_s))
                                           : "and still running");
}

static void count_disagreement(struct intake *intake, const struct run *run)
{
    struct arena *arena = intake->arena;

    if (!intake->tally.disagreements++)
        intake->tally.disagreement = arena_printf(
            arena, "job %s has %s against %s", run->id, duration_format(arena, run->elapsed_s),
            duration_format(arena, run->end_time - run->start_time));
}

static void count_dated(struct tally *tally, const struct run *run)
{
    int64_t first_time = run_first_time(run);

    if (!known(first_time))
        return;
    tally->first_time = tally->dated_runs++ ? MIN(tally->first_time, first_time) : first_time;
    tally->last_time = MAX(tally->last_time, run_last_time(run));
}

static int add(struct run_sink *sink, const struct run *sent, struct error *err)
{
    struct intake *intake = (struct intake *)sink;
    const char *impossible = impossible_figure(sent);
    struct run run = *sent;
    struct error cause;

    if (!run.id || impossible) {
        if (run.id)
            error_set(&cause, "job %.80s has an impossible %s", run.id, impossible);
        return reject(sink, run.line, run.id ? run.id : "", run.id ? cause.text : "a job has no id",
                      err);
    }
    if (intake->batch.runs.count == STORE_FILE_RUNS && start_merge(intake, err) < 0)
        return -1;
    run.cluster = run.cluster ? run.cluster : intake->options.cluster;
    run.state = outcome_of(&run);
    run.source_id = run.source_id ? run.source_id : run.id;
    arena_reset(intake->scratch);
    shapes_name_gpus(&intake->shapes, intake->scratch, intake->tracked_gpu_types, &run);
    if (run_is_runaway(&run))
        count_runaway(intake, &run);
    if (!intake->read_at && run_times_disagree(&run))
        count_disagreement(intake, &run);
    if (intake->awaited && map_get(intake->awaited, run.source_id))
        *map_place(intake->arena, intake->awaited, run.source_id) = NULL;
    run_set_add(&intake->batch, &run);
    count_dated(&intake->tally, &run);
    if (++intake->tally.runs % RUNS_PER_PROGRESS == 0 && intake->options.progress && intake->input)
        intake->options.progress(intake->tally.source, input_share_read(intake->input),
                                 intake->tally.runs);
    return 0;
}

static void note(struct run_sink *sink, const char *sentence)
{
    struct intake *intake = (struct intake *)sink;

    VECTOR_EACH (earlier, intake->tally.notes) {
        if (text_equal(*earlier, sentence))
            return;
    }
    *VECTOR_PUSH(intake->arena, intake->tally.notes) = arena_strdup(intake->arena, sentence);
}

static void close_rejects(struct intake *intake)
{
    if (intake->rejects)
        fclose(intake->rejects);
    intake->rejects = NULL;
    intake->rejects_path = NULL;
}

static void close_intake(void *resource)
{
    struct intake *intake = resource;

    end_merge(intake);
    close_rejects(intake);
    arena_destroy(intake->batch.arena);
    arena_destroy(intake->scratch);
}

static int load_stored_shapes(struct intake *intake, struct error *err)
{
    intake->shapes = (struct shapes){intake->arena};
    if (!intake->writer)
        return 0;
    return shapes_add_stored(&intake->shapes, intake->writer->database, &intake->writer->store,
                             err);
}

int intake_open(struct arena *arena, const struct config *config,
                const struct intake_options *options, struct store_writer *writer,
                struct intake **opened, struct error *err)
{
    struct intake *intake = *opened = ARENA_NEW(arena, struct intake);
    struct time_style *times = &intake->options.reading.times;

    *intake = (struct intake){.sink = {add, reject, note},
                              .arena = arena,
                              .scratch = arena_create(),
                              .config = config,
                              .options = *options,
                              .writer = writer,
                              .keeps_rejects = writer != NULL,
                              .batch = {arena_create()}};
    arena_defer(arena, close_intake, intake);
    if ((!times->zone && zone_load(NULL, &times->zone, err) < 0) ||
        load_stored_shapes(intake, err) < 0)
        return -1;
    return shapes_add_configured(&intake->shapes, config, err);
}

void intake_begin(struct intake *intake, const char *source)
{
    close_rejects(intake);
    clear_batch(intake);
    intake->tally = (struct tally){.source = source};
    intake->input = NULL;
}

void intake_roll_back(struct intake *intake)
{
    end_merge(intake);
    store_roll_back(intake->writer);
}

int intake_nodes(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                 int64_t now, struct error *err)
{
    if (load_stored_shapes(intake, err) < 0)
        return -1;
    shapes_add_snapshot(&intake->shapes, snapshot, cluster, now);
    if (intake->writer && shapes_store(&intake->shapes, intake->writer, err) < 0)
        return -1;
    return shapes_add_configured(&intake->shapes, intake->config, err);
}

int intake_nothing_read(const struct intake *intake, struct error *err)
{
    const struct tally *tally = &intake->tally;

    if (!tally->rejected)
        return error_set(err, "it holds no job");
    return error_set(err, "no row can be read; %s", tally->rejections.items[0]);
}

int intake_check_mostly_read(const struct intake *intake, struct error *err)
{
    const struct tally *tally = &intake->tally;

    if (tally->rejected <= MAX(tally->runs, STRAY_ROWS))
        return 0;
    return error_set(err, "%s: most rows cannot be read, %" PRId64 " of %" PRId64 "; %s",
                     tally->source, tally->rejected, tally->rejected + tally->runs,
                     tally->rejections.items[0]);
}

text_list intake_notes(const struct intake *intake)
{
    const struct tally *tally = &intake->tally;
    struct arena *arena = intake->arena;
    text_list notes = {0};

    if (tally->rejected)
        *VECTOR_PUSH(arena, notes) = arena_printf(
            arena, "%s: left out %s that cannot be read%s%s.", tally->source,
            count_of(arena, tally->rejected, "row"), intake->rejects_path ? ", kept in " : "",
            intake->rejects_path ? intake->rejects_path : "");
    VECTOR_EACH (rejection, tally->rejections)
        *VECTOR_PUSH(arena, notes) = arena_printf(arena, "%s: %s.", tally->source, *rejection);
    if (tally->runaways)
        *VECTOR_PUSH(arena, notes) = arena_printf(
            arena,
            "%s: %s, such as %s. Accounting may have missed the end; reports count it up to its "
            "limit.",
            tally->source, count_of(arena, tally->runaways, "runaway record"), tally->runaway);
    if (tally->disagreements)
        *VECTOR_PUSH(arena, notes) = arena_printf(
            arena,
            "%s: in %s the elapsed time contradicts the start and end; %s. The elapsed time "
            "counts, which is right for a job that was suspended.",
            tally->source, count_of(arena, tally->disagreements, "record"), tally->disagreement);
    VECTOR_EACH (sentence, tally->notes)
        *VECTOR_PUSH(arena, notes) = arena_printf(arena, "%s: %s", tally->source, *sentence);
    return notes;
}

#include "history/intake.h"

#include "schedulers/slurm/sacct.h"

#include <inttypes.h>

static int add(struct run_sink *sink, const struct run *run, struct error *err)
{
    struct intake *intake = (struct intake *)sink;

    intake->runs++;
    return loader_add(intake->loader, run, err);
}

static int reject(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                  struct error *err)
{
    struct intake *intake = (struct intake *)sink;

    (void)record, (void)err;
    if (!intake->rejected++)
        intake->first_rejection = arena_printf(intake->database->arena, "%s line %" PRId64 ": %s",
                                               intake->source, line, cause);
    return 0;
}

static void note(struct run_sink *sink, const char *sentence)
{
    (void)sink, (void)sentence;
}

int intake_open(struct database *database, struct intake *intake, struct error *err)
{
    *intake = (struct intake){.sink = {add, reject, note}, .database = database};
    return loader_open(database, "incoming", &run_type, &intake->loader, err);
}

int intake_file(struct intake *intake, const char *path, struct error *err)
{
    int64_t runs_before = intake->runs;
    struct reading reading = {0};
    struct input *input;
    int rc;

    if (zone_load(intake->database->arena, NULL, &reading.times.zone, err) < 0 ||
        input_open(intake->database->arena, path, &input, err) < 0)
        return -1;
    intake->source = path;
    rc = sacct_read(input, &reading, &intake->sink, err);
    if (rc < 0)
        return error_prefix(err, "%s", path);
    if (intake->runs > runs_before)
        return loader_flush(intake->loader, err);
    if (intake->first_rejection)
        return error_set(err, "no readable job: %s", intake->first_rejection);
    return error_set(err, "%s holds no job", path);
}

int intake_feed(struct intake *intake, const struct feed *feed, struct runner *runner,
                int64_t since, int64_t until, struct error *err)
{
    intake->source = feed->source;
    if (feed->read(runner, since, until, &intake->sink, err) < 0)
        return -1;
    if (!intake->runs && intake->first_rejection)
        return error_set(err, "no readable job: %s", intake->first_rejection);
    return loader_flush(intake->loader, err);
}

const char *intake_warning(const struct intake *intake)
{
    struct arena *arena = intake->database->arena;

    if (!intake->rejected)
        return NULL;
    return arena_printf(arena, "Left out %s that could not be read; the first is %s.",
                        count_of(arena, intake->rejected, "row"), intake->first_rejection);
}

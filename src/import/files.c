#include "import/files.h"

#include "base/text.h"
#include "import/limit_records.h"
#include "import/site_records.h"
#include "import/swf.h"
#include "import/table_file.h"
#include "import/text_table.h"
#include "import/unity.h"
#include "model/job.h"
#include "schedulers/saved.h"
#include "store/schema.h"

#include <string.h>

#define SAMPLE_BYTES ((size_t)4 * MIB)

/* Offers the input to each reader until one takes it. Returns as they do. */
static int offer_to_readers(struct intake *intake, struct input *input,
                            const struct reading *reading, struct error *err)
{
    struct run_sink *sink = &intake->sink;
    const struct scheduler *const *each;
    int rc = export_read_json(input, reading, sink, err);

    rc = rc || reading->fields ? rc : swf_read(input, intake, err);
    for (each = schedulers; !rc && *each; each++)
        rc = (*each)->feed->read_file ? (*each)->feed->read_file(input, reading, sink, err) : 0;
    rc = rc ? rc : export_read_csv(input, reading, sink, err);
    rc = rc ? rc : unity_read_csv(input, reading, intake->config, sink, err);
    for (each = schedulers; !rc && *each; each++)
        rc = (*each)->feed->read_any_table
                 ? (*each)->feed->read_any_table(input, reading, sink, err)
                 : 0;
    return rc;
}

static const char *foreign_text_kind(const char *sample)
{
    static const struct {
        const char *start, *kind;
    } kinds[] = {
        {"<", "XML or HTML, not a job history"},
        {"{", "JSON, but neither a scheduler's history nor muster's"},
        {"[", "JSON, but neither a scheduler's history nor muster's"},
        {"#!", "a script, not a job history"},
        {"\"JOB_", "LSF's accounting, which muster does not read"},
        {"# Version: ", "Grid Engine's accounting, which muster does not read"},
        {"Job Id: ", "the output of PBS's qstat, which muster does not read"},
        {"JobId=", "Slurm's log of completed jobs, which muster does not read; dump with sacct"},
    };

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (text_starts(sample, kinds[i].start))
            return kinds[i].kind;
    }
    /* 04/01/2026 00:00:07;E;12.server;... */
    if (strcspn(sample, ";") == strlen("04/01/2026 00:00:07") && sample[2] == '/' &&
        sample[strlen("04/01/2026 00:00:07")])
        return "PBS's accounting, which muster does not read";
    return NULL;
}

/* Whether LINE could be a job's row: it starts with an id before a "|", or has an id and a state.
 */
static bool looks_like_job(struct arena *arena, const char *line)
{
    text_list states = job_state_words(arena);
    size_t digits = strspn(line, "0123456789");

    if (digits && line[digits] && strchr("|_.+\x1f", line[digits]) && strpbrk(line, "|\x1f"))
        return true;
    VECTOR_EACH (state, states) {
        if (strstr(line, *state))
            return strpbrk(line, "0123456789") != NULL;
    }
    return false;
}

static int refuse(struct arena *arena, struct input *input, struct error *err)
{
    const char *sample;
    size_t length;
    char *line;

    if (input_peek(input, 1, &sample, &length, err) < 0)
        return -1;
    sample += strspn(sample, " \t\r\n");
    if (!*sample)
        return error_set(err, "it is empty");
    if (*sample != '{' && *sample != '[' && saved_output_of(sample))
        return error_set(
            err, "it is a queue or nodes as %s prints them; live views read that with --from",
            saved_output_of(sample)->title);
    if (foreign_text_kind(sample))
        return error_set(err, "it is %s", foreign_text_kind(sample));
    if (input_line(input, &line, NULL, err) < 0)
        return -1;
    if (looks_like_job(arena, line))
        return error_set(err, "it has no header with a JobID; for a dump of sacct -n, name its "
                              "columns with --fields A,B,...");
    return error_set(err,
                     "it is text, but no job history that muster reads: no header has a JobID");
}

/* Headers that have a JobID, but are not of a history. */
static int check_not_lookalike(const char *sample, struct error *err)
{
    size_t length = strcspn(sample, "\n");

    if (memmem(sample, length, "STEPID", strlen("STEPID")))
        return error_set(err, "it is a job profile from EAR; 'muster plot --csv' reads that");
    return 0;
}

static int read_text(struct intake *intake, struct input *input, const char *sample,
                     struct error *err)
{
    struct reading reading = intake->options.reading;
    int rc;

    if (check_not_lookalike(sample, err) < 0)
        return -1;
    if (!reading.times.order)
        reading.times.order = date_order_of(sample);
    intake->input = input;
    rc = offer_to_readers(intake, input, &reading, err);
    if (rc)
        return rc < 0 ? -1 : 0;
    return refuse(intake->arena, input, err);
}

static int take_run(void *context, const void *record, struct error *err)
{
    struct intake *intake = context;
    struct run run = *(const struct run *)record;

    run.tasks = known_or(run.tasks, 1);
    run.line = UNKNOWN;
    return intake->sink.add(&intake->sink, &run, err);
}

/* For each thread. The file is read once, so DuckDB need not keep its blocks. */
#define READING_BYTES (200 * MIB)

static int read_table(struct intake *intake, struct arena *arena, struct input *input,
                      struct error *err)
{
    struct database *database;
    const char *path;

    if (table_file_path(arena, input, intake->config, &path, err) < 0 ||
        database_open(arena, intake->config, &database, err) < 0 ||
        database_spill_sooner(database, intake->config, READING_BYTES, err) < 0 ||
        table_file_attach(database, path, intake->options.reading.times.zone, err) < 0)
        return -1;
    return query_unload(database, "FROM source_runs()", NULL, &run_type, take_run, intake, err);
}

static int read_input(struct intake *intake, struct arena *arena, struct input *input,
                      struct error *err)
{
    const char *sample, *kind;
    size_t length;

    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    kind = input_binary_kind(sample, length);
    if (table_file_starts(sample, length))
        return read_table(intake, arena, input, err);
    if (kind)
        return error_set(err, "it is %s, not a job history that muster reads", kind);
    return read_text(intake, input, sample, err);
}

static int check_something_read(const struct intake *intake, struct error *err)
{
    if (intake->tally.runs || (intake->takes_empty_files && !intake->tally.rejected))
        return 0;
    return intake_nothing_read(intake, err);
}

int intake_file(struct intake *intake, const char *path, struct error *err)
{
    struct arena *arena = arena_create();
    struct input *input;
    int rc;

    intake_begin(intake, text_equal(path, "-") ? "standard input" : path);
    rc = input_open(arena, path, &input, err);
    if (rc == 0 &&
        (read_input(intake, arena, input, err) < 0 || check_something_read(intake, err) < 0))
        rc = error_prefix(err, "%s", intake->tally.source);
    intake->input = NULL;
    arena_destroy(arena);
    return rc;
}

static int keep_site(struct intake *intake, const struct snapshot *snapshot, int64_t now,
                     struct error *err)
{
    struct outage span = {
        snapshot->cluster, NULL, OUTAGE_RECORDED, intake->tally.first_time, now, NULL, UNKNOWN};
    outage_list outages = {0};

    *VECTOR_PUSH(intake->arena, outages) = span;
    span.kind = OUTAGE_DOWN;
    span.start_time = now - MADE_UP_OUTAGE_S;
    VECTOR_EACH (node, snapshot->nodes) {
        span.node = node->name;
        span.reason = node->reason;
        if (node->out_of_service)
            *VECTOR_PUSH(intake->arena, outages) = span;
    }
    if (site_keep_outages(intake, &outages, err) < 0 ||
        site_keep_limits(intake, snapshot, snapshot->cluster, now, err) < 0)
        return -1;
    return site_keep_accounts(intake, snapshot, snapshot->cluster, err);
}

static int ingest_with_nodes(struct arena *arena, const char *store_path, const char *path,
                             const struct snapshot *snapshot, int64_t now, struct error *err)
{
    static const struct config no_config;
    struct store_writer *writer = ARENA_NEW(arena, struct store_writer);
    struct intake *intake;

    if (store_writer_open(arena, store_path, &no_config, writer, err) < 0 ||
        intake_open(arena, &no_config, &(struct intake_options){0}, writer, &intake, err) < 0)
        return -1;
    if (snapshot)
        shapes_add_snapshot(&intake->shapes, snapshot, snapshot->cluster, now);
    if (intake_file(intake, path, err) < 0 || intake_flush(intake, err) < 0 ||
        (snapshot && keep_site(intake, snapshot, now, err) < 0))
        return -1;
    VECTOR_EACH (file, writer->store.tables[STORE_RUNS]) {
        VECTOR_EACH (shape, intake->shapes.all) {
            if (known(file->first_time) && file->first_time < (*shape)->first_seen)
                (*shape)->first_seen = file->first_time;
        }
    }
    return shapes_store(&intake->shapes, writer, err) < 0 ? -1 : store_commit(writer, now, err);
}

int store_ingest_file(const char *store_path, const char *path, const struct snapshot *snapshot,
                      int64_t now, struct error *err)
{
    struct arena *arena = arena_create();
    int rc = ingest_with_nodes(arena, store_path, path, snapshot, now, err);

    arena_destroy(arena);
    return rc;
}

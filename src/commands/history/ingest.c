/* Brings jobs from the scheduler or from files into the store. */
#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"
#include "commands/history/removal.h"
#include "commands/history/store_status.h"
#include "import/accounting.h"
#include "import/files.h"
#include "import/recordings.h"
#include "measure/recording.h"
#include "query/rollup_writer.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "store/integrity.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { BAR_CELLS = 24, SOURCE_CELLS = 28 };

static const struct column columns[] = {
    {"source", COLUMN_TEXT, 0, "the file, or the scheduler's accounting"},
    {"runs", COLUMN_COUNT, 0, "records of runs that were read"},
    {"added", COLUMN_COUNT, 0, "runs that the store did not have"},
    {"updated", COLUMN_COUNT, 0, "runs of which it now knows more"},
    {"rejected", COLUMN_COUNT, 0, "rows that could not be read"},
};

static void show_progress(const char *source, double share, int64_t runs)
{
    static const char full[BAR_CELLS + 1] = "########################";
    struct arena *arena = arena_create();

    fprintf(stderr, "\r\033[K%s ",
            utf8_shorten(arena, utf8_clean(arena, source), SOURCE_CELLS, true));
    if (!isnan(share))
        fprintf(stderr, "[%-*.*s] %3.0f%% ", BAR_CELLS, (int)(fmin(share, 1) * BAR_CELLS), full,
                100 * fmin(share, 1));
    fputs(count_of(arena, runs, "run"), stderr);
    arena_destroy(arena);
}

static void add_tally(const struct intake *intake, struct document *doc)
{
    const struct tally *tally = &intake->tally;
    text_list notes = intake_notes(intake);
    struct error failure;

    table_put_text(doc->main_table, tally->source);
    table_put_integer(doc->main_table, tally->runs);
    table_put_integer(doc->main_table, tally->merged.added);
    table_put_integer(doc->main_table, tally->merged.updated);
    table_put_integer(doc->main_table, tally->rejected);
    VECTOR_EACH (note, notes)
        document_note(doc, "%s", *note);
    if (intake_check_mostly_read(intake, &failure) < 0) {
        document_note(doc,
                      "Failed: %s. The others were stored; 'muster ingest --undo' takes them out.",
                      failure.text);
        doc->failed = true;
    }
}

static int ingest_live(struct request *request, const struct scheduler *scheduler,
                       struct runner *runner, struct intake *intake, struct document *doc,
                       struct error *err)
{
    struct accounting live;

    if (accounting_open(intake, scheduler, runner, &live, err) < 0 ||
        accounting_ingest(&live, args_time(&request->args, "since", request->now),
                          args_switch(&request->args, "refresh"), err) < 0)
        return -1;
    add_tally(intake, doc);
    return 0;
}

/* Each file is stored by itself, and one that fails does not stop the rest. With --strict they
 * are stored together or not at all. */
static int ingest_files(const struct request *request, const text_list *files,
                        struct intake *intake, struct document *doc, struct error *err)
{
    bool strict = intake->options.strict;

    VECTOR_EACH (file, *files) {
        if ((recordings_are_at(request->arena, *file) ? intake_recordings_at
                                                      : intake_file)(intake, *file, err) == 0 &&
            intake_flush(intake, err) == 0 &&
            (strict || store_commit(intake->writer, request->now, err) == 0)) {
            add_tally(intake, doc);
            continue;
        }
        if (strict || files->count == 1)
            return -1;
        intake_roll_back(intake);
        document_note(doc, "Not stored: %s.", err->text);
        doc->failed = true;
    }
    return strict ? store_commit(intake->writer, request->now, err) : 0;
}

static int ingest_recordings(const struct request *request, bool is_catching_up,
                             struct intake *intake, struct document *doc, struct error *err)
{
    const struct args *args = &request->args;
    bool goes_back = is_catching_up || args_given(args, "since") || args_switch(args, "refresh");

    if (intake_new_recordings(intake, goes_back, request->now, err) < 0)
        return -1;
    if (intake->tally.runs)
        add_tally(intake, doc);
    return 0;
}

static int check_usage(const struct request *request, bool has_files, struct error *err)
{
    const struct args *args = &request->args;
    bool goes_back = args_given(args, "since") || args_switch(args, "refresh");

    if (args_switch(args, "status") && (has_files || goes_back))
        return error_usage(err, "--status only looks at the store, and takes nothing to ingest");
    if (args_switch(args, "undo") &&
        (has_files || goes_back || args_switch(args, "status") || args_given(args, "cluster")))
        return error_usage(err,
                           "--undo takes back all of the last ingest, and takes nothing to ingest");
    if (args_switch(args, "yes") && !args_switch(args, "undo"))
        return error_usage(err, "--yes confirms --undo");
    if (has_files && goes_back)
        return error_usage(err,
                           "--since and --refresh are for the scheduler; a file is read whole");
    if (!has_files && args_given(args, "fields"))
        return error_usage(err, "--fields describes a file; name one, or - for standard input");
    if (args_time(args, "since", request->now) > request->now)
        return error_usage(err, "--since is in the future");
    return 0;
}

/* What was stored stays stored, but the status says that the store is not whole. */
static int add_damage(const struct store_writer *writer, struct document *doc, struct error *err)
{
    text_list damage;

    VECTOR_EACH (loss, writer->losses)
        document_note(doc, "%s", *loss);
    if (store_find_damage(doc->arena, &writer->store, &damage, err) < 0)
        return -1;
    VECTOR_EACH (message, damage)
        document_note(doc, "Not mended: %s.", *message);
    doc->failed |= damage.count > 0;
    return 0;
}

static int ingest(struct request *request, const text_list *files, struct document *doc,
                  struct error *err)
{
    struct intake_options options = {.cluster = args_text(&request->args, "cluster"),
                                     .strict = args_switch(&request->args, "strict"),
                                     .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    struct store_writer *writer = ARENA_NEW(request->arena, struct store_writer);
    const struct scheduler *scheduler = NULL;
    struct intake *intake;
    struct runner runner;
    bool is_catching_up;
    const char *path;
    int rc;

    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    if (request_reading(request, &options.reading, err) < 0 ||
        (!files->count && request_scheduler(request, &runner, &scheduler, err) < 0) ||
        request_store_path(request, &path, err) < 0 ||
        rollup_open_writer(request->arena, path, request->config, writer, err) < 0 ||
        intake_open(request->arena, request->config, &options, writer, &intake, err) < 0)
        return -1;
    /* With nothing to undo, the store is new or has lost runs, whose recordings were put away. */
    is_catching_up = files->count || !writer->store.undo;
    store_begin_ingest(writer,
                       scheduler ? scheduler->feed->source : text_join(request->arena, files, ", "),
                       request->now);
    rc = scheduler ? ingest_live(request, scheduler, &runner, intake, doc, err)
                   : ingest_files(request, files, intake, doc, err);
    rc = rc < 0 ? rc : ingest_recordings(request, is_catching_up, intake, doc, err);
    if (options.progress)
        fputs("\r\033[K", stderr);
    if (rc < 0)
        intake_roll_back(intake);
    document_text(doc, "The store is %s.", path);
    return rc < 0 ? -1 : add_damage(writer, doc, err);
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    text_list files = args_all(&request->args, "file");

    if (check_usage(request, files.count > 0, err) < 0)
        return -1;
    if (args_switch(&request->args, "status"))
        return store_status_build(request, doc, err);
    if (args_switch(&request->args, "undo"))
        return undo_build(request, doc, err);
    doc->title = "Ingest";
    DOCUMENT_TABLE(doc, "sources", columns)->when_empty =
        request->demo_store ? "The demo's store is full already, and takes nothing more."
                            : "Nothing was stored.";
    return request->demo_store ? 0 : ingest(request, &files, doc, err);
}

const struct command ingest_command = {
    .name = "ingest",
    .topic = TOPIC_HISTORY,
    .summary = "add past jobs to the store",
    .description =
        "Pulls jobs from the scheduler, picking up where the last run stopped, or reads them from "
        "files: dumps of sacct, HTCondor's job ads, Determined's allocations, the Unity layout and "
        "muster's own exports. It tells the format from the content, and running it twice adds "
        "nothing twice.\n"
        "Runs then get what 'muster record' measured of them, from the usual folders of "
        "recordings or from one that is named.\n"
        "Each file, and each window of a live ingest, is stored whole or not at all. Rows that "
        "cannot be read are reported, and kept in the store's folder rejects/.",
    .params =
        (const struct param[]){
            {"file", PARAM_PATH, "FILE", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "a history file, which may be gzipped; - is standard input"},
            {"status", PARAM_SWITCH, .help = "show what the store holds, and add nothing"},
            {"undo", PARAM_SWITCH, .help = "show what the last ingest changed, and take it back"},
            {"yes", PARAM_SWITCH, .help = "undo without asking"},
            {"since", PARAM_TIME, "TIME", .help = "go back this far; at first, 90 days"},
            {"refresh", PARAM_SWITCH, .help = "also fetch again what earlier runs have fetched"},
            {"strict", PARAM_SWITCH, .help = "store nothing if any row cannot be read"},
            {"cluster", PARAM_TEXT, "NAME", .help = "the cluster of jobs whose source names none"},
            READING_PARAMS,
            {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
            {0},
        },
    .groups = PARAM_GROUPS(&scheduler_params),
    .examples = EXAMPLES({"ingest", "what is new since the last time"},
                         {"ingest --since 2026-01-01", "go further back"},
                         {"ingest 2025.psv.gz jobs.duckdb", "saved histories"},
                         {"ingest --undo", "take the last one back"},
                         {"ingest --status", "what the store holds"}),
    .build = build,
};

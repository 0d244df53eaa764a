/* Brings jobs from the scheduler or from files into the store. */
#include "history/intake.h"
#include "history/store_writer.h"
#include "views/history_source.h"
#include "views/live_source.h"

/* A first ingest goes this far back; later ones overlap a little, as accounting lags. */
#define FIRST_SPAN_S (90 * DAY_S)
#define OVERLAP_S HOUR_S

static const struct column columns[] = {
    {"source", COLUMN_TEXT, 0, "the file or the scheduler's command"},
    {"runs", COLUMN_COUNT, 0, "runs that were read"},
    {"added", COLUMN_COUNT, 0, "those that the store did not have"},
    {"rejected", COLUMN_COUNT, 0, "rows that could not be read"},
};

static int read_live(struct request *request, struct store *store, struct intake *intake,
                     struct error *err)
{
    int64_t since =
        known(store->fed_until) ? store->fed_until - OVERLAP_S : request->now - FIRST_SPAN_S;
    const struct scheduler *scheduler;
    struct runner runner;

    if (request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    if (!feed_of(scheduler))
        return error_set(err, "%s keeps no history that muster can read", scheduler->title);
    store->fed_until = request->now;
    return intake_feed(intake, feed_of(scheduler), &runner,
                       known_or(args_time(&request->args, "since", request->now), since),
                       request->now + 1, err);
}

/* PATH is NULL for the scheduler. */
static int ingest_one(struct request *request, struct store_writer *writer, const char *path,
                      struct document *doc, struct error *err)
{
    struct database *database;
    struct intake intake;
    int64_t added;

    if (database_open(request->arena, request->config, &database, err) < 0 ||
        intake_open(database, &intake, err) < 0 ||
        (path ? intake_file(&intake, path, err)
              : read_live(request, &writer->store, &intake, err)) < 0 ||
        store_merge(writer, database, request->now, &added, err) < 0)
        return -1;
    table_put_text(doc->main_table, intake.source);
    table_put_integer(doc->main_table, intake.runs);
    table_put_integer(doc->main_table, added);
    table_put_integer(doc->main_table, intake.rejected);
    if (intake_warning(&intake))
        document_note(doc, "%s", intake_warning(&intake));
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    text_list files = args_all(&request->args, "file");
    struct store_writer writer;
    const char *path;

    doc->title = "Ingest";
    DOCUMENT_TABLE(doc, "sources", columns)->when_empty =
        "The demo's store is full already, and takes nothing more.";
    if (request->demo_store)
        return 0;
    if (request_store_path(request, &path, err) < 0 ||
        store_writer_open(request->arena, path, request->config, &writer, err) < 0)
        return -1;
    if (!files.count)
        *VECTOR_PUSH(request->arena, files) = NULL;
    VECTOR_EACH (file, files) {
        if (ingest_one(request, &writer, *file, doc, err) < 0)
            return -1;
    }
    document_text(doc, "The store is %s.", path);
    return 0;
}

const struct command ingest_command = {
    .name = "ingest",
    .topic = TOPIC_HISTORY,
    .summary = "add past jobs to the store",
    .description =
        "Pulls jobs from the scheduler, picking up where the last run stopped, or reads them "
        "from files. Running it twice adds nothing twice.",
    .params =
        (const struct param[]){
            {"file", PARAM_PATH, "FILE", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "a dump of sacct -P, with its header"},
            {"since", PARAM_TIME, "TIME", .help = "go back this far; at first, 90 days"},
            {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
            {0},
        },
    .groups = PARAM_GROUPS(&scheduler_params),
    .examples = EXAMPLES({"ingest", "what is new since the last time"},
                         {"ingest --since 2026-01-01", "go further back"},
                         {"ingest dump.psv", "a saved dump"}),
    .build = build,
};

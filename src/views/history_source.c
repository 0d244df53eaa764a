#include "views/history_source.h"

#include "history/intake.h"
#include "views/live_source.h"

/* The most that is asked of an accounting server for one answer. */
#define LONGEST_LIVE_SPAN_S (31 * DAY_S)

const struct param_group history_params = {
    "History",
    (const struct param[]){
        {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
        {"db", PARAM_PATH, "FILE", .aliases = "metricsfile,dbfile",
         .help = "read this one file instead, and store nothing"},
        {0},
    },
};

int request_store_path(struct request *request, const char **path, struct error *err)
{
    const char *option =
        request->demo_store ? request->demo_store : args_text(&request->args, "store");

    return store_locate(request->arena, option, request->config, path, err);
}

static int read_file(struct history *history, struct document *doc, const char *path,
                     struct error *err)
{
    struct intake intake;

    history->source = path;
    if (intake_open(history->database, &intake, err) < 0 || intake_file(&intake, path, err) < 0)
        return -1;
    if (intake_warning(&intake))
        document_note(doc, "%s", intake_warning(&intake));
    return 0;
}

static int read_live(struct request *request, struct history *history, struct document *doc,
                     const char *store_path, struct error *err)
{
    struct window *window = &history->window;
    const struct scheduler *scheduler;
    const struct feed *feed;
    struct intake intake;
    struct runner runner;
    bool shortened;

    if (request_scheduler(request, &runner, &scheduler, err) < 0)
        return err->wrong_usage
                   ? -1
                   : error_set(
                         err,
                         "no history in '%s', and no scheduler to ask; run 'muster ingest FILE', "
                         "or try --db FILE or --demo",
                         store_path);
    feed = feed_of(scheduler);
    if (!feed)
        return error_set(err, "no history in '%s'; run 'muster ingest' first", store_path);
    window->until = known_or(window->until, request->now + 1);
    shortened = window->since < window->until - LONGEST_LIVE_SPAN_S - 1;
    if (shortened)
        window->since = window->until - LONGEST_LIVE_SPAN_S;
    history->source = feed->source;
    if (intake_open(history->database, &intake, err) < 0 ||
        intake_feed(&intake, feed, &runner, window->since, window->until, err) < 0)
        return -1;
    document_note(doc,
                  "There is no store yet, so this comes straight from %s%s; 'muster ingest' keeps "
                  "a longer history.",
                  feed->source, shortened ? " and covers only 31 days" : "");
    if (intake_warning(&intake))
        document_note(doc, "%s", intake_warning(&intake));
    return 0;
}

static int open_source(struct request *request, struct history *history, struct document *doc,
                       struct error *err)
{
    const char *path = request->demo_store ? NULL : args_text(&request->args, "db");
    struct store *store = ARENA_NEW(request->arena, struct store);

    if (path)
        return read_file(history, doc, path, err);
    if (request_store_path(request, &path, err) < 0 ||
        store_open(request->arena, path, store, err) < 0)
        return -1;
    if (!store->exists)
        return read_live(request, history, doc, path, err);
    history->store = store;
    history->source = "the store";
    return 0;
}

int request_history_of(struct request *request, struct document *doc, struct window window,
                       const struct filter *filter, struct history **history, struct error *err)
{
    struct history *opened = ARENA_NEW(request->arena, struct history);

    if (!doc)
        doc = document_create(request->arena, request->command->name, request->now);
    *opened = (struct history){.scope = request->scope, .window = window, .filter = *filter};
    if (database_open(request->arena, request->config, &opened->database, err) < 0 ||
        open_source(request, opened, doc, err) < 0 ||
        history_prepare(opened, request->config, err) < 0 || history_select(opened, err) < 0)
        return -1;
    *history = opened;
    return 0;
}

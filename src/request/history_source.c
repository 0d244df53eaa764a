#include "request/history_source.h"

#include "base/text.h"
#include "import/site_records.h"
#include "query/history_load.h"
#include "request/live_source.h"
#include "store/partial_spans.h"

#include <errno.h>
#include <unistd.h>

/* The most that is asked of an accounting server for one answer, and for one person's jobs. */
#define LONGEST_LIVE_SPAN_S (31 * DAY_S)
#define LONGEST_OWN_SPAN_S (92 * DAY_S)

const struct param_group history_params = {
    "History",
    (const struct param[]){
        {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
        {"db", PARAM_PATH, "FILE", .aliases = "metricsfile,dbfile",
         .help = "read this one file instead, and store nothing"},
        READING_PARAMS,
        {0},
    },
};

int request_store_path(const struct request *request, const char **path, struct error *err)
{
    const char *option =
        request->demo_store ? request->demo_store : args_text(&request->args, "store");

    return store_locate(request->arena, option, request->config, path, err);
}

static bool is_closed_to_caller(const struct request *request, const char *store_path)
{
    return !args_given(&request->args, "store") &&
           access(store_manifest_path(request->arena, &(struct store){.path = store_path}), R_OK) <
               0 &&
           errno == EACCES;
}

int request_store(const struct request *request, struct store *store, struct error *err)
{
    *store = (struct store){0};
    if (request_store_path(request, &store->path, err) < 0)
        return -1;
    return is_closed_to_caller(request, store->path)
               ? 0
               : store_open(request->arena, store->path, store, err);
}

static int refuse_closed_store(const struct request *request, const char *path, struct error *err)
{
    const char *group = config_text(request->config, "store.group", NULL);

    return error_set(
        err,
        "you may not read the history in '%s'. --me shows your own jobs. For a group's, ask the "
        "cluster's staff to %s, or to name you under 'pis' for the dashboard",
        path,
        group ? arena_printf(request->arena, "add you to the Unix group %s", group)
              : "share it with you (store.group)");
}

int request_reading(struct request *request, struct reading *reading, struct error *err)
{
    const char *order = args_text(&request->args, "date-order");

    *reading = (struct reading){.fields = args_text(&request->args, "fields")};
    if (order)
        reading->times.order = text_equal(order, "dmy") ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    return zone_load(args_text(&request->args, "timezone"), &reading->times.zone, err);
}

static int open_intake(struct request *request, struct intake **intake, struct error *err)
{
    struct intake_options options = {0};

    if (request_reading(request, &options.reading, err) < 0)
        return -1;
    return intake_open(request->arena, request->config, &options, NULL, intake, err);
}

static void add_notes(struct document *doc, const struct history *history,
                      const struct intake *intake)
{
    text_list notes = intake_notes(intake);

    if (history->scope) { /* they quote rows, whoever they belong to */
        if (intake->tally.rejected || intake->tally.runaways)
            document_note(doc, "Some rows of the source had faults; staff can see which.");
        return;
    }
    VECTOR_EACH (note, notes)
        document_note(doc, "%s", *note);
}

static int read_file(struct request *request, struct history *history, struct document *doc,
                     const char *path, struct error *err)
{
    struct intake *intake;

    if (open_intake(request, &intake, err) < 0)
        return -1;
    intake->takes_empty_files = true;
    if (history_load_file(history, intake, path, err) < 0)
        return -1;
    add_notes(doc, history, intake);
    return 0;
}

static int open_live(struct request *request, struct history *history,
                     const struct scheduler *scheduler, struct runner *runner,
                     struct accounting *live, struct error *err)
{
    struct intake *intake;

    if (open_intake(request, &intake, err) < 0 ||
        accounting_open(intake, scheduler, runner, live, err) < 0)
        return -1;
    history->source = live->feed->source;
    return 0;
}

static int read_live(struct request *request, struct history *history, struct document *doc,
                     const char *store_path, struct error *err)
{
    struct window *window = &history->window;
    const struct scheduler *scheduler;
    struct runner runner;
    struct accounting live;
    bool shortened, is_closed = is_closed_to_caller(request, store_path);
    int64_t longest_s = is_closed ? LONGEST_OWN_SPAN_S : LONGEST_LIVE_SPAN_S;

    /* Accounting may hide other people's jobs without a word, and so give a group too little. */
    if (is_closed &&
        !(history->filter.user && text_equal(history->filter.user, request_live_caller(request))))
        return refuse_closed_store(request, store_path, err);
    if (request_scheduler(request, &runner, &scheduler, err) < 0) {
        if (err->wrong_usage)
            return -1;
        if (is_closed)
            return error_prefix(err, "you may not read the history in '%s'", store_path);
        return error_set(err,
                         "no history in '%s', and no scheduler to ask; run 'muster ingest FILE', "
                         "or try --db FILE or --demo",
                         store_path);
    }
    window->until = known_or(window->until, request->now + 1);
    shortened = window->since < window->until - longest_s - 1;
    if (shortened)
        window->since = window->until - longest_s;
    if (open_live(request, history, scheduler, &runner, &live, err) < 0)
        return -1;
    live.session.only_user = is_closed ? history->filter.user : NULL;
    if (site_fetch_outages(&live, window->since, err) < 0 ||
        accounting_read(&live, window->since, window->until, err) < 0 ||
        history_load_intake(history, live.intake, err) < 0)
        return -1;
    history->asked = *window;
    history->is_partial = live.session.view || live.session.only_user;
    /* The scheduler chose these runs for the window, which without dates would hide them all. */
    if (live.intake->tally.runs && !live.intake->tally.dated_runs)
        *window = (struct window){UNKNOWN, UNKNOWN};
    if (is_closed)
        document_note(doc, "The site's history is closed to you, so this comes straight from %s%s.",
                      history->source, shortened ? " and covers only 92 days" : "");
    else
        document_note(
            doc,
            "There is no store yet, so this comes straight from %s%s; 'muster ingest' keeps "
            "a longer history.",
            history->source, shortened ? " and covers only 31 days" : "");
    add_notes(doc, history, live.intake);
    return 0;
}

static int open_source(struct request *request, struct history *history, struct document *doc,
                       struct error *err)
{
    const char *path = request->demo_store ? NULL : args_text(&request->args, "db");
    struct store *store = ARENA_NEW(request->arena, struct store);

    if (path)
        return read_file(request, history, doc, path, err);
    if (request_store(request, store, err) < 0)
        return -1;
    if (!store->exists)
        return read_live(request, history, doc, store->path, err);
    history->store = store;
    history->source = "the store";
    return 0;
}

static void note_partial_views(struct document *doc, const struct history *history)
{
    text_list notes = {0};

    if (history->store)
        notes = partial_spans_notes(doc->arena, history->store, history->filter.cluster,
                                    history->window.since, history->window.until);
    VECTOR_EACH (note, notes)
        document_note(doc, "%s", *note);
}

static int create_history(struct request *request, struct window window,
                          const struct filter *filter, struct history **history, struct error *err)
{
    *history = ARENA_NEW(request->arena, struct history);
    **history = (struct history){.scope = request->scope, .window = window, .filter = *filter};
    if (database_open(request->arena, request->config, &(*history)->database, err) < 0)
        return -1;
    if (request->watch_database)
        request->watch_database(request, (*history)->database);
    return 0;
}

int request_history_of(struct request *request, struct document *doc, struct window window,
                       const struct filter *filter, struct history **history, struct error *err)
{
    if (!doc)
        doc = document_create(request->arena, request->command->name, request->now);
    if (create_history(request, window, filter, history, err) < 0 ||
        open_source(request, *history, doc, err) < 0 ||
        history_prepare(*history, request->config, err) < 0)
        return -1;
    note_partial_views(doc, *history);
    return history_select(*history, err);
}

int request_accounted_history(struct request *request, const text_list *job_numbers,
                              struct history **history, struct error *err)
{
    const struct scheduler *scheduler;
    struct runner runner;
    struct accounting live;

    if (request->demo_store)
        return error_set(err, "the demo has no accounting to ask");
    if (request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    if (!scheduler->feed->read_jobs)
        return error_set(err, "%s cannot be asked for single past jobs", scheduler->title);
    if (create_history(request, (struct window){UNKNOWN, UNKNOWN}, &(struct filter){0}, history,
                       err) < 0 ||
        open_live(request, *history, scheduler, &runner, &live, err) < 0 ||
        accounting_read_jobs(&live, job_numbers, err) < 0 ||
        history_load_intake(*history, live.intake, err) < 0 ||
        history_prepare(*history, request->config, err) < 0)
        return -1;
    return history_select(*history, err);
}

#include "web/api.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "document/render.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const struct param api_params[] = {
    {"page-size", PARAM_INTEGER, "N", .help = "give at most N rows of each table"},
    {"page", PARAM_INTEGER, "N", .fallback = "1", .help = "which rows, counting pages from 1"},
    {"snapshot", PARAM_INTEGER, "N",
     .help = "use the snapshot that the header Muster-Snapshot named, if it is still kept"},
    {"if-any", PARAM_SWITCH, .help = "answer 204, not 404, if the job or its data is not there"},
    {0},
};

struct question {
    struct request request; /* first, so that its callback can find the rest */
    struct viewer_call *visit;
    const struct renderer *renderer;
    struct cached_snapshot cached;
    bool is_live; /* it has no answer without a snapshot */
    struct query_slot *slot;
};

const struct param *api_path_param(const struct args *args)
{
    VECTOR_EACH (param, args->params) {
        if (((*param)->flags & PARAM_POSITIONAL) && access_offers_param(*param))
            return *param;
    }
    return NULL;
}

int api_read_options(const struct url_parts *url, struct args *args, struct error *err)
{
    VECTOR_EACH (option, url->options) {
        const struct param *param = args_find(args, option->name);
        const char *value = option->value ? option->value : "";

        if (!param)
            return args_unknown(args, option->name, err);
        if (!access_offers_param(param))
            return error_usage(err, "--%s is not available over HTTP", param->name);
        if (args_add(args, param, param->type == PARAM_SWITCH && !*value ? "true" : value, err) < 0)
            return -1;
    }
    return 0;
}

static void reply_no_such_view(const struct viewer_call *visit)
{
    struct arena *arena = visit->call->arena;
    const char *typed = text_join(arena, &visit->url.segments, "/");
    text_list paths = {0};

    for (const struct command *const *command = visit->server->commands; *command; command++) {
        text_list words = text_split(arena, (*command)->name, ' ');

        if (access_offers_command(*command))
            *VECTOR_PUSH(arena, paths) = text_join(arena, &words, "/");
    }
    reply_error(visit->call, STATUS_NOT_FOUND, "there is no view '%s' in openapi.json%s", typed,
                text_suggest(arena, typed, &paths));
}

/* Takes the command's one or two words off the path. */
static const struct command *take_command(struct viewer_call *visit)
{
    for (size_t count = 2; count > 0; count--) {
        const text_list words = {visit->url.segments.items, count, count};
        const struct command *command;

        if (visit->url.segments.count < count)
            continue;
        command = server_view(visit->server, text_join(visit->call->arena, &words, " "));
        if (command && url_parts_take_prefix(&visit->url, &words))
            return command;
    }
    return NULL;
}

static int read_arguments(struct question *question, struct error *err)
{
    const struct url_parts *url = &question->visit->url;
    const char *accepted = call_header(question->visit->call, "Accept"), *format;
    struct args *args = &question->request.args;

    args_declare(args, api_params);
    VECTOR_EACH (name, url->segments) {
        if (args_add(args, api_path_param(args), *name, err) < 0)
            return -1;
    }
    if (api_read_options(url, args, err) < 0)
        return -1;
    if (args_integer(args, "page") == 0 || args_integer(args, "page-size") == 0)
        return error_usage(err, "--page and --page-size must be 1 or more");
    if (args_given(args, "page") && !args_given(args, "page-size"))
        return error_usage(err, "--page needs --page-size");
    format = args_text(args, "format");
    if (!format)
        format = accepted && text_starts(accepted, "text/csv") ? "csv" : "json";
    question->renderer = renderer_named(format);
    if (!question->renderer)
        return error_usage(err, "there is no format '%s'", format);
    return request_prepare(&question->request, err);
}

/* A live view turns to the history when it is given a time, or the state of an ended job. */
static bool is_live(const struct request *request)
{
    static const char *const times[] = {"days-back", "since", "until", "period", "all", "at"};
    text_list states = args_all(&request->args, "state");

    VECTOR_EACH (state, states) {
        if (job_state_word(*state) && job_state_phase(job_state_word(*state)) == JOB_ENDED)
            return false;
    }

    for (size_t i = 0; i < ARRAY_LEN(times); i++) {
        if (args_given(&request->args, times[i]))
            return false;
    }
    return request->command->queue == QUEUE_ANSWERS || args_switch(&request->args, "now");
}

/* Cuts each table down to the page that is asked for, and says how many rows each had. */
static void turn_to_page(struct question *question, struct document *doc)
{
    const struct args *args = &question->request.args;
    int64_t size = args_integer(args, "page-size");
    int64_t first = known_or(known_product(size, args_integer(args, "page") - 1), INT64_MAX);
    table_list tables = document_tables(doc);
    struct buffer rows = {0};

    VECTOR_EACH (table, tables) {
        buffer_separate(&rows, ", ");
        buffer_printf(&rows, "%s=%zu", (*table)->name, table_rows(*table));
        if (known(size)) {
            table_slice(*table, (size_t)first, (size_t)size);
            (*table)->preview_rows = 0;
        }
    }
    if (tables.count)
        reply_header(question->visit->call, "Muster-Rows",
                     buffer_finish(&rows, question->visit->call->arena));
}

static const char *download_header(struct arena *arena, const struct document *doc,
                                   const struct renderer *renderer)
{
    text_list words = text_split(arena, doc->command, ' ');

    return arena_printf(arena, "attachment; filename=\"muster-%s.%.*s\"",
                        text_join(arena, &words, "-"), (int)strcspn(renderer->endings, ","),
                        renderer->endings);
}

static int render(struct question *question, const struct document *doc, struct error *err)
{
    const struct renderer *renderer = question->renderer;
    struct http_call *call = question->visit->call;
    char *text;

    if (render_to_text(call->arena, renderer, doc, &(struct render_options){0}, &text, err) < 0)
        return -1;
    if (renderer == &json_renderer) {
        reply_text(call, renderer->media_type, text);
        return 0;
    }
    reply_text(call, arena_printf(call->arena, "%s; charset=utf-8", renderer->media_type), text);
    reply_header(call, "Content-Disposition", download_header(call->arena, doc, renderer));
    return 0;
}

static int answer(struct question *question, struct error *err)
{
    const struct cached_snapshot *cached = &question->cached;
    struct document *doc;

    if (request_answer(&question->request, &doc, err) < 0)
        return -1;
    if (cached->snapshot && cached->trouble)
        document_note(doc, "The cluster's state is old, from %s: %s.",
                      time_format(doc->arena, cached->snapshot->time), cached->trouble);
    turn_to_page(question, doc);
    return render(question, doc, err);
}

static void reply_failure(const struct question *question, const struct error *err, bool is_late)
{
    struct http_call *call = question->visit->call;

    if (err->wrong_usage)
        reply_error(call, STATUS_BAD_REQUEST, "%s", err->text);
    else if (is_late)
        reply_error(call, STATUS_TIMED_OUT,
                    "the query took more than %g s; narrow its window or its filters",
                    question->visit->server->query_limit_s);
    else if (question->is_live && !question->cached.snapshot)
        reply_error(call, STATUS_UNAVAILABLE, "%s", question->cached.trouble);
    else if (err->not_found)
        reply_error(call, STATUS_NOT_FOUND, "%s", err->text);
    else
        reply_error(call, STATUS_FAILED, "%s", access_failure(&question->visit->viewer, err));
}

static void watch_database(struct request *request, struct database *database)
{
    limiter_watch(((struct question *)request)->slot, database);
}

static void make_reply(void *context)
{
    struct question *question = context;
    const struct viewer_call *visit = question->visit;
    const struct server_state *server = visit->server;
    double deadline_s = clock_elapsed_s() + server->query_limit_s;
    struct error err = {0};

    question->slot = limiter_acquire(
        question->is_live ? server->live_limiter : server->history_limiter, question->request.arena,
        visit->viewer.has_token ? NULL : visit->viewer.user, deadline_s);
    question->request.watch_database = watch_database;
    if (!question->slot) {
        reply_header(visit->call, "Retry-After", "5");
        reply_error(visit->call, STATUS_UNAVAILABLE, "the server is busy; try again shortly");
    } else if (access_confine(&visit->viewer, &question->request, visit->call) == 0 &&
               answer(question, &err) < 0) {
        reply_failure(question, &err, clock_elapsed_s() >= deadline_s);
    }
}

/* A user's name has no space, so no two viewers can have the same key. */
static const char *cache_key(const struct question *question)
{
    const struct viewer_call *visit = question->visit;
    struct arena *arena = question->request.arena;

    return arena_printf(arena, "%s %s %" PRIu64 " %d %s %s %s", visit->viewer.role,
                        visit->viewer.user ? visit->viewer.user : "", question->cached.serial,
                        question->cached.trouble != NULL,
                        server_history_stamp(visit->server, arena), question->renderer->name,
                        visit->call->raw_url);
}

static void forget_option(struct args *args, const char *name)
{
    size_t kept = 0;

    VECTOR_EACH (arg, args->given) {
        if (!text_equal(arg->param->name, name))
            args->given.items[kept++] = *arg;
    }
    args->given.count = kept;
}

static void ask(struct question *question)
{
    /* A view that finds no snapshot in its request would ask the scheduler itself. */
    static const struct snapshot no_snapshot;
    struct snapshot_cache *snapshots = question->visit->server->snapshots;
    const struct cached_snapshot *cached = &question->cached;
    struct http_call *call = question->visit->call;
    struct request *request = &question->request;

    /* The others need not wait for the scheduler, nor make it work. */
    if (request->command->queue != QUEUE_UNREAD || args_switch(&request->args, "now"))
        question->cached =
            snapshots && args_given(&request->args, "snapshot")
                ? snapshot_cache_find(snapshots, args_integer(&request->args, "snapshot"),
                                      request->arena)
                : server_snapshot(question->visit->server, request->arena);
    request->snapshot = cached->snapshot ? cached->snapshot : &no_snapshot;
    question->is_live = is_live(request);
    /* On a command line, naming a source picks the queue or the history. A server has both. */
    if (question->visit->server->snapshots)
        forget_option(&request->args, question->is_live ? "db" : "from");
    reply_cache_answer(question->visit->server->cache, cache_key(question), call, make_reply,
                       question);
    if (call->reply.status == STATUS_NOT_FOUND && args_switch(&request->args, "if-any"))
        call->reply = (struct reply){.status = STATUS_NO_CONTENT, .body = ""};
    if (!cached->snapshot)
        return;
    reply_header(call, "Muster-Snapshot", arena_printf(call->arena, "%" PRId64, cached->number));
    reply_header(call, "Muster-Snapshot-Age", arena_printf(call->arena, "%.1f", cached->age_s));
    if (cached->trouble)
        reply_header(call, "Muster-Snapshot-Old", "true");
}

void api_answer(struct viewer_call *visit)
{
    const struct command *command = take_command(visit);
    struct question question = {.visit = visit};
    struct error err = {0};
    struct arena *arena;

    if (!command) {
        reply_no_such_view(visit);
        return;
    }
    /* Not the call's arena: a slow client must not keep a database or a place at the limiter. */
    arena = arena_create();
    server_request(visit->server, arena, command, &question.request);
    if (visit->url.segments.count > (api_path_param(&question.request.args) ? 1 : 0))
        reply_error(visit->call, STATUS_NOT_FOUND, "the path has more parts than '%s' takes",
                    command->name);
    else if (read_arguments(&question, &err) < 0)
        reply_failure(&question, &err, false);
    else
        ask(&question);
    arena_destroy(arena);
}

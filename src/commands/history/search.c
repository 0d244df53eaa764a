/* Finds users, accounts and jobs by a part of their name, in the queue and in the history. */
#include "base/asset.h"
#include "base/text.h"
#include "query/rollup.h"
#include "request/report.h"

#include <string.h>

enum { MOST_JOBS = 10 };

static const struct column columns[] = {
    {"kind", COLUMN_TEXT, 0, "user, account, partition, gpu_type or job"},
    {"name", COLUMN_TEXT, 0, "its name, or a job's id"},
    {"detail", COLUMN_TEXT, COLUMN_OPTIONAL, "a job's name, owner and state"},
};

struct search {
    struct table *matches;
    const char *text;
    bool wants_names, wants_jobs;
    struct map seen;
};

static bool contains(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

static void add_match(struct search *search, const char *kind, const char *name, const char *detail)
{
    struct arena *arena = search->matches->arena;

    if (!map_add(arena, &search->seen, arena_printf(arena, "%s %s", kind, name)))
        return;
    table_put_text(search->matches, kind);
    table_put_text(search->matches, name);
    table_put_text(search->matches, detail);
}

static void consider_name(struct search *search, const char *kind, const char *name)
{
    if (search->wants_names && contains(name, search->text))
        add_match(search, kind, name, NULL);
}

static void search_queue(struct search *search, const struct snapshot *snapshot)
{
    struct arena *arena = search->matches->arena;
    size_t jobs = 0;

    VECTOR_EACH (job, snapshot->jobs) {
        consider_name(search, "user", job->user);
        consider_name(search, "account", job->account);
        if (search->wants_jobs && jobs < MOST_JOBS &&
            (text_starts(job->id, search->text) || contains(job->name, search->text))) {
            add_match(search, "job", job->id,
                      arena_printf(arena, "%s, %s, %s", job->name ? job->name : "-",
                                   job->user ? job->user : "-", job->state ? job->state : "-"));
            jobs++;
        }
    }
    VECTOR_EACH (node, snapshot->nodes) {
        text_list partitions = text_split(arena, node->partitions, ',');

        VECTOR_EACH (partition, partitions)
            consider_name(search, "partition", *partition);
        VECTOR_EACH (gpus, node->gpu_types)
            consider_name(search, "gpu_type", gpus->type);
    }
}

struct name {
    const char *kind, *name;
    int64_t runs;
};

static int compare_names(const void *left, const void *right)
{
    const struct name *a = left, *b = right;

    return a->runs != b->runs ? integer_compare(b->runs, a->runs) : strcmp(a->name, b->name);
}

/* Those with the most runs come first. */
static int search_names(struct search *search, struct history *history, struct error *err)
{
    static const char *const queries[] = {"commands/history/search_people.sql",
                                          "commands/history/search_places.sql"};
    VECTOR(struct name) names = {0};
    struct table *found;

    for (size_t i = 0; i < ARRAY_LEN(queries); i++) {
        if (history_table(history, queries[i], BINDINGS(BIND_TEXT("text", search->text)), &found,
                          err) < 0)
            return -1;
        for (size_t row = 0; row < table_rows(found); row++)
            *VECTOR_PUSH(found->arena, names) =
                (struct name){table_text(found, row, "kind"), table_text(found, row, "name"),
                              table_integer(found, row, "runs")};
    }
    VECTOR_SORT(names, compare_names);
    VECTOR_EACH (name, names)
        add_match(search, name->kind, name->name, NULL);
    return 0;
}

static int read_jobs(const struct search *search, struct history *history, struct table **jobs,
                     struct error *err)
{
    return history_table(
        history, "commands/history/search_jobs.sql",
        BINDINGS(BIND_TEXT("text", search->text), BIND_INTEGER("most_jobs", MOST_JOBS)), jobs, err);
}

/* Reads ever more of FILES, in their order, until no further one can have a later job. */
static int read_latest_jobs(const struct search *search, struct history *history,
                            const struct table *files, struct table **jobs, struct error *err)
{
    struct map *names = ARENA_NEW(files->arena, struct map);
    size_t next = 0;

    history->file_names = names;
    for (size_t more = 1; next < table_rows(files); more *= 4) {
        for (size_t end = next + more;
             next < table_rows(files) && (next < end || table_integer(files, next, "may_be_exact"));
             next++)
            map_add(files->arena, names,
                    rollup_file_name(history, table_integer(files, next, "stored_in")));
        if (read_jobs(search, history, jobs, err) < 0)
            return -1;
        if (table_rows(*jobs) == MOST_JOBS && next < table_rows(files) &&
            table_integer(*jobs, MOST_JOBS - 1, "submit_time") >
                table_integer(files, next, "last_submit"))
            break;
    }
    return 0;
}

static int search_jobs(struct search *search, struct history *history, struct error *err)
{
    struct arena *arena = search->matches->arena;
    struct table *files, *jobs = NULL;
    const char *stored;

    if (rollup_stored_sql(history, "job_names", &stored, err) < 0 ||
        (!stored && read_jobs(search, history, &jobs, err) < 0))
        return -1;
    if (stored &&
        (history_query(history, arena,
                       text_replace(arena, asset_text("commands/history/search_files.sql"),
                                    "THE_ROWS", stored),
                       BINDINGS(BIND_TEXT("text", search->text)), &files, err) < 0 ||
         read_latest_jobs(search, history, files, &jobs, err) < 0))
        return -1;
    for (size_t row = 0; jobs && row < table_rows(jobs); row++)
        add_match(search, "job", table_text(jobs, row, "id"), table_text(jobs, row, "detail"));
    return 0;
}

static int search_history(struct search *search, struct request *request, struct window window,
                          struct error *err)
{
    struct history *history;

    if (request_history_of(request, NULL, window, &(struct filter){0}, &history, err) < 0 ||
        (search->wants_names && search_names(search, history, err) < 0))
        return -1;
    return search->wants_jobs ? search_jobs(search, history, err) : 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const char *text = args_text(&request->args, "text"), *kind = args_text(&request->args, "kind");
    struct search search = {
        .matches = DOCUMENT_TABLE(doc, "matches", columns),
        .text = text ? text : "",
        .wants_names = !text_equal(kind, "jobs"),
        .wants_jobs = text && *text && !text_equal(kind, "names"),
    };
    const struct snapshot *snapshot;
    struct error no_queue = {0};
    struct window window;
    bool has_queue;

    doc->title = "Search";
    search.matches->when_empty = "Nothing matches.";
    if (request_window(request, 0, &window, err) < 0)
        return -1;
    has_queue = request_snapshot(request, doc, SNAPSHOT_JOBS | SNAPSHOT_NODES, SNAPSHOT_JOBS,
                                 &snapshot, &no_queue) == 0;
    if (has_queue)
        search_queue(&search, snapshot);
    else
        document_note(doc, "The queue was not searched: %s.", no_queue.text);
    if (search_history(&search, request, window, err) == 0)
        return 0;
    if (!has_queue || err->wrong_usage)
        return -1;
    document_note(doc, "The history was not searched: %s.", err->text);
    return 0;
}

const struct command search_command = {
    .name = "search",
    .topic = TOPIC_HISTORY,
    .summary = "find a user, an account or a job by part of its name",
    .description =
        "Looks in the queue and in the history, whatever the letter case, for users, accounts, "
        "partitions and GPU types, and for the ten latest jobs by the start of their id or a part "
        "of their name. Without a text it lists all the names.",
    .params =
        (const struct param[]){
            {"text", PARAM_TEXT, "TEXT", .flags = PARAM_POSITIONAL, .help = "what to look for"},
            {"kind", PARAM_CHOICE, .choices = "all,names,jobs", .fallback = "all",
             .help = "what to look among"},
            {0},
        },
    .groups = PARAM_GROUPS(&window_params, &history_params, &live_params),
    .examples = EXAMPLES({"search her", "whoever and whatever has 'her' in its name"},
                         {"search train --kind jobs --days-back 7", "this week's training jobs"}),
    .is_view = true,
    .queue = QUEUE_IF_ANY,
    .build = build,
};

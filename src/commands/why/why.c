/* Why a job waits, and what would start sooner. */
#include "commands/why/why.h"
#include "commands/budget/budget_text.h"

#include "base/text.h"
#include "commands/live/filter_hints.h"
#include "commands/why/inquiry.h"
#include "document/on_screen.h"
#include "request/filters.h"
#include "request/history_source.h"
#include "request/live_source.h"

#include <string.h>

enum { MOST_IN_FULL = 10, MOST_ROWS_SHOWN = 40, MOST_BLOCKERS = 50 };

static const struct column reason_columns[] = {
    {"id", COLUMN_TEXT, 0, "the job; unknown for one that is not submitted yet"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE | COLUMN_MINOR, "its name"},
    {"reason", COLUMN_TEXT, COLUMN_LOOSE | COLUMN_MINOR, "why it waits, in the scheduler's words"},
    {"cause", COLUMN_TEXT, 0,
     "limit, hardware, priority, dependency, held, reservation, impossible or other"},
    {"waited_s", COLUMN_SECONDS, COLUMN_MINOR, "the time since it was submitted"},
    {"explanation", COLUMN_TEXT, COLUMN_PROSE, "the same in plain words"},
    {"jobs_ahead", COLUMN_COUNT, COLUMN_DETAIL, "jobs before it in its partition's queue"},
    {"estimated_start_time", COLUMN_TIME, COLUMN_DETAIL, "the scheduler's own estimate"},
    {"command", COLUMN_TEXT, COLUMN_DETAIL, "releases it, or lifts what holds it"},
    {"fair_share", COLUMN_NUMBER, COLUMN_DETAIL | COLUMN_PRECISE,
     "its owner's, from 0 to 1; the higher goes first"},
};

static const struct column blocker_columns[] = {
    {"id", COLUMN_TEXT, 0, "the waiting job"},
    {"blocker", COLUMN_TEXT, 0, "a job that fills its cap, holds its hardware or has to end first"},
    {"user", COLUMN_TEXT, 0, "that job's owner"},
    {"gpus", COLUMN_COUNT, 0, "its GPUs"},
    {"node_list", COLUMN_TEXT, 0, "its nodes"},
    {"end_time", COLUMN_TIME, 0, "when it ends at the latest"},
};

static const struct column clause_columns[] = {
    {"id", COLUMN_TEXT, 0, "the waiting job"},
    {"clause", COLUMN_TEXT, COLUMN_PROSE, "a part of its requirements"},
    {"machines", COLUMN_COUNT, 0, "machines that meet it as they are now"},
    {"of_machines", COLUMN_COUNT, 0, "machines in all"},
    {"values", COLUMN_TEXT, COLUMN_PROSE, "the job's attributes that it names"},
};

typedef VECTOR(struct story) story_list;

struct tables {
    struct table *reasons, *suggestions, *blockers, *clauses;
};

static void add_story(struct arena *arena, story_list *stories, const struct job *job, bool in_full)
{
    *VECTOR_PUSH(arena, *stories) = (struct story){job, .in_full = in_full};
}

/* Commas part ids, except within one such as 11_[1,3]. */
static text_list named_ids(struct arena *arena, const struct args *args)
{
    text_list words = args_all(args, "job"), ids = {0};

    VECTOR_EACH (word, words) {
        text_list parts = text_split(arena, *word, strchr(*word, '[') ? ' ' : ',');

        VECTOR_EACH (id, parts)
            *VECTOR_PUSH(arena, ids) = *id;
    }
    return ids;
}

/* An id, or else the name of jobs of the caller's. */
static job_list jobs_meant(const struct inquiry *inquiry, struct job_index *index, const char *word)
{
    job_list jobs = job_index_find(index, word), named = {0};

    if (jobs.count)
        return jobs;
    VECTOR_EACH (job, inquiry->snapshot->jobs) {
        if (job->phase != JOB_ENDED && text_equal(job->name, word) &&
            text_equal(job->user, inquiry->snapshot->caller))
            *VECTOR_PUSH(inquiry->arena, named) = job;
    }
    return named;
}

/* Of an array that is partly running, only the waiting part is meant. */
static int pick_named(struct inquiry *inquiry, const text_list *ids, story_list *stories,
                      struct error *err)
{
    struct job_index *index = job_index_create(inquiry->arena, inquiry->snapshot);
    text_list missing = {0};
    struct map seen = {0};

    VECTOR_EACH (id, *ids) {
        job_list jobs = jobs_meant(inquiry, index, *id);
        size_t waiting = 0;

        VECTOR_EACH (job, jobs) {
            if ((*job)->phase == JOB_WAITING &&
                (++waiting, map_add(inquiry->arena, &seen, (*job)->id)))
                add_story(inquiry->arena, stories, *job, waiting <= MOST_IN_FULL);
        }
        if (!jobs.count)
            *VECTOR_PUSH(inquiry->arena, missing) = *id;
        else if (!waiting && map_add(inquiry->arena, &seen, jobs.items[0]->id))
            add_story(inquiry->arena, stories, jobs.items[0], true);
    }
    if (!stories->count)
        return error_missing(err, "no job '%s' is in the queue; 'muster job' looks in the history",
                             text_join(inquiry->arena, &missing, "', '"));
    VECTOR_EACH (id, missing)
        document_note(inquiry->doc, "No job '%s' is in the queue.", *id);
    inquiry->doc->failed = missing.count > 0;
    return 0;
}

static const char *likeness(struct arena *arena, const struct job *job)
{
    return arena_printf(arena, "%s\n%s\n%s\n%s", diagnoser_shape(arena, job),
                        job->user ? job->user : "", job->reason ? job->reason : "",
                        job->dependency ? job->dependency : "");
}

/* Only the first of each kind of job is told in full, and only of the first few kinds. */
static void pick_waiting(struct inquiry *inquiry, const struct filter *filter, bool briefly,
                         story_list *stories)
{
    job_list jobs = filter_jobs(inquiry->arena, filter, inquiry->snapshot);
    struct map firsts = {0};

    *stories = (story_list){ARENA_ARRAY(inquiry->arena, struct story, jobs.count), 0, jobs.count};
    VECTOR_EACH (job, jobs) {
        const char *key;
        struct story *first;

        if (!story_is_due(*job))
            continue;
        key = briefly ? NULL : likeness(inquiry->arena, *job);
        first = map_get(&firsts, key);
        add_story(inquiry->arena, stories, *job, key && !first && firsts.count < MOST_IN_FULL);
        if (first)
            first->alike++;
        else if (stories->items[stories->count - 1].in_full)
            *map_place(inquiry->arena, &firsts, key) = &stories->items[stories->count - 1];
    }
}

/* The jobs that are told in full come first, in case there are too many. */
static void match_machines(struct inquiry *inquiry, const story_list *stories)
{
    job_list jobs = {0};

    for (int brief = 0; brief < 2 && inquiry->queue_helper->analyse; brief++) {
        VECTOR_EACH (story, *stories) {
            if (story->in_full != brief)
                *VECTOR_PUSH(inquiry->arena, jobs) = story->job;
        }
    }
    /* Those that can never start are ahead of nobody. */
    VECTOR_EACH (job, inquiry->snapshot->jobs) {
        if (jobs.count && queue_order_has_turn(job))
            *VECTOR_PUSH(inquiry->arena, jobs) = job;
    }
    inquiry->matching = matching_take(inquiry->request, inquiry->doc, inquiry->diagnoser, &jobs);
}

static void add_reason(struct inquiry *inquiry, struct table *table, const struct story *story)
{
    const struct job *job = story->job;
    const char *text = text_join(inquiry->arena, &story->sentences, " ");
    bool waits = job->phase == JOB_WAITING;

    table_put_text(table, job->id);
    table_put_text(table, job->user);
    table_put_text(table, job->name);
    table_put_text(table, job->reason);
    table_put_text(table, cause_name(story->diagnosis.cause));
    table_put_integer(table, waits && known(job->submit_time)
                                 ? inquiry->snapshot->time - job->submit_time
                                 : UNKNOWN);
    table_put_text(table, story->command ? arena_printf(inquiry->arena, "%s %s: %s", text,
                                                        story->purpose, story->command)
                                         : text);
    table_put_integer(table, story->ahead.jobs);
    table_put_integer(table, waits ? job->start_time : UNKNOWN);
    table_put_text(table, story->command);
    table_put_real(table, turn_fair_share(inquiry, story));
}

static void add_blockers(struct table *table, const struct story *story)
{
    for (size_t i = 0; i < story->blockers.count && i < MOST_BLOCKERS; i++) {
        const struct job *blocker = story->blockers.items[i];

        table_put_text(table, story->job->id);
        table_put_text(table, blocker->id);
        table_put_text(table, blocker->user);
        table_put_integer(table, blocker->gpus);
        table_put_text(table, blocker->node_list);
        table_put_integer(table, blocker->phase == JOB_HOLDING ? blocker->end_time : UNKNOWN);
    }
}

static void add_clauses(const struct inquiry *inquiry, struct table *table, const struct job *job)
{
    const struct analysis *analysis = matching_of(&inquiry->matching, inquiry->arena, job);
    struct document *doc = inquiry->doc;

    if (!analysis || job->phase != JOB_WAITING || !analysis->clauses.count)
        return;
    document_text(doc, "Of %s, these meet each clause of its requirements now:",
                  known(analysis->machines) ? count_of(doc->arena, analysis->machines, "machine")
                                            : "the machines");
    VECTOR_EACH (clause, analysis->clauses) {
        document_bullet(doc, "%s: %s", count_format(doc->arena, clause->machines), clause->text);
        table_put_text(table, job->id);
        table_put_text(table, clause->text);
        table_put_integer(table, clause->machines);
        table_put_integer(table, analysis->machines);
        table_put_text(table, clause->values);
    }
}

static const char *title_of(struct arena *arena, const struct story *story)
{
    const struct job *job = story->job;
    const char *size = proposal_describe(arena, job), *cause = cause_name(story->diagnosis.cause);

    if (!job->id)
        return arena_printf(arena, "A new job (%s)%s%s", size,
                            story->diagnosis.cause == CAUSE_OTHER ? "" : ": ",
                            story->diagnosis.cause == CAUSE_OTHER ? "" : cause);
    return arena_printf(arena, "Job %s%s%s%s%s%s: %s", job->id, job->name ? " " : "",
                        job->name ? job->name : "", *size ? " (" : "", size, *size ? ")" : "",
                        story_is_due(job) ? cause : "not waiting");
}

static void add_section(struct inquiry *inquiry, const struct story *story,
                        const struct tables *tables)
{
    struct document *doc = inquiry->doc;

    document_section(doc, title_of(doc->arena, story));
    document_text(doc, "%s", story->sentences.items[0]);
    for (size_t i = 1; i < story->sentences.count; i++)
        document_bullet(doc, "%s", story->sentences.items[i]);
    if (story->command) {
        document_text(doc, "%s:", story->purpose);
        document_code(doc, story->command);
    }
    add_blockers(tables->blockers, story);
    add_clauses(inquiry, tables->clauses, story->job);
    suggestions_add(inquiry, story, tables->suggestions);
    if (story->alike)
        document_text(doc, "The same goes for %s like it.",
                      count_of(doc->arena, story->alike, "more job"));
}

static void hide_column(struct table *table, const char *name)
{
    table->columns[table_find_column(table, name)].flags |= COLUMN_DETAIL;
}

/* Beside four other columns, a terminal would leave them a quarter of each line. */
static void widen_explanations(struct table *reasons)
{
    struct table *shown = table_on_screen(reasons, "id,explanation");

    for (size_t row = 0; row < table_rows(shown); row++) {
        const char *user = table_text(reasons, row, "user");

        table_set_text(shown, row, "explanation",
                       arena_printf(reasons->arena, "%s%s%s: %s", user ? user : "",
                                    user ? ", " : "", table_text(reasons, row, "cause"),
                                    table_text(reasons, row, "explanation")));
    }
}

static void answer(struct inquiry *inquiry, story_list *stories, struct table *reasons)
{
    struct document *doc = inquiry->doc;
    const struct tables tables = {
        reasons,
        document_add_table(doc, suggestions_table(doc->arena)),
        DOCUMENT_TABLE(doc, "blockers", blocker_columns),
        DOCUMENT_TABLE(doc, "clauses", clause_columns),
    };
    size_t in_full = 0, covered = 0;

    tables.suggestions->detail = tables.blockers->detail = tables.clauses->detail = true;
    match_machines(inquiry, stories);
    VECTOR_EACH (story, *stories) {
        story_tell(inquiry, story);
        turn_fair_share(inquiry, story); /* one job that needs the shares gives them to all rows */
        if (story->in_full) {
            add_section(inquiry, story, &tables);
            in_full++;
            covered += 1 + (size_t)story->alike;
        }
    }
    VECTOR_EACH (story, *stories)
        add_reason(inquiry, reasons, story);
    reasons->detail = stories->count == 1 && in_full;
    if (!args_given(&inquiry->request->args, "table"))
        hide_column(reasons, in_full ? "explanation" : "name");
    if (!in_full)
        widen_explanations(reasons);
    if (in_full && covered < stories->count)
        document_note(doc,
                      "Only the first %zu kinds of job are explained in full; name any other, "
                      "as in 'muster why %s'.",
                      in_full, stories->items[stories->count - 1].job->id);
}

static int pick(struct inquiry *inquiry, struct filter *filter, story_list *stories,
                struct error *err)
{
    struct request *request = inquiry->request;
    bool everyone = args_switch(&request->args, "all-users");
    text_list ids = named_ids(inquiry->arena, &request->args);

    if (proposal_is_given(&request->args)) {
        struct job *job = ARENA_NEW(inquiry->arena, struct job);

        add_story(inquiry->arena, stories, job, true);
        return proposal_read(inquiry, filter, job, err);
    }
    if (ids.count)
        return pick_named(inquiry, &ids, stories, err);
    if (!filter->user && !everyone)
        filter->user = request_live_caller(request);
    if (!filter->user && !everyone)
        return error_set(err, "cannot tell who you are; name a job, or use --user NAME");
    pick_waiting(inquiry, filter, everyone, stories);
    return 0;
}

static void note_spent_budgets(const struct inquiry *inquiry, const story_list *stories)
{
    text_list accounts = {0};
    struct map seen = {0};

    VECTOR_EACH (story, *stories) {
        if (story->job->account && map_add(inquiry->arena, &seen, story->job->account))
            *VECTOR_PUSH(inquiry->arena, accounts) = story->job->account;
    }
    budgets_note_spent(inquiry->request, inquiry->doc, text_join(inquiry->arena, &accounts, ","));
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    struct inquiry inquiry = {request->arena, request, doc};
    bool proposed = proposal_is_given(&request->args);
    story_list stories = {0};
    struct filter filter;
    struct table *reasons;
    const char *filters;

    doc->title = "Why jobs wait";
    if (proposed && (args_given(&request->args, "job") || args_switch(&request->args, "all-users")))
        return error_usage(err, "ask about queued jobs, or give the size of a new one, not both");
    if (request_filter(request, doc, &filter, err) < 0 ||
        request_snapshot(request, doc, SNAPSHOT_ALL, proposed ? SNAPSHOT_NODES : SNAPSHOT_JOBS,
                         &inquiry.snapshot, err) < 0)
        return -1;
    if (!proposed)
        filter_hints_add(doc, &filter, inquiry.snapshot);
    if (gpu_floor_apply(&inquiry, err) < 0)
        return -1;
    inquiry.queue_helper = queue_helper_of(inquiry.snapshot);
    inquiry.diagnoser = diagnoser_create(inquiry.arena, inquiry.snapshot);
    inquiry.order = queue_order_create(inquiry.diagnoser);
    if (pick(&inquiry, &filter, &stories, err) < 0)
        return -1;

    filters = filter_describe(inquiry.arena, &filter);
    reasons = DOCUMENT_TABLE(doc, "reasons", reason_columns);
    reasons->when_empty =
        filters ? arena_printf(inquiry.arena, "No job waits for %s.", filters) : "No job waits.";
    reasons->preview_rows = MOST_ROWS_SHOWN;
    reasons->more_rows = "--table reasons lists them all";
    if (filter.user && !strchr(filter.user, ','))
        hide_column(reasons, "user");
    answer(&inquiry, &stories, reasons);
    note_spent_budgets(&inquiry, &stories);
    return 0;
}

#define AS_FOR_SUBMIT "as for submit; it does not change the first start"

const struct command why_command = {
    .name = "why",
    .topic = TOPIC_NOW,
    .summary = "why a job waits, and what would start sooner",
    .description =
        "Explains your waiting jobs, or the ones that you name: the cap and the jobs that fill it, "
        "who holds the hardware and until when, the jobs ahead, the root of a dependency, or the "
        "part of a request that can never be met. Then it lists the smallest changes that would "
        "start sooner, each with its command. It changes nothing, and promises no start time.\n"
        "With a size (--gpus, --gpu-mem, --mem or any other resource option of submit) it asks the "
        "same "
        "about a job that is not submitted yet. --gpu-type, --partition, --qos, --account and "
        "--user then describe that job; otherwise they pick among the waiting ones.",
    .params =
        (const struct param[]){
            {"job", PARAM_TEXT, "JOB", .flags = PARAM_POSITIONAL | PARAM_REPEATED,
             .help = "only these jobs, by id; yours also by name"},
            {"all-users", PARAM_SWITCH, .help = "every waiting job, in brief"},
            {"gpus", PARAM_INTEGER, "N", .help = "a new job's GPUs, in all"},
            {"cpus", PARAM_INTEGER, "N", .aliases = "cores", .help = "its CPUs, in all"},
            {"nodes", PARAM_INTEGER, "N", .help = "its nodes; one unless you say"},
            {"mem", PARAM_BYTES, "SIZE", .help = "its memory on each node"},
            {"time", PARAM_DURATION, "TIME", .bare_unit_s = MINUTE_S, .help = "its time limit"},
            {"constraint", PARAM_TEXT, "FEATURES", .help = "the features that its nodes need"},
            {"gpu-mem", PARAM_BYTES, "GB", .help = "the least memory of each of its GPUs"},
            {"raw", PARAM_TEXT, "OPTION", .flags = PARAM_REPEATED, .aliases = "scheduler-option",
             .help = "as for submit; plain amounts are judged"},
            {"requirements", PARAM_TEXT, "EXPR", .flags = PARAM_REPEATED,
             .help = "as for submit; not judged"},
            {"rank", PARAM_TEXT, "EXPR", .help = AS_FOR_SUBMIT},
            {"J", PARAM_INTEGER, "N", .letter = 'J', .aliases = "max-running",
             .help = AS_FOR_SUBMIT},
            {"low-prio", PARAM_SWITCH, .help = "as for submit; a new job counts as last anyway"},
            {"resume", PARAM_INTEGER, "N", .help = AS_FOR_SUBMIT},
            {"ear", PARAM_SWITCH, .help = AS_FOR_SUBMIT},
            {0},
        },
    .groups = PARAM_GROUPS(&filter_params, &live_params, &history_params),
    .examples = EXAMPLES({"why", "your waiting jobs"},
                         {"why --gpus 2 --gpu-type a100 --mem 64G --time 8h", "before you submit"},
                         {"why --all-users --account nlp", "a group's waiting jobs, in brief"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};

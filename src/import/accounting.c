#include "import/accounting.h"

#include "base/text.h"
#include "import/limit_records.h"
#include "import/site_records.h"
#include "store/partial_spans.h"

#include <sys/param.h>

/* A first ingest goes this far back; later ones overlap a little, as accounting lags. */
#define FIRST_SPAN_S (90 * DAY_S)
#define OVERLAP_S HOUR_S
#define SHORTEST_WINDOW_S HOUR_S
#define TIMEOUT_S (10 * MINUTE_S)
/* A window doubles after an answer with fewer runs than the first, and halves above the second. */
enum { FEW_RUNS = 10000, MANY_RUNS = 50000, MOST_AWAITED_JOBS = 5000 };

const struct config_key accounting_config_keys[] = {
    {"ingest.window", CONFIG_DURATION,
     "the longest span asked of the scheduler in one call (7d for Slurm, else 31d)"},
    {"ingest.timeout", CONFIG_DURATION, "how long ingest waits for one such call (10m)"},
    {0},
};

struct span {
    int64_t since, until;
};

typedef VECTOR(struct span) span_list;

/* The stored runs of the feed's cluster that had not ended. */
struct awaited {
    struct accounting *live;
    struct map by_source_id; /* to a start time; NULL once the run was seen again */
    text_list source_ids;
};

int accounting_open(struct intake *intake, const struct scheduler *scheduler, struct runner *runner,
                    struct accounting *live, struct error *err)
{
    struct snapshot *nodes = ARENA_NEW(intake->arena, struct snapshot);
    const struct feed *feed = scheduler->feed;
    unsigned parts = SNAPSHOT_NODES | (feed->has_account_tree ? SNAPSHOT_ASSOCIATIONS : 0) |
                     (intake->writer ? SNAPSHOT_POLICY : 0);
    struct error failure;

    *live = (struct accounting){intake, feed, {runner, {intake->options.reading.times}}};
    live->longest_window_s =
        MAX(config_integer(intake->config, "ingest.window", feed->longest_window_s), MINUTE_S);
    live->window_s = MIN(feed->first_window_s, live->longest_window_s);
    intake_begin(intake, feed->source);
    intake->read_at = runner->now;
    live->session.lacks = feed->lacks;
    live->session.reads_jobs = feed->read_jobs != NULL;
    if (feed->open)
        feed->open(&live->session);
    if (live->session.lacks)
        intake->sink.note(&intake->sink, live->session.lacks);
    if (live->session.view)
        intake->sink.note(&intake->sink,
                          arena_printf(intake->arena, "This view is partial: it has only %s.",
                                       live->session.view));
    intake->tracked_gpu_types = live->session.tracked_gpu_types;
    if (scheduler_snapshot(scheduler, runner, parts, nodes, &failure) == 0) {
        live->session.reading.nodes = nodes;
        live->session.cluster = live->session.cluster ? live->session.cluster : nodes->cluster;
    } else if (intake->writer) {
        intake->sink.note(
            &intake->sink,
            arena_printf(intake->arena, "The nodes' shapes are not recorded: %s.", failure.text));
    }
    if (!live->session.cluster)
        live->session.cluster = intake->options.cluster;
    if (!intake->options.cluster)
        intake->options.cluster = live->session.cluster;
    if (!live->session.reading.nodes)
        return 0;
    if (site_keep_accounts(intake, nodes, live->session.cluster, err) < 0 ||
        site_keep_limits(intake, nodes, live->session.cluster, runner->now, err) < 0)
        return -1;
    return intake_nodes(intake, nodes, live->session.cluster, runner->now, err);
}

/* Asks by NUMBERS, or if that is NULL by SPAN. The answer's memory goes with the call. */
static int ask(struct accounting *live, struct span span, const text_list *numbers,
               struct error *err)
{
    const struct tally *tally = &live->intake->tally;
    struct feed_session session = live->session;
    struct runner runner = *session.runner;
    int64_t runs = tally->runs, rejected = tally->rejected;
    int rc;

    runner.arena = arena_create();
    runner.commands = (text_list){0};
    session.runner = &runner;
    rc = numbers ? live->feed->read_jobs(&session, numbers, &live->intake->sink, err)
                 : live->feed->read(&session, span.since, span.until, &live->intake->sink, err);
    arena_destroy(runner.arena);
    if (rc == 0 && !tally->runs && tally->rejected > rejected) {
        intake_nothing_read(live->intake, err);
        return error_prefix(err, "%s", tally->source);
    }
    if (tally->runs - runs < FEW_RUNS)
        live->window_s = MIN(2 * live->window_s, live->longest_window_s);
    else if (tally->runs - runs > MANY_RUNS && live->window_s >= 2 * SHORTEST_WINDOW_S)
        live->window_s /= 2;
    return rc;
}

static struct span next_window(const struct accounting *live, struct span rest)
{
    return (struct span){rest.since, MIN(rest.since + live->window_s, rest.until)};
}

/* Asks for the first window of REST, in shorter ones if the site refuses its length. */
static int ask_next(struct accounting *live, struct span rest, struct span *window,
                    struct error *err)
{
    const char *too_wide = live->feed->too_wide;

    for (;;) {
        *window = next_window(live, rest);
        if (ask(live, *window, NULL, err) == 0)
            return 0;
        if (!too_wide || !strstr(err->text, too_wide) ||
            window->until - window->since < 2 * MINUTE_S)
            return -1;
        live->window_s = live->longest_window_s = (window->until - window->since) / 2;
    }
}

int accounting_read(struct accounting *live, int64_t since, int64_t until, struct error *err)
{
    live->window_s = live->longest_window_s;
    while (since < until) {
        struct span window;

        if (ask_next(live, (struct span){since, until}, &window, err) < 0)
            return -1;
        since = window.until;
    }
    return 0;
}

int accounting_read_jobs(struct accounting *live, const text_list *numbers, struct error *err)
{
    if (!live->session.reads_jobs)
        return error_set(err, "%s cannot be asked for single jobs", live->feed->source);
    return ask(live, (struct span){0}, numbers, err);
}

static bool is_ours(const struct accounting *live, const char *scheduler, const char *cluster)
{
    return text_equal(scheduler, live->feed->scheduler) &&
           (!cluster || !live->session.cluster || text_equal(cluster, live->session.cluster));
}

/* What the store lacks between SINCE and the present. */
static span_list missing_spans(const struct accounting *live, int64_t since, bool refresh)
{
    const struct store *store = &live->intake->writer->store;
    int64_t now = live->session.runner->now;
    struct arena *arena = live->intake->arena;
    fetched_spans unseen =
        partial_spans_unseen(arena, store,
                             (struct fetched_span){live->feed->scheduler, live->session.cluster,
                                                   known_or(since, 0), now, live->session.view});
    span_list spans = {0};
    struct store done = {0};

    for (size_t i = 0; i < unseen.count && !refresh; i++)
        *VECTOR_PUSH(arena, spans) = (struct span){unseen.items[i].since, unseen.items[i].until};
    store_copy_content(arena, &done, store);
    for (size_t i = 0; !known(since) && !refresh && i < store->forgotten.count; i++)
        store_add_fetched(arena, &done, store->forgotten.items[i]);
    VECTOR_EACH (had, done.fetched) {
        if (!is_ours(live, had->scheduler, had->cluster))
            continue;
        since = known_or(since, had->since);
        if (refresh || had->since > now)
            continue;
        if (had->since > since)
            *VECTOR_PUSH(arena, spans) = (struct span){since, had->since};
        since = MAX(since, MAX(MIN(had->until, now) - OVERLAP_S, had->since));
    }
    *VECTOR_PUSH(arena, spans) = (struct span){known_or(since, now - FIRST_SPAN_S), now + 1};
    return spans;
}

static int await_run(void *context, const void *record, struct error *err)
{
    struct awaited *awaited = context;
    struct arena *arena = awaited->live->intake->arena;
    const struct run *run = record;
    int64_t *start;

    (void)err;
    if (run_has_ended(run) || (awaited->live->session.reads_jobs && !known(run->job_number)) ||
        !text_equal(run->cluster, awaited->live->intake->options.cluster) ||
        !is_ours(awaited->live, run->scheduler, run->cluster))
        return 0;
    start = ARENA_NEW(arena, int64_t);
    *start = run->start_time;
    *VECTOR_PUSH(arena, awaited->source_ids) = arena_strdup(arena, run->source_id);
    *map_place(arena, &awaited->by_source_id,
               awaited->source_ids.items[awaited->source_ids.count - 1]) = start;
    return 0;
}

static int find_awaited(struct awaited *awaited, struct error *err)
{
    const struct feed *feed = awaited->live->feed;
    struct store_writer *writer = awaited->live->intake->writer;

    VECTOR_EACH (file, writer->store.tables[STORE_RUNS]) {
        if (file->unfinished > 0 && !file->damage && (feed->read_jobs || feed->selects_by_start) &&
            store_read_file(writer->database, &writer->store, STORE_RUNS, file, "end_time IS NULL",
                            await_run, awaited, err) < 0)
            return -1;
    }
    return 0;
}

/* A run that ended before the windows begin, or that no window lists, is asked for by itself. */
static int read_awaited(const struct awaited *awaited, struct error *err)
{
    struct accounting *live = awaited->live;
    int64_t first_start = INT64_MAX, last_start = UNKNOWN;
    text_list numbers = {0};

    VECTOR_EACH (id, awaited->source_ids) {
        const int64_t *start = map_get(&awaited->by_source_id, *id);

        if (start && numbers.count < MOST_AWAITED_JOBS)
            *VECTOR_PUSH(live->intake->arena, numbers) = *id;
        if (start && known(*start)) {
            first_start = MIN(first_start, *start);
            last_start = MAX(last_start, *start);
        }
    }
    if (live->session.reads_jobs)
        return accounting_read_jobs(live, &numbers, err);
    return known(last_start) ? accounting_read(live, first_start - 1, last_start + 1, err) : 0;
}

/* With --strict, nothing counts until all was read. */
static int store_window(struct accounting *live, const struct span *window, struct error *err)
{
    struct store_writer *writer = live->intake->writer;
    int64_t now = live->session.runner->now;

    if (intake_flush(live->intake, err) < 0)
        return -1;
    if (window)
        store_add_fetched(writer->arena, &writer->store,
                          (struct fetched_span){live->feed->scheduler, live->session.cluster,
                                                window->since, MIN(window->until, now),
                                                live->session.view});
    return window && live->intake->options.strict ? 0 : store_commit(writer, now, err);
}

static int ingest_spans(struct accounting *live, const span_list *spans, struct error *err)
{
    const struct intake *intake = live->intake;
    int64_t total_s = 0, done_s = 0;

    VECTOR_EACH (span, *spans)
        total_s += span->until - span->since;
    VECTOR_EACH (span, *spans) {
        for (struct span rest = *span, window; rest.since < rest.until; rest.since = window.until) {
            if (intake->options.progress)
                intake->options.progress(live->feed->source, (double)done_s / (double)total_s,
                                         intake->tally.runs);
            if (ask_next(live, rest, &window, err) < 0 || store_window(live, &window, err) < 0)
                return -1;
            done_s += window.until - window.since;
        }
    }
    return 0;
}

/* Where the fetched time will begin, once SPANS are in the store. */
static int64_t first_fetched(const struct accounting *live, const span_list *spans)
{
    int64_t since = spans->items[0].since;

    VECTOR_EACH (span, *spans)
        since = MIN(since, span->since);
    VECTOR_EACH (had, live->intake->writer->store.fetched) {
        if (is_ours(live, had->scheduler, had->cluster))
            since = MIN(since, had->since);
    }
    return since;
}

int accounting_ingest(struct accounting *live, int64_t since, bool refresh, struct error *err)
{
    struct intake *intake = live->intake;
    span_list spans = missing_spans(live, since, refresh);
    struct awaited awaited = {live};
    int rc;

    live->session.runner->timeout_s =
        (double)config_integer(intake->config, "ingest.timeout", TIMEOUT_S);
    intake->awaited = &awaited.by_source_id;
    rc = site_fetch_outages(live, first_fetched(live, &spans), err) < 0 ||
                 find_awaited(&awaited, err) < 0 || ingest_spans(live, &spans, err) < 0 ||
                 read_awaited(&awaited, err) < 0
             ? -1
             : 0;
    intake->awaited = NULL;
    if (rc == 0 && (intake->batch.runs.count || intake->options.strict))
        rc = store_window(live, NULL, err);
    return rc;
}

#include "query/coverage.h"

#include "base/text.h"
#include "model/site.h"

#include <sys/param.h>

#define LEAST_GAP_S (COVERAGE_LEAST_GAP_DAYS * DAY_S)

/* What is gathered on the way. */
struct records {
    struct arena *arena;
    window_list spans;
    int64_t first_end; /* of any run */
    bool has_overruns;
};

static int compare_windows(const void *a, const void *b)
{
    return integer_compare(((const struct window *)a)->since, ((const struct window *)b)->since);
}

void windows_join(window_list *spans, int64_t slack_s)
{
    size_t kept = 0;

    VECTOR_SORT(*spans, compare_windows);
    VECTOR_EACH (span, *spans) {
        if (kept && span->since - slack_s <= spans->items[kept - 1].until)
            spans->items[kept - 1].until = MAX(spans->items[kept - 1].until, span->until);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

static struct window clip(struct window span, struct window limits)
{
    return (struct window){MAX(span.since, limits.since),
                           MIN(span.until, known_or(limits.until, INT64_MAX))};
}

window_list windows_within(struct arena *arena, const window_list *spans, struct window limits)
{
    window_list parts = {0};

    VECTOR_EACH (span, *spans) {
        struct window part = clip(*span, limits);

        if (part.since < part.until)
            *VECTOR_PUSH(arena, parts) = part;
    }
    return parts;
}

int64_t windows_seconds(const window_list *spans, struct window limits)
{
    int64_t seconds = 0;

    VECTOR_EACH (span, *spans) {
        struct window part = clip(*span, limits);

        seconds += part.since < part.until ? part.until - part.since : 0;
    }
    return seconds;
}

struct window coverage_extent(const struct coverage *coverage)
{
    const window_list *spans = &coverage->spans;

    return spans->count
               ? (struct window){spans->items[0].since, spans->items[spans->count - 1].until}
               : (struct window){UNKNOWN, UNKNOWN};
}

static int add_runs(struct history *history, struct records *records, struct coverage *coverage,
                    struct error *err)
{
    int64_t first_time = INT64_MAX, last_time = UNKNOWN;
    struct map seen = {0};
    struct table *days;

    if (history_table(history, "query/coverage.sql",
                      BINDINGS(BIND_INTEGER("longest_wait_s", LEAST_GAP_S)), &days, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(days); row++) {
        struct window span = {table_integer(days, row, "since"), table_integer(days, row, "until")};
        struct window inside = clip(span, history->window);
        const char *cluster = table_text(days, row, "cluster");

        records->has_overruns |= table_integer(days, row, "has_overruns") > 0;
        if (cluster && inside.since <= inside.until && map_add(records->arena, &seen, cluster))
            *VECTOR_PUSH(records->arena, coverage->clusters) = cluster;
        if (!known(span.since) || span.until < span.since)
            continue;
        first_time = MIN(first_time, table_integer(days, row, "first_time"));
        last_time = MAX(last_time, span.until);
        *VECTOR_PUSH(records->arena, records->spans) = span;
        records->first_end = MIN(records->first_end, table_integer(days, row, "first_end"));
    }
    text_list_sort(&coverage->clusters);
    coverage->of_runs = known(last_time)
                            ? clip((struct window){first_time, last_time}, history->window)
                            : (struct window){UNKNOWN, UNKNOWN};
    return 0;
}

/* The query reads only the files that reach into the window; the others tell what lies beyond. */
static void add_distant_files(const struct history *history, struct records *records)
{
    VECTOR_EACH (file, history->store->tables[STORE_RUNS]) {
        struct window span = {file->first_time, file->last_time};
        struct window inside = clip(span, history->window);

        if (!known(span.since) || !known(span.until) || inside.since <= inside.until)
            continue;
        *VECTOR_PUSH(records->arena, records->spans) = span;
        records->first_end = MIN(records->first_end, span.until);
    }
}

static bool is_selected(const struct history *history, const char *cluster)
{
    return !history->filter.cluster || text_in_list(history->filter.cluster, cluster);
}

/* A cluster that the scheduler knew shortly before its first job was idle until then. */
static int extend_to_founding(struct history *history, int64_t *begin, struct error *err)
{
    int64_t first_run = *begin;
    const small_table *rows;

    if (first_run <= history->window.since)
        return 0;
    if (history_small_table(history, STORE_OUTAGES, &rows, err) < 0)
        return -1;
    VECTOR_EACH (row, *rows) {
        const struct outage *record = *row;

        if (!record->node && is_selected(history, record->cluster) &&
            record->start_time >= first_run - LEAST_GAP_S)
            *begin = MIN(*begin, record->start_time);
    }
    return 0;
}

/* Time for which the scheduler was asked is covered even without jobs, but not before the first:
 * the site is younger than that, or has purged them. Sets *BEGIN, before which nothing is. */
static int add_fetched(struct history *history, struct records *records, int64_t *begin,
                       struct error *err)
{
    window_list fetched = {0};

    if (known(history->asked.since) && history->asked.since < history->asked.until)
        *VECTOR_PUSH(records->arena, fetched) = history->asked;
    for (size_t i = 0; history->store && i < history->store->fetched.count; i++) {
        const struct fetched_span *span = &history->store->fetched.items[i];

        if (is_selected(history, span->cluster))
            *VECTOR_PUSH(records->arena, fetched) = (struct window){span->since, span->until};
    }
    *begin = records->spans.items[0].since;
    if (!fetched.count)
        return 0;
    windows_join(&fetched, 0);
    if (extend_to_founding(history, begin, err) < 0)
        return -1;
    /* Long jobs reach back before the first fetch, but the short ones of that time are missing. */
    if (records->first_end >= fetched.items[0].since)
        *begin = MAX(*begin, fetched.items[0].since);
    VECTOR_EACH (span, fetched)
        *VECTOR_PUSH(records->arena, records->spans) = *span;
    windows_join(&records->spans, LEAST_GAP_S);
    return 0;
}

static int count_rejections(struct history *history, struct coverage *coverage, struct error *err)
{
    const small_table *rows;

    if (history_small_table(history, STORE_REJECTIONS, &rows, err) < 0)
        return -1;
    VECTOR_EACH (row, *rows) {
        const struct rejection *rejection = *row;
        struct window inside =
            clip((struct window){rejection->first_time, rejection->last_time}, history->window);

        if (inside.since <= inside.until)
            coverage->rejected_rows += rejection->row_count;
    }
    return 0;
}

static int count_overruns(struct history *history, struct coverage *coverage, struct error *err)
{
    struct table *sums;

    if (history_table(history, "query/overruns.sql", NULL, &sums, err) < 0)
        return -1;
    coverage->overruns = table_integer(sums, 0, "records");
    coverage->overrun_cpu_hours = table_real(sums, 0, "cpu_hours");
    coverage->overrun_gpu_hours = table_real(sums, 0, "gpu_hours");
    return 0;
}

int coverage_read(struct history *history, int64_t now, struct error *err)
{
    struct arena *arena = history->database->arena;
    struct coverage *coverage = ARENA_NEW(arena, struct coverage);
    struct records records = {arena, .first_end = INT64_MAX};
    window_list all, gaps = {0};
    int64_t begin;

    history->coverage = coverage;
    if (add_runs(history, &records, coverage, err) < 0 ||
        count_rejections(history, coverage, err) < 0 ||
        (records.has_overruns && count_overruns(history, coverage, err) < 0))
        return -1;
    if (history->store && !history->filter.cluster)
        add_distant_files(history, &records);
    if (!records.spans.count)
        return 0;
    windows_join(&records.spans, LEAST_GAP_S);
    if (add_fetched(history, &records, &begin, err) < 0)
        return -1;
    all = windows_within(arena, &records.spans, (struct window){begin, now + 1});
    for (size_t i = 1; i < all.count; i++)
        *VECTOR_PUSH(arena, gaps) = (struct window){all.items[i - 1].until, all.items[i].since};
    coverage->spans = windows_within(arena, &all, history->window);
    coverage->gaps = windows_within(arena, &gaps, history->window);
    return 0;
}

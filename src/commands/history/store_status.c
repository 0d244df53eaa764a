#include "commands/history/store_status.h"

#include "base/text.h"
#include "query/coverage.h"
#include "request/history_source.h"

#include <sys/stat.h>

/* A weekend without jobs is no gap. */
enum { PREVIEW_GAPS = 10 };

static const struct column cluster_columns[] = {
    {"cluster", COLUMN_TEXT, 0, "the cluster, where the source names it"},
    {"scheduler", COLUMN_TEXT, 0, "its scheduler"},
    {"jobs", COLUMN_COUNT, 0, "jobs; one that was requeued counts once"},
    {"runs", COLUMN_COUNT, 0, "runs of those jobs"},
    {"unfinished", COLUMN_COUNT, 0, "those that waited or ran when they were last seen"},
    {"first_time", COLUMN_TIME, 0, "the first start"},
    {"last_time", COLUMN_TIME, 0, "the last end"},
    {"cpu_measured_pct", COLUMN_PERCENT, 0, "share of CPU hours whose CPU use was measured"},
    {"mem_measured_pct", COLUMN_PERCENT, 0, "share of CPU hours whose memory use was measured"},
    {"gpu_measured_pct", COLUMN_PERCENT, 0, "share of GPU hours whose GPU use was measured"},
};

static const struct column gap_columns[] = {
    {"cluster", COLUMN_TEXT, 0, "the cluster"},
    {"since", COLUMN_TIME, 0, "where the gap begins"},
    {"until", COLUMN_TIME, 0, "where it ends"},
    {"length_s", COLUMN_SECONDS, 0, "how long it is"},
    {"cause", COLUMN_TEXT, 0, "'not fetched' between live ingests, or 'no jobs' in what was read"},
};

static const struct column store_columns[] = {
    {"path", COLUMN_TEXT, 0, "the store's folder"},
    {"format", COLUMN_COUNT, 0, "the version of its format"},
    {"files", COLUMN_COUNT, 0, "its data files"},
    {"size_bytes", COLUMN_BYTES, 0, "their size"},
    {"updated_at", COLUMN_TIME, 0, "the last ingest"},
    {"fetched_until", COLUMN_TIME, 0, "how far live ingests have come"},
};

static void put_gap(struct table *gaps, const char *cluster, int64_t since, int64_t until,
                    const char *cause)
{
    table_put_text(gaps, cluster);
    table_put_integer(gaps, since);
    table_put_integer(gaps, until);
    table_put_integer(gaps, until - since);
    table_put_text(gaps, cause);
}

static void put_unfetched(const struct store *store, struct table *gaps)
{
    VECTOR_EACH (span, store->fetched) {
        const struct fetched_span *next = span + 1,
                                  *end = store->fetched.items + store->fetched.count;

        while (next < end && !(text_equal(next->scheduler, span->scheduler) &&
                               text_equal(next->cluster, span->cluster)))
            next++;
        if (next < end)
            put_gap(gaps, span->cluster, span->until, next->since, "not fetched");
    }
}

/* A stretch that live ingests covered was simply quiet; one between them is listed already. */
static bool lies_among_fetched(const struct store *store, const char *cluster, int64_t since,
                               int64_t until)
{
    bool begun = false, ended = false;

    VECTOR_EACH (span, store->fetched) {
        begun |= text_equal(span->cluster, cluster) && span->since <= since;
        ended |= text_equal(span->cluster, cluster) && span->until >= until;
    }
    return begun && ended;
}

static int add_gaps(struct history *history, struct document *doc, struct error *err)
{
    struct table *quiet;
    struct table *gaps = DOCUMENT_TABLE(doc, "gaps", gap_columns);

    gaps->title = "Gaps";
    gaps->when_empty = "None.";
    gaps->preview_rows = PREVIEW_GAPS;
    if (history_table(history, "commands/history/store_status_gaps.sql",
                      BINDINGS(BIND_INTEGER("least_days", COVERAGE_LEAST_GAP_DAYS)), &quiet,
                      err) < 0)
        return -1;
    put_unfetched(history->store, gaps);
    for (size_t row = 0; row < table_rows(quiet); row++) {
        const char *cluster = table_text(quiet, row, "cluster");
        int64_t since = table_integer(quiet, row, "since"),
                until = table_integer(quiet, row, "until");

        if (!lies_among_fetched(history->store, cluster, since, until))
            put_gap(gaps, cluster, since, until, "no jobs");
    }
    return table_sort(gaps, "cluster,since", err);
}

static void add_store(const struct store *store, struct document *doc)
{
    struct table *table = DOCUMENT_TABLE(doc, "store", store_columns);
    int64_t size_bytes = 0;
    struct stat status;

    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        if (stat(store_file_path(doc->arena, store, file->name), &status) == 0)
            size_bytes += status.st_size;
    }
    table->title = "Store";
    table->as_cards = true;
    table_put_text(table, store->path);
    table_put_integer(table, store->format);
    table_put_integer(table, (int64_t)store->tables[STORE_RUNS].count);
    table_put_integer(table, size_bytes);
    table_put_integer(table, store->updated_at);
    table_put_integer(table, store->fed_until);
}

int store_status_build(struct request *request, struct document *doc, struct error *err)
{
    struct history *history;
    struct table *clusters;
    struct store store;
    const char *path;

    if (request_store_path(request, &path, err) < 0 ||
        store_open(request->arena, path, &store, err) < 0)
        return -1;
    if (!store.exists)
        return error_set(err, "no history in '%s' yet; run 'muster ingest'", path);
    if (request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &(struct filter){0},
                           &history, err) < 0)
        return -1;
    doc->title = "The history";
    clusters = DOCUMENT_TABLE(doc, "clusters", cluster_columns);
    clusters->as_cards = true;
    clusters->when_empty = "The store has no job yet.";
    if (history_fill(history, "commands/history/store_status_clusters.sql", NULL, clusters, err) <
            0 ||
        add_gaps(history, doc, err) < 0)
        return -1;
    add_store(history->store, doc);
    return 0;
}

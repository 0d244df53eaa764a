#include "import/site_records.h"

#include "base/text.h"

#include <sys/param.h>

/* The scheduler's database may hear of an outage late. */
#define OVERLAP_S DAY_S

static int load(struct intake *intake, enum store_table table, small_table *rows, struct error *err)
{
    struct store_writer *writer = intake->writer;

    *rows = writer ? (small_table){0} : intake->small_tables[table];
    return writer
               ? small_table_read(intake->arena, writer->database, &writer->store, table, rows, err)
               : 0;
}

static int save(struct intake *intake, enum store_table table, const small_table *rows,
                struct error *err)
{
    intake->small_tables[table] = *rows;
    return intake->writer ? small_table_write(intake->writer, table, rows, err) : 0;
}

int site_keep_accounts(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                       struct error *err)
{
    struct arena *arena = intake->arena;
    struct map by_account = {0};
    small_table links;

    if (load(intake, STORE_ACCOUNTS, &links, err) < 0)
        return -1;
    VECTOR_EACH (row, links) {
        struct account_link *link = *row;

        if (text_equal(link->cluster, cluster))
            *map_place(arena, &by_account, link->account) = link;
    }
    VECTOR_EACH (association, snapshot->policy.associations) {
        void **link;

        if (association->user || !association->parent)
            continue;
        link = map_place(arena, &by_account, association->account);
        if (!*link)
            *VECTOR_PUSH(arena, links) = *link = ARENA_NEW(arena, struct account_link);
        *(struct account_link *)*link =
            (struct account_link){cluster, association->account, association->parent};
    }
    return save(intake, STORE_ACCOUNTS, &links, err);
}

/* From when the scheduler must be asked, so that the record reaches from SINCE to the present. */
static int64_t first_missing(const small_table *stored, const char *cluster, int64_t since)
{
    int64_t first = INT64_MAX, last = UNKNOWN;

    VECTOR_EACH (row, *stored) {
        const struct outage *outage = *row;

        if (text_equal(outage->cluster, cluster) && text_equal(outage->kind, OUTAGE_RECORDED)) {
            first = MIN(first, outage->start_time);
            last = MAX(last, outage->end_time);
        }
    }
    return first <= since ? MAX(since, last - OVERLAP_S) : since;
}

static const char *key_of(struct arena *arena, const struct outage *outage)
{
    return arena_printf(arena, "%s\n%s\n%s\n%lld", outage->cluster ? outage->cluster : "",
                        outage->node ? outage->node : "", outage->kind,
                        (long long)outage->start_time);
}

/* A later fetch tells of a recorded span again, from where it asked. */
static struct outage *continued_span(const small_table *rows, const struct outage *span)
{
    VECTOR_EACH (row, *rows) {
        struct outage *other = *row;

        if (text_equal(other->kind, OUTAGE_RECORDED) && text_equal(other->cluster, span->cluster) &&
            other->gpus == span->gpus && other->start_time <= span->end_time &&
            span->start_time <= other->end_time)
            return other;
    }
    return NULL;
}

int site_keep_outages(struct intake *intake, const outage_list *outages, struct error *err)
{
    struct arena *arena = intake->arena;
    struct map by_key = {0};
    small_table rows;

    if (load(intake, STORE_OUTAGES, &rows, err) < 0)
        return -1;
    VECTOR_EACH (row, rows)
        *map_place(arena, &by_key, key_of(arena, *row)) = *row;
    VECTOR_EACH (outage, *outages) {
        struct outage *span = outage->node ? NULL : continued_span(&rows, outage);
        void **earlier = map_place(arena, &by_key, key_of(arena, outage));

        if (span) {
            span->start_time = MIN(span->start_time, outage->start_time);
            span->end_time = MAX(span->end_time, outage->end_time);
        } else if (*earlier) {
            *(struct outage *)*earlier = *outage;
        } else {
            *VECTOR_PUSH(arena, rows) = *earlier = outage;
        }
    }
    return save(intake, STORE_OUTAGES, &rows, err);
}

int site_fetch_outages(struct accounting *live, int64_t since, struct error *err)
{
    struct intake *intake = live->intake;
    const char *cluster = live->session.cluster;
    outage_list fetched = {0};
    struct error failure;
    small_table stored;

    if (!live->feed->read_outages)
        return 0;
    if (load(intake, STORE_OUTAGES, &stored, err) < 0)
        return -1;
    if (live->feed->read_outages(&live->session, first_missing(&stored, cluster, since), &fetched,
                                 &failure) < 0) {
        if (intake->writer)
            intake->sink.note(
                &intake->sink,
                arena_printf(intake->arena, "Outages are not recorded: %s.", failure.text));
        return 0;
    }
    VECTOR_EACH (outage, fetched)
        outage->cluster = cluster;
    return site_keep_outages(intake, &fetched, err);
}

int site_keep_rejections(struct intake *intake, struct error *err)
{
    const struct tally *tally = &intake->tally;
    struct rejection *latest = ARENA_NEW(intake->arena, struct rejection);
    small_table stored, kept = {0};

    if (!intake->keeps_rejects)
        return 0;
    if (load(intake, STORE_REJECTIONS, &stored, err) < 0)
        return -1;
    *latest = (struct rejection){tally->source, tally->rejected,
                                 tally->dated_runs ? tally->first_time : UNKNOWN,
                                 tally->dated_runs ? tally->last_time : UNKNOWN};
    VECTOR_EACH (row, stored) {
        const struct rejection *earlier = *row;

        if (!text_equal(earlier->source, latest->source) ||
            earlier->first_time < latest->first_time || earlier->last_time > latest->last_time)
            *VECTOR_PUSH(intake->arena, kept) = *row;
    }
    if (tally->rejected)
        *VECTOR_PUSH(intake->arena, kept) = latest;
    return save(intake, STORE_REJECTIONS, &kept, err);
}

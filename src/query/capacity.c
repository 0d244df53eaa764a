#include "query/capacity.h"

#include "base/text.h"
#include "engine/loader.h"
#include "model/site.h"
#include "store/shapes.h"

#include <sys/param.h>

/* Jobs and nodes are not read in the same second. */
#define SLACK_S MINUTE_S

/* What is known of one cluster's nodes. */
struct site {
    const char *cluster;
    int64_t first_seen, last_seen; /* by ingests; UNKNOWN if its nodes are only configured */
    int64_t first_gpus;            /* of the nodes that were there at first */
    int64_t since;                 /* from when they are taken to have been */
    window_list recorded;
};

struct node_outages {
    window_list down, reserved;
};

struct survey {
    struct arena *arena;
    const struct history *history;
    struct capacity *capacity;
    VECTOR(struct site) sites;
    struct map outages; /* by cluster and node */
};

static struct site *site_of(struct survey *survey, const char *cluster)
{
    VECTOR_EACH (site, survey->sites) {
        if (text_equal(site->cluster, cluster))
            return site;
    }
    *VECTOR_PUSH(survey->arena, survey->sites) =
        (struct site){cluster, UNKNOWN, UNKNOWN, .since = UNKNOWN};
    return &survey->sites.items[survey->sites.count - 1];
}

static bool is_wanted(const struct survey *survey, const char *cluster)
{
    const char *clusters = survey->history->filter.cluster;

    return !clusters || !cluster || text_in_list(clusters, cluster);
}

static void find_sites(struct survey *survey, const struct shapes *shapes)
{
    VECTOR_EACH (item, shapes->all) {
        const struct node_shape *shape = *item;
        struct site *site =
            is_wanted(survey, shape->cluster) ? site_of(survey, shape->cluster) : NULL;

        if (!site || !known(shape->first_seen))
            continue;
        if (!known(site->first_seen) || shape->first_seen < site->first_seen) {
            site->since = site->first_seen = shape->first_seen;
            site->first_gpus = 0;
        }
        site->first_gpus += shape->first_seen == site->first_seen ? known_or(shape->gpus, 0) : 0;
        site->last_seen = MAX(site->last_seen, shape->last_seen);
    }
}

static const char *node_key(struct arena *arena, const char *cluster, const char *node)
{
    return arena_printf(arena, "%s\n%s", cluster ? cluster : "", node);
}

static void add_outage(struct survey *survey, const struct outage *outage)
{
    struct arena *arena = survey->arena;
    struct window span = {outage->start_time, outage->end_time + 1};
    struct node_outages *node;
    void **place;

    if (!outage->node) {
        struct site *site = site_of(survey, outage->cluster);

        *VECTOR_PUSH(arena, site->recorded) = (struct window){span.since, span.until + SLACK_S};
        return;
    }
    place = map_place(arena, &survey->outages, node_key(arena, outage->cluster, outage->node));
    node = *place = *place ? *place : ARENA_NEW(arena, struct node_outages);
    span.until--;
    if (text_equal(outage->kind, OUTAGE_DOWN))
        *VECTOR_PUSH(arena, node->down) = span;
    else
        *VECTOR_PUSH(arena, node->reserved) = span;
}

/* The nodes that the first ingest saw were there for as long before it as the scheduler's own
 * record has the same number of GPUs. */
static void reach_back(struct site *site, const small_table *outages)
{
    for (int64_t before = INT64_MAX; known(site->since) && site->since < before;) {
        before = site->since;
        VECTOR_EACH (row, *outages) {
            const struct outage *record = *row;

            if (!record->node && text_equal(record->cluster, site->cluster) &&
                record->gpus == site->first_gpus && record->end_time + SLACK_S >= site->since)
                site->since = MIN(site->since, record->start_time);
        }
    }
}

static window_list overlap(struct arena *arena, const window_list *a, const window_list *b)
{
    window_list both = {0};

    VECTOR_EACH (span, *a) {
        window_list parts = windows_within(arena, b, *span);

        VECTOR_EACH (part, parts)
            *VECTOR_PUSH(arena, both) = *part;
    }
    return both;
}

static window_list outside(struct arena *arena, const window_list *spans)
{
    window_list rest = {0};
    int64_t since = UNKNOWN;

    VECTOR_EACH (span, *spans) {
        *VECTOR_PUSH(arena, rest) = (struct window){since, span->since};
        since = span->until;
    }
    *VECTOR_PUSH(arena, rest) = (struct window){since, UNKNOWN};
    return rest;
}

static bool knows_cluster(const struct survey *survey, const char *cluster)
{
    VECTOR_EACH (site, survey->sites) {
        if (!site->cluster || (text_equal(site->cluster, cluster) && known(site->first_seen)))
            return true;
    }
    return false;
}

/* A figure for all the clusters is known only while it is for each. */
static void find_known_time(struct survey *survey)
{
    const struct coverage *coverage = survey->history->coverage;
    struct capacity *capacity = survey->capacity;
    bool has_record = false;

    VECTOR_EACH (cluster, coverage->clusters) {
        if (!knows_cluster(survey, *cluster))
            return;
    }
    if (survey->sites.count)
        capacity->known = coverage->spans;
    VECTOR_EACH (site, survey->sites) {
        if (known(site->since))
            capacity->known =
                windows_within(survey->arena, &capacity->known,
                               (struct window){site->since, site->last_seen + SLACK_S});
    }
    capacity->outages_known = capacity->known;
    VECTOR_EACH (site, survey->sites) {
        if (!site->cluster && !site->recorded.count) /* configured nodes beside a scheduler's */
            continue;
        windows_join(&site->recorded, 0);
        capacity->outages_known = overlap(survey->arena, &site->recorded, &capacity->outages_known);
        has_record = true;
    }
    if (!has_record)
        capacity->outages_known = (window_list){0};
}

/* A shape lasts until the node's next, or else until it was last seen. */
static struct window life_of(struct survey *survey, const struct shapes *shapes,
                             const struct node_shape *shape)
{
    const struct site *site = site_of(survey, shape->cluster);
    struct window life = {shape->first_seen == site->first_seen ? site->since : shape->first_seen,
                          shape->last_seen == site->last_seen ? UNKNOWN : shape->last_seen};
    int64_t next = INT64_MAX;

    if (!known(shape->first_seen))
        return (struct window){UNKNOWN, UNKNOWN};
    VECTOR_EACH (other, *(const shape_list *)map_get(&shapes->by_node, shape->node)) {
        if (text_equal((*other)->cluster, shape->cluster) &&
            (*other)->first_seen > shape->first_seen)
            next = MIN(next, (*other)->first_seen);
    }
    return next == INT64_MAX ? life : (struct window){life.since, next};
}

static void add_spans(struct survey *survey, const struct node_shape *shape, enum gpu_state state,
                      const window_list *spans)
{
    gpu_set types = shape->gpu_types;

    if (!types.count)
        gpu_set_add(survey->arena, &types, shape->gpu_type, shape->gpus);
    VECTOR_EACH (gpus, types) {
        if (!filter_takes_gpu_type(&survey->history->filter, gpus->type))
            continue;
        VECTOR_EACH (span, *spans)
            *VECTOR_PUSH(survey->arena, survey->capacity->spans) =
                (struct capacity_span){shape->cluster, shape->node, gpus->type, state,
                                       span->since,    span->until, gpus->count};
    }
}

static void add_node(struct survey *survey, const struct node_shape *shape, struct window life)
{
    struct arena *arena = survey->arena;
    struct node_outages *outages =
        map_get(&survey->outages, node_key(arena, shape->cluster, shape->node));
    window_list exists = windows_within(arena, &survey->capacity->known, life), recorded, down, up;

    add_spans(survey, shape, GPUS_EXIST, &exists);
    if (!outages)
        return;
    windows_join(&outages->down, 0);
    windows_join(&outages->reserved, 0);
    recorded = windows_within(arena, &survey->capacity->outages_known, life);
    down = overlap(arena, &recorded, &outages->down);
    add_spans(survey, shape, GPUS_ARE_DOWN, &down);
    up = outside(arena, &down);
    up = overlap(arena, &up, &recorded);
    up = overlap(arena, &up, &outages->reserved);
    add_spans(survey, shape, GPUS_ARE_RESERVED, &up);
}

static bool is_in_partitions(struct survey *survey, const struct node_shape *shape)
{
    const char *wanted = survey->history->filter.partition;
    text_list partitions =
        wanted ? text_split(survey->arena, shape->partitions, ',') : (text_list){0};

    if (wanted && !text_lists_meet(shape->partitions, wanted))
        return false;
    VECTOR_EACH (partition, partitions)
        survey->capacity->is_shared |= !text_in_list(wanted, *partition);
    return true;
}

int capacity_read(struct history *history, struct capacity *capacity, struct error *err)
{
    struct survey survey = {history->database->arena, history, capacity};
    const struct shapes *shapes;
    const small_table *outages;

    *capacity = (struct capacity){0};
    if (history_shapes(history, &shapes, err) < 0 ||
        history_small_table(history, STORE_OUTAGES, &outages, err) < 0)
        return -1;
    find_sites(&survey, shapes);
    VECTOR_EACH (row, *outages) {
        if (is_wanted(&survey, ((const struct outage *)*row)->cluster))
            add_outage(&survey, *row);
    }
    VECTOR_EACH (site, survey.sites)
        reach_back(site, outages);
    find_known_time(&survey);
    VECTOR_EACH (shape, shapes->all) {
        if ((*shape)->gpus > 0 && is_wanted(&survey, (*shape)->cluster) &&
            is_in_partitions(&survey, *shape))
            add_node(&survey, *shape, life_of(&survey, shapes, *shape));
    }
    if (!capacity->spans.count)
        capacity->known = capacity->outages_known = (window_list){0};
    return 0;
}

struct span_row {
    const char *cluster, *node, *gpu_type;
    int64_t since, until, gpus;
    enum truth is_down, is_reserved;
};

static const struct field span_row_fields[] = {
    FIELD(span_row, cluster, TEXT),  FIELD(span_row, node, TEXT),
    FIELD(span_row, gpu_type, TEXT), FIELD(span_row, since, TIME),
    FIELD(span_row, until, TIME),    FIELD(span_row, gpus, INTEGER),
    FIELD(span_row, is_down, TRUTH), FIELD(span_row, is_reserved, TRUTH),
};
static const struct record_type span_row_type = RECORD_TYPE(span_row);

int capacity_load(struct history *history, const struct capacity *capacity, struct error *err)
{
    struct arena *arena = history->database->arena;
    small_table rows = {0};

    VECTOR_EACH (span, capacity->spans) {
        struct span_row *row = *VECTOR_PUSH(arena, rows) = ARENA_NEW(arena, struct span_row);

        *row = (struct span_row){span->cluster,
                                 span->node,
                                 span->gpu_type,
                                 span->since,
                                 span->until,
                                 span->gpus,
                                 span->state == GPUS_ARE_DOWN ? TRUTH_YES : TRUTH_NO,
                                 span->state == GPUS_ARE_RESERVED ? TRUTH_YES : TRUTH_NO};
    }
    return table_load(history->database, "capacity_spans", &span_row_type, rows.items, rows.count,
                      err);
}

/* The nodes, outages and limits of a window, from the history or from saved scheduler output. */
#include "base/text.h"
#include "commands/whatif/past.h"
#include "model/site.h"
#include "request/live_source.h"
#include "store/shapes.h"

#include <sys/param.h>

/* Records without a cluster are taken to be of the one that the others name. */
static int find_cluster(struct past *past, struct error *err)
{
    text_list names = {0};
    struct table *clusters;

    if (history_table(past->history, "commands/whatif/clusters.sql", NULL, &clusters, err) < 0)
        return -1;
    if (!table_rows(clusters))
        return error_set(err, "the window holds no job to replay");
    for (size_t row = 0; row < table_rows(clusters); row++) {
        if (table_text(clusters, row, "cluster"))
            *VECTOR_PUSH(past->arena, names) = table_text(clusters, row, "cluster");
    }
    if (names.count > 1)
        return error_usage(err, "the history has the clusters %s; pick one with --cluster",
                           text_join(past->arena, &names, ", "));
    past->cluster = names.count ? names.items[0] : NULL;
    return 0;
}

static bool is_ours(const struct past *past, const char *cluster)
{
    return !cluster || !past->cluster || text_equal(cluster, past->cluster);
}

/* What the first look saw is taken to have been there before, and what the last saw to stay. */
static struct stretch life_of(int64_t first_seen, int64_t last_seen, struct stretch looks)
{
    return (struct stretch){first_seen > looks.from ? first_seen : EVER_SINCE,
                            known(last_seen) && last_seen < looks.until ? last_seen + 1 : FOR_EVER};
}

static void add_look(struct stretch *looks, int64_t first_seen, int64_t last_seen)
{
    looks->from = MIN(looks->from, known_or(first_seen, FOR_EVER));
    looks->until = MAX(looks->until, last_seen);
}

static bool meets_window(const struct past *past, struct stretch life)
{
    const struct window *window = &past->history->window;

    return life.until > window->since && life.from < known_or(window->until, FOR_EVER);
}

static void add_shape(struct past *past, const struct node_shape *shape, struct stretch life,
                      const char *latest_features)
{
    struct node node = {.name = shape->node,
                        .partitions = shape->partitions,
                        .features = shape->features ? shape->features : latest_features,
                        .cpus = shape->cpus,
                        .mem_bytes = shape->mem_bytes,
                        .gpus = shape->gpus,
                        .gpu_types = shape->gpu_types};
    struct site_node *added, *before;

    if (!node.gpu_types.count)
        gpu_set_add(past->arena, &node.gpu_types, shape->gpu_type, known_or(shape->gpus, 0));
    added = site_add_node(past->arena, &past->site, &node);
    added->life = life;
    before = past->site.nodes.count > 1 ? added - 1 : NULL;
    if (!before || !text_equal(before->node.name, node.name))
        return;
    before->life.until = life.from;
    if (text_equal(site_node_kind(past->arena, before), site_node_kind(past->arena, added))) {
        before->life.until = life.until;
        past->site.nodes.count--;
    }
}

static void add_shapes(struct past *past, const struct shapes *shapes)
{
    struct stretch looks = {FOR_EVER, EVER_SINCE};
    struct map done = {0};
    size_t kept = 0;

    VECTOR_EACH (shape, shapes->all) {
        if (is_ours(past, (*shape)->cluster))
            add_look(&looks, (*shape)->first_seen, (*shape)->last_seen);
    }
    VECTOR_EACH (first, shapes->all) {
        const shape_list *all = map_get(&shapes->by_node, (*first)->node);

        if (!map_add(past->arena, &done, (*first)->node))
            continue;
        VECTOR_EACH (shape, *all) {
            if (is_ours(past, (*shape)->cluster))
                add_shape(past, *shape, life_of((*shape)->first_seen, (*shape)->last_seen, looks),
                          all->items[all->count - 1]->features);
        }
    }
    VECTOR_EACH (node, past->site.nodes) {
        if (meets_window(past, node->life))
            past->site.nodes.items[kept++] = *node;
    }
    past->site.nodes.count = kept;
}

/* Reservations are left open, as the jobs that ran in them are replayed with the others. */
static void add_outages(struct past *past, const small_table *outages)
{
    typedef VECTOR(struct stretch) stretch_list;
    struct map by_node = {0};

    VECTOR_EACH (row, *outages) {
        const struct outage *outage = *row;
        struct stretch stretch = {outage->start_time, known_or(outage->end_time, FOR_EVER)};
        void **place;

        if (!is_ours(past, outage->cluster) || !known(stretch.from) || !meets_window(past, stretch))
            continue;
        past->knows_outages = true;
        if (!outage->node || !text_equal(outage->kind, OUTAGE_DOWN))
            continue;
        place = map_place(past->arena, &by_node, outage->node);
        *place = *place ? *place : ARENA_NEW(past->arena, stretch_list);
        *VECTOR_PUSH(past->arena, *(stretch_list *)*place) = stretch;
    }
    VECTOR_EACH (node, past->site.nodes) {
        const stretch_list *own = map_get(&by_node, node->node.name);

        for (size_t i = 0; own && i < own->count; i++)
            *VECTOR_PUSH(past->arena, node->outages) = own->items[i];
    }
}

/* A limit that changed holds until its successor is first seen. */
static void add_limits(struct past *past, const small_table *limits)
{
    struct site_limit *rows = ARENA_ARRAY(past->arena, struct site_limit, limits->count);
    struct stretch looks = {FOR_EVER, EVER_SINCE};
    struct map latest = {0};
    size_t count = 0;

    VECTOR_EACH (row, *limits) {
        const struct limit *limit = *row;

        if (!is_ours(past, limit->cluster))
            continue;
        add_look(&looks, limit->first_seen, limit->last_seen);
        rows[count++].limit = *limit;
    }
    for (struct site_limit *row = rows; row < rows + count; row++) {
        void **before = map_place(past->arena, &latest, limit_key(past->arena, &row->limit));

        row->life = life_of(row->limit.first_seen, row->limit.last_seen, looks);
        if (*before && ((struct site_limit *)*before)->limit.most != row->limit.most)
            ((struct site_limit *)*before)->life.until = row->life.from;
        *before = row;
    }
    for (struct site_limit *row = rows; row < rows + count; row++) {
        if (meets_window(past, row->life))
            *VECTOR_PUSH(past->arena, past->site.limits) = *row;
    }
    past->knows_limits = count > 0;
}

/* As much as the snapshot has takes the place of what the history knows. */
static void take_snapshot(struct past *past, const struct snapshot *snapshot)
{
    limit_list limits = limits_of_policy(past->arena, &snapshot->policy);

    if (snapshot->nodes.count)
        past->site.nodes.count = 0;
    VECTOR_EACH (node, snapshot->nodes)
        site_add_node(past->arena, &past->site, node);
    if (!(snapshot->parts & SNAPSHOT_QOS))
        return;
    past->knows_limits = true;
    past->site.limits.count = 0;
    VECTOR_EACH (limit, limits)
        *VECTOR_PUSH(past->arena, past->site.limits) = (struct site_limit){*limit, ALWAYS};
}

int past_read_site(struct request *request, struct document *doc, struct past *past,
                   struct error *err)
{
    struct history *history = past->history;
    bool is_live = !history->store && !args_given(&request->args, "db");
    const small_table *outages, *limits;
    const struct snapshot *snapshot;
    const struct shapes *shapes;

    if (find_cluster(past, err) < 0 || history_shapes(history, &shapes, err) < 0 ||
        history_small_table(history, STORE_OUTAGES, &outages, err) < 0 ||
        history_small_table(history, STORE_LIMITS, &limits, err) < 0)
        return -1;
    add_shapes(past, shapes);
    add_limits(past, limits);
    if (is_live || args_given(&request->args, "from")) {
        if (request_snapshot(request, NULL, SNAPSHOT_NODES | SNAPSHOT_POLICY, SNAPSHOT_NODES,
                             &snapshot, err) < 0)
            return -1;
        take_snapshot(past, snapshot);
    }
    add_outages(past, outages);
    document_fact(doc, "Cluster", past->cluster);
    if (!past->site.nodes.count)
        return error_set(
            err, "the history does not say what the nodes are made of; run 'muster ingest' on the "
                 "cluster, give a capture of it with --from, or list the nodes in the "
                 "configuration, as in node_shapes: {\"gpu[01-04]\": {cpus: 64, memory: 512G, "
                 "gpus: 4, gpu_type: a100, partitions: gpu}}");
    return 0;
}

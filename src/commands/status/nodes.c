/* The sections on hardware: partitions, nodes and reservations. */
#include "base/text.h"
#include "commands/live/gpu_summary.h"
#include "commands/status/survey.h"
#include "model/capacity.h"
#include "model/hostlist.h"

enum { MOST_GPU_REASONS = 5 };

/* The counts are in the order of enum node_class. */
static const struct column partition_columns[] = {
    {"partition", COLUMN_TEXT, 0, "the partition or pool"},
    {"nodes", COLUMN_COUNT, 0, "all its nodes; a node may be in several partitions"},
    {"idle", COLUMN_COUNT, 0, "without a job, and open to all"},
    {"mixed", COLUMN_COUNT, 0, "partly in use"},
    {"allocated", COLUMN_COUNT, 0, "with every CPU in use"},
    {"reserved", COLUMN_COUNT, COLUMN_OPTIONAL, "without a job, but in a reservation"},
    {"drained", COLUMN_COUNT, 0, "drained or draining"},
    {"down", COLUMN_COUNT, 0, "down"},
    {"other", COLUMN_COUNT, COLUMN_OPTIONAL, "out of service in another way"},
    {"gpus", COLUMN_COUNT, COLUMN_MINOR, "its GPUs"},
    {"gpus_held", COLUMN_COUNT, COLUMN_MINOR, "those that jobs hold"},
    {"time_limit_s", COLUMN_SECONDS, COLUMN_MINOR | COLUMN_OPTIONAL, "the longest job"},
    {"state", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL, "whether it starts jobs"},
    {"is_default", COLUMN_BOOLEAN, COLUMN_MINOR | COLUMN_OPTIONAL,
     "whether jobs get it unless they name another"},
};

static const struct column state_columns[] = {
    {"state", COLUMN_TEXT, 0, "the state, in Slurm's words"},
    {"nodes", COLUMN_COUNT, 0, "nodes in it"},
    {"share_pct", COLUMN_PERCENT, 0, "their share of all nodes"},
    {"node_list", COLUMN_TEXT, COLUMN_DETAIL, "their names"},
};

static const struct column use_columns[] = {
    {"resource", COLUMN_TEXT, 0, "nodes, cpus or gpus"},
    {"total", COLUMN_COUNT, 0, "in the whole cluster"},
    {"in_service", COLUMN_COUNT, 0, "on nodes that take jobs"},
    {"held", COLUMN_COUNT, 0, "allocated to jobs; a node counts if it has any job"},
    {"held_pct", COLUMN_PERCENT, 0, "held as a share of the total"},
};

static const struct column outage_columns[] = {
    {"node_list", COLUMN_TEXT, COLUMN_PROSE, "nodes that take no new job"},
    {"nodes", COLUMN_COUNT, 0, "how many they are"},
    {"state", COLUMN_TEXT, 0, "their state, in Slurm's words"},
    {"reason", COLUMN_TEXT, COLUMN_PROSE, "why, in the administrators' words"},
};

static const struct column reservation_columns[] = {
    {"name", COLUMN_TEXT, 0, "the reservation"},
    {"active", COLUMN_BOOLEAN, 0, "whether it has begun"},
    {"nodes", COLUMN_COUNT, COLUMN_MINOR, "how many nodes it has"},
    {"node_list", COLUMN_TEXT, COLUMN_PROSE, "their names"},
    {"users", COLUMN_TEXT, COLUMN_PROSE, "who may use it"},
    {"accounts", COLUMN_TEXT, COLUMN_PROSE | COLUMN_OPTIONAL, "the accounts that may"},
    {"start_time", COLUMN_TIME, COLUMN_MINOR, "when it begins"},
    {"end_time", COLUMN_TIME, 0, "when it ends"},
    {"flags", COLUMN_TEXT, COLUMN_DETAIL, "its flags"},
};

/* Nodes under keys, in the order in which the keys first came. */
struct node_group {
    const char *key;
    node_list nodes;
};

struct node_groups {
    struct map by_key;
    VECTOR(struct node_group *) list;
};

/* NODE may be NULL, to make only the group. */
static void group_node(struct arena *arena, struct node_groups *groups, const char *key,
                       const struct node *node)
{
    void **place = map_place(arena, &groups->by_key, key);
    struct node_group *group = *place;

    if (!group) {
        *place = *VECTOR_PUSH(arena, groups->list) = group = ARENA_NEW(arena, struct node_group);
        group->key = key;
    }
    if (node)
        *VECTOR_PUSH(arena, group->nodes) = node;
}

static const char *host_list(struct arena *arena, const node_list *nodes)
{
    text_list names = {0};

    VECTOR_EACH (node, *nodes)
        *VECTOR_PUSH(arena, names) = (*node)->name;
    return hostlist_compress(arena, &names);
}

static void add_partition(struct table *table, const struct node_group *group,
                          const struct partition *partition)
{
    struct capacity capacity = capacity_total(table->arena, &group->nodes, NULL);
    int64_t counts[NODE_CLASS_COUNT] = {0};

    VECTOR_EACH (node, group->nodes)
        counts[node_class_of(*node)]++;
    table_put_text(table, group->key);
    table_put_integer(table, (int64_t)group->nodes.count);
    for (size_t i = 0; i < NODE_CLASS_COUNT; i++)
        table_put_integer(table, counts[i]);
    table_put_integer(table, capacity.gpus);
    table_put_integer(table, capacity.held);
    table_put_integer(table, partition ? partition->time_limit_s : UNKNOWN);
    table_put_text(table, partition ? partition->state : NULL);
    table_put_integer(table, partition ? partition->is_default : UNKNOWN);
}

static void add_partitions(struct document *doc, const struct survey *survey)
{
    const struct policy *policy = &survey->snapshot->policy;
    struct table *table = DOCUMENT_TABLE(doc, "partitions", partition_columns);
    struct node_groups groups = {0};

    table->when_empty =
        arena_printf(doc->arena, "%s gives no partitions here.", survey->snapshot->scheduler);
    VECTOR_EACH (partition, policy->partitions)
        group_node(doc->arena, &groups, partition->name, NULL);
    VECTOR_EACH (node, survey->nodes) {
        text_list names = text_split(doc->arena, (*node)->partitions, ',');

        VECTOR_EACH (name, names)
            group_node(doc->arena, &groups, *name, *node);
    }
    VECTOR_EACH (group, groups.list)
        add_partition(table, *group, policy_partition(policy, (*group)->key));
    table->detail = !table_rows(table);
}

static int compare_groups(const void *left, const void *right)
{
    const struct node_group *a = *(struct node_group *const *)left;
    const struct node_group *b = *(struct node_group *const *)right;
    int order = integer_compare((int64_t)b->nodes.count, (int64_t)a->nodes.count);

    return order ? order : text_compare(a->key, b->key);
}

static void add_states(struct document *doc, const struct survey *survey)
{
    struct table *table = DOCUMENT_TABLE(doc, "node_states", state_columns);
    struct node_groups groups = {0};

    VECTOR_EACH (node, survey->nodes)
        group_node(doc->arena, &groups, (*node)->state, *node);
    VECTOR_SORT(groups.list, compare_groups);
    VECTOR_EACH (group, groups.list) {
        int64_t count = (int64_t)(*group)->nodes.count;

        table_put_text(table, (*group)->key);
        table_put_integer(table, count);
        table_put_real(table, share_pct(count, (int64_t)survey->nodes.count));
        table_put_text(table, host_list(doc->arena, &(*group)->nodes));
    }
}

static void add_utilisation(struct document *doc, const struct survey *survey)
{
    struct table *table = DOCUMENT_TABLE(doc, "utilisation", use_columns);
    struct {
        const char *resource;
        int64_t total, in_service, held;
    } rows[] = {{"nodes"}, {"cpus"}, {"gpus"}};

    VECTOR_EACH (node, survey->snapshot->nodes) {
        const int64_t totals[] = {1, node->cpus, node->gpus};
        const int64_t held[] = {node->jobs.count || node->cpus_held > 0 || node->gpus_held > 0,
                                node->cpus_held, node->gpus_held};

        for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
            rows[i].total = known_sum(rows[i].total, totals[i]);
            rows[i].in_service =
                known_sum(rows[i].in_service, node->out_of_service ? 0 : totals[i]);
            rows[i].held = known_sum(rows[i].held, held[i]);
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        table_put_text(table, rows[i].resource);
        table_put_integer(table, rows[i].total);
        table_put_integer(table, rows[i].in_service);
        table_put_integer(table, rows[i].held);
        table_put_real(table, share_pct(rows[i].held, rows[i].total));
    }
}

static void add_idle(struct document *doc, const struct survey *survey)
{
    const struct column columns[] = {
        {"nodes", COLUMN_COUNT, 0, "nodes without a job that are open to all"},
        {"node_list", COLUMN_TEXT, 0, "their names"},
    };
    struct table *table = DOCUMENT_TABLE(doc, "idle_nodes", columns);
    int64_t count = (int64_t)survey->idle_nodes.count;
    const char *names = count ? hostlist_compress(doc->arena, &survey->idle_nodes) : NULL;

    table->detail = true;
    table_put_integer(table, count);
    table_put_text(table, names);
    if (count) {
        document_text(doc, "%s:", count_of(doc->arena, count, "idle node"));
        document_code(doc, names);
    } else {
        document_text(doc, "No node is idle.");
    }
}

static void add_outages(struct document *doc, const struct survey *survey)
{
    struct table *table = DOCUMENT_TABLE(doc, "out_of_service", outage_columns);
    struct node_groups groups = {0};

    table->when_empty = "No node is drained or down.";
    VECTOR_EACH (node, survey->snapshot->nodes) {
        if (node->out_of_service)
            group_node(doc->arena, &groups,
                       arena_printf(doc->arena, "%s %s", node->state ? node->state : "",
                                    node->reason ? node->reason : ""),
                       node);
    }
    if (groups.list.count)
        table->title = "Out of service";
    VECTOR_EACH (group, groups.list) {
        const node_list *nodes = &(*group)->nodes;

        table_put_text(table, host_list(doc->arena, nodes));
        table_put_integer(table, (int64_t)nodes->count);
        table_put_text(table, nodes->items[0]->state);
        table_put_text(table, nodes->items[0]->reason);
    }
}

void status_add_nodes(struct document *doc, const struct survey *survey)
{
    if (survey_lacks(survey, doc, SNAPSHOT_NODES, "list of nodes"))
        return;
    add_partitions(doc, survey);
    add_states(doc, survey);
    add_utilisation(doc, survey);
    gpu_summary_add(doc, &survey->nodes, NULL, MOST_GPU_REASONS);
    add_idle(doc, survey);
    add_outages(doc, survey);
}

void status_add_reservations(struct document *doc, const struct survey *survey)
{
    struct table *table = DOCUMENT_TABLE(doc, "reservations", reservation_columns);

    table->detail = survey_lacks(survey, doc, SNAPSHOT_RESERVATIONS, "reservations");
    table->when_empty = "There are no reservations.";
    VECTOR_EACH (reservation, survey->snapshot->reservations) {
        text_list names = {0};
        struct error ignored;
        bool listed = hostlist_expand(doc->arena, reservation->node_list, &names, &ignored) == 0;

        table_put_text(table, reservation->name);
        table_put_integer(table, reservation->active);
        table_put_integer(table, listed ? (int64_t)names.count : UNKNOWN);
        table_put_text(table, reservation->node_list);
        table_put_text(table, reservation->users);
        table_put_text(table, reservation->accounts);
        table_put_integer(table, reservation->start_time);
        table_put_integer(table, reservation->end_time);
        table_put_text(table, reservation->flags);
    }
}

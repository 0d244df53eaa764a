/* The nodes, and which of their free GPUs a job could get. */
#include "base/text.h"
#include "commands/live/filter_hints.h"
#include "commands/live/gpu_summary.h"
#include "commands/live/use_columns.h"
#include "document/on_screen.h"
#include "model/capacity.h"
#include "request/filters.h"
#include "request/live_source.h"

#include <sys/param.h>

enum { MOST_REASONS = 20, FREE_ON_SCREEN = 15 };

static const struct column columns[] = {
    {"name", COLUMN_TEXT, 0, "the node's name"},
    {"state", COLUMN_TEXT, 0, "its state, in Slurm's words"},
    {"gpus", COLUMN_COUNT, 0, "all its GPUs"},
    {"gpus_held", COLUMN_COUNT, 0, "GPUs allocated to jobs"},
    {"gpus_usable", COLUMN_COUNT, 0, "GPUs that a job could get now"},
    {"gpu_type", COLUMN_TEXT, COLUMN_OPTIONAL, "their type; with counts if there are several"},
    {"cpus", COLUMN_COUNT, 0, "all its CPUs"},
    {"cpus_held", COLUMN_COUNT, 0, "CPUs allocated to jobs"},
    {"reason", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_PROSE | COLUMN_MINOR,
     "why free GPUs, or the node, cannot be had"},
    {"mem_bytes", COLUMN_BYTES, COLUMN_OPTIONAL | COLUMN_MINOR, "all its memory"},
    {"mem_held_bytes", COLUMN_BYTES, COLUMN_OPTIONAL | COLUMN_MINOR, "memory allocated to jobs"},
    {"partitions", COLUMN_TEXT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "the partitions or pools that it is in"},
    {"mig_slices", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "how many of its GPUs are MIG slices"},
    {"shards", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "shares that its GPUs can be split into"},
    {"shards_held", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR, "shares allocated to jobs"},
    {"gpus_stranded", COLUMN_COUNT, COLUMN_DETAIL, "free GPUs that no job could get now"},
    {"gpus_unavailable", COLUMN_COUNT, COLUMN_DETAIL, "GPUs not held, while it is down or drained"},
    {"features", COLUMN_TEXT, COLUMN_DETAIL, "its features"},
    {"gpu_types_usable", COLUMN_TEXT, COLUMN_DETAIL | COLUMN_OPTIONAL,
     "the GPUs that a job could get, by type"},
    {"cpus_free", COLUMN_COUNT, COLUMN_DETAIL, "CPUs that no job holds"},
    {"mem_free_bytes", COLUMN_BYTES, COLUMN_DETAIL | COLUMN_OPTIONAL, "memory that no job holds"},
};

static int64_t left_of(int64_t all, int64_t held)
{
    return known(all) && known(held) ? MAX(all - held, 0) : UNKNOWN;
}

/* Of a node with several types of GPU, only those that pass the filter count, as in the totals. */
static void add_row(struct table *table, const struct node *node, const struct filter *filter)
{
    struct capacity gpus = capacity_total(table->arena, &(node_list){&node, 1, 1}, filter);
    bool is_narrowed = filter->gpu_type && node->gpu_types.count > 1;
    int64_t usable = is_narrowed ? gpus.usable : node->gpus_usable;
    int64_t unheld = is_narrowed ? known_sum(gpus.free, gpus.unavailable) : node_gpus_unheld(node);
    int64_t lost = known_sum(unheld, known_product(usable, -1));
    bool explained = lost > 0 || node->out_of_service || node->reserved;

    table_put_text(table, node->name);
    table_put_text(table, node->state);
    table_put_integer(table, is_narrowed ? gpus.gpus : node->gpus);
    table_put_integer(table, is_narrowed ? gpus.held : node->gpus_held);
    table_put_integer(table, usable);
    table_put_text(table, gpu_set_label(table->arena, &node->gpu_types));
    table_put_integer(table, node->cpus);
    table_put_integer(table, node->cpus_held);
    table_put_text(table, explained ? node_obstacle_text(table->arena, node, node->name) : NULL);
    table_put_integer(table, node->mem_bytes);
    table_put_integer(table, node->mem_held_bytes);
    table_put_text(table, node->partitions);
    table_put_integer(table, gpu_set_mig_slices(&node->gpu_types));
    table_put_integer(table, node->shards);
    table_put_integer(table, node->shards_held);
    table_put_integer(table, node->out_of_service ? 0 : lost);
    table_put_integer(table, node->out_of_service ? lost : 0);
    table_put_text(table, node->features);
    table_put_text(table, gpu_summary_usable_types(table->arena, &(node_list){&node, 1, 1}, NULL));
    table_put_integer(table, left_of(node->cpus, node->cpus_held));
    /* Where memory is not scheduled, a node claims to have 1M. */
    table_put_integer(table, node->mem_bytes > MIB ? left_of(node->mem_bytes, node->mem_held_bytes)
                                                   : UNKNOWN);
}

static int roomiest_first(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left,
                      *b = *(const struct node *const *)right;
    int order = integer_compare(b->gpus_usable, a->gpus_usable);

    return order ? order : text_compare(a->name, b->name);
}

/* Those with a usable GPU; or, among nodes that have no GPUs at all, with a free core. */
static node_list with_room(struct arena *arena, const node_list *nodes, const struct filter *filter)
{
    bool has_gpus = capacity_total(arena, nodes, filter).gpus != 0;
    node_list roomy = {0};

    VECTOR_EACH (item, *nodes) {
        const struct node *node = *item;

        if (has_gpus
                ? capacity_total(arena, &(node_list){&node, 1, 1}, filter).usable > 0
                : !node->out_of_service && !node->reserved && node->obstacle == OBSTACLE_NONE &&
                      left_of(node->cpus, node->cpus_held) > 0)
            *VECTOR_PUSH(arena, roomy) = node;
    }
    VECTOR_SORT(roomy, roomiest_first);
    return roomy;
}

#define FREE_COLUMNS "name,gpus_usable,gpu_types_usable,cpus_free,mem_free_bytes,partitions"

static void show_only_room(struct table *table)
{
    for (struct column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        column->flags &= ~(unsigned)COLUMN_DETAIL;
        column->flags |= text_in_list(FREE_COLUMNS, column->name) ? 0 : COLUMN_DETAIL;
    }
    table->when_empty = "No node has room now.";
    table_on_screen(table, FREE_COLUMNS "?")->preview_rows = FREE_ON_SCREEN;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const struct snapshot *snapshot;
    struct filter filter;
    struct table *table;
    struct queue_use use;
    job_list jobs;
    bool only_free = args_switch(&request->args, "free");
    node_list nodes, listed;

    doc->title = "Nodes";
    if (request_node_filter(request, doc, &filter, err) < 0 ||
        request_snapshot(request, doc, SNAPSHOT_LIVE, SNAPSHOT_NODES, &snapshot, err) < 0)
        return -1;
    nodes = filter_nodes(request->arena, &filter, snapshot);
    filter_hints_add_for_nodes(doc, &filter, snapshot);
    table = DOCUMENT_TABLE(doc, "nodes", columns);
    table->when_empty = "No node passes the filters.";
    listed = only_free ? with_room(request->arena, &nodes, &filter) : nodes;
    VECTOR_EACH (node, listed)
        add_row(table, *node, &filter);
    jobs = filter_jobs(request->arena, &(struct filter){0}, snapshot);
    use = request_queue_use(request, doc, snapshot, &jobs, USE_NOW);
    use_columns_add_to_nodes(table, &use, request->caller);
    gpu_summary_add(doc, &nodes, &filter, only_free ? 0 : MOST_REASONS);
    gpu_summary_lead(doc, &nodes, &filter);
    if (only_free) {
        show_only_room(table);
        document_tables(doc).items[1]->detail = true;
    }
    return 0;
}

const struct command nodes_command = {
    .name = "nodes",
    .topic = TOPIC_NOW,
    .summary = "the nodes, and which GPUs a job could get",
    .description =
        "Free is not usable: a free GPU is stranded if its node has no cores or memory left, "
        "runs an exclusive job or is reserved, and unavailable if the node is down or drained. "
        "Each such node comes with the job or the reason.\n"
        "A filter on user, account or QoS keeps the nodes where such jobs run.",
    .params =
        (const struct param[]){
            {"free", PARAM_SWITCH, .help = "only what a job could get now, the most first"}, {0}},
    .groups = PARAM_GROUPS(&filter_params, &live_params),
    .examples = EXAMPLES({"nodes --gpu-type a100", "where the A100s are"},
                         {"nodes --free", "where there is room"},
                         {"nodes --state drain,down", "what is out of service"}),
    .is_view = true,
    .queue = QUEUE_ANSWERS,
    .build = build,
};

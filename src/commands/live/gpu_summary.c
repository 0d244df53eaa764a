#include "commands/live/gpu_summary.h"

#include "base/text.h"
#include "model/hostlist.h"

static const struct column capacity_columns[] = {
    {"gpu_type", COLUMN_TEXT, 0, "the type of GPU"},
    {"gpus", COLUMN_COUNT, 0, "all GPUs: held, free and unavailable"},
    {"gpus_held", COLUMN_COUNT, 0, "allocated to jobs"},
    {"gpus_free", COLUMN_COUNT, 0, "not held, on nodes in service"},
    {"gpus_usable", COLUMN_COUNT, 0, "free, and a job could get them now"},
    {"gpus_unavailable", COLUMN_COUNT, 0, "not held, on nodes that are down or drained"},
    {"nodes", COLUMN_COUNT, COLUMN_MINOR, "the nodes that they are in"},
    {"mig_slices", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "how many of the GPUs are MIG slices"},
};

/* Nodes whose GPUs cannot be had for one and the same reason. */
struct loss {
    const struct node *example;
    text_list names;
    int64_t gpus;
};

typedef VECTOR(struct loss) loss_list;

static void put_capacity(struct table *table, const struct capacity *capacity)
{
    table_put_integer(table, capacity->gpus);
    table_put_integer(table, capacity->held);
    table_put_integer(table, capacity->free);
    table_put_integer(table, capacity->usable);
    table_put_integer(table, capacity->unavailable);
    table_put_integer(table, capacity->nodes);
    table_put_integer(table, capacity->mig_slices);
}

/* Stranded GPUs first, since someone can do something about those. */
static int compare_losses(const void *left, const void *right)
{
    const struct loss *a = left, *b = right;
    int order = a->example->out_of_service - b->example->out_of_service;

    if (!order)
        order = integer_compare(b->gpus, a->gpus);
    return order ? order : text_compare(a->example->name, b->example->name);
}

static loss_list find_losses(struct arena *arena, const node_list *nodes)
{
    struct loss *all = ARENA_ARRAY(arena, struct loss, nodes->count);
    loss_list losses = {all, 0, nodes->count};
    struct map by_reason = {0};

    VECTOR_EACH (item, *nodes) {
        const struct node *node = *item;
        int64_t lost = known_or(node_gpus_unheld(node), 0) - known_or(node->gpus_usable, 0);
        void **place;
        struct loss *loss;

        if (lost <= 0)
            continue;
        place =
            map_place(arena, &by_reason,
                      node_obstacle_text(arena, node,
                                         node->out_of_service || node->reserved ? "" : node->name));
        if (!*place) {
            all[losses.count].example = node;
            *place = &all[losses.count++];
        }
        loss = *place;
        loss->gpus += lost;
        *VECTOR_PUSH(arena, loss->names) = node->name;
    }
    VECTOR_SORT(losses, compare_losses);
    return losses;
}

static void add_reasons(struct document *doc, const node_list *nodes, size_t most)
{
    struct arena *arena = doc->arena;
    loss_list losses = find_losses(arena, nodes);
    int64_t rest = 0;

    VECTOR_EACH (loss, losses) {
        if ((size_t)(loss - losses.items) >= most)
            rest += loss->gpus;
        else
            document_bullet(
                doc, "%s %s: %s", count_format(arena, loss->gpus),
                loss->example->out_of_service ? "unavailable" : "stranded",
                node_obstacle_text(arena, loss->example, hostlist_compress(arena, &loss->names)));
    }
    if (rest && most)
        document_bullet(doc, "%s more: 'muster nodes' names the reason for each node",
                        count_format(arena, rest));
}

/* It says whose totals they are, as the table above it may be about one user. */
static void add_totals_line(struct document *doc, const struct capacity *total,
                            const struct filter *filter)
{
    struct arena *arena = doc->arena;
    const char *filters = filter ? filter_describe(arena, filter) : NULL;
    const char *subject =
        filters ? arena_printf(arena, "The nodes for %s have", filters) : "The cluster has";

    if (!total->nodes)
        return;
    if (total->gpus == 0)
        document_text(doc, "%s no GPUs.", subject);
    else if (!known(total->gpus))
        document_text(doc, "The scheduler does not say how many GPUs each node has.");
    else if (!known(total->held))
        document_text(doc, "%s %s; how many are held is not known.", subject,
                      count_of(arena, total->gpus, "GPU"));
    else
        document_text(doc, "%s %s: %s held, %s free (%s usable now), %s unavailable.", subject,
                      count_of(arena, total->gpus, "GPU"), count_format(arena, total->held),
                      count_format(arena, total->free), count_format(arena, total->usable),
                      count_format(arena, total->unavailable));
}

void gpu_summary_note_mig(struct document *doc, int64_t mig_slices)
{
    if (mig_slices > 0)
        document_note(doc, "The GPUs include %s, each counted as one.",
                      count_of(doc->arena, mig_slices, "MIG slice"));
}

void gpu_summary_add(struct document *doc, const node_list *nodes, const struct filter *filter,
                     size_t most_reasons)
{
    struct capacity total = capacity_total(doc->arena, nodes, filter);
    capacity_list types = capacity_by_type(doc->arena, nodes, filter);
    struct table *by_type = DOCUMENT_TABLE(doc, "gpu_types", capacity_columns), *totals;

    by_type->detail = types.count < 2;
    VECTOR_EACH (type, types) {
        table_put_text(by_type, type->gpu_type);
        put_capacity(by_type, type);
    }
    add_totals_line(doc, &total, filter);
    add_reasons(doc, nodes, most_reasons);
    totals = document_add_table(doc, table_create(doc->arena, "totals", capacity_columns + 1,
                                                  ARRAY_LEN(capacity_columns) - 1));
    totals->detail = true;
    put_capacity(totals, &total);
    gpu_summary_note_mig(doc, total.mig_slices);
}

static int most_usable_first(const void *left, const void *right)
{
    const struct capacity *a = left, *b = right;
    int order = integer_compare(b->usable, a->usable);

    return order ? order : text_compare(a->gpu_type, b->gpu_type);
}

const char *gpu_summary_usable_types(struct arena *arena, const node_list *nodes,
                                     const struct filter *filter)
{
    capacity_list types = capacity_by_type(arena, nodes, filter);
    gpu_set usable = {0};

    VECTOR_EACH (type, types)
        gpu_set_add(arena, &usable, type->gpu_type, known_or(type->usable, 0));
    return gpu_set_describe(arena, &usable);
}

void gpu_summary_lead(struct document *doc, const node_list *nodes, const struct filter *filter)
{
    struct arena *arena = doc->arena;
    struct capacity total = capacity_total(arena, nodes, filter);
    capacity_list types = capacity_by_type(arena, nodes, filter);
    text_list parts = {0};

    if (total.gpus <= 0 || !known(total.usable))
        return;
    VECTOR_SORT(types, most_usable_first);
    VECTOR_EACH (type, types) {
        if (type->usable > 0 && type->gpu_type)
            *VECTOR_PUSH(arena, parts) =
                arena_printf(arena, "%s %s", count_format(arena, type->usable), type->gpu_type);
    }
    doc->lead = arena_printf(arena, "Usable now: %s of %s%s%s%s.",
                             total.usable ? count_format(arena, total.usable) : "none",
                             count_of(arena, total.gpus, "GPU"), parts.count ? " (" : "",
                             text_join(arena, &parts, ", "), parts.count ? ")" : "");
}

#include "model/capacity.h"

#include "base/text.h"

#include <sys/param.h>

/* Adds GPUS of the node's, of which HELD are held and SHARED in use through shards. */
static void add(struct capacity *capacity, const struct node *node, int64_t gpus, int64_t held,
                int64_t shared)
{
    int64_t unheld = known(held) ? MAX(gpus - held, 0) : UNKNOWN;
    int64_t *bucket = node->out_of_service ? &capacity->unavailable : &capacity->free;

    capacity->nodes++;
    capacity->gpus = known_sum(capacity->gpus, gpus);
    capacity->held = known_sum(capacity->held, held);
    *bucket = known_sum(*bucket, unheld);
    if (node->gpus_usable != 0)
        capacity->usable = known_sum(capacity->usable, known_sum(unheld, -shared));
}

static struct capacity *capacity_for(struct arena *arena, capacity_list *list, const char *type)
{
    VECTOR_EACH (capacity, *list) {
        if (text_equal(capacity->gpu_type, type))
            return capacity;
    }
    VECTOR_PUSH(arena, *list)->gpu_type = type;
    return &list->items[list->count - 1];
}

static int64_t held_of_type(const struct node *node, const char *type)
{
    bool untyped =
        gpu_set_count(&node->gpu_types_held, NULL) > gpu_set_count(&node->gpu_types, NULL);

    return known(node->gpus_held) && !untyped ? gpu_set_count(&node->gpu_types_held, type)
                                              : UNKNOWN;
}

static int compare_capacities(const void *left, const void *right)
{
    const struct capacity *a = left, *b = right;
    int order = integer_compare(b->gpus, a->gpus);

    return order ? order : text_compare(a->gpu_type, b->gpu_type);
}

capacity_list capacity_by_type(struct arena *arena, const node_list *nodes,
                               const struct filter *filter)
{
    capacity_list list = {0};

    VECTOR_EACH (item, *nodes) {
        const struct node *node = *item;
        int64_t shared_left = node->gpus_shared;

        VECTOR_EACH (entry, node->gpu_types) {
            int64_t held = held_of_type(node, entry->type);
            int64_t shared = MIN(shared_left, MAX(entry->count - known_or(held, 0), 0));
            struct capacity *capacity;

            shared_left -= shared;
            if (filter && !filter_takes_gpu_type(filter, entry->type))
                continue;
            capacity = capacity_for(arena, &list, entry->type);
            add(capacity, node, entry->count, held, shared);
            capacity->mig_slices += gpu_type_is_mig(entry->type) ? entry->count : 0;
        }
    }
    VECTOR_SORT(list, compare_capacities);
    return list;
}

struct capacity capacity_total(struct arena *arena, const node_list *nodes,
                               const struct filter *filter)
{
    struct capacity total = {0};
    capacity_list types;

    if (!filter || !filter->gpu_type) {
        VECTOR_EACH (node, *nodes) {
            add(&total, *node, (*node)->gpus, (*node)->gpus_held, (*node)->gpus_shared);
            total.mig_slices += gpu_set_mig_slices(&(*node)->gpu_types);
        }
        return total;
    }
    total.nodes = (int64_t)nodes->count;
    types = capacity_by_type(arena, nodes, filter);
    VECTOR_EACH (type, types) {
        total.gpus += type->gpus;
        total.held = known_sum(total.held, type->held);
        total.free = known_sum(total.free, type->free);
        total.usable = known_sum(total.usable, type->usable);
        total.unavailable = known_sum(total.unavailable, type->unavailable);
        total.mig_slices += type->mig_slices;
    }
    return total;
}

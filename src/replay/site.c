#include "replay/site.h"

#include <inttypes.h>

struct site_node *site_add_node(struct arena *arena, struct site *site, const struct node *shape)
{
    struct node node = {
        .name = shape->name,
        .partitions = shape->partitions,
        .features = shape->features,
        .cpus = shape->cpus,
        .mem_bytes = shape->mem_bytes,
        .gpus = shape->gpus,
        .gpu_types = shape->gpu_types,
    };
    struct site_node *added = VECTOR_PUSH(arena, site->nodes);

    *added = (struct site_node){.node = node, .life = ALWAYS};
    return added;
}

struct site site_copy(struct arena *arena, const struct site *site)
{
    struct site copy = {.closures = site->closures, .curfews = site->curfews};

    VECTOR_EACH (node, site->nodes)
        *VECTOR_PUSH(arena, copy.nodes) = *node;
    VECTOR_EACH (limit, site->limits)
        *VECTOR_PUSH(arena, copy.limits) = *limit;
    return copy;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *site_node_kind(struct arena *arena, const struct site_node *of)
{
    const struct node *node = &of->node;
    const char *kind =
        arena_printf(arena, "%s\n%s\n%s\n%" PRId64 " %" PRId64 " %" PRId64, or_empty(of->account),
                     or_empty(node->partitions), or_empty(node->features), node->gpus, node->cpus,
                     node->mem_bytes);

    VECTOR_EACH (gpus, node->gpu_types) /* in their own order, as a room counts them so */
        kind = arena_printf(arena, "%s\n%s %" PRId64, kind, or_empty(gpus->type), gpus->count);
    return kind;
}

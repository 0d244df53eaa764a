#include "store/shapes.h"

#include "base/text.h"
#include "engine/record.h"
#include "model/hostlist.h"
#include "store/schema.h"

const struct config_key shapes_config_keys[] = {
    {"node_shapes.*.cpus", CONFIG_INTEGER, "CPUs of each node in a host list such as 'gpu[01-04]'"},
    {"node_shapes.*.memory", CONFIG_BYTES, "memory of each of those nodes"},
    {"node_shapes.*.gpus", CONFIG_INTEGER, "GPUs of each of those nodes"},
    {"node_shapes.*.gpu_type", CONFIG_TEXT, "the type of those GPUs"},
    {"node_shapes.*.partitions", CONFIG_TEXT, "the partitions of those nodes, as a comma list"},
    {0},
};

static void add(struct shapes *shapes, const struct node_shape *shape)
{
    struct node_shape *added = record_copy(shapes->arena, &node_shape_type, shape);
    void **place = map_place(shapes->arena, &shapes->by_node, added->node);

    if (!*place)
        *place = ARENA_NEW(shapes->arena, shape_list);
    *VECTOR_PUSH(shapes->arena, *(shape_list *)*place) = added;
    *VECTOR_PUSH(shapes->arena, shapes->all) = added;
}

static int take_stored(void *shapes, const void *shape, struct error *err)
{
    (void)err;
    add(shapes, shape);
    return 0;
}

int shapes_add_stored(struct shapes *shapes, struct database *database, const struct store *store,
                      struct error *err)
{
    VECTOR_EACH (file, store->tables[STORE_NODE_SHAPES]) {
        if (store_read_file(database, store, STORE_NODE_SHAPES, file, NULL, take_stored, shapes,
                            err) < 0)
            return -1;
    }
    return 0;
}

/* The shape that the node had at TIME; before it was first seen, the first. */
static struct node_shape *shape_at(const struct shapes *shapes, const char *cluster,
                                   const char *node, int64_t time)
{
    const shape_list *list = map_get(&shapes->by_node, node);
    struct node_shape *found = NULL;

    for (size_t i = 0; list && i < list->count; i++) {
        struct node_shape *shape = list->items[i];

        if ((!cluster || !shape->cluster || text_equal(cluster, shape->cluster)) &&
            (!found || shape->first_seen <= time))
            found = shape;
    }
    return found;
}

void shapes_add_snapshot(struct shapes *shapes, const struct snapshot *snapshot,
                         const char *cluster, int64_t now)
{
    VECTOR_EACH (node, snapshot->nodes) {
        struct node_shape *last = shape_at(shapes, cluster, node->name, INT64_MAX);
        struct node_shape shape = {
            .cluster = cluster,
            .node = node->name,
            .first_seen = last ? last->first_seen : now,
            .last_seen = last ? last->last_seen : now,
            .partitions = node->partitions,
            .cpus = node->cpus,
            .mem_bytes = node->mem_bytes,
            .gpus = node->gpus,
            .gpu_type = node->gpu_types.count ? node->gpu_types.items[0].type : NULL,
            .gpu_types = node->gpu_types,
            .features = node->features,
        };

        if (last && !last->features) /* older stores did not keep them */
            last->features = arena_strdup(shapes->arena, shape.features);
        if (last && record_equal(&node_shape_type, last, &shape)) {
            last->last_seen = now > last->last_seen ? now : last->last_seen;
        } else {
            shape.first_seen = shape.last_seen = now;
            add(shapes, &shape);
        }
    }
}

static int64_t configured(const json_t *settings, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(settings, key);

    return json_is_integer(value) ? json_integer_value(value) : otherwise;
}

static void configure(struct arena *arena, const json_t *settings, struct node_shape *shape)
{
    const char *type = json_string_value(json_object_get(settings, "gpu_type"));
    const char *partitions = json_string_value(json_object_get(settings, "partitions"));

    shape->cpus = configured(settings, "cpus", shape->cpus);
    shape->mem_bytes = configured(settings, "memory", shape->mem_bytes);
    shape->partitions = partitions ? partitions : shape->partitions;
    if (!type && configured(settings, "gpus", shape->gpus) == shape->gpus)
        return;
    shape->gpus = configured(settings, "gpus", shape->gpus);
    shape->gpu_type = type ? type : shape->gpu_type;
    shape->gpu_types = (gpu_set){0};
    gpu_set_add(arena, &shape->gpu_types, shape->gpu_type, known_or(shape->gpus, 0));
}

int shapes_add_configured(struct shapes *shapes, const struct config *config, struct error *err)
{
    json_t *by_nodes = config_get(config, "node_shapes"), *settings;
    const char *host_list;
    size_t nodes = 0;

    json_object_foreach (by_nodes, host_list, settings) {
        text_list names = {0};

        if (hostlist_expand(shapes->arena, host_list, &names, err) < 0)
            return error_prefix(err, "%s: node_shapes", config->path);
        nodes += names.count;
        if (nodes > HOSTLIST_MOST_NAMES)
            return error_set(err, "%s: node_shapes names more than the limit of %d nodes",
                             config->path, HOSTLIST_MOST_NAMES);
        VECTOR_EACH (name, names) {
            struct node_shape blank;

            record_clear(&node_shape_type, &blank);
            blank.node = *name;
            if (!map_get(&shapes->by_node, *name))
                add(shapes, &blank);
            VECTOR_EACH (shape, *(const shape_list *)map_get(&shapes->by_node, *name))
                configure(shapes->arena, settings, *shape);
        }
    }
    return 0;
}

int shapes_store(const struct shapes *shapes, struct store_writer *writer, struct error *err)
{
    return store_replace_table(writer, STORE_NODE_SHAPES, shapes->all.items, shapes->all.count,
                               err);
}

/* Narrows *CHOICE by one type of a node. False once there are two choices. */
static bool offer(const char *type, const gpu_set *held, const char *tracked, const char **choice)
{
    if (type && (gpu_set_count(held, type) || (tracked && text_in_list(tracked, type))))
        return true;
    if (!type || (*choice && !text_equal(*choice, type)))
        return false;
    *choice = type;
    return true;
}

static const char *only_choice(const struct shapes *shapes, struct arena *arena,
                               const char *tracked, const struct run *run, const gpu_set *held)
{
    const char *choice = NULL;
    text_list nodes = {0};
    struct error ignored;

    if (hostlist_expand(arena, run->node_list, &nodes, &ignored) < 0)
        return NULL;
    VECTOR_EACH (node, nodes) {
        const struct node_shape *shape = shape_at(shapes, run->cluster, *node, run->start_time);

        if (!shape || (!shape->gpu_types.count && shape->gpus != 0 &&
                       !offer(shape->gpu_type, held, NULL, &choice)))
            return NULL;
        VECTOR_EACH (gpus, shape->gpu_types) {
            if (!offer(gpus->type, held, shape->gpu_types.count > 1 ? tracked : NULL, &choice))
                return NULL;
        }
    }
    return choice;
}

static bool nodes_lack_gpus(const struct shapes *shapes, struct arena *arena, const struct run *run)
{
    text_list nodes = {0};
    struct error ignored;

    hostlist_expand(arena, run->node_list, &nodes, &ignored);
    VECTOR_EACH (node, nodes) {
        const struct node_shape *shape = shape_at(shapes, run->cluster, *node, run->start_time);

        if (!shape || shape->gpus != 0)
            return false;
    }
    return nodes.count > 0;
}

void shapes_name_gpus(const struct shapes *shapes, struct arena *arena, const char *tracked,
                      struct run *run)
{
    gpu_set named = {0};
    const char *type;

    if (!shapes->all.count || !run->node_list)
        return;
    if (!known(run->gpus) && nodes_lack_gpus(shapes, arena, run))
        run_set_gpus(arena, run, 0, named);
    if (run->gpus <= 0 || (run->gpu_type && !gpu_set_count(&run->gpu_types, NULL)))
        return;
    type = only_choice(shapes, arena, tracked, run, &run->gpu_types);
    if (!type)
        return;
    VECTOR_EACH (gpus, run->gpu_types) {
        if (gpus->type)
            gpu_set_add(arena, &named, gpus->type, gpus->count);
    }
    gpu_set_add(arena, &named, type, run->gpus - gpu_set_total(&named));
    run_set_gpus(arena, run, run->gpus, named);
}

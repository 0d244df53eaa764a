#include "commands/whatif/change_nodes.h"

#include "base/map.h"
#include "base/text.h"
#include "model/hostlist.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/param.h>

enum { MOST_NODE_DEVICES = 100000 };

static bool has_type(const struct node *node, const char *type)
{
    VECTOR_EACH (gpus, node->gpu_types) {
        if (gpus->type && strcasecmp(gpus->type, type) == 0)
            return true;
    }
    return false;
}

/* Among the recorded nodes that have GPUs of TYPE; with no type, any GPU if WITH_GPUS and else
 * none. Those with one type come before those with several. NULL if there is none. */
static const struct site_node *commonest(struct arena *arena, const struct site *site,
                                         const char *type, bool with_gpus)
{
    const struct site_node *best = NULL;
    int64_t best_score = 0;
    struct map counts = {0};

    VECTOR_EACH (node, site->nodes) {
        void **count;
        int64_t score;

        if (node->is_added ||
            (type ? !has_type(&node->node, type) : (node->node.gpus > 0) != with_gpus))
            continue;
        count = map_place(arena, &counts, site_node_kind(arena, node));
        *count = *count ? *count : ARENA_NEW(arena, int64_t);
        score = ++*(int64_t *)*count + (node->node.gpu_types.count < 2 ? INT32_MAX : 0);
        if (score > best_score) {
            best = node;
            best_score = score;
        }
    }
    return best;
}

static const struct site_node *usual_node(struct arena *arena, const struct site *site)
{
    const struct site_node *with_gpus = commonest(arena, site, NULL, true);

    return with_gpus ? with_gpus : commonest(arena, site, NULL, false);
}

static int refuse_name(struct arena *arena, const struct site *site, const char *like,
                       struct error *err)
{
    text_list names = {0};

    VECTOR_EACH (node, site->nodes) {
        VECTOR_EACH (gpus, node->node.gpu_types) {
            if (gpus->type)
                *VECTOR_PUSH(arena, names) = gpus->type;
        }
        *VECTOR_PUSH(arena, names) = node->node.name;
    }
    return error_usage(err, "no node or type of GPU is called '%s'%s", like,
                       text_suggest(arena, like, &names));
}

static int find_named(struct arena *arena, const struct site *site, const char *like,
                      const struct site_node **found, struct error *err)
{
    *found = like ? NULL : usual_node(arena, site);
    VECTOR_EACH (node, site->nodes) {
        if (like && strcasecmp(node->node.name, like) == 0)
            *found = node;
    }
    if (!*found && like)
        *found = commonest(arena, site, like, true);
    if (!*found && like && strcasecmp(like, "cpu") == 0)
        *found = commonest(arena, site, NULL, false);
    if (!*found)
        return like ? refuse_name(arena, site, like, err) : error_usage(err, "no node is left");
    return 0;
}

struct shape_words {
    const char *like, *type, *partitions, *features;
    int64_t gpus, cpus, mem_bytes;
};

static int read_shape_item(struct arena *arena, const char *item, struct shape_words *shape,
                           struct error *err)
{
    const char *value = strchr(item, '=');
    char *key = text_trim(arena_strndup(arena, item, strcspn(item, "=")));

    if (!value) {
        shape->like = key;
        return 0;
    }
    value = text_trim(arena_strdup(arena, value + 1));
    if (text_in_list("gpus,cpus", key)) {
        int64_t *count = *key == 'g' ? &shape->gpus : &shape->cpus;

        if (integer_parse(value, count) < 0 || *count < (*key == 'c') || *count > MOST_NODE_DEVICES)
            return error_usage(err, "invalid number of %s '%s'", key, value);
    } else if (text_in_list("mem,memory", key)) {
        if (bytes_parse(value, GIB, &shape->mem_bytes) < 0)
            return error_usage(err, "invalid size '%s'", value);
    } else if (*value && text_in_list("type,gpu_type,gpu-type", key)) {
        shape->type = value;
    } else if (*value && text_in_list("partition,partitions", key)) {
        shape->partitions = text_replace(arena, value, "+", ",");
    } else if (*value && text_equal(key, "features")) {
        shape->features = text_replace(arena, value, "+", ",");
    } else {
        return error_usage(
            err, "'%s' is not one of gpus=, type=, cpus=, mem=, partition= and features=", item);
    }
    return 0;
}

/* What a shape leaves open is as on the node that it names, or on one with its type of GPU. */
static int read_shape(struct arena *arena, const struct site *site, const char *text,
                      struct node *model, struct error *err)
{
    struct shape_words shape = {.gpus = UNKNOWN, .cpus = UNKNOWN, .mem_bytes = UNKNOWN};
    text_list items = text_split(arena, text, ',');
    const struct site_node *base = NULL;
    const char *type;

    VECTOR_EACH (item, items) {
        if (read_shape_item(arena, *item, &shape, err) < 0)
            return -1;
    }
    if (!shape.like && (shape.type || !shape.gpus))
        base = commonest(arena, site, shape.type, false);
    if (!base && find_named(arena, site, shape.like, &base, err) < 0)
        return -1;
    *model = base->node;
    model->name = NULL;
    model->cpus = known_or(shape.cpus, model->cpus);
    model->mem_bytes = known_or(shape.mem_bytes, model->mem_bytes);
    model->partitions = shape.partitions ? shape.partitions : model->partitions;
    model->features = shape.features ? shape.features : model->features;
    if (!known(shape.gpus) && !shape.type)
        return 0;
    type = model->gpu_types.count ? model->gpu_types.items[0].type : NULL;
    if (shape.type && (!type || strcasecmp(type, shape.type) != 0))
        type = shape.type;
    model->gpus = known_or(shape.gpus, model->gpus);
    model->gpu_types = (gpu_set){0};
    gpu_set_add(arena, &model->gpu_types, type, known_or(model->gpus, 0));
    return 0;
}

int nodes_find_model(struct arena *arena, const struct site *site, const char *like,
                     struct node *model, struct error *err)
{
    const struct site_node *found;

    if (like && strchr(like, '='))
        return read_shape(arena, site, like, model, err);
    if (find_named(arena, site, like, &found, err) < 0)
        return -1;
    *model = found->node;
    return 0;
}

/* "2 more nodes of 4 a100 GPUs". */
static const char *describe(struct arena *arena, int64_t count, const char *more,
                            const struct node *model)
{
    const char *type = gpu_set_label(arena, &model->gpu_types);
    const char *nodes = count_of(arena, count, arena_printf(arena, "%s node", more));

    if (model->gpus > 0)
        return arena_printf(arena, "%s of %s", nodes,
                            count_of(arena, model->gpus,
                                     type && model->gpu_types.count == 1
                                         ? arena_printf(arena, "%s GPU", type)
                                         : "GPU"));
    return known(model->cpus)
               ? arena_printf(arena, "%s of %s", nodes, count_of(arena, model->cpus, "CPU"))
               : nodes;
}

const char *nodes_add(struct arena *arena, struct site *site, const struct node *model,
                      int64_t count, const char *account)
{
    for (int64_t i = 0; i < count; i++) {
        struct site_node *added = site_add_node(arena, site, model);

        added->node.name = arena_printf(arena, "(added %zu)", site->nodes.count);
        added->account = account;
        added->is_added = true;
    }
    return arena_printf(arena, "%s%s%s", describe(arena, count, "more", model),
                        account ? " for " : "", account ? account : "");
}

int nodes_parse_count(const char *text, int64_t *count, const char **like, struct error *err)
{
    const char *at = text;

    if (digits_scan(&at, count) < 0 || (*at && (*at != ':' || !at[1])))
        return error_usage(err, "'%s' is not N or N:LIKE, such as 2 or 2:a100", text);
    if (*count > MOST_ADDED_NODES)
        return error_usage(err, "'%s' is above the limit of %d nodes", text, MOST_ADDED_NODES);
    *like = *at ? at + 1 : NULL;
    return 0;
}

/* The last COUNT that are like the one that LIKE means, or that have GPUs of that type. */
static int pick_alike(struct arena *arena, const struct site *site, int64_t count, const char *like,
                      struct map *names, const char **words, struct error *err)
{
    const struct site_node *model;
    const char *kind;

    if (find_named(arena, site, like, &model, err) < 0)
        return -1;
    kind = site_node_kind(arena, model);
    for (int alike = 1; alike >= 0; alike--) {
        for (size_t i = site->nodes.count; i-- && (int64_t)names->count < count;) {
            const struct site_node *node = &site->nodes.items[i];

            if (alike ? text_equal(site_node_kind(arena, node), kind)
                      : like && has_type(&node->node, like))
                map_add(arena, names, node->node.name);
        }
    }
    if ((int64_t)names->count < count)
        return error_usage(err, "the cluster has only %s like %s",
                           count_of(arena, (int64_t)names->count, "node"),
                           like ? like : model->node.name);
    *words = describe(arena, count, "fewer", &model->node);
    return 0;
}

static int pick_named(struct arena *arena, const struct site *site, const char *host_list,
                      struct map *names, const char **words, struct error *err)
{
    struct map present = {0};
    text_list listed = {0};

    if (hostlist_expand(arena, host_list, &listed, err) < 0) {
        err->wrong_usage = true;
        return -1;
    }
    VECTOR_EACH (node, site->nodes)
        map_add(arena, &present, node->node.name);
    VECTOR_EACH (name, listed) {
        if (!map_get(&present, *name))
            return error_usage(err, "no node is called '%s'; for some of a type, write N:TYPE",
                               *name);
        map_add(arena, names, *name);
    }
    *words = arena_printf(arena, "%s removed", host_list);
    return 0;
}

int nodes_remove(struct arena *arena, struct site *site, const char *text, const char **words,
                 struct error *err)
{
    struct map names = {0};
    struct error no_count;
    const char *like;
    int64_t count;
    size_t kept = 0;

    if ((nodes_parse_count(text, &count, &like, &no_count) == 0
             ? pick_alike(arena, site, count, like, &names, words, err)
             : pick_named(arena, site, text, &names, words, err)) < 0)
        return -1;
    VECTOR_EACH (node, site->nodes) {
        if (!map_get(&names, node->node.name))
            site->nodes.items[kept++] = *node;
    }
    site->nodes.count = kept;
    return 0;
}

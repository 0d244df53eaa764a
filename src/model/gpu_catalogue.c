#include "model/gpu_catalogue.h"

#include "base/text.h"
#include "model/gpu.h"
#include "model/hostlist.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const struct config_key gpu_config_keys[] = {
    {"gpus.models.*", CONFIG_BYTES, "memory of one GPU of this type, such as 'a100: 40G'"},
    {"gpus.nodes.*", CONFIG_BYTES, "memory of one GPU in these nodes, such as 'gpu[01-04]: 40G'"},
    {0},
};

/* In GiB. A model made in two sizes has its usual one first; a spelling that states the size
 * (a100_40, V100-SXM2-32GB) or the configuration picks the other. */
static const struct built_in {
    const char *name;
    int64_t gib, other_gib;
} models[] = {
    {"b200", 180, 0},    {"gb200", 186, 0},    {"h200", 141, 0},    {"gh200", 95, 144},
    {"h100_nvl", 94, 0}, {"h100", 80, 94},     {"h800", 80, 0},     {"a100", 80, 40},
    {"a800", 80, 40},    {"a40", 48, 0},       {"a30", 24, 0},      {"a16", 16, 0},
    {"a10g", 24, 0},     {"a10", 24, 0},       {"a2", 16, 0},       {"l40s", 48, 0},
    {"l40", 48, 0},      {"l4", 23, 0},        {"v100s", 32, 0},    {"v100", 16, 32},
    {"t4", 16, 0},       {"p100", 16, 12},     {"p40", 24, 0},      {"m40", 23, 12},
    {"k80", 12, 0},      {"k40", 12, 0},       {"a6000", 48, 0},    {"a5000", 24, 0},
    {"a4500", 20, 0},    {"a4000", 16, 0},     {"pro_6000", 96, 0}, {"6000_ada", 48, 0},
    {"rtx_8000", 48, 0}, {"rtx_6000", 24, 0},  {"5090", 32, 0},     {"4090", 24, 0},
    {"3090", 24, 0},     {"2080_ti", 11, 0},   {"2080", 8, 0},      {"1080_ti", 11, 0},
    {"1080", 8, 0},      {"titan_rtx", 24, 0}, {"titan_xp", 12, 0}, {"titan_x", 12, 0},
    {"titan_v", 12, 0},  {"mi355x", 288, 0},   {"mi325x", 256, 0},  {"mi300x", 192, 0},
    {"mi300a", 128, 0},  {"mi250x", 64, 0},    {"mi250", 64, 0},    {"mi210", 64, 0},
    {"mi100", 32, 0},
};

/* Where NAME ends if it stands at AT, ignoring case and what separates its words; else NULL. */
static const char *match_at(const char *at, const char *name)
{
    for (; *name; name++) {
        if (*name == '_')
            at += strspn(at, " _-");
        else if (tolower((unsigned char)*at++) != *name)
            return NULL;
    }
    return isalnum((unsigned char)*at) ? NULL : at;
}

static bool starts_word(const char *type, const char *at)
{
    return at == type || !isalnum((unsigned char)at[-1]) ||
           (at - type >= 3 && strncasecmp(at - 2, "tx", 2) == 0); /* rtx2080, gtx1080 */
}

static const struct built_in *find_model(const char *type, const char **rest)
{
    for (size_t i = 0; type && i < ARRAY_LEN(models); i++) {
        for (const char *at = type; *at; at++) {
            if (starts_word(type, at) && (*rest = match_at(at, models[i].name)))
                return &models[i];
        }
    }
    return NULL;
}

/* The last size that TEXT states in GiB: "40gb", "80G", or a bare one of MODEL's sizes. */
static int64_t stated_gib(const char *text, const struct built_in *model)
{
    int64_t stated = UNKNOWN, number;

    while (*text) {
        if (digits_scan(&text, &number) < 0)
            text++;
        else if (number > 0 && number < 1024 &&
                 (tolower((unsigned char)*text) == 'g' ||
                  (model && (number == model->gib || number == model->other_gib))))
            stated = number;
    }
    return stated;
}

const char *gpu_model_name(const char *type)
{
    const char *rest;
    const struct built_in *model = find_model(type, &rest);

    return model ? model->name : NULL;
}

static int64_t override_for(const struct gpu_catalogue *catalogue, const char *name)
{
    VECTOR_EACH (model, catalogue->models) {
        if (name && strcasecmp(model->name, name) == 0)
            return model->mem_bytes;
    }
    return UNKNOWN;
}

int64_t gpu_catalogue_mem_bytes(const struct gpu_catalogue *catalogue, const char *type,
                                const char *node)
{
    const struct gpu_model *in_node = node ? map_get(&catalogue->by_node, node) : NULL;
    int64_t configured = override_for(catalogue, type);
    const struct built_in *model;
    const char *rest;

    if (gpu_type_is_mig(type))
        return known_or(configured, known_product(stated_gib(type, NULL), GIB));
    if (in_node)
        return in_node->mem_bytes;
    model = find_model(type, &rest);
    if (known(configured) || !model)
        return configured;
    if (known(stated_gib(rest, model)))
        return stated_gib(rest, model) * GIB;
    return known_or(override_for(catalogue, model->name), model->gib * GIB);
}

int gpu_catalogue_load(struct arena *arena, const struct config *config,
                       struct gpu_catalogue *catalogue, struct error *err)
{
    json_t *by_model = config_get(config, "gpus.models");
    json_t *by_nodes = config_get(config, "gpus.nodes");
    const char *key;
    json_t *size;

    *catalogue = (struct gpu_catalogue){0};
    json_object_foreach (by_model, key, size)
        *VECTOR_PUSH(arena, catalogue->models) = (struct gpu_model){key, json_integer_value(size)};
    json_object_foreach (by_nodes, key, size) {
        text_list names = {0};

        if (hostlist_expand(arena, key, &names, err) < 0)
            return error_prefix(err, "%s: gpus.nodes", config->path);
        if (catalogue->nodes.count + names.count > HOSTLIST_MOST_NAMES)
            return error_set(err, "%s: gpus.nodes names more than the limit of %d nodes",
                             config->path, HOSTLIST_MOST_NAMES);
        VECTOR_EACH (name, names)
            *VECTOR_PUSH(arena, catalogue->nodes) =
                (struct gpu_model){*name, json_integer_value(size)};
    }
    VECTOR_EACH (entry, catalogue->nodes)
        *map_place(arena, &catalogue->by_node, entry->name) = entry;
    return 0;
}

/* Sites tag nodes "vram80", often along with every smaller size. */
static int64_t feature_bytes(struct arena *arena, const struct node *node)
{
    text_list features = text_split(arena, node->features ? node->features : "", ',');
    int64_t most = UNKNOWN, gib;

    VECTOR_EACH (feature, features) {
        const char *size = text_after(*feature, "vram");

        if (size && digits_scan(&size, &gib) == 0 && known_product(gib, GIB) > most)
            most = gib * GIB;
    }
    return most;
}

int64_t gpu_catalogue_mem_on_node(struct arena *arena, const struct gpu_catalogue *catalogue,
                                  const struct node *node, const char *type)
{
    int64_t listed = gpu_catalogue_mem_bytes(catalogue, type, node->name);
    bool configured = map_get(&catalogue->by_node, node->name) ||
                      listed != gpu_catalogue_mem_bytes(&(struct gpu_catalogue){0}, type, NULL);

    if (configured || node->gpu_types.count > 1 || gpu_type_is_mig(type))
        return listed;
    return known_or(node->gpu_mem_bytes, known_or(feature_bytes(arena, node), listed));
}

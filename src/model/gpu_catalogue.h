/* How much memory a GPU has, by the name of its model or by the node that it sits in. */
#pragma once

#include "base/config.h"
#include "base/map.h"
#include "model/node.h"

struct gpu_model {
    const char *name;
    int64_t mem_bytes;
};

/* The configuration's overrides, in front of the built-in models. All zeros overrides nothing. */
struct gpu_catalogue {
    VECTOR(struct gpu_model) models;
    VECTOR(struct gpu_model) nodes; /* one entry for each node named */
    struct map by_node;             /* to an entry of nodes */
};

extern const struct config_key gpu_config_keys[];

int gpu_catalogue_load(struct arena *arena, const struct config *config,
                       struct gpu_catalogue *catalogue, struct error *err);
/* One GPU's memory, or UNKNOWN. TYPE may be any spelling; it and NODE may be NULL. */
int64_t gpu_catalogue_mem_bytes(const struct gpu_catalogue *catalogue, const char *type,
                                const char *node);
/* The same on a live node. The configuration knows best, then the node, then the model's usual
 * size. */
int64_t gpu_catalogue_mem_on_node(struct arena *arena, const struct gpu_catalogue *catalogue,
                                  const struct node *node, const char *type);
/* The built-in name of a spelling ("NVIDIA A100-SXM4-80GB" gives "a100"), or NULL. */
const char *gpu_model_name(const char *type);

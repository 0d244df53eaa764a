/* What the nodes are made of, over time: as live ingests saw them, and as configured. */
#pragma once

#include "model/run.h"
#include "model/snapshot.h"
#include "store/store_writer.h"

typedef VECTOR(struct node_shape *) shape_list;

/* All zeros but the arena is empty. */
struct shapes {
    struct arena *arena;
    shape_list all;
    struct map by_node; /* to a shape_list, oldest first */
};

extern const struct config_key shapes_config_keys[];

int shapes_add_stored(struct shapes *shapes, struct database *database, const struct store *store,
                      struct error *err);
/* A node that is as it was last seen only gets a later last_seen. CLUSTER may be NULL. */
void shapes_add_snapshot(struct shapes *shapes, const struct snapshot *snapshot,
                         const char *cluster, int64_t now);
/* Overrides what is there, and adds the other nodes without dates. */
int shapes_add_configured(struct shapes *shapes, const struct config *config, struct error *err);
int shapes_store(const struct shapes *shapes, struct store_writer *writer, struct error *err);

/* Names the run's GPUs of unknown type, if its nodes leave only one choice. TRACKED is NULL, or a
 * comma list of the types that the source would have named. On nodes without GPUs, a run whose
 * GPUs are not recorded has none. */
void shapes_name_gpus(const struct shapes *shapes, struct arena *arena, const char *tracked,
                      struct run *run);

/* The nodes, from sinfo -N. */
#pragma once

#include "model/snapshot.h"

const char *sinfo_format(struct arena *arena);
/* Cuts TEXT up, and the nodes point into it. A cluster without nodes is an error. */
int sinfo_read(struct arena *arena, char *text, size_t length, struct snapshot *snapshot,
               struct error *err);
/* Sets a node's GPUs and shards from its Gres and GresUsed; USED is NULL if that was not given. */
int sinfo_set_gres(struct arena *arena, struct node *node, const char *all, const char *used);
/* Once its GPUs are set. Where GPUS_WITH_SHARDS is UNKNOWN, the shards are taken as packed. */
void sinfo_set_shards_held(struct node *node, int64_t shards, int64_t gpus_with_shards);

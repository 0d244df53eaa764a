/* What the cluster has, as far as the rules need it. hardware.sql says how that is known. */
#pragma once

#include "query/history.h"

/* The node that jobs of one partition and type of GPU can get. Unknown figures are NAN. */
struct node_kind {
    const char *cluster, *partition, *gpu_type;
    double gpu_gib;
    double node_cpus, node_mem_gib, node_gpus;
    double cores_per_gpu, mem_gib_per_gpu; /* only where nodes were recorded */
};

/* From the smallest GPU to the largest. */
typedef VECTOR(const struct node_kind *) node_kinds;

/* The history must show everybody's runs. */
int hardware_read(struct arena *arena, struct history *history, node_kinds *kinds,
                  struct error *err);
/* Never NULL: a kind that is not there has only unknown figures. */
const struct node_kind *hardware_kind(const node_kinds *kinds, const char *cluster,
                                      const char *partition, const char *gpu_type);
/* The kind whose GPU is the smallest that has NEEDED_GIB; likewise never NULL. */
const struct node_kind *hardware_smallest_gpu(const node_kinds *kinds, const char *cluster,
                                              double needed_gib);

/* The GPUs of a set of nodes, by what can be done with them. */
#pragma once

#include "model/filter.h"

/* gpus = held + free + unavailable. Free ones that are not usable are stranded. */
struct capacity {
    const char *gpu_type; /* in a list by type */
    int64_t nodes;
    int64_t gpus;
    int64_t held;
    int64_t free;        /* not held, on a node in service */
    int64_t usable;      /* free, and a job could get them now */
    int64_t unavailable; /* not held, on a node out of service */
    int64_t mig_slices;  /* of gpus */
};

typedef VECTOR(struct capacity) capacity_list;

/* FILTER may be NULL; its GPU types narrow the GPUs that are counted. */
struct capacity capacity_total(struct arena *arena, const node_list *nodes,
                               const struct filter *filter);
/* Most GPUs first. */
capacity_list capacity_by_type(struct arena *arena, const node_list *nodes,
                               const struct filter *filter);

/* How many GPUs the cluster had, and which were down or reserved: from the nodes' shapes and the
 * scheduler's record of outages. */
#pragma once

#include "query/coverage.h"

enum gpu_state { GPUS_EXIST, GPUS_ARE_DOWN, GPUS_ARE_RESERVED, GPU_STATES };

/* GPUs of one type on one node. Those that are down or reserved have a span of GPUS_EXIST too, and
 * none are both. */
struct capacity_span {
    const char *cluster, *node, *gpu_type;
    enum gpu_state state;
    int64_t since, until;
    int64_t gpus;
};

struct capacity {
    VECTOR(struct capacity_span) spans; /* within the covered time */
    window_list known;                  /* the covered time for which the nodes are known */
    window_list outages_known;          /* the part of it for which their outages are */
    bool is_shared; /* the nodes also serve partitions that the filter leaves out */
};

/* For the nodes that pass the filters on cluster, partition and type. Needs history->coverage. */
int capacity_read(struct history *history, struct capacity *capacity, struct error *err);
/* Makes the spans the table capacity_spans, in which the state is is_down and is_reserved. */
int capacity_load(struct history *history, const struct capacity *capacity, struct error *err);

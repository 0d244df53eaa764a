/* The smallest changes to a waiting job that would let it start sooner. */
#pragma once

#include "placement/diagnosis.h"
#include "placement/queue_order.h"

/* It could run, its owner may ask for it, and no cap that we know of is in its way. */
struct alternative {
    struct job request;
    struct fit now;
    struct ahead ahead;
    int sacrifice; /* how much the change gives up, to rank by */
};

typedef VECTOR(struct alternative) alternative_list;

/* The best few, those with room now first. Two changes are joined only if no single one helps. */
alternative_list alternatives_find(struct diagnoser *diagnoser, struct queue_order *order,
                                   const struct diagnosis *diagnosis);

/* A workload on a site, with all that placement/ has to say of it worked out beforehand: which
 * nodes suit each order, and which caps it counts towards. Replays only read it, so several can
 * share one at a time. */
#pragma once

#include "placement/room.h"
#include "replay/site.h"
#include "replay/workload.h"

/* Alike nodes, which have the numbers from `first` on. */
struct kind {
    int32_t first, count;
};

enum { NOT_IN_POOL = ROOM_ANY_TYPE - 1 };

/* The nodes that suit some orders. */
struct pool {
    VECTOR(int32_t) kinds;
    int8_t *type_places; /* for each kind of the setup: see room_type_place(), or NOT_IN_POOL */
    int32_t nodes;
    uint64_t kind_bits; /* pools that share a kind share a bit */
};

/* What orders ask of which nodes. */
struct node_need {
    struct room share; /* without a type: the pool has that */
    int32_t nodes, pool;
};

/* The use that some jobs share under one cap. */
struct counter {
    int32_t cap;
    bool counts_nodes; /* each node once, however many of the jobs it has */
};

struct charge {
    int32_t counter;
    int64_t amount;
};

enum refusal { REFUSAL_NONE, REFUSAL_NO_NODES, REFUSAL_CAP };

struct setup_order {
    const struct charge *charges;
    int32_t charge_count;
    int32_t need;
    int32_t member; /* of an account, for fair share */
    enum refusal refusal;
};

/* At TIME a cap gets the value AMOUNT; or a node gets AMOUNT more reasons to take no job. */
struct turn {
    int64_t time;
    int32_t subject;
    bool is_of_cap;
    int64_t amount;
};

struct setup {
    const struct workload *workload;
    const struct site *site;
    VECTOR(const struct site_node *) nodes; /* by their numbers */
    int32_t *node_kinds;
    struct map node_numbers; /* by name, to a place in `nodes` */
    VECTOR(struct kind) kinds;
    VECTOR(struct pool) pools;
    VECTOR(struct node_need) needs;
    struct setup_order *orders;
    size_t order_count;
    VECTOR(int64_t) caps; /* their values before any turn */
    VECTOR(struct counter) counters;
    VECTOR(int32_t) member_accounts;
    int32_t accounts;
    VECTOR(struct turn) turns; /* in order */
};

/* Both must stay as they are for as long as it is used; the catalogue may grow. */
const struct setup *setup_create(struct arena *arena, const struct site *site,
                                 const struct workload *workload);

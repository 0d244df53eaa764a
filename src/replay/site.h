/* The cluster on which a replay runs: its nodes and caps, and when each was there. */
#pragma once

#include "model/limit.h"
#include "model/node.h"
#include "replay/curfews.h"

#define EVER_SINCE (INT64_MIN / 4)
#define FOR_EVER (INT64_MAX / 4)

struct stretch {
    int64_t from, until; /* the latter is not included */
};

#define ALWAYS ((struct stretch){EVER_SINCE, FOR_EVER})

struct site_node {
    struct node node;    /* holds nothing. Without partitions, it is in all */
    const char *account; /* if set, it takes only jobs of that account and those below it */
    bool is_added;       /* by a change */
    struct stretch life;
    VECTOR(struct stretch) outages; /* in which it starts no job; those that run go on */
};

struct site_limit {
    struct limit limit; /* the holder may also be a user, whose cap replaces their others */
    struct stretch life;
    /* A recorded cap does not bind a job that is above it all by itself, as that job did run. A
     * changed one keeps it from running. */
    bool is_changed;
};

/* No job starts in it; and from `announced` on, none whose limit reaches past its end. */
struct closure {
    int64_t announced;
    struct stretch stretch;
};

typedef VECTOR(struct closure) closure_list;

struct site {
    VECTOR(struct site_node) nodes; /* jobs take the first with room, but alike nodes together */
    VECTOR(struct site_limit) limits;
    closure_list closures; /* in order, and apart */
    struct curfews curfews;
};

/* Adds a node like SHAPE that holds nothing and is always there. The address holds until the next.
 */
struct site_node *site_add_node(struct arena *arena, struct site *site, const struct node *shape);
/* One whose lists can be changed without changing SITE's. */
struct site site_copy(struct arena *arena, const struct site *site);
/* The same text for nodes that suit the same jobs. */
const char *site_node_kind(struct arena *arena, const struct site_node *of);

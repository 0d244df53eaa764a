/* The nodes during a replay: what each has free, who holds the rest, and until when at most. */
#pragma once

#include "replay/heap.h"
#include "replay/setup.h"

typedef VECTOR(int32_t) number_list;

/* Says whether to take a node that has room. */
typedef bool node_filter(void *context, int32_t node);

struct machines *machines_create(struct arena *arena, const struct setup *setup);
/* Gives a node MORE reasons to take no job, or fewer. It takes jobs while it has none. */
void machines_close(struct machines *machines, int32_t node, int32_t more);

/* Whether the node suits the need, is open and has room. */
bool machines_have_room(const struct machines *machines, const struct node_need *need,
                        int32_t node);
/* Adds the first such nodes that FILTER takes, if there is one, until NODES has enough. */
bool machines_find(struct machines *machines, const struct node_need *need, node_filter *filter,
                   void *context, number_list *nodes);
/* Goes up whenever a node of the pool gains room. */
uint64_t machines_gains(const struct machines *machines, const struct pool *pool);

/* Gives what was taken, until the next call. HOLDER is any number that tells jobs apart. */
const struct room *machines_allocate(struct machines *machines, const struct node_need *need,
                                     int32_t node, int32_t holder, int64_t latest_end);
void machines_release(struct machines *machines, int32_t node, int32_t holder);

/* The first time from NOW on at which enough nodes have room if every job runs to its limit, and
 * no node is used before its BUSY_UNTIL; or FOR_EVER. Of the nodes that have room by then, NODES
 * gets those that come free last, which leaves the others for use meanwhile. */
int64_t machines_opening(struct machines *machines, const struct node_need *need, int64_t now,
                         const int64_t *busy_until, number_list *nodes);

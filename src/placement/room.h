/* What a node has free and what a job takes of it. Whoever asks whether a job has room, or gives
 * it some, does so here. */
#pragma once

#include "placement/fit.h"

/* On a node with more types of GPU than this, the others count only in the total. */
enum { ROOM_GPU_TYPES = 8, ROOM_ANY_TYPE = -1 };

/* Small, as a replay keeps one for each node and each running job. */
struct room {
    int64_t mem_bytes;
    int32_t cpus, gpus;
    int16_t typed[ROOM_GPU_TYPES]; /* only on a node with several types: each, in its order */
};

/* What is free on the node. An amount that is unknown has no end. */
struct room room_free(const struct node *node);
/* What the job asks of each of its nodes, which must be like NODE. */
struct room room_share(const struct job *job, const struct node *node);
/* Where the node's room counts GPUs of TYPE, or ROOM_ANY_TYPE if only in its total. */
int room_type_place(const struct node *node, const char *type);
void room_ask_type(struct room *share, int place, int64_t gpus);

static inline bool room_holds(const struct room *room, const struct room *share)
{
    bool lacks_type = false;

    if (room->gpus < share->gpus || room->cpus < share->cpus || room->mem_bytes < share->mem_bytes)
        return false;
    for (int i = 0; i < ROOM_GPU_TYPES; i++)
        lacks_type |= room->typed[i] < share->typed[i];
    return !lacks_type;
}

/* MISFIT_NONE, or the first thing that the room lacks; *HAS is then what it has of that. */
enum misfit room_shortage(const struct room *room, const struct room *share, int64_t *has);
/* Takes a share that the room holds. GPUs that were asked for without a type get theirs. */
void room_allocate(struct room *room, struct room *share);

static inline void room_release(struct room *room, const struct room *share)
{
    room->mem_bytes += share->mem_bytes;
    room->cpus += share->cpus;
    room->gpus += share->gpus;
    for (int i = 0; i < ROOM_GPU_TYPES; i++)
        room->typed[i] = (int16_t)(room->typed[i] + share->typed[i]);
}

/* A job's amount for each of NODES, rounded up. Unknown gives 0. */
static inline int64_t room_per_node(int64_t amount, int64_t nodes)
{
    return amount > 0 ? (amount - 1) / nodes + 1 : 0;
}

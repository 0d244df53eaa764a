#include "placement/room.h"

#include "base/text.h"

#include <sys/param.h>

static int64_t unheld(int64_t total, int64_t held, int64_t endless)
{
    return known(total) && known(held) ? MIN(MAX(total - held, 0), endless) : endless;
}

static size_t typed_count(const struct node *node)
{
    return node->gpu_types.count > 1 ? MIN(node->gpu_types.count, ROOM_GPU_TYPES) : 0;
}

struct room room_free(const struct node *node)
{
    struct room room = {
        .mem_bytes = unheld(node->mem_bytes, node->mem_held_bytes, INT64_MAX),
        .cpus = (int32_t)unheld(node->cpus, node->cpus_held, INT32_MAX),
        .gpus = (int32_t)unheld(node_gpus_unheld(node), node->gpus_shared, INT32_MAX),
    };

    for (size_t i = 0; i < typed_count(node); i++) {
        const struct gpu_count *all = &node->gpu_types.items[i];
        int64_t held = gpu_set_count(&node->gpu_types_held, all->type);

        room.typed[i] =
            (int16_t)unheld(all->count, room.gpus < INT32_MAX ? held : UNKNOWN, INT16_MAX);
    }
    return room;
}

int room_type_place(const struct node *node, const char *type)
{
    for (size_t i = 0; type && i < typed_count(node); i++) {
        if (text_equal(node->gpu_types.items[i].type, type))
            return (int)i;
    }
    return ROOM_ANY_TYPE;
}

void room_ask_type(struct room *share, int place, int64_t gpus)
{
    if (place != ROOM_ANY_TYPE)
        share->typed[place] = (int16_t)MIN(gpus, INT16_MAX);
}

struct room room_share(const struct job *job, const struct node *node)
{
    int64_t nodes = MAX(job->nodes, 1);
    struct room share = {
        .mem_bytes = room_per_node(job->mem_bytes, nodes),
        .cpus = (int32_t)MIN(room_per_node(job->cpus, nodes), INT32_MAX),
        .gpus = (int32_t)MIN(room_per_node(job->gpus, nodes), INT32_MAX),
    };

    VECTOR_EACH (entry, job->gpu_types)
        room_ask_type(&share, room_type_place(node, entry->type),
                      room_per_node(entry->count, nodes));
    return share;
}

static enum misfit short_of(enum misfit misfit, int64_t amount, int64_t *has)
{
    *has = amount;
    return misfit;
}

enum misfit room_shortage(const struct room *room, const struct room *share, int64_t *has)
{
    if (room_holds(room, share))
        return MISFIT_NONE;
    for (int i = 0; i < ROOM_GPU_TYPES; i++) {
        if (room->typed[i] < share->typed[i])
            return short_of(MISFIT_FREE_GPUS, room->typed[i], has);
    }
    if (room->gpus < share->gpus)
        return short_of(MISFIT_FREE_GPUS, room->gpus, has);
    if (room->cpus < share->cpus)
        return short_of(MISFIT_FREE_CPUS, room->cpus, has);
    return short_of(MISFIT_FREE_MEMORY, room->mem_bytes, has);
}

void room_allocate(struct room *room, struct room *share)
{
    int32_t untyped = share->gpus;

    room->mem_bytes -= share->mem_bytes;
    room->cpus -= share->cpus;
    room->gpus -= share->gpus;
    for (int i = 0; i < ROOM_GPU_TYPES; i++)
        untyped -= share->typed[i];
    for (int i = 0; i < ROOM_GPU_TYPES; i++) {
        int32_t more = MAX(MIN(untyped, room->typed[i] - share->typed[i]), 0);

        untyped -= more;
        share->typed[i] = (int16_t)(share->typed[i] + more);
        room->typed[i] = (int16_t)(room->typed[i] - share->typed[i]);
    }
}

#include "commands/reports/waittime_causes.h"

#include "base/text.h"

#include <sys/param.h>

/* From this share on, the rest of a pool is mostly scattered, or short of CPUs or memory. */
#define FULL_SHARE 0.85

struct room {
    double held, size;
};

/* For each slice. Where the nodes are not known, the pool is at least as large as the most that was
 * ever held of it. */
static struct room *room_of(struct arena *arena, const struct wait_tally *tally,
                            const struct wait_pool *pool, const struct capacity *capacity)
{
    struct room *room = ARENA_ARRAY(arena, struct room, WAIT_SLICES + 2);
    double held = 0, open = 0, most_held = 0;

    VECTOR_EACH (span, capacity->spans) {
        double gpus = (double)(span->state == GPUS_EXIST ? span->gpus : -span->gpus);

        if (!text_equal(span->gpu_type, pool->name))
            continue;
        room[MIN(wait_slice_from(tally, span->since), WAIT_SLICES + 1)].size += gpus;
        room[MIN(wait_slice_from(tally, span->until), WAIT_SLICES + 1)].size -= gpus;
    }
    for (size_t slice = 0; slice <= WAIT_SLICES; slice++) {
        held += pool->held[slice];
        open += room[slice].size;
        room[slice] = (struct room){held, open};
        most_held = MAX(most_held, held);
    }
    for (size_t slice = 0; slice <= WAIT_SLICES; slice++)
        room[slice].size = room[slice].size > 0 ? room[slice].size : most_held;
    return room;
}

/* A hash table of end_key(), with 0 in a free slot. */
struct end_set {
    uint64_t *slots;
    size_t count;
};

static uint64_t *slot_of(const struct end_set *ends, uint64_t key)
{
    size_t i = (size_t)((key >> 32) * ends->count >> 32);

    while (ends->slots[i] && ends->slots[i] != key)
        i = i + 1 < ends->count ? i + 1 : 0;
    return &ends->slots[i];
}

/* A QoS that most jobs have ends one at any time, which shows nothing. */
static bool is_own_qos(const struct qos_ends *qos)
{
    return qos->owner_count <= MOST_OWNERS_OF_OWN_QOS;
}

static struct end_set gather_ends(struct arena *arena, const struct wait_tally *tally)
{
    struct end_set ends = {.count = tally->ends.count};

    VECTOR_EACH (qos, tally->qos)
        ends.count += is_own_qos(*qos) ? (*qos)->end_cycles.count : 0;
    ends.count += ends.count / 2 + 1;
    ends.slots = ARENA_ARRAY(arena, uint64_t, ends.count);
    VECTOR_EACH (key, tally->ends)
        *slot_of(&ends, *key) = *key;
    VECTOR_EACH (qos, tally->qos) {
        for (size_t i = 0; is_own_qos(*qos) && i < (*qos)->end_cycles.count; i++) {
            uint64_t key = end_key(~(*qos)->hash, (*qos)->end_cycles.items[i]);

            *slot_of(&ends, key) = key;
        }
    }
    return ends;
}

static bool one_just_ended(const struct end_set *ends, int64_t hash, int64_t time)
{
    int64_t cycle = time / SCHEDULER_CYCLE_S;

    return *slot_of(ends, end_key(hash, cycle)) || *slot_of(ends, end_key(hash, cycle - 1));
}

struct wait_causes *wait_causes_find(struct arena *arena, const struct wait_tally *tally,
                                     const struct capacity *capacity)
{
    struct wait_causes *by_group = ARENA_ARRAY(arena, struct wait_causes, tally->groups.count);
    struct room **by_pool = ARENA_ARRAY(arena, struct room *, tally->pools.count);
    struct end_set ends = gather_ends(arena, tally);

    for (size_t i = 0; i < tally->groups.count; i++)
        by_group[i].held_s = NAN;
    for (size_t i = 0; i < tally->pools.count; i++)
        by_pool[i] = room_of(arena, tally, tally->pools.items[i], capacity);
    VECTOR_EACH (wait, tally->waits) {
        struct wait_causes *causes = &by_group[wait->group->place];
        int64_t queued_s = known_or(wait->eligible_s, wait->wait_s);
        int64_t slice = (wait->start_time - queued_s / 2 - tally->span.since) / tally->slice_s;
        struct room room = by_pool[wait->pool->place][MIN(MAX(slice, 0), WAIT_SLICES)];

        if (!wait->wait_s)
            continue;
        causes->waited_s += wait->wait_s;
        real_add(&causes->held_s, (double)wait->wait_s - real_of(wait->eligible_s));
        if (!(room.size > 0)) /* nothing is known of the pool */
            continue;
        if (room.size - room.held < real_of(wait->amount) || room.held >= FULL_SHARE * room.size)
            causes->no_room_s += queued_s;
        else if (queued_s > SCHEDULER_CYCLE_S &&
                 (one_just_ended(&ends, wait->owner, wait->start_time) ||
                  (is_own_qos(wait->qos) &&
                   one_just_ended(&ends, ~wait->qos->hash, wait->start_time))))
            causes->at_cap_s += queued_s;
    }
    return by_group;
}

#include "web/snapshot_cache.h"

#include "base/clock.h"
#include "web/monitor.h"

#include <math.h>
#include <stdatomic.h>

/* Viewers wait this long into a reading: longer if there is nothing at all to show them. */
enum { PATIENCE_S = 2, FIRST_PATIENCE_S = 20, STALE_INTERVALS = 2 };

struct reading {
    struct arena *arena;
    const struct snapshot *snapshot;
    double time_s;
    int64_t number;
    atomic_int holders;
};

struct snapshot_cache {
    struct monitor monitor;
    pthread_t thread;
    double interval_s;
    snapshot_reader *read;
    void *context;

    bool busy, stopping;
    double begun_s, ended_s; /* of the last attempt */
    uint64_t serial;
    struct reading *latest, *previous;
    struct error failure; /* of the last attempt; empty if it went well */
};

static void let_go(void *resource)
{
    struct reading *reading = resource;

    if (reading && atomic_fetch_sub(&reading->holders, 1) == 1)
        arena_destroy(reading->arena);
}

static struct reading *take_reading(const struct snapshot_cache *snapshots, struct error *err)
{
    struct arena *arena = arena_create();
    struct reading *reading = ARENA_NEW(arena, struct reading);

    if (snapshots->read(snapshots->context, arena, &reading->snapshot, err) < 0) {
        arena_destroy(arena);
        return NULL;
    }
    *err = (struct error){0};
    reading->arena = arena;
    reading->time_s = clock_elapsed_s();
    atomic_init(&reading->holders, 1);
    return reading;
}

static void *keep_watch(void *context)
{
    struct snapshot_cache *snapshots = context;

    monitor_enter(&snapshots->monitor);
    while (!snapshots->stopping) {
        struct error failure = {0};
        struct reading *fresh;

        if (!snapshots->busy) {
            monitor_wait(&snapshots->monitor, INFINITY);
            continue;
        }
        monitor_leave(&snapshots->monitor);
        fresh = take_reading(snapshots, &failure);
        monitor_enter(&snapshots->monitor);
        if (fresh) {
            fresh->number = (int64_t)snapshots->serial + 1;
            let_go(snapshots->previous);
            snapshots->previous = snapshots->latest;
            snapshots->latest = fresh;
        }
        snapshots->failure = failure;
        snapshots->ended_s = clock_elapsed_s();
        snapshots->serial++;
        snapshots->busy = false;
        monitor_announce(&snapshots->monitor);
    }
    snapshots->busy = false;
    monitor_leave(&snapshots->monitor);
    return NULL;
}

static void stop(void *resource)
{
    struct snapshot_cache *snapshots = resource;

    monitor_enter(&snapshots->monitor);
    snapshots->stopping = true;
    monitor_announce(&snapshots->monitor);
    monitor_leave(&snapshots->monitor);
    pthread_join(snapshots->thread, NULL);
    let_go(snapshots->previous);
    let_go(snapshots->latest);
}

struct snapshot_cache *snapshot_cache_start(struct arena *arena, double interval_s,
                                            snapshot_reader *read, void *context)
{
    struct snapshot_cache *snapshots = ARENA_NEW(arena, struct snapshot_cache);

    *snapshots = (struct snapshot_cache){
        .interval_s = interval_s,
        .read = read,
        .context = context,
        .busy = true,
        .begun_s = clock_elapsed_s(),
    };
    monitor_init(arena, &snapshots->monitor);
    if (pthread_create(&snapshots->thread, NULL, keep_watch, snapshots) != 0)
        BUG("cannot start a thread");
    arena_defer(arena, stop, snapshots);
    return snapshots;
}

/* Whether viewers would rather wait for the reading under way than see what there is. */
static bool is_awaited(const struct snapshot_cache *snapshots)
{
    return snapshots->busy && !*snapshots->failure.text &&
           (!snapshots->latest || clock_elapsed_s() - snapshots->latest->time_s >
                                      STALE_INTERVALS * snapshots->interval_s);
}

static void hold(struct reading *reading, struct arena *arena, struct cached_snapshot *cached)
{
    atomic_fetch_add(&reading->holders, 1);
    arena_defer(arena, let_go, reading);
    cached->snapshot = reading->snapshot;
    cached->number = reading->number;
    cached->age_s = clock_elapsed_s() - reading->time_s;
}

struct cached_snapshot snapshot_cache_get(struct snapshot_cache *snapshots, struct arena *arena)
{
    struct cached_snapshot cached = {.age_s = NAN};

    monitor_enter(&snapshots->monitor);
    if (!snapshots->busy && clock_elapsed_s() - snapshots->ended_s >= snapshots->interval_s) {
        snapshots->busy = true;
        snapshots->begun_s = clock_elapsed_s();
        monitor_announce(&snapshots->monitor);
    }
    while (is_awaited(snapshots) &&
           monitor_wait(&snapshots->monitor,
                        snapshots->begun_s + (snapshots->latest ? PATIENCE_S : FIRST_PATIENCE_S)))
        continue;
    if (*snapshots->failure.text)
        cached.trouble = arena_strdup(arena, snapshots->failure.text);
    else if (is_awaited(snapshots))
        cached.trouble = "the scheduler is slow to answer";
    if (snapshots->latest)
        hold(snapshots->latest, arena, &cached);
    cached.serial = snapshots->serial;
    monitor_leave(&snapshots->monitor);
    return cached;
}

struct cached_snapshot snapshot_cache_find(struct snapshot_cache *snapshots, int64_t number,
                                           struct arena *arena)
{
    struct cached_snapshot cached = {0};

    monitor_enter(&snapshots->monitor);
    if (snapshots->latest && snapshots->latest->number == number)
        hold(snapshots->latest, arena, &cached);
    else if (snapshots->previous && snapshots->previous->number == number)
        hold(snapshots->previous, arena, &cached);
    cached.serial = snapshots->serial;
    monitor_leave(&snapshots->monitor);
    return cached.snapshot ? cached : snapshot_cache_get(snapshots, arena);
}

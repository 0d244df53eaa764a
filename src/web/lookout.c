#include "web/lookout.h"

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
    atomic_int holders;
};

struct lookout {
    struct monitor monitor;
    pthread_t thread;
    double interval_s;
    lookout_reader *read;
    void *context;

    bool busy, stopping;
    double begun_s, ended_s; /* of the last attempt */
    uint64_t serial;
    struct reading *latest;
    struct error failure; /* of the last attempt; empty if it went well */
};

static void let_go(void *resource)
{
    struct reading *reading = resource;

    if (reading && atomic_fetch_sub(&reading->holders, 1) == 1)
        arena_destroy(reading->arena);
}

static struct reading *take_reading(const struct lookout *lookout, struct error *err)
{
    struct arena *arena = arena_create();
    struct reading *reading = ARENA_NEW(arena, struct reading);

    if (lookout->read(lookout->context, arena, &reading->snapshot, err) < 0) {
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
    struct lookout *lookout = context;

    monitor_enter(&lookout->monitor);
    while (!lookout->stopping) {
        struct error failure = {0};
        struct reading *fresh;

        if (!lookout->busy) {
            monitor_wait(&lookout->monitor, INFINITY);
            continue;
        }
        monitor_leave(&lookout->monitor);
        fresh = take_reading(lookout, &failure);
        monitor_enter(&lookout->monitor);
        if (fresh) {
            let_go(lookout->latest);
            lookout->latest = fresh;
        }
        lookout->failure = failure;
        lookout->ended_s = clock_elapsed_s();
        lookout->serial++;
        lookout->busy = false;
        monitor_announce(&lookout->monitor);
    }
    lookout->busy = false;
    monitor_leave(&lookout->monitor);
    return NULL;
}

static void stop(void *resource)
{
    struct lookout *lookout = resource;

    monitor_enter(&lookout->monitor);
    lookout->stopping = true;
    monitor_announce(&lookout->monitor);
    monitor_leave(&lookout->monitor);
    pthread_join(lookout->thread, NULL);
    let_go(lookout->latest);
}

struct lookout *lookout_start(struct arena *arena, double interval_s, lookout_reader *read,
                              void *context)
{
    struct lookout *lookout = ARENA_NEW(arena, struct lookout);

    *lookout = (struct lookout){
        .interval_s = interval_s,
        .read = read,
        .context = context,
        .busy = true,
        .begun_s = clock_elapsed_s(),
    };
    monitor_init(arena, &lookout->monitor);
    if (pthread_create(&lookout->thread, NULL, keep_watch, lookout) != 0)
        BUG("cannot start a thread");
    arena_defer(arena, stop, lookout);
    return lookout;
}

/* Whether viewers would rather wait for the reading under way than see what there is. */
static bool is_awaited(const struct lookout *lookout)
{
    return lookout->busy && !*lookout->failure.text &&
           (!lookout->latest ||
            clock_elapsed_s() - lookout->latest->time_s > STALE_INTERVALS * lookout->interval_s);
}

struct sighting lookout_see(struct lookout *lookout, struct arena *arena)
{
    struct sighting sighting = {.age_s = NAN};

    monitor_enter(&lookout->monitor);
    if (!lookout->busy && clock_elapsed_s() - lookout->ended_s >= lookout->interval_s) {
        lookout->busy = true;
        lookout->begun_s = clock_elapsed_s();
        monitor_announce(&lookout->monitor);
    }
    while (is_awaited(lookout) &&
           monitor_wait(&lookout->monitor,
                        lookout->begun_s + (lookout->latest ? PATIENCE_S : FIRST_PATIENCE_S)))
        continue;
    if (*lookout->failure.text)
        sighting.trouble = arena_strdup(arena, lookout->failure.text);
    else if (is_awaited(lookout))
        sighting.trouble = "the scheduler is slow to answer";
    if (lookout->latest) {
        atomic_fetch_add(&lookout->latest->holders, 1);
        arena_defer(arena, let_go, lookout->latest);
        sighting.snapshot = lookout->latest->snapshot;
        sighting.age_s = clock_elapsed_s() - lookout->latest->time_s;
    }
    sighting.serial = lookout->serial;
    monitor_leave(&lookout->monitor);
    return sighting;
}

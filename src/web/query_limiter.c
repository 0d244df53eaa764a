#include "web/query_limiter.h"

#include "base/clock.h"
#include "base/outside_call.h"
#include "base/text.h"
#include "web/monitor.h"

#include <sys/queue.h>

struct watch {
    struct query_slot *slot;
    struct database *database;
    LIST_ENTRY(watch) link;
};

struct query_slot {
    struct call_keeper keeper; /* first, so that its functions find the rest */
    struct query_limiter *limiter;
    const char *user;
    double deadline_s;
    bool has_place;
    const char *callee; /* of the outside call that it is in, or NULL */
    LIST_ENTRY(query_slot) link;
};

struct query_limiter {
    struct monitor monitor;
    size_t places, taken, askers;
    bool closed;
    LIST_HEAD(, query_slot) slots;
    LIST_HEAD(, watch) watches;
};

struct query_limiter *limiter_create(struct arena *arena, size_t places)
{
    struct query_limiter *limiter = ARENA_NEW(arena, struct query_limiter);

    limiter->places = places;
    monitor_init(arena, &limiter->monitor);
    return limiter;
}

static bool has_room(const struct query_limiter *limiter, const char *user)
{
    size_t theirs = 0;

    for (struct query_slot *slot = LIST_FIRST(&limiter->slots); slot; slot = LIST_NEXT(slot, link))
        theirs += user && slot->has_place && text_equal(slot->user, user);
    return !limiter->closed && limiter->taken < limiter->places &&
           theirs < (limiter->places + 1) / 2;
}

/* These two are called from inside the monitor. */
static bool take_place(struct query_slot *slot)
{
    struct query_limiter *limiter = slot->limiter;

    while (!limiter->closed && !has_room(limiter, slot->user) &&
           monitor_wait(&limiter->monitor, slot->deadline_s))
        continue;
    slot->has_place = has_room(limiter, slot->user);
    limiter->taken += slot->has_place;
    return slot->has_place;
}

static void give_place_up(struct query_slot *slot)
{
    slot->limiter->taken -= slot->has_place;
    slot->has_place = false;
    monitor_announce(&slot->limiter->monitor);
}

/* As many may call one program at once as there are places. */
static bool may_call(const struct query_limiter *limiter, const char *callee)
{
    size_t calls = 0;

    for (struct query_slot *slot = LIST_FIRST(&limiter->slots); slot; slot = LIST_NEXT(slot, link))
        calls += text_equal(slot->callee, callee);
    return !limiter->closed && calls < limiter->places;
}

static double begin_call(struct call_keeper *keeper, const char *callee)
{
    struct query_slot *slot = (struct query_slot *)keeper;
    struct query_limiter *limiter = slot->limiter;

    monitor_enter(&limiter->monitor);
    give_place_up(slot);
    while (!limiter->closed && !may_call(limiter, callee) &&
           monitor_wait(&limiter->monitor, slot->deadline_s))
        continue;
    slot->callee = may_call(limiter, callee) ? callee : NULL;
    monitor_leave(&limiter->monitor);
    return slot->callee ? slot->deadline_s - clock_elapsed_s() : 0;
}

/* If it gets no place again it is late, and its queries are interrupted. */
static void end_call(struct call_keeper *keeper)
{
    struct query_slot *slot = (struct query_slot *)keeper;

    monitor_enter(&slot->limiter->monitor);
    slot->callee = NULL;
    monitor_announce(&slot->limiter->monitor);
    take_place(slot);
    monitor_leave(&slot->limiter->monitor);
}

static void leave(void *resource)
{
    struct query_slot *slot = resource;

    outside_calls_keep(NULL);
    monitor_enter(&slot->limiter->monitor);
    LIST_REMOVE(slot, link);
    slot->limiter->askers--;
    give_place_up(slot);
    monitor_leave(&slot->limiter->monitor);
}

struct query_slot *limiter_acquire(struct query_limiter *limiter, struct arena *arena,
                                   const char *user, double deadline_s)
{
    struct query_slot *slot = ARENA_NEW(arena, struct query_slot);

    *slot = (struct query_slot){{begin_call, end_call}, limiter, user, deadline_s};
    monitor_enter(&limiter->monitor);
    if (take_place(slot)) {
        LIST_INSERT_HEAD(&limiter->slots, slot, link);
        limiter->askers++;
        arena_defer(arena, leave, slot);
        outside_calls_keep(&slot->keeper);
    }
    monitor_leave(&limiter->monitor);
    return slot->has_place ? slot : NULL;
}

static void unwatch(void *resource)
{
    struct watch *watch = resource;

    monitor_enter(&watch->slot->limiter->monitor);
    LIST_REMOVE(watch, link);
    monitor_leave(&watch->slot->limiter->monitor);
}

void limiter_watch(struct query_slot *slot, struct database *database)
{
    struct watch *watch = ARENA_NEW(database->arena, struct watch);

    *watch = (struct watch){slot, database};
    monitor_enter(&slot->limiter->monitor);
    LIST_INSERT_HEAD(&slot->limiter->watches, watch, link);
    monitor_leave(&slot->limiter->monitor);
    arena_defer(database->arena, unwatch, watch);
}

size_t limiter_interrupt_late(struct query_limiter *limiter)
{
    size_t askers;

    monitor_enter(&limiter->monitor);
    for (struct watch *watch = LIST_FIRST(&limiter->watches); watch;
         watch = LIST_NEXT(watch, link)) {
        if (limiter->closed || clock_elapsed_s() >= watch->slot->deadline_s)
            duckdb.interrupt(watch->database->connection);
    }
    askers = limiter->askers;
    monitor_leave(&limiter->monitor);
    return askers;
}

void limiter_close(struct query_limiter *limiter)
{
    monitor_enter(&limiter->monitor);
    limiter->closed = true;
    monitor_announce(&limiter->monitor);
    monitor_leave(&limiter->monitor);
}

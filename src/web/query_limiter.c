#include "web/query_limiter.h"

#include "base/clock.h"
#include "base/text.h"
#include "web/monitor.h"

#include <sys/queue.h>

struct watch {
    struct query_slot *slot;
    struct database *database;
    LIST_ENTRY(watch) link;
};

struct query_slot {
    struct query_limiter *limiter;
    const char *user;
    double deadline_s;
    LIST_ENTRY(query_slot) link;
};

struct query_limiter {
    struct monitor monitor;
    size_t places, taken;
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
        theirs += user && text_equal(slot->user, user);
    return !limiter->closed && limiter->taken < limiter->places &&
           theirs < (limiter->places + 1) / 2;
}

static void leave(void *resource)
{
    struct query_slot *slot = resource;

    monitor_enter(&slot->limiter->monitor);
    LIST_REMOVE(slot, link);
    slot->limiter->taken--;
    monitor_announce(&slot->limiter->monitor);
    monitor_leave(&slot->limiter->monitor);
}

struct query_slot *limiter_acquire(struct query_limiter *limiter, struct arena *arena,
                                   const char *user, double deadline_s)
{
    struct query_slot *slot = NULL;

    monitor_enter(&limiter->monitor);
    while (!limiter->closed && !has_room(limiter, user) &&
           monitor_wait(&limiter->monitor, deadline_s))
        continue;
    if (has_room(limiter, user)) {
        slot = ARENA_NEW(arena, struct query_slot);
        *slot = (struct query_slot){limiter, user, deadline_s};
        LIST_INSERT_HEAD(&limiter->slots, slot, link);
        limiter->taken++;
        arena_defer(arena, leave, slot);
    }
    monitor_leave(&limiter->monitor);
    return slot;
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
    size_t taken;

    monitor_enter(&limiter->monitor);
    for (struct watch *watch = LIST_FIRST(&limiter->watches); watch;
         watch = LIST_NEXT(watch, link)) {
        if (limiter->closed || clock_elapsed_s() >= watch->slot->deadline_s)
            duckdb_interrupt(watch->database->connection);
    }
    taken = limiter->taken;
    monitor_leave(&limiter->monitor);
    return taken;
}

void limiter_close(struct query_limiter *limiter)
{
    monitor_enter(&limiter->monitor);
    limiter->closed = true;
    monitor_announce(&limiter->monitor);
    monitor_leave(&limiter->monitor);
}

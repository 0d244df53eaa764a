#include "web/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "web/monitor.h"

#include <sys/queue.h>

struct watch {
    struct pass *pass;
    struct database *database;
    LIST_ENTRY(watch) link;
};

struct pass {
    struct gate *gate;
    const char *user;
    double deadline_s;
    LIST_ENTRY(pass) link;
};

struct gate {
    struct monitor monitor;
    size_t places, taken;
    bool closed;
    LIST_HEAD(, pass) passes;
    LIST_HEAD(, watch) watches;
};

struct gate *gate_create(struct arena *arena, size_t places)
{
    struct gate *gate = ARENA_NEW(arena, struct gate);

    gate->places = places;
    monitor_init(arena, &gate->monitor);
    return gate;
}

static bool has_room(const struct gate *gate, const char *user)
{
    size_t theirs = 0;

    for (struct pass *pass = LIST_FIRST(&gate->passes); pass; pass = LIST_NEXT(pass, link))
        theirs += user && text_equal(pass->user, user);
    return !gate->closed && gate->taken < gate->places && theirs < (gate->places + 1) / 2;
}

static void leave(void *resource)
{
    struct pass *pass = resource;

    monitor_enter(&pass->gate->monitor);
    LIST_REMOVE(pass, link);
    pass->gate->taken--;
    monitor_announce(&pass->gate->monitor);
    monitor_leave(&pass->gate->monitor);
}

struct pass *gate_enter(struct gate *gate, struct arena *arena, const char *user, double deadline_s)
{
    struct pass *pass = NULL;

    monitor_enter(&gate->monitor);
    while (!gate->closed && !has_room(gate, user) && monitor_wait(&gate->monitor, deadline_s))
        continue;
    if (has_room(gate, user)) {
        pass = ARENA_NEW(arena, struct pass);
        *pass = (struct pass){gate, user, deadline_s};
        LIST_INSERT_HEAD(&gate->passes, pass, link);
        gate->taken++;
        arena_defer(arena, leave, pass);
    }
    monitor_leave(&gate->monitor);
    return pass;
}

static void unwatch(void *resource)
{
    struct watch *watch = resource;

    monitor_enter(&watch->pass->gate->monitor);
    LIST_REMOVE(watch, link);
    monitor_leave(&watch->pass->gate->monitor);
}

void gate_watch(struct pass *pass, struct database *database)
{
    struct watch *watch = ARENA_NEW(database->arena, struct watch);

    *watch = (struct watch){pass, database};
    monitor_enter(&pass->gate->monitor);
    LIST_INSERT_HEAD(&pass->gate->watches, watch, link);
    monitor_leave(&pass->gate->monitor);
    arena_defer(database->arena, unwatch, watch);
}

size_t gate_patrol(struct gate *gate)
{
    size_t taken;

    monitor_enter(&gate->monitor);
    for (struct watch *watch = LIST_FIRST(&gate->watches); watch; watch = LIST_NEXT(watch, link)) {
        if (gate->closed || clock_elapsed_s() >= watch->pass->deadline_s)
            duckdb_interrupt(watch->database->connection);
    }
    taken = gate->taken;
    monitor_leave(&gate->monitor);
    return taken;
}

void gate_close(struct gate *gate)
{
    monitor_enter(&gate->monitor);
    gate->closed = true;
    monitor_announce(&gate->monitor);
    monitor_leave(&gate->monitor);
}

#include "web/connections.h"

#include "base/clock.h"
#include "web/monitor.h"

#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

enum { FIRST_HEADERS_S = 10, NEXT_HEADERS_S = 30 };

struct connection {
    struct connections *all;
    int fd;
    enum connection_phase phase;
    double since_s;
    bool is_ended;
    LIST_ENTRY(connection) link;
};

struct connections {
    struct monitor monitor;
    size_t most, open;
    LIST_HEAD(, connection) list;
};

struct connections *connections_create(struct arena *arena, size_t most)
{
    struct connections *all = ARENA_NEW(arena, struct connections);

    all->most = most;
    monitor_init(arena, &all->monitor);
    return all;
}

/* Its thread then finds the end of its input, and closes it. */
static void hang_up(struct connection *connection)
{
    shutdown(connection->fd, SHUT_RDWR);
    connection->is_ended = true;
    connection->all->open--;
}

/* A reply that is under way gets a start on those who have asked for nothing. */
static double waiting_since_s(const struct connection *connection)
{
    return connection->since_s + (connection->phase == CONNECTION_SENDING ? NEXT_HEADERS_S : 0);
}

static struct connection *longest_waited_for(const struct connections *all)
{
    struct connection *found = NULL;

    for (struct connection *each = LIST_FIRST(&all->list); each; each = LIST_NEXT(each, link)) {
        if (!each->is_ended && each->phase != CONNECTION_WORKING &&
            (!found || waiting_since_s(each) < waiting_since_s(found)))
            found = each;
    }
    return found;
}

struct connection *connections_add(struct connections *all, int fd)
{
    struct connection *added = memory_resize(NULL, sizeof(*added)), *spare;

    *added = (struct connection){all, fd, CONNECTION_NEW, clock_elapsed_s()};
    monitor_enter(&all->monitor);
    if (++all->open > all->most) {
        spare = longest_waited_for(all);
        hang_up(spare ? spare : added);
    }
    LIST_INSERT_HEAD(&all->list, added, link);
    monitor_leave(&all->monitor);
    return added;
}

void connection_enter(struct connection *connection, enum connection_phase phase)
{
    monitor_enter(&connection->all->monitor);
    connection->phase = phase;
    connection->since_s = clock_elapsed_s();
    monitor_leave(&connection->all->monitor);
}

void connection_remove(struct connection *connection)
{
    monitor_enter(&connection->all->monitor);
    connection->all->open -= !connection->is_ended;
    LIST_REMOVE(connection, link);
    monitor_leave(&connection->all->monitor);
    free(connection);
}

void connections_end_late(struct connections *all)
{
    monitor_enter(&all->monitor);
    for (struct connection *each = LIST_FIRST(&all->list); each; each = LIST_NEXT(each, link)) {
        double waited_s = clock_elapsed_s() - each->since_s;

        if (!each->is_ended && ((each->phase == CONNECTION_NEW && waited_s > FIRST_HEADERS_S) ||
                                (each->phase == CONNECTION_BETWEEN && waited_s > NEXT_HEADERS_S)))
            hang_up(each);
    }
    monitor_leave(&all->monitor);
}

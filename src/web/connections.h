/* The server's open connections, so that those who only keep one open cannot shut others out. */
#pragma once

#include "base/arena.h"

enum connection_phase {
    CONNECTION_NEW,     /* its first request has not come whole */
    CONNECTION_BETWEEN, /* nor has its next */
    CONNECTION_SENDING, /* the client has not taken all of the reply */
    CONNECTION_WORKING, /* we are working on its request */
};

struct connections;
struct connection;

struct connections *connections_create(struct arena *arena, size_t most);
/* Beyond the most, this hangs up on the one that has kept us waiting longest. */
struct connection *connections_add(struct connections *all, int fd);
void connection_enter(struct connection *connection, enum connection_phase phase);
/* Before its socket is closed. */
void connection_remove(struct connection *connection);
/* Hangs up on those whose headers are overdue. Call it often. */
void connections_end_late(struct connections *all);

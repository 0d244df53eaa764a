/* HTTP itself, by libmicrohttpd. Each connection has a thread, so a slow one delays no other. */
#pragma once

#include "web/exchange.h"
#include "web/listener.h"

struct transport {
    /* Fills in the reply. Called from many threads at once. */
    void (*handle)(void *context, struct exchange *exchange);
    void *context;
    unsigned most_connections;

    bool on_unix_socket;
    struct MHD_Daemon *daemon;
};

/* Takes the listener's socket over. */
int transport_start(struct transport *transport, struct listener *listener, struct error *err);
/* Returns when every call of handle() has. */
void transport_stop(struct transport *transport);

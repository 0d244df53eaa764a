/* HTTP itself, by libmicrohttpd. Each connection has a thread, so a slow one delays no other. */
#pragma once

#include "web/connections.h"
#include "web/http_call.h"
#include "web/listener.h"

struct http_daemon {
    /* Fills in the reply. Called from many threads at once. */
    void (*handle)(void *context, struct http_call *call);
    void *context;
    unsigned most_connections;
    struct connections *connections; /* made for that many */

    bool on_unix_socket;
    struct MHD_Daemon *daemon;
};

/* Takes the listener's socket over. */
int http_daemon_start(struct http_daemon *http, struct listener *listener, struct error *err);
/* Returns when every call of handle() has. */
void http_daemon_stop(struct http_daemon *http);

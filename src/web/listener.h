/* The socket that the server listens on. */
#pragma once

#include "base/error.h"

struct listener {
    int fd;           /* -1 once someone else has taken it over */
    const char *path; /* of a Unix socket; else NULL */
    const char *host; /* without brackets */
    int port;
    bool is_loopback;
};

/* ADDRESS is HOST:PORT, :PORT, PORT or unix:PATH; port 0 is any free one. NULL means loopback, on
 * the first free port from 8501. Only if it is SHARED may other users open a Unix socket. The
 * arena closes the socket and removes its file. */
int listener_open(struct arena *arena, const char *address, bool shared, struct listener **listener,
                  struct error *err);

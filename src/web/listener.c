#include "web/listener.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIRST_PORT = 8501, PORTS_TRIED = 100, LAST_PORT = 65535 };
#define LOOPBACK "127.0.0.1"

static void release(void *resource)
{
    struct listener *listener = resource;

    if (listener->fd >= 0)
        close(listener->fd);
    if (listener->path)
        unlink(listener->path);
}

/* Returns the socket, or -1 with errno set. */
static int bind_socket(const struct sockaddr *address, socklen_t length)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int on = 1, cause;

    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    if (bind(fd, address, length) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* Whether it is the socket of a server that was killed. */
static bool is_abandoned(const struct sockaddr_un *address)
{
    struct stat found;
    bool refused;
    int fd;

    if (lstat(address->sun_path, &found) < 0 || !S_ISSOCK(found.st_mode))
        return false;
    fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    refused = connect(fd, (const struct sockaddr *)address, sizeof(*address)) < 0 &&
              errno == ECONNREFUSED;
    close(fd);
    return refused;
}

static int open_unix(struct listener *listener, const char *path, bool shared, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    mode_t usual_mask;

    if (!*path || strlen(path) >= sizeof(address.sun_path))
        return error_usage(err, "--listen: a socket's path takes 1 to %zu bytes",
                           sizeof(address.sun_path) - 1);
    memcpy(address.sun_path, path, strlen(path) + 1);
    if (is_abandoned(&address))
        unlink(path);
    usual_mask = umask(shared ? 0111 : 0177);
    listener->fd = bind_socket((const struct sockaddr *)&address, sizeof(address));
    umask(usual_mask);
    if (listener->fd < 0)
        return error_system(err, "cannot listen on '%s'", path);
    listener->path = path;
    return 0;
}

static void describe(struct listener *listener)
{
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    struct sockaddr_storage address;
    socklen_t length = sizeof(address);
    int64_t number = 0;

    getsockname(listener->fd, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, length, host, sizeof(host), port, sizeof(port),
                NI_NUMERICHOST | NI_NUMERICSERV);
    integer_parse(port, &number);
    listener->port = (int)number;
    listener->is_loopback = text_starts(host, "127.") || text_equal(host, "::1");
}

/* Takes the first free port from FIRST to LAST. */
static int open_tcp(struct arena *arena, struct listener *listener, const char *host, int first,
                    int last, struct error *err)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int cause = EADDRINUSE;

    for (int port = first; listener->fd < 0 && cause == EADDRINUSE && port <= last; port++) {
        struct addrinfo *found;
        int rc = getaddrinfo(host, arena_printf(arena, "%d", port), &hints, &found);

        if (rc != 0)
            return error_set(err, "cannot listen on '%s': %s", host, gai_strerror(rc));
        listener->fd = bind_socket(found->ai_addr, found->ai_addrlen);
        cause = errno;
        freeaddrinfo(found);
    }
    if (listener->fd < 0)
        return error_set(err, "cannot listen on %s port %d: %s", host, first, strerror(cause));
    listener->host = host;
    describe(listener);
    return 0;
}

int listener_open(struct arena *arena, const char *address, bool shared, struct listener **listener,
                  struct error *err)
{
    const char *colon, *host = LOOPBACK;
    int64_t port;

    *listener = ARENA_NEW(arena, struct listener);
    (*listener)->fd = -1;
    arena_defer(arena, release, *listener);
    if (!address)
        return open_tcp(arena, *listener, host, FIRST_PORT, FIRST_PORT + PORTS_TRIED - 1, err);
    if (text_starts(address, "unix:"))
        return open_unix(*listener, text_after(address, "unix:"), shared, err);
    colon = strrchr(address, ':');
    if (integer_parse(colon ? colon + 1 : address, &port) < 0 || port < 0 || port > LAST_PORT)
        return error_usage(err, "--listen takes HOST:PORT or unix:PATH, not '%s'", address);
    if (colon && colon > address) {
        size_t bracket = address[0] == '[' && colon[-1] == ']';

        host = arena_strndup(arena, address + bracket, (size_t)(colon - address) - 2 * bracket);
    }
    return open_tcp(arena, *listener, host, (int)port, (int)port, err);
}

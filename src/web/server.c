#include "web/server.h"

#include "base/http.h"
#include "base/process.h"
#include "base/text.h"
#include "request/history_source.h"
#include "request/live_source.h"
#include "web/http_daemon.h"
#include "web/routes.h"
#include "web/server_state.h"

#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_REFRESH_S = 15,
    DEFAULT_QUERY_LIMIT_S = 30,
    DEFAULT_QUERIES = 6,
    DEFAULT_CONNECTIONS = 512,
    MOST_CONNECTIONS = 10000,
    LIVE_VIEWS_AT_ONCE = 8,
    REPLY_LIFETIME_S = 30,
    PATROL_NS = 100000000,
    PATROLS_PER_TRIM = 50,
    TUNNEL_PORT = 8501,
};

#define URL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

const struct config_key serve_config_keys[] = {
    {"serve.listen", CONFIG_TEXT,
     "HOST:PORT or unix:PATH (loopback, the first free port from 8501)"},
    {"serve.base_path", CONFIG_TEXT, "the path that a proxy puts the dashboard under"},
    {"serve.title", CONFIG_TEXT, "the centre's name, for the top of each page"},
    {"serve.refresh", CONFIG_DURATION, "the least time between readings of the scheduler (15s)"},
    {"serve.query_limit", CONFIG_DURATION, "the time after which a query is given up (30s)"},
    {"serve.queries", CONFIG_INTEGER, "history queries at once, of which one viewer gets half (6)"},
    {"serve.connections", CONFIG_INTEGER, "open connections at most (512)"},
    {0},
};

/* The option if it is given, else the configuration's key. */
static const char *setting(const struct request *request, const char *option, const char *key)
{
    const char *text = args_text(&request->args, option);

    return text ? text : config_text(request->config, key, NULL);
}

static int64_t limit(const struct request *request, const char *key, int64_t fallback)
{
    return MAX(config_integer(request->config, key, fallback), 1);
}

static int read_settings(struct server_state *server, const struct request *request,
                         struct error *err)
{
    const char *base_path = setting(request, "base-path", "serve.base_path");
    int64_t refresh_s = known_or(args_integer(&request->args, "refresh"),
                                 limit(request, "serve.refresh", DEFAULT_REFRESH_S));

    if (base_path && (base_path[strspn(base_path, URL_SAFE "/")] || strstr(base_path, "..")))
        return error_usage(err, "--base-path takes a plain path such as /muster, not '%s'",
                           base_path);
    if (refresh_s < 1)
        return error_usage(err, "--refresh must be 1 second or more");
    server->base_path = text_split(request->arena, base_path, '/');
    server->refresh_s = (double)refresh_s;
    server->query_limit_s = (double)limit(request, "serve.query_limit", DEFAULT_QUERY_LIMIT_S);
    return access_load(request->arena, request->config, request->caller, &server->access, err);
}

static int read_cluster(void *context, struct arena *arena, const struct snapshot **snapshot,
                        struct error *err)
{
    const struct server_state *server = context;
    struct request request;

    server_request(server, arena, server->origin->command, &request);
    return request_snapshot(&request, NULL, SNAPSHOT_ALL | SNAPSHOT_MATCHING | SNAPSHOT_RANKING, 0,
                            snapshot, err);
}

/* A scheduler that is down may come back, but one that is not here means history alone. */
static int find_sources(struct server_state *server, struct request *request, struct error *err)
{
    const struct scheduler *scheduler;
    struct error absence = {0};
    struct history *history;
    struct arena *trial;
    struct request probe;
    struct runner runner;
    int rc;

    if (!args_given(&request->args, "from") &&
        request_scheduler(request, &runner, &scheduler, &absence) < 0) {
        if (absence.wrong_usage || args_given(&request->args, "scheduler")) {
            *err = absence;
            return -1;
        }
        server->no_scheduler = "this server has no scheduler at hand, and shows the history alone";
    }
    if (!server->no_scheduler && !args_given(&request->args, "db"))
        return 0;
    /* Better to fail now than on every page. */
    trial = arena_create();
    server_request(server, trial, request->command, &probe);
    rc = request_history_of(&probe, NULL, (struct window){UNKNOWN, UNKNOWN}, &(struct filter){0},
                            &history, err);
    arena_destroy(trial);
    return rc;
}

/* As it stands in a URL. */
static const char *shown_host(struct arena *arena, const struct listener *listener)
{
    if (!listener->host || text_in_list("0.0.0.0,::", listener->host))
        return "localhost";
    return strchr(listener->host, ':') ? arena_printf(arena, "[%s]", listener->host)
                                       : listener->host;
}

static void announce(const struct server_state *server, const struct listener *listener,
                     struct arena *arena)
{
    const char *base = text_join(arena, &server->base_path, "/"), *user = process_user(arena);
    const char *host = shown_host(arena, listener);
    int port = listener->path ? TUNNEL_PORT : listener->port;
    const char *far_end = arena_printf(arena, "%s:%d", host, port);
    char machine[HOST_NAME_MAX + 1] = "", socket_path[PATH_MAX];

    gethostname(machine, sizeof(machine) - 1);
    if (listener->path) {
        far_end = realpath(listener->path, socket_path) ? socket_path : listener->path;
        printf("Listening on unix:%s\n", far_end);
    }
    printf("Dashboard:  http://%s:%d/%s%s", host, port, base, *base ? "/" : "");
    /* A token that someone chose must not end up in a service's log. */
    if (server->access.token_is_random)
        printf("#token=%s\n", server->access.token);
    else
        puts("  (it asks for the token in MUSTER_TOKEN)");
    printf("From your own computer, first run:  ssh -N -L %d:%s %s%s%s\n", port, far_end,
           user ? user : "", user ? "@" : "", machine);
    fflush(stdout);
    if (server->no_scheduler)
        fprintf(stderr, "note: %s\n", server->no_scheduler);
    if (!listener->path && !listener->is_loopback)
        fprintf(stderr, "warning: other machines can connect, and plain HTTP shows the token to "
                        "the network; prefer ssh or a proxy with TLS\n");
}

/* Before there are threads, so that only this one takes them. */
static sigset_t block_stop_signals(void)
{
    struct sigaction hangup;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as by nohup */
        sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static size_t patrol(const struct server_state *server)
{
    return limiter_interrupt_late(server->live_limiter) +
           limiter_interrupt_late(server->history_limiter);
}

static void serve_until_signal(const struct server_state *server, struct connections *connections,
                               const sigset_t *signals)
{
    const struct timespec pause = {.tv_nsec = PATROL_NS};

    for (unsigned round = 1; sigtimedwait(signals, NULL, &pause) < 0; round++) {
        connections_end_late(connections);
        /* Each thread's heap would otherwise keep the most that a query ever took. */
        if (!patrol(server) && round % PATROLS_PER_TRIM == 0)
            malloc_trim(0);
    }
    limiter_close(server->live_limiter);
    limiter_close(server->history_limiter);
    process_give_up();
    http_give_up();
    while (patrol(server))
        nanosleep(&pause, NULL);
}

int server_run(struct request *request, const struct command *const *commands, struct error *err)
{
    struct arena *arena = request->arena;
    struct server_state *server = ARENA_NEW(arena, struct server_state);
    struct http_daemon http = {
        .handle = routes_handle,
        .context = server,
        .most_connections = (unsigned)MIN(limit(request, "serve.connections", DEFAULT_CONNECTIONS),
                                          MOST_CONNECTIONS),
    };
    struct listener *listener;
    sigset_t signals;

    server->origin = request;
    server->commands = commands;
    if (read_settings(server, request, err) < 0 || find_sources(server, request, err) < 0)
        return -1;
    signals = block_stop_signals();
    if (listener_open(arena, setting(request, "listen", "serve.listen"),
                      known(server->access.proxy_uid) || server->access.proxy_secret, &listener,
                      err) < 0)
        return -1;
    if (listener->host)
        *VECTOR_PUSH(arena, server->access.hosts) = listener->host;
    server->cache = reply_cache_create(arena, REPLY_LIFETIME_S);
    server->live_limiter = limiter_create(arena, LIVE_VIEWS_AT_ONCE);
    server->history_limiter =
        limiter_create(arena, (size_t)limit(request, "serve.queries", DEFAULT_QUERIES));
    if (!server->no_scheduler)
        server->snapshots = snapshot_cache_start(arena, server->refresh_s, read_cluster, server);
    http.connections = connections_create(arena, http.most_connections);
    if (http_daemon_start(&http, listener, err) < 0)
        return -1;
    announce(server, listener, arena);
    serve_until_signal(server, http.connections, &signals);
    http_daemon_stop(&http);
    return 0;
}

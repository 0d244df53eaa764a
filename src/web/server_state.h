/* What a running server consists of. Only the parts that have locks change after start-up. */
#pragma once

#include "web/access.h"
#include "web/query_limiter.h"
#include "web/reply_cache.h"
#include "web/snapshot_cache.h"
#include "web/url_parts.h"

struct server_state {
    const struct request *origin; /* of `muster serve`: the sources and the configuration */
    const struct command *const *commands; /* ends in NULL */
    text_list base_path;
    double refresh_s;
    double query_limit_s;
    struct access access;

    struct snapshot_cache *snapshots; /* NULL without a scheduler */
    const char *no_scheduler;         /* then, why */
    struct reply_cache *cache;
    struct query_limiter *live_limiter,
        *history_limiter; /* apart, so that long queries never delay live views */
};

/* A call whose viewer is known. */
struct viewer_call {
    const struct server_state *server;
    struct http_call *call;
    struct url_parts url; /* what is left of it below the route */
    struct viewer viewer;
};

/* A request for COMMAND that reads the server's own sources. */
void server_request(const struct server_state *server, struct arena *arena,
                    const struct command *command, struct request *request);
/* NULL unless HTTP offers a command of that name or alias. */
const struct command *server_view(const struct server_state *server, const char *name);
/* The shared snapshot. Without a scheduler there is none, and the trouble says so. */
struct cached_snapshot server_snapshot(const struct server_state *server, struct arena *arena);
/* Text that changes when the history does. */
const char *server_history_stamp(const struct server_state *server, struct arena *arena);

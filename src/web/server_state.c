#include "web/server_state.h"

#include "base/text.h"
#include "request/history_source.h"

#include <math.h>
#include <sys/stat.h>

/* Bounds the memory that one viewer's list of jobs can take. */
enum { MOST_ROWS = 200000 };

void server_request(const struct server_state *server, struct arena *arena,
                    const struct command *command, struct request *request)
{
    const struct request *origin = server->origin;

    request_init(request, arena, command);
    request->config = origin->config;
    request->caller = origin->caller;
    request->most_rows = MOST_ROWS;
    request->demo_capture = origin->demo_capture;
    request->demo_store = origin->demo_store;
    request->demo_recordings = origin->demo_recordings;
    if (origin->demo_store)
        request->now = origin->now;
    /* Its local options name the sources. The demo is open already. */
    VECTOR_EACH (arg, origin->args.given) {
        const struct param *param = args_find(&request->args, arg->param->name);

        if (param && param_is_local(param) && !text_equal(param->name, "demo"))
            *VECTOR_PUSH(arena, request->args.given) = (struct arg){param, arg->text};
    }
}

const struct command *server_view(const struct server_state *server, const char *name)
{
    for (const struct command *const *command = server->commands; *command; command++) {
        if (access_offers_command(*command) &&
            (text_equal((*command)->name, name) || text_in_list((*command)->aliases, name)))
            return *command;
    }
    return NULL;
}

struct cached_snapshot server_snapshot(const struct server_state *server, struct arena *arena)
{
    if (!server->snapshots)
        return (struct cached_snapshot){.age_s = NAN, .trouble = server->no_scheduler};
    return snapshot_cache_get(server->snapshots, arena);
}

/* An ingest renames a new manifest into the store's folder, which changes the folder's time. */
const char *server_history_stamp(const struct server_state *server, struct arena *arena)
{
    struct request request;
    struct error ignored;
    struct stat status;
    const char *path;

    server_request(server, arena, server->origin->command, &request);
    path = args_text(&request.args, "db");
    if ((!path && request_store_path(&request, &path, &ignored) < 0) || stat(path, &status) < 0)
        return "";
    return arena_printf(arena, "%lld.%ld", (long long)status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec);
}

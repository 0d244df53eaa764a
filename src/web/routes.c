#include "web/routes.h"

#include "base/asset.h"
#include "base/clock.h"
#include "base/http.h"
#include "base/text.h"
#include "base/utf8.h"
#include "web/api.h"
#include "web/metrics.h"
#include "web/openapi.h"

#include <string.h>
#include <zlib.h>

/* All are one level deep, so that the page's relative links hold under any prefix. */
#define PAGES "me,status,gpu,cpu,summary,waste,idle,whatif,group,user,job,node"
#define DASHBOARD "web/dashboard/"

static const struct header guard_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
};

static const char *media_type_of(const char *path)
{
    static const struct header types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };

    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        if (text_ends(path, types[i].name))
            return types[i].value;
    }
    return NULL;
}

/* The dashboard's files hold no data, and a browser cannot send the token until it has them. */
static const struct asset *find_file(struct arena *arena, const char *path)
{
    const char *name = text_after(path, "static/");

    if (!*path || text_in_list(PAGES, path))
        return asset_find(DASHBOARD "index.html");
    if (!name || !media_type_of(name))
        return NULL;
    return asset_find(text_starts(name, "vendor/") ? name
                                                   : arena_printf(arena, DASHBOARD "%s", name));
}

static void reply_file(struct http_call *call, const struct asset *file)
{
    size_t length = (size_t)(file->end - file->data);
    const char *tag = arena_printf(call->arena, "\"%zx-%lx\"", length,
                                   crc32_z(0, (const unsigned char *)file->data, length));

    reply_text(call, media_type_of(file->path), file->data);
    reply_header(call, "ETag", tag);
    if (text_equal(call_header(call, "If-None-Match"), tag))
        call->reply.status = STATUS_NOT_MODIFIED;
}

static void session_answer(struct viewer_call *visit)
{
    const struct server_state *server = visit->server;
    const struct viewer *viewer = &visit->viewer;
    json_t *accounts = json_array();

    if (viewer->scope) {
        VECTOR_EACH (account, viewer->scope->accounts)
            json_array_append_new(accounts, json_string(*account));
    }
    reply_json(
        visit->call,
        json_pack("{s:s?,s:s,s:o,s:s?,s:b,s:b,s:b,s:I,s:f,s:s}", "user",
                  utf8_repair(visit->call->arena, viewer->user), "role", viewer->role, "accounts",
                  accounts, "title", config_text(server->origin->config, "serve.title", NULL),
                  "live", server->snapshots != NULL, "demo", server->origin->demo_store != NULL,
                  "has_token", viewer->has_token, "now_s",
                  (json_int_t)(server->origin->demo_store ? server->origin->now : clock_now()),
                  "refresh_s", server->refresh_s, "version", MUSTER_VERSION));
}

static void answer_viewer(struct viewer_call *visit, const char *path)
{
    const text_list api = {(const char *[]){"api", "v1"}, 2, 2};

    if (text_equal(path, "metrics"))
        metrics_answer(visit);
    else if (text_equal(path, "api/v1/session"))
        session_answer(visit);
    else if (text_equal(path, "api/v1/openapi.json"))
        openapi_answer(visit);
    else if (url_parts_take_prefix(&visit->url, &api))
        api_answer(visit);
    else
        reply_error(visit->call, STATUS_NOT_FOUND, "there is nothing at this path");
}

/* When it fails, it has replied. */
static int read_request(struct viewer_call *visit)
{
    struct http_call *call = visit->call;
    struct error err = {0};

    if (!text_in_list("GET,HEAD", call->method)) {
        reply_header(call, "Allow", "GET, HEAD");
        return reply_error(call, STATUS_WRONG_METHOD, "this server only looks: use GET");
    }
    if (call->has_body)
        return reply_error(call, STATUS_TOO_LARGE, "a request takes no body");
    if (url_parts_parse(call->arena, call->raw_url, &visit->url, &err) < 0)
        return reply_error(
            call, strlen(call->raw_url) > URL_MOST_BYTES ? STATUS_URL_TOO_LONG : STATUS_BAD_REQUEST,
            "%s", err.text);
    return access_check_host(&visit->server->access, call);
}

static void redirect(struct http_call *call, const char *location)
{
    reply_text(call, "text/plain", "");
    reply_header(call, "Location", location);
    call->reply.status = STATUS_MOVED;
}

/* A browser that opens an address that is none of ours gets a page. */
static bool wants_page(const struct viewer_call *visit, const char *path)
{
    return text_starts(call_header(visit->call, "Accept"), "text/html") &&
           !text_starts(path, "api/") && !text_equal(path, "metrics");
}

static void reply_no_page(const struct viewer_call *visit)
{
    struct arena *arena = visit->call->arena;
    const char *top = "";

    VECTOR_EACH (part, visit->server->base_path)
        top = arena_printf(arena, "%s/%s", top, url_escape(arena, *part));
    reply_text(visit->call, media_type_of(".html"),
               text_replace(arena, asset_text(DASHBOARD "not_found.html"), "TOP", top));
    visit->call->reply.status = STATUS_NOT_FOUND;
}

/* Gives whether the reply is one of the dashboard's files. */
static bool route(struct viewer_call *visit)
{
    const text_list *base = &visit->server->base_path;
    struct http_call *call = visit->call;
    bool is_inside = url_parts_take_prefix(&visit->url, base);
    const char *path = text_join(call->arena, &visit->url.segments, "/");
    const struct asset *file = find_file(call->arena, path);
    bool is_astray = !is_inside || (file && *path && visit->url.ends_in_slash);

    if (text_equal(path, "healthz")) {
        reply_text(call, "text/plain", "ok\n");
    } else if ((is_astray || !file) && wants_page(visit, path)) {
        reply_no_page(visit);
    } else if (is_astray) {
        reply_error(call, STATUS_NOT_FOUND, "there is nothing at this path");
    } else if (!*path && !visit->url.ends_in_slash) {
        redirect(call, arena_printf(call->arena, "%s/", base->items[base->count - 1]));
    } else if (file) {
        reply_file(call, file);
        return true;
    } else if (access_identify(&visit->server->access, call, &visit->viewer) == 0) {
        answer_viewer(visit, path);
    }
    return false;
}

void routes_handle(void *server, struct http_call *call)
{
    struct viewer_call visit = {.server = server, .call = call};
    bool may_be_kept = read_request(&visit) == 0 && route(&visit);

    reply_header(call, "Cache-Control", may_be_kept ? "no-cache" : "no-store");
    for (size_t i = 0; i < ARRAY_LEN(guard_headers); i++)
        reply_header(call, guard_headers[i].name, guard_headers[i].value);
}

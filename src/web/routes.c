#include "web/routes.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/utf8.h"
#include "web/api.h"
#include "web/metrics.h"
#include "web/openapi.h"

#include <string.h>
#include <zlib.h>

/* All are one level deep, so that the page's relative links hold under any prefix. */
#define PAGES "status,gpu,cpu,waste,group,user,job"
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

static void reply_file(struct exchange *exchange, const struct asset *file)
{
    size_t length = (size_t)(file->end - file->data);
    const char *tag = arena_printf(exchange->arena, "\"%zx-%lx\"", length,
                                   crc32_z(0, (const unsigned char *)file->data, length));

    reply_text(exchange, media_type_of(file->path), file->data);
    reply_header(exchange, "ETag", tag);
    if (text_equal(exchange_header(exchange, "If-None-Match"), tag))
        exchange->reply.status = STATUS_NOT_MODIFIED;
}

static void session_answer(struct visit *visit)
{
    const struct site *site = visit->site;
    const struct viewer *viewer = &visit->viewer;
    json_t *accounts = json_array();

    if (viewer->scope) {
        VECTOR_EACH (account, viewer->scope->accounts)
            json_array_append_new(accounts, json_string(*account));
    }
    reply_json(visit->exchange,
               json_pack("{s:s?,s:s,s:o,s:s?,s:b,s:b,s:f,s:s}", "user",
                         utf8_repair(visit->exchange->arena, viewer->user), "role", viewer->role,
                         "accounts", accounts, "title",
                         config_text(site->origin->config, "serve.title", NULL), "live",
                         site->lookout != NULL, "demo", site->origin->demo_store != NULL,
                         "refresh_s", site->refresh_s, "version", MUSTER_VERSION));
}

static void answer_viewer(struct visit *visit, const char *path)
{
    const text_list api = {(const char *[]){"api", "v1"}, 2, 2};

    if (text_equal(path, "metrics"))
        metrics_answer(visit);
    else if (text_equal(path, "api/v1/session"))
        session_answer(visit);
    else if (text_equal(path, "api/v1/openapi.json"))
        openapi_answer(visit);
    else if (target_enter(&visit->target, &api))
        api_answer(visit);
    else
        reply_error(visit->exchange, STATUS_NOT_FOUND, "there is nothing at this path");
}

/* When it fails, it has replied. */
static int read_request(struct visit *visit)
{
    struct exchange *exchange = visit->exchange;
    struct error err = {0};

    if (!text_in_list("GET,HEAD", exchange->method)) {
        reply_header(exchange, "Allow", "GET, HEAD");
        return reply_error(exchange, STATUS_WRONG_METHOD, "this server only looks: use GET");
    }
    if (exchange->has_body)
        return reply_error(exchange, STATUS_TOO_LARGE, "a request takes no body");
    if (target_parse(exchange->arena, exchange->target, &visit->target, &err) < 0)
        return reply_error(exchange,
                           strlen(exchange->target) > TARGET_MOST_BYTES ? STATUS_URL_TOO_LONG
                                                                        : STATUS_BAD_REQUEST,
                           "%s", err.text);
    return access_check_host(&visit->site->access, exchange);
}

static void redirect(struct exchange *exchange, const char *location)
{
    reply_text(exchange, "text/plain", "");
    reply_header(exchange, "Location", location);
    exchange->reply.status = STATUS_MOVED;
}

/* Gives whether the reply is one of the dashboard's files. */
static bool route(struct visit *visit)
{
    const text_list *base = &visit->site->base_path;
    struct exchange *exchange = visit->exchange;
    bool is_inside = target_enter(&visit->target, base);
    const char *path = text_join(exchange->arena, &visit->target.segments, "/");
    const struct asset *file = find_file(exchange->arena, path);

    if (text_equal(path, "healthz")) {
        reply_text(exchange, "text/plain", "ok\n");
    } else if (!is_inside || (file && *path && visit->target.ends_in_slash)) {
        reply_error(exchange, STATUS_NOT_FOUND, "there is nothing at this path");
    } else if (!*path && !visit->target.ends_in_slash) {
        redirect(exchange, arena_printf(exchange->arena, "%s/", base->items[base->count - 1]));
    } else if (file) {
        reply_file(exchange, file);
        return true;
    } else if (access_identify(&visit->site->access, exchange, &visit->viewer) == 0) {
        answer_viewer(visit, path);
    }
    return false;
}

void routes_handle(void *site, struct exchange *exchange)
{
    struct visit visit = {.site = site, .exchange = exchange};
    bool may_be_kept = read_request(&visit) == 0 && route(&visit);

    reply_header(exchange, "Cache-Control", may_be_kept ? "no-cache" : "no-store");
    for (size_t i = 0; i < ARRAY_LEN(guard_headers); i++)
        reply_header(exchange, guard_headers[i].name, guard_headers[i].value);
}

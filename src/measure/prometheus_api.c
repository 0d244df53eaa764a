#include "measure/prometheus_api.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

enum { DEFAULT_TIMEOUT_S = 10, HTTP_OK = 200, HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403 };
#define LAST_TIME 1e11

const struct config_key prometheus_config_keys[] = {
    {"prometheus.url", CONFIG_TEXT, "a server that has Jobstats' or dcgm-exporter's series"},
    {"prometheus.token_file", CONFIG_TEXT, "a private file that holds its bearer token"},
    {"prometheus.user", CONFIG_TEXT, "or the user of its basic login"},
    {"prometheus.password_file", CONFIG_TEXT, "a private file that holds that user's password"},
    {"prometheus.ca_file", CONFIG_TEXT, "the authority of its certificate, if not the system's"},
    {"prometheus.cluster", CONFIG_TEXT, "its label 'cluster', if that is not the scheduler's name"},
    {"prometheus.timeout", CONFIG_DURATION, "how long to wait for it (10s)"},
    {0},
};

bool prometheus_is_configured(const struct config *config)
{
    return config_text(config, "prometheus.url", NULL);
}

static int read_address(struct arena *arena, const char *text, const char **address,
                        struct error *err)
{
    struct url url;
    size_t length;

    /* The text is not quoted, as it may hold a password. */
    if (url_parse(arena, text, &url) < 0 || strpbrk(url.path, "?#") ||
        (url.scheme && !text_in_list("http,https", url.scheme)))
        return error_set(err, "prometheus.url must be like http://HOST:9090; the user and the "
                              "password have keys of their own");
    for (length = strlen(text); text[length - 1] == '/';)
        length--;
    text = arena_strndup(arena, text, length);
    if (text_ends(text, "/api/v1"))
        length -= strlen("/api/v1");
    *address = arena_printf(arena, "%s%.*s/api/v1/query_range", url.scheme ? "" : "http://",
                            (int)length, text);
    return 0;
}

int prometheus_open(struct arena *arena, const struct config *config, const char *cluster,
                    struct prometheus *server, struct error *err)
{
    struct http_request *request = &server->request;

    *server = (struct prometheus){
        .arena = arena,
        .request = {.user = config_text(config, "prometheus.user", NULL),
                    .trust.ca_file = config_text(config, "prometheus.ca_file", NULL)},
        .cluster = config_text(config, "prometheus.cluster", cluster),
        .timeout_s = (double)config_integer(config, "prometheus.timeout", DEFAULT_TIMEOUT_S),
    };
    if (read_address(arena, config_text(config, "prometheus.url", ""), &request->url, err) < 0 ||
        secret_read(arena, config, "prometheus.token_file", &request->token, err) < 0 ||
        secret_read(arena, config, "prometheus.password_file", &request->password, err) < 0)
        return -1;
    if (!request->user != !request->password)
        return error_set(err, "prometheus.user and prometheus.password_file go together");
    if (request->user && request->token)
        return error_set(err, "prometheus.user and prometheus.token_file exclude each other");
    return 0;
}

const char *prometheus_any_of(struct arena *arena, const text_list *words)
{
    struct buffer pattern = {0};
    json_t *string;

    VECTOR_EACH (word, *words) {
        buffer_add_text(&pattern, word > words->items ? "|" : "");
        buffer_add_text(&pattern, arena_adopt(arena, g_regex_escape_string(*word, -1)));
    }
    /* JSON's escapes are PromQL's too. */
    string = json_keep(arena, json_string(buffer_finish(&pattern, arena)));
    return string ? arena_adopt(arena, json_dumps(string, JSON_ENCODE_ANY)) : "\"\"";
}

static void read_points(struct arena *arena, const json_t *values, struct prometheus_series *series)
{
    int64_t last = 0;

    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *pair = json_array_get(values, i);
        const char *text = json_string_value(json_array_get(pair, 1));
        double time = json_number_value(json_array_get(pair, 0)), value;

        if (!text || real_parse(text, &value) < 0 || time >= LAST_TIME || time < (double)last + 1)
            continue;
        last = (int64_t)time;
        *VECTOR_PUSH(arena, series->points) = (struct prometheus_point){last, value};
    }
}

int prometheus_read_answer(struct arena *arena, const char *text, size_t length,
                           struct prometheus_query *query, struct error *err)
{
    const json_t *answer = json_keep(arena, json_loadb(text, length, 0, NULL));
    const json_t *result = json_object_get(json_object_get(answer, "data"), "result");
    const char *warning = json_string_value(json_array_get(json_object_get(answer, "warnings"), 0));

    if (json_text_at(answer, "error"))
        return error_set(err, "it says: %s", json_text_at(answer, "error"));
    if (!text_equal(json_text_at(answer, "status"), "success") || !json_is_array(result))
        return error_set(err, "what answers there is not Prometheus's API");
    /* A store that did not answer leaves holes, which would pass for work that was not done. */
    if (warning)
        return error_set(err, "its answer is not whole: %s", warning);
    for (size_t i = 0; i < json_array_size(result); i++) {
        const json_t *item = json_array_get(result, i);
        struct prometheus_series series = {json_object_get(item, "metric")};

        read_points(arena, json_object_get(item, "values"), &series);
        if (series.points.count)
            *VECTOR_PUSH(arena, query->series) = series;
    }
    return 0;
}

static int read_reply(struct arena *arena, const struct http_request *request,
                      struct prometheus_query *query, struct error *err)
{
    if (request->failure)
        return error_set(err, "%s", request->failure);
    if (request->status == HTTP_UNAUTHORIZED || request->status == HTTP_FORBIDDEN)
        return error_set(err, "%s (HTTP %ld)",
                         request->user || request->token
                             ? "it refuses the login"
                             : "it wants a login; set prometheus.token_file or prometheus.user",
                         request->status);
    if (prometheus_read_answer(arena, request->body, request->body_length, query, err) == 0)
        return 0;
    return request->status == HTTP_OK ? -1 : error_prefix(err, "HTTP %ld", request->status);
}

int prometheus_ask(const struct prometheus *server, struct prometheus_query *queries, size_t count,
                   struct error *err)
{
    struct arena *arena = server->arena;
    struct http_request **requests = ARENA_ARRAY(arena, struct http_request *, count);

    for (size_t i = 0; i < count; i++) {
        const struct prometheus_query *query = &queries[i];

        if (query->steps > PROMETHEUS_MOST_STEPS)
            BUG("a query of %" PRId64 " steps", query->steps);
        requests[i] = ARENA_NEW(arena, struct http_request);
        *requests[i] = server->request;
        /* A list of jobs may be too long for a URL. The server gives up when we do. */
        requests[i]->form_body = arena_printf(
            arena, "query=%s&start=%" PRId64 "&end=%" PRId64 "&step=%" PRId64 "&timeout=%.0f",
            url_escape(arena, query->expression), query->until - (query->steps - 1) * query->step_s,
            query->until, query->step_s, ceil(server->timeout_s));
    }
    http_run_all(arena, requests, count, server->timeout_s);
    for (size_t i = 0; i < count; i++) {
        if (read_reply(arena, requests[i], &queries[i], err) < 0)
            return -1;
    }
    return 0;
}

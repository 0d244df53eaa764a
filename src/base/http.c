#include "base/http.h"

#include "base/buffer.h"
#include "base/libcurl.h"
#include "base/outside_call.h"
#include "base/text.h"
#include "base/units.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

#define MOST_BODY_BYTES ((size_t)1 << 30)
enum { MOST_CONNECTIONS = 8, WAIT_MS = 200, SHORTEST_BLANKED_TOKEN = 8, LAST_PORT = 65535 };

struct transfer {
    struct http_request *request;
    CURL *handle;
    struct curl_slist *headers, *route;
    struct buffer body;
    CURLcode result;
    char problem[CURL_ERROR_SIZE];
};

const char *url_escape(struct arena *arena, const char *text)
{
    return arena_adopt(arena, g_uri_escape_string(text, NULL, false));
}

int url_parse(struct arena *arena, const char *text, struct url *url)
{
    const char *mark = strstr(text, "://"), *at = mark ? mark + strlen("://") : text;
    size_t length = *at == '[' ? strcspn(at, "]") + 1 : strcspn(at, ":/");
    struct url read = {
        .scheme =
            mark ? text_lower(arena, arena_strndup(arena, text, (size_t)(mark - text))) : NULL};
    int64_t port;

    if (!length || length > strlen(at) || strpbrk(at, " \t\r\n") ||
        strcspn(at, "@?#\\") < strcspn(at, "/"))
        return -1;
    read.host = text_lower(arena, arena_strndup(arena, at, length));
    at += length;
    if (*at == ':') {
        at++;
        if (digits_scan(&at, &port) < 0 || port < 1 || port > LAST_PORT)
            return -1;
        read.port = arena_printf(arena, "%d", (int)port);
    }
    if (*at && *at != '/')
        return -1;
    read.path = at;
    *url = read;
    return 0;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *body = context;

    if (body->length + size * count > MOST_BODY_BYTES)
        return 0;
    buffer_add(body, bytes, size * count);
    return size * count;
}

/* curl checks the name in the URL, so that one goes there and the connection is routed back. */
static void expect_name(struct arena *arena, const struct libcurl *curl, struct transfer *transfer)
{
    const char *name = transfer->request->trust.server_name;
    struct url url;

    if (url_parse(arena, transfer->request->url, &url) < 0 || !text_equal(url.scheme, "https"))
        return;
    if (!url.port)
        url.port = "443";
    transfer->route = curl->slist_append(NULL, arena_printf(arena, "::%s:%s", url.host, url.port));
    transfer->headers = curl->slist_append(transfer->headers,
                                           arena_printf(arena, "Host: %s:%s", url.host, url.port));
    curl->easy_setopt(transfer->handle, CURLOPT_CONNECT_TO, transfer->route);
    curl->easy_setopt(transfer->handle, CURLOPT_URL,
                      arena_printf(arena, "https://%s:%s%s", name, url.port, url.path));
}

static void set_trust(struct arena *arena, const struct libcurl *curl, struct transfer *transfer)
{
    const struct http_trust *trust = &transfer->request->trust;

    if (trust->unverified) {
        curl->easy_setopt(transfer->handle, CURLOPT_SSL_VERIFYPEER, 0L);
        curl->easy_setopt(transfer->handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (trust->ca_file)
        curl->easy_setopt(transfer->handle, CURLOPT_CAINFO, trust->ca_file);
#if CURL_AT_LEAST_VERSION(7, 77, 0)
    if (trust->ca_pem) {
        struct curl_blob pem = {(void *)trust->ca_pem, strlen(trust->ca_pem), CURL_BLOB_COPY};

        curl->easy_setopt(transfer->handle, CURLOPT_CAINFO_BLOB, &pem);
    }
#endif
    if (trust->server_name)
        expect_name(arena, curl, transfer);
}

static void prepare(struct arena *arena, const struct libcurl *curl, struct transfer *transfer,
                    double timeout_s)
{
    const struct http_request *request = transfer->request;
    CURL *handle = transfer->handle = curl->easy_init();

    transfer->result = CURLE_FAILED_INIT;
    curl->easy_setopt(handle, CURLOPT_URL, request->url);
    curl->easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl->easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(timeout_s * 1000) + 1);
    curl->easy_setopt(handle, CURLOPT_USERAGENT, "muster/" MUSTER_VERSION);
    curl->easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl->easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl->easy_setopt(handle, CURLOPT_WRITEDATA, &transfer->body);
    curl->easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->problem);
    if (request->token) {
        curl->easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl->easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, request->token);
    }
    if (request->user) {
        curl->easy_setopt(handle, CURLOPT_USERNAME, request->user);
        curl->easy_setopt(handle, CURLOPT_PASSWORD, request->password);
    }
    if (request->form_body)
        curl->easy_setopt(handle, CURLOPT_POSTFIELDS, request->form_body);
    if (request->json_body) {
        transfer->headers = curl->slist_append(NULL, "Content-Type: application/json");
        transfer->headers = curl->slist_append(transfer->headers, "Expect:");
        curl->easy_setopt(handle, CURLOPT_POSTFIELDS, request->json_body);
    }
    set_trust(arena, curl, transfer);
    curl->easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
}

static atomic_bool giving_up;

void http_give_up(void)
{
    giving_up = true;
}

static void perform(const struct libcurl *curl, CURLM *multi, struct transfer *transfers,
                    size_t count)
{
    const CURLMsg *message;
    int running = 0, left;

    while (curl->multi_perform(multi, &running) == CURLM_OK && running && !giving_up)
        curl->multi_wait(multi, NULL, 0, WAIT_MS, NULL);
    while ((message = curl->multi_info_read(multi, &left))) {
        for (size_t i = 0; i < count; i++) {
            if (message->msg == CURLMSG_DONE && message->easy_handle == transfers[i].handle)
                transfers[i].result = message->data.result;
        }
    }
}

static const char *describe_failure(struct arena *arena, const struct libcurl *curl,
                                    const struct transfer *transfer, double timeout_s)
{
    switch (transfer->result) {
    case CURLE_OK:
        return NULL;
    case CURLE_OPERATION_TIMEDOUT:
        return arena_printf(arena, "it did not answer within %g s", timeout_s);
    case CURLE_PARTIAL_FILE:
        return "its answer was cut off";
    case CURLE_COULDNT_CONNECT:
        return "cannot connect";
    case CURLE_WRITE_ERROR:
        return "its answer is larger than 1 GiB";
    default:
        return arena_strdup(arena, *transfer->problem ? transfer->problem
                                                      : curl->easy_strerror(transfer->result));
    }
}

/* A proxy's error page may repeat the request's headers. */
static void blank_token(struct http_request *request)
{
    size_t length = request->token ? strlen(request->token) : 0;
    char *at = request->body, *end = at + request->body_length;

    while (length >= SHORTEST_BLANKED_TOKEN &&
           (at = memmem(at, (size_t)(end - at), request->token, length))) {
        memset(at, '*', length);
        at += length;
    }
}

static void finish(struct arena *arena, const struct libcurl *curl, struct transfer *transfer,
                   double timeout_s)
{
    struct http_request *request = transfer->request;

    request->failure = describe_failure(arena, curl, transfer, timeout_s);
    if (!request->failure)
        curl->easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &request->status);
    curl->easy_getinfo(transfer->handle, CURLINFO_TOTAL_TIME, &request->seconds);
    request->body_length = transfer->body.length;
    request->body = buffer_finish(&transfer->body, arena);
    blank_token(request);
    curl->easy_cleanup(transfer->handle);
    curl->slist_free_all(transfer->headers);
    curl->slist_free_all(transfer->route);
}

void http_run_all(struct arena *arena, struct http_request *const *requests, size_t count,
                  double timeout_s)
{
    struct transfer *transfers = ARENA_ARRAY(arena, struct transfer, count);
    struct error err;
    const struct libcurl *curl = libcurl_load(&err);
    struct url url;
    CURLM *multi;

    for (size_t i = 0; i < count; i++) {
        requests[i]->status = 0;
        requests[i]->body = arena_strdup(arena, "");
        requests[i]->body_length = 0;
        requests[i]->failure = curl ? NULL : arena_strdup(arena, err.text);
    }
    if (!curl || !count)
        return;
    timeout_s = outside_call_begin(url_parse(arena, requests[0]->url, &url) == 0 ? url.host : "",
                                   timeout_s);
    multi = curl->multi_init();
    curl->multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, (long)MOST_CONNECTIONS);
    for (size_t i = 0; i < count; i++) {
        transfers[i].request = requests[i];
        prepare(arena, curl, &transfers[i], timeout_s);
        curl->multi_add_handle(multi, transfers[i].handle);
    }
    perform(curl, multi, transfers, count);
    for (size_t i = 0; i < count; i++) {
        curl->multi_remove_handle(multi, transfers[i].handle);
        finish(arena, curl, &transfers[i], timeout_s);
    }
    curl->multi_cleanup(multi);
    outside_call_end();
}

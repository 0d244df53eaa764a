#include "web/http_daemon.h"

#include "base/library.h"
#include "base/process.h"
#include "base/text.h"

#include <microhttpd.h>
#include <sys/socket.h>

/* The memory bounds a request's line and headers together. */
enum { CONNECTION_BYTES = 32 << 10, IDLE_LIMIT_S = 30, STACK_BYTES = 8 << 20 };
/* Room for those that were hung up on, until their threads have ended. */
enum { CLOSING_CONNECTIONS = 256 };

#define FUNCTIONS(X)               \
    X(start_daemon)                \
    X(stop_daemon)                 \
    X(get_connection_info)         \
    X(get_connection_values)       \
    X(create_response_from_buffer) \
    X(add_response_header)         \
    X(queue_response)              \
    X(destroy_response)

#define DECLARE(name) __typeof__(MHD_##name) *name;
static struct {
    FUNCTIONS(DECLARE)
} mhd;

static int load_library(struct error *err)
{
#define ENTRY(name) {"MHD_" #name, &mhd.name},
    static const struct symbol symbols[] = {FUNCTIONS(ENTRY)};

    return library_load(WORDS("libmicrohttpd.so.12"), symbols, ARRAY_LEN(symbols), err);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode code)
{
    const struct http_daemon *http = context;

    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connections_add(
            http->connections,
            mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connection_remove(*state);
}

static void enter_phase(struct MHD_Connection *connection, enum connection_phase phase)
{
    connection_enter(
        mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        phase);
}

/* The only callback that sees the URL before the library decodes it. */
static void *begin_call(void *unused, const char *url, struct MHD_Connection *connection)
{
    struct arena *arena = arena_create();
    struct http_call *call = ARENA_NEW(arena, struct http_call);

    (void)unused, (void)connection;
    *call = (struct http_call){
        .arena = arena,
        .raw_url = arena_strdup(arena, url ? url : ""),
        .peer_uid = UNKNOWN,
    };
    return call;
}

static void end_call(void *unused, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode code)
{
    struct http_call *call = *state;

    (void)unused;
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        enter_phase(connection, CONNECTION_BETWEEN);
    if (call)
        arena_destroy(call->arena);
    *state = NULL;
}

static enum MHD_Result add_header(void *state, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    struct http_call *call = state;

    (void)kind;
    *VECTOR_PUSH(call->arena, call->headers) = (struct header){name, value ? value : ""};
    return MHD_YES;
}

static int64_t peer_uid(struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    struct ucred peer;
    socklen_t length = sizeof(peer);

    if (!info || getsockopt(info->connect_fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) < 0)
        return UNKNOWN;
    return peer.uid;
}

static bool announces_body(const struct http_call *call)
{
    const char *length = call_header(call, "Content-Length");

    return (length && !text_equal(length, "0")) || call_header(call, "Transfer-Encoding");
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct reply *reply)
{
    /* The call's arena holds the body until end_call(). */
    struct MHD_Response *response =
        mhd.create_response_from_buffer(reply->length, (void *)reply->body, MHD_RESPMEM_PERSISTENT);
    enum MHD_Result result;

    if (!response)
        return MHD_NO;
    if (reply->media_type)
        mhd.add_response_header(response, "Content-Type", reply->media_type);
    VECTOR_EACH (header, reply->headers)
        mhd.add_response_header(response, header->name, header->value);
    result = mhd.queue_response(connection, reply->status, response);
    mhd.destroy_response(response);
    return result;
}

/* Called after the headers, and again after the body. A reply to the first call ends the
 * connection, which is right only for a body that we will not read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_length, void **state)
{
    const struct http_daemon *http = context;
    struct http_call *call = *state;

    (void)url, (void)version, (void)body;
    if (*body_length)
        return MHD_NO;
    if (!call->method) {
        call->method = method;
        mhd.get_connection_values(connection, MHD_HEADER_KIND, add_header, call);
        call->has_body = announces_body(call);
        if (!call->has_body)
            return MHD_YES;
    }
    if (http->on_unix_socket)
        call->peer_uid = peer_uid(connection);
    enter_phase(connection, CONNECTION_WORKING);
    http->handle(http->context, call);
    enter_phase(connection, CONNECTION_SENDING);
    return send_reply(connection, &call->reply);
}

int http_daemon_start(struct http_daemon *http, struct listener *listener, struct error *err)
{
    if (load_library(err) < 0)
        return -1;
    http->on_unix_socket = listener->path != NULL;
    /* clang-format off */
    http->daemon = mhd.start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
        0, NULL, NULL, on_request, http,
        MHD_OPTION_LISTEN_SOCKET, listener->fd,
        MHD_OPTION_CONNECTION_LIMIT, http->most_connections + CLOSING_CONNECTIONS,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_LIMIT_S,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_URI_LOG_CALLBACK, begin_call, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, end_call, NULL,
        MHD_OPTION_END);
    /* clang-format on */
    if (!http->daemon)
        return error_system(err, "cannot start the HTTP server");
    listener->fd = -1;
    return 0;
}

void http_daemon_stop(struct http_daemon *http)
{
    mhd.stop_daemon(http->daemon);
}

#include "web/transport.h"

#include "base/library.h"
#include "base/process.h"
#include "base/text.h"

#include <microhttpd.h>
#include <sys/socket.h>

/* The memory bounds a request's line and headers together. */
enum { CONNECTION_BYTES = 32 << 10, IDLE_LIMIT_S = 30, STACK_BYTES = 8 << 20 };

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

/* The only callback that sees the target before the library decodes it. */
static void *begin_exchange(void *unused, const char *target, struct MHD_Connection *connection)
{
    struct arena *arena = arena_create();
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);

    (void)unused, (void)connection;
    *exchange = (struct exchange){
        .arena = arena,
        .target = arena_strdup(arena, target ? target : ""),
        .peer_uid = UNKNOWN,
    };
    return exchange;
}

static void end_exchange(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    struct exchange *exchange = *state;

    (void)unused, (void)connection, (void)code;
    if (exchange)
        arena_destroy(exchange->arena);
    *state = NULL;
}

static enum MHD_Result add_header(void *state, enum MHD_ValueKind kind, const char *name,
                                  const char *value)
{
    struct exchange *exchange = state;

    (void)kind;
    *VECTOR_PUSH(exchange->arena, exchange->headers) = (struct header){name, value ? value : ""};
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

static bool announces_body(const struct exchange *exchange)
{
    const char *length = exchange_header(exchange, "Content-Length");

    return (length && !text_equal(length, "0")) || exchange_header(exchange, "Transfer-Encoding");
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const struct reply *reply)
{
    /* The exchange's arena holds the body until end_exchange(). */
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
    const struct transport *transport = context;
    struct exchange *exchange = *state;

    (void)url, (void)version, (void)body;
    if (*body_length)
        return MHD_NO;
    if (!exchange->method) {
        exchange->method = method;
        mhd.get_connection_values(connection, MHD_HEADER_KIND, add_header, exchange);
        exchange->has_body = announces_body(exchange);
        if (!exchange->has_body)
            return MHD_YES;
    }
    if (transport->on_unix_socket)
        exchange->peer_uid = peer_uid(connection);
    transport->handle(transport->context, exchange);
    return send_reply(connection, &exchange->reply);
}

int transport_start(struct transport *transport, struct listener *listener, struct error *err)
{
    if (load_library(err) < 0)
        return -1;
    transport->on_unix_socket = listener->path != NULL;
    /* clang-format off */
    transport->daemon = mhd.start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
        0, NULL, NULL, on_request, transport,
        MHD_OPTION_LISTEN_SOCKET, listener->fd,
        MHD_OPTION_CONNECTION_LIMIT, transport->most_connections,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_LIMIT_S,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_URI_LOG_CALLBACK, begin_exchange, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, end_exchange, NULL,
        MHD_OPTION_END);
    /* clang-format on */
    if (!transport->daemon)
        return error_system(err, "cannot start the HTTP server");
    listener->fd = -1;
    return 0;
}

void transport_stop(struct transport *transport)
{
    mhd.stop_daemon(transport->daemon);
}

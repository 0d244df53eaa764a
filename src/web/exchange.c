#include "web/exchange.h"

#include "base/json.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    const char *value = NULL;

    VECTOR_EACH (header, exchange->headers) {
        if (strcasecmp(header->name, name) != 0)
            continue;
        if (value)
            return NULL;
        value = header->value;
    }
    return value;
}

void reply_header(struct exchange *exchange, const char *name, const char *value)
{
    *VECTOR_PUSH(exchange->arena, exchange->reply.headers) = (struct header){name, value};
}

void reply_text(struct exchange *exchange, const char *media_type, const char *text)
{
    exchange->reply.status = STATUS_OK;
    exchange->reply.media_type = media_type;
    exchange->reply.body = text;
    exchange->reply.length = strlen(text);
}

void reply_json(struct exchange *exchange, json_t *value)
{
    char *text = json_dumps(json_keep(exchange->arena, value), JSON_REAL_PRECISION(15));

    if (!text)
        BUG("a reply cannot be written as JSON");
    reply_text(exchange, "application/json", arena_printf(exchange->arena, "%s\n", text));
    free(text);
}

int reply_error(struct exchange *exchange, enum status status, const char *format, ...)
{
    const char *message;
    va_list args;

    va_start(args, format);
    message = utf8_clean(exchange->arena, arena_vprintf(exchange->arena, format, args));
    va_end(args);
    reply_json(exchange, json_pack("{s:{s:i,s:s}}", "error", "status", status, "message", message));
    exchange->reply.status = status;
    return -1;
}

struct reply reply_copy(struct arena *arena, const struct reply *from)
{
    struct reply copy = {
        .status = from->status,
        .media_type = arena_strdup(arena, from->media_type),
        .body = arena_strndup(arena, from->body, from->length),
        .length = from->length,
    };

    VECTOR_EACH (header, from->headers)
        *VECTOR_PUSH(arena, copy.headers) =
            (struct header){arena_strdup(arena, header->name), arena_strdup(arena, header->value)};
    return copy;
}

#include "web/http_call.h"

#include "base/json.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *call_header(const struct http_call *call, const char *name)
{
    const char *value = NULL;

    VECTOR_EACH (header, call->headers) {
        if (strcasecmp(header->name, name) != 0)
            continue;
        if (value)
            return NULL;
        value = header->value;
    }
    return value;
}

void reply_header(struct http_call *call, const char *name, const char *value)
{
    *VECTOR_PUSH(call->arena, call->reply.headers) = (struct header){name, value};
}

void reply_text(struct http_call *call, const char *media_type, const char *text)
{
    call->reply.status = STATUS_OK;
    call->reply.media_type = media_type;
    call->reply.body = text;
    call->reply.length = strlen(text);
}

void reply_json(struct http_call *call, json_t *value)
{
    char *text = json_dumps(json_keep(call->arena, value), JSON_REAL_PRECISION(15));

    if (!text)
        BUG("a reply cannot be written as JSON");
    reply_text(call, "application/json", arena_printf(call->arena, "%s\n", text));
    free(text);
}

int reply_error(struct http_call *call, enum http_status status, const char *format, ...)
{
    const char *message;
    va_list args;

    va_start(args, format);
    message = utf8_clean(call->arena, arena_vprintf(call->arena, format, args));
    va_end(args);
    reply_json(call, json_pack("{s:{s:i,s:s}}", "error", "status", status, "message", message));
    call->reply.status = status;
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

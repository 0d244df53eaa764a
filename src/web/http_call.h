/* One HTTP request and its reply, free of the library that carries them. */
#pragma once

#include "base/units.h"

enum http_status {
    STATUS_OK = 200,
    STATUS_NO_CONTENT = 204,
    STATUS_NOT_MODIFIED = 304,
    STATUS_MOVED = 308,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_TOO_LARGE = 413,
    STATUS_URL_TOO_LONG = 414,
    STATUS_FAILED = 500,
    STATUS_UNAVAILABLE = 503,
    STATUS_TIMED_OUT = 504,
};

struct header {
    const char *name;
    const char *value;
};

typedef VECTOR(struct header) header_list;

struct reply {
    enum http_status status;
    const char *media_type;
    header_list headers;
    const char *body;
    size_t length;
};

struct http_call {
    struct arena *arena;
    const char *method;
    const char *raw_url; /* as it was sent */
    header_list headers;
    bool has_body;
    int64_t peer_uid; /* of the other end of a Unix socket; else UNKNOWN */
    struct reply reply;
};

/* NULL if the header is absent, or was sent twice and so cannot be trusted. */
const char *call_header(const struct http_call *call, const char *name);

void reply_header(struct http_call *call, const char *name, const char *value);
void reply_text(struct http_call *call, const char *media_type, const char *text);
/* Replies with {"error": {"status": ..., "message": ...}}, and returns -1. */
int reply_error(struct http_call *call, enum http_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Takes over the caller's reference to VALUE. */
struct json_t;
void reply_json(struct http_call *call, struct json_t *value);
/* Copies all of FROM into the arena. */
struct reply reply_copy(struct arena *arena, const struct reply *from);

/* One HTTP request and its reply, free of the library that carries them. */
#pragma once

#include "base/units.h"

enum status {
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
    enum status status;
    const char *media_type;
    header_list headers;
    const char *body;
    size_t length;
};

struct exchange {
    struct arena *arena;
    const char *method;
    const char *target; /* as it was sent */
    header_list headers;
    bool has_body;
    int64_t peer_uid; /* of the other end of a Unix socket; else UNKNOWN */
    struct reply reply;
};

/* NULL if the header is absent, or was sent twice and so cannot be trusted. */
const char *exchange_header(const struct exchange *exchange, const char *name);

void reply_header(struct exchange *exchange, const char *name, const char *value);
void reply_text(struct exchange *exchange, const char *media_type, const char *text);
/* Replies with {"error": {"status": ..., "message": ...}}, and returns -1. */
int reply_error(struct exchange *exchange, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Takes over the caller's reference to VALUE. */
struct json_t;
void reply_json(struct exchange *exchange, struct json_t *value);
/* Copies all of FROM into the arena. */
struct reply reply_copy(struct arena *arena, const struct reply *from);

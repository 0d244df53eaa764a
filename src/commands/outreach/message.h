/* One mail, and its form on the wire. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Addresses are valid by address_is_valid(). Names and the subject may be any text. */
struct message {
    const char *from, *from_name; /* NULL in a draft without a sender */
    const char *to, *to_name;     /* NULL in a draft without a recipient */
    const char *reply_to;         /* may be NULL */
    const char *subject, *text, *html;
    const char *id; /* without its angle brackets */
    int64_t time;
};

/* A Message-ID that no other mail has. */
const char *message_new_id(struct arena *arena, const char *from, int64_t now);
/* MIME in seven-bit lines that end in CRLF. */
const char *message_encode(struct arena *arena, const struct message *message);

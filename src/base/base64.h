/* Base64 with the standard alphabet. */
#pragma once

#include "base/buffer.h"

/* Padded, and on one line. */
void base64_add(struct buffer *out, const unsigned char *bytes, size_t length);

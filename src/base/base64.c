#include "base/base64.h"

#include <stdint.h>

void base64_add(struct buffer *out, const unsigned char *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t i = 0; i < length; i += 3) {
        uint32_t group = 0;
        char quad[] = "====";

        for (size_t n = 0; n < 3; n++)
            group = group << 8 | (i + n < length ? bytes[i + n] : 0U);
        for (size_t n = 0; n < 4 && i + n <= length; n++)
            quad[n] = digits[group >> (18 - 6 * n) & 63];
        buffer_add_text(out, quad);
    }
}

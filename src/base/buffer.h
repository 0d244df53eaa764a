/* Text that grows on the heap. All zeros is an empty buffer. */
#pragma once

#include "base/arena.h"

struct buffer {
    char *data; /* NUL-terminated once anything was added */
    size_t length;
    size_t capacity;
};

void buffer_free(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
/* Makes room for BYTES more and gives the place; buffer_advance() says how many were used. */
char *buffer_reserve(struct buffer *buffer, size_t bytes);
void buffer_advance(struct buffer *buffer, size_t bytes);
void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds SEPARATOR unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);
/* Hands the text to the arena and leaves the buffer empty. Never NULL. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);

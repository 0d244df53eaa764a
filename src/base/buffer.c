#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BYTES = 128, WORTH_ADOPTING_BYTES = 4096 };

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_clear(struct buffer *buffer)
{
    buffer->length = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

char *buffer_reserve(struct buffer *buffer, size_t bytes)
{
    size_t needed = buffer->length + bytes + 1;

    if (needed > buffer->capacity) {
        size_t doubled = buffer->capacity ? 2 * buffer->capacity : FIRST_BYTES;

        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->data = memory_resize(buffer->data, buffer->capacity);
        buffer->data[buffer->length] = '\0';
    }
    return buffer->data + buffer->length;
}

void buffer_advance(struct buffer *buffer, size_t bytes)
{
    buffer->length += bytes;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    char *place = buffer_reserve(buffer, length);

    if (length)
        memcpy(place, bytes, length);
    buffer_advance(buffer, length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer_advance(buffer, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    size_t room = FIRST_BYTES;

    for (;;) {
        va_list args;
        size_t length;

        va_start(args, format);
        length = (size_t)vsnprintf(buffer_reserve(buffer, room), room + 1, format, args);
        va_end(args);
        if (length <= room) {
            buffer_advance(buffer, length);
            return;
        }
        room = length;
    }
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add_text(buffer, separator);
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
    char *text = buffer->data;

    if (buffer->length < WORTH_ADOPTING_BYTES) {
        text = arena_strndup(arena, buffer->data, buffer->length);
        free(buffer->data);
    } else {
        arena_defer(arena, free, text);
    }
    *buffer = (struct buffer){0};
    return text;
}

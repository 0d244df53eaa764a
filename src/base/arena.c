#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 * 1024,
    /* From this size an allocation has a block to itself, so that a vector can grow in place. */
    LARGE_BYTES = BLOCK_BYTES / 4,
    HUGE_BYTES = 4 * 1024 * 1024,
};

struct block {
    struct block *previous, *next;
    alignas(max_align_t) char data[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
};

struct arena {
    struct block *blocks;
    struct block *current;
    size_t used_bytes;
    struct deferred *deferred;
};

/* Faulting in small pages is a fifth of the time that a large queue takes. It is only advice. */
static void advise_huge_pages(char *memory, size_t bytes)
{
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();

    madvise(memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *memory_resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes ? bytes : 1);

    if (!resized) {
        fputs("muster: out of memory\n", stderr);
        _exit(1);
    }
    if (bytes >= HUGE_BYTES)
        advise_huge_pages(resized, bytes);
    return resized;
}

static struct block *block_link(struct arena *arena, struct block *block)
{
    block->previous = NULL;
    block->next = arena->blocks;
    if (arena->blocks)
        arena->blocks->previous = block;
    arena->blocks = block;
    return block;
}

static struct block *block_add(struct arena *arena, size_t bytes)
{
    return block_link(arena, memory_resize(NULL, sizeof(struct block) + bytes));
}

static void *block_resize(struct arena *arena, void *data, size_t bytes)
{
    struct block *block = (struct block *)((char *)data - offsetof(struct block, data));

    if (block->next)
        block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    return block_link(arena, memory_resize(block, sizeof(*block) + bytes))->data;
}

struct arena *arena_create(void)
{
    struct arena *arena = memory_resize(NULL, sizeof(*arena));

    *arena = (struct arena){0};
    return arena;
}

void arena_reset(struct arena *arena)
{
    struct block *block;

    for (struct deferred *d = arena->deferred; d; d = d->next)
        d->release(d->resource);
    block = arena->blocks;
    while (block) {
        struct block *next = block->next;

        if (block != arena->current)
            free(block);
        block = next;
    }
    *arena = (struct arena){.current = arena->current};
    if (arena->current)
        block_link(arena, arena->current);
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    free(arena->current);
    free(arena);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
    struct deferred *deferred = ARENA_NEW(arena, struct deferred);

    *deferred = (struct deferred){arena->deferred, release, resource};
    arena->deferred = deferred;
}

static void destroy_inner(void *arena)
{
    arena_destroy(arena);
}

struct arena *arena_create_within(struct arena *owner)
{
    struct arena *arena = arena_create();

    arena_defer(owner, destroy_inner, arena);
    return arena;
}

static void *take(struct arena *arena, size_t bytes, size_t alignment)
{
    size_t offset = (arena->used_bytes + alignment - 1) & ~(alignment - 1);

    if (bytes >= LARGE_BYTES)
        return block_add(arena, bytes)->data;
    if (!arena->current || offset + bytes > BLOCK_BYTES) {
        arena->current = block_add(arena, BLOCK_BYTES);
        offset = 0;
    }
    arena->used_bytes = offset + bytes;
    return arena->current->data + offset;
}

void *arena_take(struct arena *arena, size_t bytes)
{
    return take(arena, bytes, alignof(max_align_t));
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    return memset(arena_take(arena, bytes), 0, bytes);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    va_list again;
    size_t length;
    char *text;

    va_copy(again, args);
    length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    text = take(arena, length + 1, 1);
    vsnprintf(text, length + 1, format, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void *vector_reserve(struct arena *arena, void *items, size_t count, size_t *capacity,
                     size_t item_bytes)
{
    if (count == *capacity) {
        size_t old_bytes = count * item_bytes;

        *capacity = count ? 2 * count : 2;
        if (old_bytes >= LARGE_BYTES) {
            items = block_resize(arena, items, *capacity * item_bytes);
        } else {
            void *larger = take(arena, *capacity * item_bytes, alignof(max_align_t));

            items = count ? memcpy(larger, items, old_bytes) : larger;
        }
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

void vector_sort(void *items, size_t count, size_t item_bytes,
                 int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_bytes, compare);
}

char *arena_adopt(struct arena *arena, char *text)
{
    arena_defer(arena, free, text);
    return text;
}

#include "web/reply_cache.h"

#include "base/clock.h"
#include "base/text.h"
#include "web/monitor.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_ENTRIES = 256, MOST_BYTES = 32 << 20 };

struct entry {
    struct arena *arena;
    const char *key;
    atomic_int holders; /* the cache while it lists it, and the exchanges that send it */
    bool ready;
    double expiry_s;
    struct reply reply;
};

struct reply_cache {
    struct monitor monitor;
    double lifetime_s;
    struct entry *entries[MOST_ENTRIES]; /* oldest first */
    size_t count;
};

static void let_go(void *resource)
{
    struct entry *entry = resource;

    if (atomic_fetch_sub(&entry->holders, 1) == 1)
        arena_destroy(entry->arena);
}

/* Drops what has expired, and the oldest beyond MOST entries or the limit in bytes. */
static void prune(struct reply_cache *cache, size_t most)
{
    size_t kept = 0, bytes = 0, left = cache->count;
    double now_s = clock_elapsed_s();

    for (size_t i = 0; i < cache->count; i++)
        bytes += cache->entries[i]->reply.length;
    for (size_t i = 0; i < cache->count; i++) {
        struct entry *entry = cache->entries[i];

        if (entry->expiry_s > now_s && left <= most && bytes <= MOST_BYTES) {
            cache->entries[kept++] = entry;
            continue;
        }
        bytes -= entry->reply.length;
        left--;
        let_go(entry);
    }
    cache->count = kept;
}

static void empty(void *cache)
{
    prune(cache, 0);
}

struct reply_cache *reply_cache_create(struct arena *arena, double lifetime_s)
{
    struct reply_cache *cache = ARENA_NEW(arena, struct reply_cache);

    cache->lifetime_s = lifetime_s;
    monitor_init(arena, &cache->monitor);
    arena_defer(arena, empty, cache);
    return cache;
}

static struct entry *find(const struct reply_cache *cache, const char *key)
{
    double now_s = clock_elapsed_s();

    for (size_t i = cache->count; i-- > 0;) {
        if (cache->entries[i]->expiry_s > now_s && text_equal(cache->entries[i]->key, key))
            return cache->entries[i];
    }
    return NULL;
}

static struct entry *add(struct reply_cache *cache, const char *key)
{
    struct arena *arena = arena_create();
    struct entry *entry = ARENA_NEW(arena, struct entry);

    entry->arena = arena;
    entry->key = arena_strdup(arena, key);
    entry->expiry_s = INFINITY;
    atomic_init(&entry->holders, 1);
    prune(cache, MOST_ENTRIES - 1);
    cache->entries[cache->count++] = entry;
    return entry;
}

static void complete(struct reply_cache *cache, struct entry *entry, const struct reply *made)
{
    struct reply copy = reply_copy(entry->arena, made);

    monitor_enter(&cache->monitor);
    entry->reply = copy;
    entry->ready = true;
    entry->expiry_s = copy.status == STATUS_OK && copy.length < MOST_BYTES / 2
                          ? clock_elapsed_s() + cache->lifetime_s
                          : -INFINITY;
    prune(cache, MOST_ENTRIES);
    monitor_announce(&cache->monitor);
    monitor_leave(&cache->monitor);
}

void reply_cache_answer(struct reply_cache *cache, const char *key, struct http_call *call,
                        void (*make)(void *context), void *context)
{
    struct entry *entry;
    bool is_ours;

    monitor_enter(&cache->monitor);
    entry = find(cache, key);
    is_ours = !entry;
    if (is_ours)
        entry = add(cache, key);
    atomic_fetch_add(&entry->holders, 1);
    arena_defer(call->arena, let_go, entry);
    while (!is_ours && !entry->ready)
        monitor_wait(&cache->monitor, INFINITY);
    monitor_leave(&cache->monitor);

    if (is_ours) {
        make(context);
        complete(cache, entry, &call->reply);
    }
    /* The body is shared; the list of headers is the call's own, since it may grow. */
    call->reply = entry->reply;
    call->reply.headers = (header_list){0};
    VECTOR_EACH (header, entry->reply.headers)
        reply_header(call, header->name, header->value);
}

#include "base/map.h"

#include "base/text.h"

#include <stdint.h>

struct map_slot {
    const char *key;
    void *value;
    uint64_t hash; /* 0 in a free slot */
};

/* FNV-1a. */
uint64_t map_hash(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325;

    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return hash | 1ULL << 63;
}

static struct map_slot *find(const struct map *map, const char *key, uint64_t hash)
{
    for (size_t i = hash ^ hash >> 32;; i++) {
        struct map_slot *slot = &map->slots[i & (map->capacity - 1)];

        if (!slot->hash || (slot->hash == hash && text_equal(slot->key, key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = ARENA_ARRAY(arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].hash)
            *find(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? find(map, key, map_hash(key))->value : NULL;
}

void **map_place(struct arena *arena, struct map *map, const char *key)
{
    uint64_t hash = map_hash(key);
    struct map_slot *slot;

    if (2 * map->count >= map->capacity)
        grow(arena, map);
    slot = find(map, key, hash);
    if (!slot->hash) {
        *slot = (struct map_slot){.key = key, .hash = hash};
        map->count++;
    }
    return &slot->value;
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
    size_t before = map->count;

    *map_place(arena, map, key) = arena; /* any pointer but NULL */
    return map->count > before;
}

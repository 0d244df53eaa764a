/* A hash table from text to a pointer, in an arena. All zeros is an empty map. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL if KEY is absent. A NULL key is a key like any other. */
void *map_get(const struct map *map, const char *key);
/* The place of KEY's value, NULL at first; valid until the next call. KEY is not copied. */
void **map_place(struct arena *arena, struct map *map, const char *key);
/* Uses the map as a set: true if KEY was new. */
bool map_add(struct arena *arena, struct map *map, const char *key);
/* Never 0. TEXT may be NULL. */
uint64_t map_hash(const char *text);

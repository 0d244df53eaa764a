/* A priority queue that gives the least key first; of equal keys, the least value. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct heap_item {
    int64_t key;
    int32_t value;
};

/* All zeros is empty. The first item is the least. */
typedef VECTOR(struct heap_item) heap;

void heap_push(struct arena *arena, heap *items, int64_t key, int32_t value);
struct heap_item heap_pop(heap *items);

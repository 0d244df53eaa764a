#include "replay/heap.h"

#include <stdbool.h>

static bool is_before(const struct heap_item *a, const struct heap_item *b)
{
    return a->key != b->key ? a->key < b->key : a->value < b->value;
}

void heap_push(struct arena *arena, heap *items, int64_t key, int32_t value)
{
    struct heap_item added = {key, value};
    size_t at = items->count;

    (void)VECTOR_PUSH(arena, *items);
    for (; at && is_before(&added, &items->items[(at - 1) / 2]); at = (at - 1) / 2)
        items->items[at] = items->items[(at - 1) / 2];
    items->items[at] = added;
}

struct heap_item heap_pop(heap *items)
{
    struct heap_item least = items->items[0], last = items->items[--items->count];
    size_t at = 0;

    for (size_t child = 1; child < items->count; at = child, child = 2 * child + 1) {
        child +=
            child + 1 < items->count && is_before(&items->items[child + 1], &items->items[child]);
        if (!is_before(&items->items[child], &last))
            break;
        items->items[at] = items->items[child];
    }
    items->items[at] = last;
    return least;
}

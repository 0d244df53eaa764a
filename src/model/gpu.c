#include "model/gpu.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

void gpu_set_add(struct arena *arena, gpu_set *set, const char *type, int64_t count)
{
    if (count <= 0)
        return;
    VECTOR_EACH (entry, *set) {
        if (text_equal(entry->type, type)) {
            entry->count += count;
            return;
        }
    }
    *VECTOR_PUSH(arena, *set) = (struct gpu_count){type, count};
}

int64_t gpu_set_count(const gpu_set *set, const char *type)
{
    VECTOR_EACH (entry, *set) {
        if (text_equal(entry->type, type))
            return entry->count;
    }
    return 0;
}

int64_t gpu_set_total(const gpu_set *set)
{
    int64_t total = 0;

    VECTOR_EACH (entry, *set)
        total += entry->count;
    return total;
}

int64_t gpu_set_mig_slices(const gpu_set *set)
{
    int64_t slices = 0;

    VECTOR_EACH (entry, *set)
        slices += gpu_type_is_mig(entry->type) ? entry->count : 0;
    return slices;
}

const char *gpu_set_describe(struct arena *arena, const gpu_set *set)
{
    text_list parts = {0};

    if (!set->count || (set->count == 1 && !set->items[0].type))
        return NULL;
    VECTOR_EACH (entry, *set) {
        if (entry->type)
            *VECTOR_PUSH(arena, parts) =
                arena_printf(arena, "%s:%" PRId64, entry->type, entry->count);
    }
    text_list_sort(&parts);
    if (parts.count < set->count)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "?:%" PRId64, gpu_set_count(set, NULL));
    return text_join(arena, &parts, ",");
}

const char *gpu_set_label(struct arena *arena, const gpu_set *set)
{
    return set->count == 1 ? set->items[0].type : gpu_set_describe(arena, set);
}

bool gpu_type_is_mig(const char *type)
{
    /* A profile is written 3g.40gb, and by some sites 3g_40gb or 3g40gb. */
    for (const char *g = type ? strchr(type, 'g') : NULL; g; g = strchr(g + 1, 'g')) {
        const char *size = g + 1 + (g[1] && strchr("._-", g[1]));
        size_t digits = strspn(size, "0123456789");

        if (g > type && isdigit((unsigned char)g[-1]) && digits && size[digits] == 'g')
            return true;
    }
    return false;
}

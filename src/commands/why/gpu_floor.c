/* --gpu-mem: the cluster as a job sees it that has no use for smaller GPUs. */
#include "base/text.h"
#include "commands/why/inquiry.h"
#include "model/gpu_catalogue.h"
#include "model/job_request.h"

#include <sys/param.h>

static void drop_small_gpus(struct arena *arena, const struct gpu_catalogue *catalogue,
                            int64_t least_bytes, struct node *node, int64_t *largest_bytes)
{
    gpu_set all = {0}, held = {0};

    VECTOR_EACH (gpus, node->gpu_types) {
        int64_t bytes = gpu_catalogue_mem_on_node(arena, catalogue, node, gpus->type);

        *largest_bytes = MAX(*largest_bytes, bytes);
        if (bytes < least_bytes)
            continue;
        gpu_set_add(arena, &all, gpus->type, gpus->count);
        gpu_set_add(arena, &held, gpus->type, gpu_set_count(&node->gpu_types_held, gpus->type));
    }
    if (all.count == node->gpu_types.count)
        return;
    node_set_gpus(arena, node, all, known(node->gpus_held) ? &held : NULL);
    node_assess(node);
}

int gpu_floor_apply(struct inquiry *inquiry, struct error *err)
{
    int64_t typed = args_integer(&inquiry->request->args, "gpu-mem"), largest_bytes = UNKNOWN;
    struct arena *arena = inquiry->arena;
    struct snapshot *view = ARENA_NEW(arena, struct snapshot);
    struct gpu_catalogue catalogue;
    gpu_set types = {0};

    if (typed <= 0 || args_integer(&inquiry->request->args, "gpus") == 0)
        return 0;
    if (gpu_catalogue_load(arena, inquiry->request->config, &catalogue, err) < 0)
        return -1;
    *view = *inquiry->snapshot;
    view->nodes.items = ARENA_ARRAY(arena, struct node, view->nodes.count);
    view->nodes.capacity = view->nodes.count;
    view->nodes_by_name = (struct map){0};
    for (size_t i = 0; i < view->nodes.count; i++) {
        struct node *node = &view->nodes.items[i];

        *node = inquiry->snapshot->nodes.items[i];
        drop_small_gpus(arena, &catalogue, job_request_gpu_mem_bytes(typed), node, &largest_bytes);
        *map_place(arena, &view->nodes_by_name, node->name) = node;
        VECTOR_EACH (gpus, node->gpu_types)
            gpu_set_add(arena, &types, gpus->type, gpus->count);
    }
    inquiry->snapshot = view;
    inquiry->only_gpu_type = types.count == 1 ? types.items[0].type : NULL;
    inquiry->floor_text = arena_printf(
        arena, "Only GPUs of at least %g GB count: %s.", (double)typed / GIB,
        types.count
            ? (gpu_set_describe(arena, &types) ? gpu_set_describe(arena, &types)
                                               : count_of(arena, gpu_set_total(&types), "GPU"))
        : known(largest_bytes) ? arena_printf(arena, "there is none, as the largest has %lld GB",
                                              (long long)(largest_bytes / GIB))
                               : "the memory of those here is not known");
    return 0;
}

#include "assess/waste/hardware.h"

#include "base/text.h"

#include <math.h>

static const struct field node_kind_fields[] = {
    FIELD(node_kind, cluster, TEXT),        FIELD(node_kind, partition, TEXT),
    FIELD(node_kind, gpu_type, TEXT),       FIELD(node_kind, gpu_gib, REAL),
    FIELD(node_kind, node_cpus, REAL),      FIELD(node_kind, node_mem_gib, REAL),
    FIELD(node_kind, node_gpus, REAL),      FIELD(node_kind, cores_per_gpu, REAL),
    FIELD(node_kind, mem_gib_per_gpu, REAL)};
static const struct record_type node_kind_type = RECORD_TYPE(node_kind);

static const struct node_kind unknown_kind = {NULL, NULL, NULL, NAN, NAN, NAN, NAN, NAN, NAN};

struct reading {
    struct arena *arena;
    node_kinds *kinds;
};

static int keep_kind(void *context, const void *record, struct error *err)
{
    const struct reading *reading = context;

    (void)err;
    *VECTOR_PUSH(reading->arena, *reading->kinds) =
        record_copy(reading->arena, &node_kind_type, record);
    return 0;
}

int hardware_read(struct arena *arena, struct history *history, node_kinds *kinds,
                  struct error *err)
{
    *kinds = (node_kinds){0};
    return history_unload(history, "assess/waste/hardware.sql", NULL, &node_kind_type, keep_kind,
                          &(struct reading){arena, kinds}, err);
}

const struct node_kind *hardware_kind(const node_kinds *kinds, const char *cluster,
                                      const char *partition, const char *gpu_type)
{
    VECTOR_EACH (kind, *kinds) {
        if (text_equal((*kind)->gpu_type, gpu_type) && text_equal((*kind)->partition, partition) &&
            text_equal((*kind)->cluster, cluster))
            return *kind;
    }
    return &unknown_kind;
}

const struct node_kind *hardware_smallest_gpu(const node_kinds *kinds, const char *cluster,
                                              double needed_gib)
{
    VECTOR_EACH (kind, *kinds) {
        if ((*kind)->gpu_gib >= needed_gib && text_equal((*kind)->cluster, cluster))
            return *kind;
    }
    return &unknown_kind;
}

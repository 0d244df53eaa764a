/* GPUs counted by type. A type is the scheduler's own word for it, or NULL if unknown. */
#pragma once

#include "base/units.h"

struct gpu_count {
    const char *type;
    int64_t count;
};

typedef VECTOR(struct gpu_count) gpu_set;

/* Adds to the type's count; a count of 0 adds nothing. TYPE is not copied. */
void gpu_set_add(struct arena *arena, gpu_set *set, const char *type, int64_t count);
int64_t gpu_set_count(const gpu_set *set, const char *type);
int64_t gpu_set_total(const gpu_set *set);
int64_t gpu_set_mig_slices(const gpu_set *set);
/* "a100:2,v100:1", with "?" for the unknown type. NULL if no type is known. */
const char *gpu_set_describe(struct arena *arena, const gpu_set *set);
/* The same, but a single type is just its name. */
const char *gpu_set_label(struct arena *arena, const gpu_set *set);

/* Whether the type names a MIG slice, such as a100_3g.40gb. */
bool gpu_type_is_mig(const char *type);

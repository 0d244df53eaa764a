#include "model/gpu_spelling.h"

#include "model/gpu_catalogue.h"

#include <strings.h>

const char *gpu_local_type(const struct snapshot *snapshot, const char *typed)
{
    const char *same_model = NULL;

    VECTOR_EACH (node, snapshot->nodes) {
        VECTOR_EACH (entry, node->gpu_types) {
            if (!entry->type)
                continue;
            if (strcasecmp(entry->type, typed) == 0)
                return entry->type;
            if (!same_model && !gpu_type_is_mig(entry->type) && gpu_model_name(entry->type) &&
                strcasecmp(gpu_model_name(entry->type), typed) == 0)
                same_model = entry->type;
        }
    }
    return same_model ? same_model : typed;
}

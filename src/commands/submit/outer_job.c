#include "commands/submit/outer_job.h"

#include "base/text.h"
#include "schedulers/submitter.h"

#include <stdlib.h>
#include <unistd.h>

/* They number the devices of this machine, job or no job. */
#define GPU_VARIABLES                                                                     \
    "CUDA_VISIBLE_DEVICES=,ROCR_VISIBLE_DEVICES=,HIP_VISIBLE_DEVICES=,ZE_AFFINITY_MASK=," \
    "GPU_DEVICE_ORDINAL="
/* What run.sh gives a task. */
#define TASK_VARIABLES                                                                            \
    "MUSTER_RESUMED=,MASTER_ADDR=,MASTER_PORT=,NNODES=,NODE_RANK=,WORLD_SIZE=,RANK=,LOCAL_RANK=," \
    "PET_,JUPYTER_TOKEN=,JUPYTER_RUNTIME_DIR="

/* Each of the comma list STARTS is matched against NAME=VALUE. KEPT lists whole names. */
static void unset_starting(struct arena *arena, const char *starts, const char *kept)
{
    text_list prefixes = text_split(arena, starts, ','), names = {0};

    for (char **entry = environ; *entry; entry++) {
        VECTOR_EACH (prefix, prefixes) {
            if (text_starts(*entry, *prefix))
                *VECTOR_PUSH(arena, names) = arena_strndup(arena, *entry, strcspn(*entry, "="));
        }
    }
    VECTOR_EACH (name, names) {
        if (!text_in_list(kept, *name))
            unsetenv(*name);
    }
}

void outer_job_forget(struct arena *arena)
{
    unset_starting(arena, GPU_VARIABLES, NULL);
    if (getenv("MUSTER_BATCH"))
        unset_starting(arena, TASK_VARIABLES, NULL);
    for (const struct scheduler *const *each = schedulers; *each; each++) {
        const struct job_variables *variables = &(*each)->submitter->job_variables;

        if (variables->sign && getenv(variables->sign))
            unset_starting(arena, variables->starts, variables->settings);
        if ((*each)->clusters)
            unsetenv((*each)->clusters->variable);
    }
}

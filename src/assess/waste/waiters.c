#include "assess/waste/waiters.h"

#include "base/text.h"
#include "placement/fit.h"

#include <inttypes.h>
#include <strings.h>

struct waiters {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct fitter *fitter;
    job_list jobs;
    struct map people_by_kind; /* sets of users, so that alike holders share the work */
};

struct waiters *waiters_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct waiters *waiters = ARENA_NEW(arena, struct waiters);

    *waiters = (struct waiters){arena, snapshot, fitter_create(arena, snapshot)};
    VECTOR_EACH (job, snapshot->jobs) {
        enum cause cause = job_reason(job).cause;

        if (job->phase == JOB_WAITING && job->gpus > 0 && job->user &&
            (cause == CAUSE_HARDWARE || cause == CAUSE_PRIORITY || cause == CAUSE_UNSTATED))
            *VECTOR_PUSH(arena, waiters->jobs) = job;
    }
    return waiters;
}

static bool takes_type_of(const struct job *waiting, const struct job *holder)
{
    VECTOR_EACH (wanted, waiting->gpu_types) {
        VECTOR_EACH (held, holder->gpu_types) {
            if (!wanted->type || (held->type && strcasecmp(wanted->type, held->type) == 0))
                return true;
        }
    }
    return false;
}

int64_t waiters_count(struct waiters *waiters, const struct job *holder)
{
    const struct node *node = holder->node_names.count
                                  ? snapshot_node(waiters->snapshot, holder->node_names.items[0])
                                  : NULL;
    const char *partitions = node ? node->partitions : holder->partition;
    struct arena *arena = waiters->arena;
    text_list kind = {0};
    struct map **people;

    *VECTOR_PUSH(arena, kind) = partitions ? partitions : "";
    VECTOR_EACH (held, holder->gpu_types)
        *VECTOR_PUSH(arena, kind) = held->type ? held->type : "";
    if (node)
        *VECTOR_PUSH(arena, kind) = arena_printf(arena, "%s %" PRId64 " %" PRId64 " %" PRId64,
                                                 node->features ? node->features : "", node->gpus,
                                                 node->cpus, node->mem_bytes);
    people =
        (struct map **)map_place(arena, &waiters->people_by_kind, text_join(arena, &kind, "/"));
    if (!*people) {
        *people = ARENA_NEW(arena, struct map);
        VECTOR_EACH (item, waiters->jobs) {
            const struct job *job = *item;

            if (!map_get(*people, job->user) && takes_type_of(job, holder) &&
                (!partitions || !job->partition || text_lists_meet(job->partition, partitions)) &&
                (!node || fit_node(waiters->fitter, job, node, FIT_EVER) == MISFIT_NONE))
                map_add(arena, *people, job->user);
        }
    }
    return (int64_t)(*people)->count - (map_get(*people, holder->user) != NULL);
}

#include "schedulers/checkup.h"

#include "base/text.h"

void checkup_add(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *detail, const char *remedy)
{
    *VECTOR_PUSH(checkup->arena, checkup->findings) =
        (struct finding){check, verdict, detail, remedy};
}

void checkup_add_either(struct checkup *checkup, const char *check, bool holds, const char *if_so,
                        const char *if_not, const char *remedy)
{
    checkup_add(checkup, check, holds ? VERDICT_OK : VERDICT_MISSING, holds ? if_so : if_not,
                holds ? NULL : remedy);
}

static void check_live_views(struct checkup *checkup, const struct examiner *own,
                             const struct snapshot *snapshot)
{
    struct arena *arena = checkup->arena;
    int64_t gpus = 0, uncounted = 0;

    VECTOR_EACH (node, snapshot->nodes)
        gpus = known_sum(gpus, node->gpus);
    VECTOR_EACH (job, snapshot->jobs)
        uncounted += !known(job->gpus);
    checkup_add_either(checkup, "nodes", snapshot->parts & SNAPSHOT_NODES,
                       arena_printf(arena, "%s with %s",
                                    count_of(arena, (int64_t)snapshot->nodes.count, "node"),
                                    count_of(arena, gpus, "GPU")),
                       "the scheduler does not list them", NULL);
    if (!(snapshot->parts & SNAPSHOT_JOBS)) {
        checkup_add(checkup, "all jobs", VERDICT_FAILED, "the queue cannot be read", NULL);
        return;
    }
    checkup_add_either(checkup, "all jobs", !text_in_list(snapshot->policy.private_data, "jobs"),
                       "nothing shows that other people's jobs are hidden",
                       "the scheduler hides other people's jobs from ordinary users",
                       own->to_see_all);
    checkup_add_either(checkup, "GPUs by job", !uncounted, "known for every job in the queue",
                       arena_printf(arena, "unknown for %s", count_of(arena, uncounted, "job")),
                       own->to_count_gpus);
    checkup_add_either(checkup, "limits", snapshot->parts & SNAPSHOT_QOS,
                       arena_printf(arena, "%zu QoS, with their caps", snapshot->policy.qos.count),
                       own->to_get_limits ? "the QoS and their caps cannot be read"
                                          : "this scheduler has no QoS",
                       own->to_get_limits);
}

int checkup_scheduler(struct checkup *checkup, const struct scheduler *scheduler,
                      struct runner *runner, const struct snapshot *snapshot, struct error *err)
{
    const struct examiner *own = scheduler->examiner;

    check_live_views(checkup, own, snapshot);
    for (const struct finding *each = own->findings; each && each->check; each++)
        *VECTOR_PUSH(checkup->arena, checkup->findings) = *each;
    return own->check_settings ? own->check_settings(checkup, runner, snapshot, err) : 0;
}

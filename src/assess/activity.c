#include "assess/activity.h"

#include "assess/evidence.h"

#include <math.h>
#include <sys/param.h>

/* A GPU that has worked still counts as busy through a pause this long, as for a checkpoint. */
#define PAUSE_S (2 * MINUTE_S)

static struct gpu_verdict judge(const struct job *job, const struct live_use *use,
                                const struct live_gpu *gpu, int64_t now, int64_t idle_after_s)
{
    struct gpu_verdict verdict = {GPU_UNKNOWN, UNKNOWN, UNKNOWN};
    int64_t since = MAX(gpu->quiet_since, job->start_time);

    if (!live_gpu_is_fresh(use, gpu, now) || isnan(gpu->now_pct))
        return verdict;
    if (gpu->now_pct >= IDLE_GPU_PCT)
        verdict.state = GPU_BUSY;
    else if (!known(gpu->quiet_since))
        verdict.state = GPU_QUIET;
    else if (gpu->read_time - since >= idle_after_s)
        verdict = (struct gpu_verdict){GPU_IDLE, since, gpu->read_time - since};
    else
        verdict.state = gpu->mean_pct >= IDLE_GPU_PCT && gpu->read_time - since < PAUSE_S
                            ? GPU_BUSY
                            : GPU_QUIET;
    return verdict;
}

static void count_verdict(struct activity *activity, const struct gpu_verdict *verdict,
                          int64_t gpus)
{
    if (verdict->state == GPU_UNKNOWN)
        return;
    activity->measured_gpus += gpus;
    activity->busy_gpus =
        known_or(activity->busy_gpus, 0) + (verdict->state == GPU_BUSY ? gpus : 0);
    activity->idle_gpus =
        known_or(activity->idle_gpus, 0) + (verdict->state == GPU_IDLE ? gpus : 0);
    if (verdict->idle_since > activity->idle_since) {
        activity->idle_since = verdict->idle_since;
        activity->idle_s = verdict->idle_s;
    }
}

struct activity activity_of(struct arena *arena, const struct job *job, const struct live_use *use,
                            int64_t now, int64_t idle_after_s)
{
    struct activity activity = {ARENA_ARRAY(arena, struct gpu_verdict, use->gpus.count),
                                0,
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN,
                                UNKNOWN,
                                NAN,
                                NAN};
    double now_sum = 0, mean_sum = 0;
    int64_t read_gpus = 0;

    VECTOR_EACH (gpu, use->gpus)
        read_gpus += gpu->count;
    for (size_t i = 0; i < use->gpus.count; i++) {
        const struct live_gpu *gpu = &use->gpus.items[i];

        /* With more GPUs than it holds, nobody can say which are its own. */
        activity.verdicts[i] = read_gpus <= job->gpus
                                   ? judge(job, use, gpu, now, idle_after_s)
                                   : (struct gpu_verdict){GPU_UNKNOWN, UNKNOWN, UNKNOWN};
        count_verdict(&activity, &activity.verdicts[i], gpu->count);
        now_sum += gpu->now_pct * (double)gpu->count;
        mean_sum += gpu->mean_pct * (double)gpu->count;
    }
    if (read_gpus && read_gpus == job->gpus) {
        activity.now_pct = activity.measured_gpus == job->gpus ? now_sum / (double)job->gpus : NAN;
        activity.mean_pct = mean_sum / (double)job->gpus;
    }
    return activity;
}

const char *gpu_state_name(enum gpu_state state)
{
    static const char *const names[] = {
        [GPU_BUSY] = "busy", [GPU_QUIET] = "quiet", [GPU_IDLE] = "idle"};

    return names[state];
}

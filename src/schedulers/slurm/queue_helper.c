/* The scontrol and sbatch lines that release or change a waiting job. */
#include "schedulers/queue_helper.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/slurm.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* scontrol takes a range of tasks, but not the throttle that squeue shows with it. */
static const char *id_of(struct arena *arena, const struct job *job)
{
    int length = (int)strcspn(job->id, "%");

    return job->id[length] ? arena_printf(arena, "%.*s]", length, job->id) : job->id;
}

static const char *release(struct arena *arena, const struct job *job)
{
    return shell_line(arena, WORDS("scontrol", "release", id_of(arena, job)));
}

static const char *cancel(struct arena *arena, const struct job *job)
{
    return shell_line(arena, WORDS("scancel", id_of(arena, job)));
}

static const char *update(struct arena *arena, const char *id, const char *settings)
{
    return arena_printf(arena, "scontrol update JobId=%s %s", shell_quote(arena, id), settings);
}

static const char *drop_dependency(struct arena *arena, const struct job *job)
{
    return update(arena, id_of(arena, job), "Dependency=");
}

static const char *throttle(struct arena *arena, const struct job *job, int64_t tasks)
{
    return update(arena, arena_strndup(arena, job->id, strcspn(job->id, "_")),
                  arena_printf(arena, "ArrayTaskThrottle=%" PRId64, tasks));
}

/* One part of a request, under its names for scontrol update and for sbatch. */
struct setting {
    const char *key, *option; /* KEY is NULL if it is never updated in place */
    const char *value;        /* NULL if the request has none */
};

enum { GPUS, ACCOUNT, PARTITION, QOS, FEATURES, NODE_LIST, CPUS, MEMORY, TIME, SETTING_COUNT };

struct settings {
    struct setting of[SETTING_COUNT];
};

static const char *whole(struct arena *arena, int64_t amount, int64_t unit)
{
    return amount > 0 ? arena_printf(arena, "%" PRId64, (amount + unit - 1) / unit) : NULL;
}

/* In the form that the job used, since two forms in one request add up or clash. */
static struct setting gpu_setting(struct arena *arena, const struct job *job)
{
    const char *type = gpu_set_label(arena, &job->gpu_types);
    const char *count = whole(arena, job->gpus_per ? job->gpus_each : job->gpus, 1);
    const char *gpus = type && count ? arena_printf(arena, "%s:%s", type, count) : count;

    if (text_equal(job->gpus_per, "node"))
        return (struct setting){"Gres", "--gres",
                                gpus ? arena_printf(arena, "gpu:%s", gpus) : NULL};
    if (text_equal(job->gpus_per, "task"))
        return (struct setting){"TresPerTask", "--gpus-per-task", gpus};
    if (text_equal(job->gpus_per, "socket"))
        return (struct setting){"TresPerSocket", "--gpus-per-socket", gpus};
    return (struct setting){"TresPerJob", "--gpus", gpus};
}

static struct settings settings_of(struct arena *arena, const struct job *job)
{
    return (struct settings){{
        [GPUS] = gpu_setting(arena, job),
        [ACCOUNT] = {"Account", "--account", job->account},
        [PARTITION] = {"Partition", "--partition", job->partition},
        [QOS] = {"QOS", "--qos", job->qos},
        [FEATURES] = {"Features", "--constraint", job->constraints},
        [NODE_LIST] = {"ReqNodeList", "--nodelist", job->required_nodes},
        [CPUS] = {NULL, "--cpus-per-task",
                  job->processes > 0 ? whole(arena, job->cpus, job->processes) : NULL},
        [MEMORY] = {"MinMemoryNode", "--mem",
                    whole(arena, job->mem_bytes, MIB * MAX(job->nodes, 1))},
        [TIME] = {"TimeLimit", "--time", whole(arena, job->time_limit_s, MINUTE_S)},
    }};
}

static const char *differences(struct arena *arena, const struct settings *before,
                               const struct settings *after, bool for_sbatch)
{
    struct buffer words = {0};

    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const struct setting *setting = &after->of[i];

        if (text_equal(before->of[i].value, setting->value))
            continue;
        buffer_separate(&words, " ");
        buffer_printf(&words, "%s=%s%s", for_sbatch ? setting->option : setting->key,
                      !for_sbatch && text_starts(setting->key, "Tres") ? "gres/gpu:" : "",
                      setting->value ? shell_quote(arena, setting->value) : "");
    }
    return buffer_finish(&words, arena);
}

/* Whether it keeps its nodes and its tasks, whose number only its owner can judge. */
static bool keeps_layout(const struct job *job, const struct job *wanted)
{
    return job->nodes == wanted->nodes &&
           (job->cpus == wanted->cpus ||
            (job->processes > 0 && wanted->cpus % job->processes == 0));
}

/* The old job is cancelled only once the new one is in. Part of an array cannot be sent again. */
static const char *resubmit(struct arena *arena, const char *version, const struct job *job,
                            const struct job *wanted)
{
    struct settings before = settings_of(arena, job), after = settings_of(arena, wanted);

    (void)version;
    if (!keeps_layout(job, wanted) || strpbrk(job->id, "_+") ||
        text_equal(job->kind, "interactive") ||
        (!job->gpus_per && !text_equal(before.of[GPUS].value, after.of[GPUS].value)))
        return NULL;
    return arena_printf(arena, "sbatch %s SCRIPT && %s", differences(arena, &before, &after, true),
                        cancel(arena, job));
}

/* 22.05 accepts new GPUs for a waiting job and shows them, but goes on waiting for the old ones. */
static bool updates_gpus(const char *version)
{
    return version && text_compare(version, "24.11") >= 0;
}

static const char *change(struct arena *arena, const char *version, const struct job *job,
                          const struct job *wanted)
{
    struct settings before = settings_of(arena, job), after = settings_of(arena, wanted);

    if (job->cpus != wanted->cpus || job->nodes != wanted->nodes ||
        (!text_equal(before.of[GPUS].value, after.of[GPUS].value) &&
         !(job->gpus_per && updates_gpus(version))))
        return resubmit(arena, version, job, wanted);
    return update(arena, id_of(arena, job), differences(arena, &before, &after, false));
}

static const char *submit(struct arena *arena, const struct job *wanted)
{
    struct settings all = settings_of(arena, wanted);

    return arena_printf(arena, "sbatch --nodes=%" PRId64 " --cpus-per-task=%s %s SCRIPT",
                        wanted->nodes, whole(arena, wanted->cpus, wanted->nodes),
                        differences(arena, &(struct settings){0}, &all, true));
}

const struct queue_helper slurm_queue_helper = {release, cancel, drop_dependency,   throttle,
                                                change,  submit, .rank = slurm_rank};

/* Spur takes Slurm's lines for these. */
const struct queue_helper spur_queue_helper = {release, cancel, .change = resubmit, submit};

/* The scontrol lines that release or change a waiting job. */
#include "schedulers/adviser.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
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

static void set_text(struct arena *arena, struct buffer *settings, const char *key,
                     const char *before, const char *after)
{
    if (text_equal(before, after))
        return;
    buffer_separate(settings, " ");
    buffer_printf(settings, "%s=%s", key, after ? shell_quote(arena, after) : "");
}

/* The only spelling that 22.05 acts on: it accepts "gres/gpu" too, and then ignores it. */
static const char *gpus_of(struct arena *arena, const struct job *job)
{
    const char *type = gpu_set_label(arena, &job->gpu_types);

    return arena_printf(arena, "%sgpu:%s%s%" PRId64,
                        text_equal(job->gpus_per, "node") ? "" : "gres:", type ? type : "",
                        type ? ":" : "", job->gpus_each);
}

static const char *gpus_key(struct arena *arena, const char *per)
{
    if (text_equal(per, "node"))
        return "Gres";
    return arena_printf(arena, "TresPer%c%s", toupper((unsigned char)*per), per + 1);
}

static const char *whole(struct arena *arena, int64_t amount, int64_t unit)
{
    return known(amount) ? arena_printf(arena, "%" PRId64, amount / unit) : NULL;
}

/* CPUs hang together with tasks in ways that the queue does not show, so they are left alone. */
static const char *change(struct arena *arena, const struct job *job, const struct job *wanted)
{
    int64_t mem_unit = MIB * MAX(job->nodes, 1);
    struct buffer settings = {0};

    if (job->cpus != wanted->cpus || job->nodes != wanted->nodes || !job->gpus_per)
        return NULL;
    set_text(arena, &settings, "Account", job->account, wanted->account);
    set_text(arena, &settings, "Partition", job->partition, wanted->partition);
    set_text(arena, &settings, "QOS", job->qos, wanted->qos);
    set_text(arena, &settings, "Features", job->constraints, wanted->constraints);
    set_text(arena, &settings, "ReqNodeList", job->required_nodes, wanted->required_nodes);
    set_text(arena, &settings, gpus_key(arena, job->gpus_per), gpus_of(arena, job),
             gpus_of(arena, wanted));
    set_text(arena, &settings, "MinMemoryNode", whole(arena, job->mem_bytes, mem_unit),
             whole(arena, wanted->mem_bytes, mem_unit));
    set_text(arena, &settings, "TimeLimit", whole(arena, job->time_limit_s, MINUTE_S),
             whole(arena, wanted->time_limit_s, MINUTE_S));
    return update(arena, id_of(arena, job), buffer_finish(&settings, arena));
}

const struct adviser slurm_adviser = {"Slurm", release, cancel, drop_dependency, throttle, change};

/* Spur takes Slurm's lines for these two. */
const struct adviser spur_adviser = {"Spur", release, cancel};

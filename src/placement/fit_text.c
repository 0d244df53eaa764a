/* What fit_cluster() found, in words. */
#include "placement/fit.h"

#include "base/clock.h"

#include <sys/param.h>

struct wording {
    struct arena *arena;
    const struct job *job;
    const struct fit *fit;
    int64_t nodes;
    const char *where; /* " in partition gpu" */
};

static const char *amount_text(const struct wording *words, int64_t amount)
{
    const gpu_set *types = &words->job->gpu_types;
    enum misfit misfit = words->fit->misfit;

    if (misfit == MISFIT_MEMORY || misfit == MISFIT_FREE_MEMORY)
        return arena_printf(words->arena, "%s of memory", bytes_format(words->arena, amount));
    if (misfit == MISFIT_CPUS || misfit == MISFIT_FREE_CPUS)
        return count_of(words->arena, amount, "CPU");
    if (types->count == 1 && types->items[0].type)
        return count_of(words->arena, amount,
                        arena_printf(words->arena, "%s GPU", types->items[0].type));
    return count_of(words->arena, amount, "GPU");
}

static const char *shortage_text(const struct wording *words, int64_t total)
{
    struct arena *arena = words->arena;
    const struct fit *fit = words->fit;
    bool now = fit->misfit >= MISFIT_FREE_GPUS;
    bool memory = fit->misfit == MISFIT_MEMORY || fit->misfit == MISFIT_FREE_MEMORY;
    const char *asked = amount_text(words, (total + words->nodes - 1) / words->nodes);
    const char *suitable = now || fit->misfit != MISFIT_GPUS ? "suitable " : "";
    const char *supply;

    if (fit->nodes)
        supply = arena_printf(arena, "only %s%s %s that", count_of(arena, fit->nodes, "node"),
                              words->where, fit->nodes == 1 ? "has" : "have");
    else if (fit->most && words->nodes == 1)
        supply = arena_printf(arena, "no %snode%s has more than %s", suitable, words->where,
                              (memory ? bytes_format : count_format)(arena, fit->most));
    else
        supply = arena_printf(arena, "no %snode%s has %s", suitable, words->where,
                              words->nodes == 1 ? "any" : "that");
    return arena_printf(arena, "it asks for %s on %s, and %s%s", asked,
                        words->nodes == 1 ? "one node"
                                          : arena_printf(arena, "each of %s",
                                                         count_of(arena, words->nodes, "node")),
                        supply, now ? " free" : "");
}

/* "no node in partition gpu has WHAT", or how few have. */
static const char *rarity_text(const struct wording *words, const char *what)
{
    struct arena *arena = words->arena;
    int64_t nodes = words->fit->nodes;

    if (!nodes)
        return arena_printf(arena, "no node%s has %s", words->where, what);
    return arena_printf(arena, "it asks for %s, and only %s%s %s %s",
                        count_of(arena, words->nodes, "node"), count_format(arena, nodes),
                        words->where, nodes == 1 ? "has" : "have", what);
}

static const char *taken_text(const struct wording *words, const char *how)
{
    return arena_printf(words->arena, "%s%s that could run it are %s",
                        words->fit->nodes ? "too many of the nodes" : "the nodes", words->where,
                        how);
}

static const char *reserved_text(const struct wording *words)
{
    const struct reservation *reservation = words->fit->reservation;
    struct arena *arena = words->arena;

    if (!reservation)
        return taken_text(words, "reserved");
    if (words->fit->misfit == MISFIT_RESERVED_SOON)
        return arena_printf(arena, "with a time limit of %s it would run into reservation %s at %s",
                            duration_format(arena, words->job->time_limit_s), reservation->name,
                            time_format(arena, reservation->start_time));
    return taken_text(words, arena_printf(arena, "reserved for %s until %s", reservation->name,
                                          time_format(arena, reservation->end_time)));
}

static const char *planned_text(const struct wording *words)
{
    const struct job *first = words->fit->planned;
    struct arena *arena = words->arena;

    return arena_printf(
        arena,
        "%s is planned for job %s%s from %s, and with a time limit of %s it would not be done by "
        "then",
        first->planned_nodes, first->id,
        first->partition ? arena_printf(arena, " of partition %s", first->partition) : "",
        time_format(arena, first->start_time), duration_format(arena, words->job->time_limit_s));
}

static const char *rule_text(const struct wording *words)
{
    struct arena *arena = words->arena;
    const struct job *job = words->job;
    const struct fit *fit = words->fit;

    switch (fit->misfit) {
    case MISFIT_ACCESS:
        return arena_printf(arena, "partition %s does not take jobs of account %s with QoS %s",
                            fit->partition, job->account ? job->account : "(none)",
                            job->qos ? job->qos : "(none)");
    case MISFIT_TIME:
        return arena_printf(arena, "it asks for %s, and partition %s allows %s at most",
                            duration_format(arena, job->time_limit_s), fit->partition,
                            duration_format(arena, fit->most));
    case MISFIT_NODES:
        return arena_printf(arena, "it asks for %s, and a job%s can have %s at most",
                            count_of(arena, words->nodes, "node"), words->where,
                            count_format(arena, fit->most));
    case MISFIT_PARTITION_CLOSED:
        return arena_printf(arena, "partition %s is not up", fit->partition);
    default:
        return arena_printf(arena, "there is no node%s", words->where);
    }
}

static const char *where_text(struct arena *arena, const struct job *job, const struct fit *fit)
{
    if (job->required_nodes)
        return arena_printf(arena, " that it names (%s)", job->required_nodes);
    if (job->reservation)
        return arena_printf(arena, " in reservation %s", job->reservation);
    return fit->partition ? arena_printf(arena, " in partition %s", fit->partition) : "";
}

const char *fit_text(struct arena *arena, const struct job *job, const struct fit *fit)
{
    const struct wording words = {arena, job, fit, MAX(job->nodes, 1), where_text(arena, job, fit)};

    switch (fit->misfit) {
    case MISFIT_NONE:
        return NULL;
    case MISFIT_FEATURES:
        return rarity_text(&words, arena_printf(arena, "the features '%s'", job->constraints));
    case MISFIT_GPU_TYPE:
        return rarity_text(
            &words, arena_printf(arena, "GPUs of type %s", gpu_set_label(arena, &job->gpu_types)));
    case MISFIT_GPUS:
    case MISFIT_FREE_GPUS:
        return shortage_text(&words, job->gpus);
    case MISFIT_CPUS:
    case MISFIT_FREE_CPUS:
        return shortage_text(&words, job->cpus);
    case MISFIT_MEMORY:
    case MISFIT_FREE_MEMORY:
        return shortage_text(&words, job->mem_bytes);
    case MISFIT_OUT_OF_SERVICE:
        return taken_text(&words, "out of service");
    case MISFIT_EXCLUSIVE:
        return taken_text(&words, job->exclusive ? "in use, and it wants them to itself"
                                                 : "in use, or held by exclusive jobs");
    case MISFIT_RESERVED:
    case MISFIT_RESERVED_SOON:
        return reserved_text(&words);
    case MISFIT_PLANNED:
        return planned_text(&words);
    default:
        return rule_text(&words);
    }
}

#include "commands/submit/check_fit.h"

#include "base/text.h"
#include "placement/caps.h"
#include "placement/fit.h"

#include <string.h>

static struct job as_job(struct arena *arena, const struct job_request *request)
{
    gpu_set types = {0};
    struct job job;

    job_init(&job);
    job.nodes = 1;
    job.cpus = request->cpus;
    job.mem_bytes = request->mem_bytes;
    job.time_limit_s = request->time_limit_s;
    job.partition = request->partition;
    job.account = request->account;
    job.qos = request->qos;
    gpu_set_add(arena, &types, request->gpu_type, request->gpus);
    job_set_gpus(arena, &job, request->gpus, types);
    return job;
}

/* The lowest of the limits of QoS and accounts that the job's time is above; or NULL. */
static const struct cap *exceeded_time_cap(struct arena *arena, const struct snapshot *cluster,
                                           const struct job_request *request)
{
    struct caps *caps = caps_create(arena, cluster);
    struct job job = as_job(arena, request);
    const struct cap *lowest = NULL;
    standing_list standings;
    const cap_list *all;

    if (!cluster->caller)
        return NULL;
    job.user = cluster->caller;
    standings = caps_standings(caps, job.user);
    VECTOR_EACH (standing, standings) {
        if (job.account && !text_equal(job.account, standing->account))
            continue;
        job.account = standing->account;
        job.qos = job.qos ? job.qos : standing->qos;
        break;
    }
    all = caps_on(caps, &job);
    VECTOR_EACH (cap, *all) {
        if (cap->resource == RESOURCE_TIME && cap_blocks_for_good(cap) &&
            (!lowest || cap->most < lowest->most))
            lowest = cap;
    }
    return lowest;
}

void fit_lower_chosen(const struct snapshot *cluster, unsigned chosen, struct job_request *job,
                      struct document *doc)
{
    struct arena *arena = doc->arena;
    struct fitter *fitter = fitter_create(arena, cluster);
    const struct cap *cap = chosen & CHOSEN_TIME ? exceeded_time_cap(arena, cluster, job) : NULL;

    if (cap && cap->most > 0) {
        job->time_limit_s = cap->most;
        document_note(doc, "The time is cut, as %s.", cap_rule_text(arena, cap));
    }
    while (chosen) {
        struct job asked = as_job(arena, job);
        struct fit fit = fit_cluster(fitter, &asked, FIT_EVER);

        if (fit.misfit == MISFIT_TIME && (chosen & CHOSEN_TIME) && fit.most > 0) {
            job->time_limit_s = fit.most;
            chosen &= ~(unsigned)CHOSEN_TIME;
            document_note(doc, "The time is cut to %s, the most that the partition allows.",
                          duration_format(arena, fit.most));
        } else if (fit.misfit == MISFIT_MEMORY && (chosen & CHOSEN_MEM) && fit.most >= MIB) {
            job->mem_bytes = fit.most / MIB * MIB;
            chosen &= ~(unsigned)CHOSEN_MEM;
            document_note(doc, "The memory is cut to %s, the most that a node has.",
                          bytes_format(arena, fit.most));
        } else {
            return;
        }
    }
}

static int check_partitions(struct arena *arena, const struct snapshot *cluster,
                            const char *partitions, struct error *err)
{
    text_list asked = text_split(arena, partitions ? partitions : "", ','), names = {0};

    VECTOR_EACH (partition, cluster->policy.partitions)
        *VECTOR_PUSH(arena, names) = partition->name;
    VECTOR_EACH (name, asked) {
        if (names.count && !policy_partition(&cluster->policy, *name))
            return error_set(err, "there is no partition '%s'; the cluster has %s", *name,
                             text_join(arena, &names, ", "));
    }
    return 0;
}

static const char *other_partitions(struct arena *arena, const struct snapshot *cluster,
                                    struct fitter *fitter, struct job job)
{
    text_list names = {0};

    VECTOR_EACH (partition, cluster->policy.partitions) {
        job.partition = partition->name;
        if (fit_cluster(fitter, &job, FIT_EVER).misfit == MISFIT_NONE)
            *VECTOR_PUSH(arena, names) = partition->name;
    }
    return names.count
               ? arena_printf(arena, "; it fits --partition %s", text_join(arena, &names, " or "))
               : "";
}

static int64_t amount_of(const struct node *node, enum misfit misfit)
{
    return misfit == MISFIT_MEMORY ? node->mem_bytes
           : misfit == MISFIT_CPUS ? node->cpus
                                   : node->gpus;
}

static const char *largest_node(struct arena *arena, const struct snapshot *cluster,
                                const struct fit *fit)
{
    const struct node *largest = NULL;
    text_list parts = {0};

    if (fit->misfit < MISFIT_GPUS)
        return "";
    VECTOR_EACH (node, cluster->nodes) {
        if ((!fit->partition || text_in_list(node->partitions, fit->partition)) &&
            (!largest || amount_of(node, fit->misfit) > amount_of(largest, fit->misfit)))
            largest = node;
    }
    if (!largest)
        return "";
    if (known(largest->cpus))
        *VECTOR_PUSH(arena, parts) = count_of(arena, largest->cpus, "core");
    if (known(largest->mem_bytes))
        *VECTOR_PUSH(arena, parts) = bytes_format(arena, largest->mem_bytes);
    if (known(largest->gpus))
        *VECTOR_PUSH(arena, parts) = count_of(arena, largest->gpus, "GPU");
    return arena_printf(arena, " (the largest, %s, offers %s)", largest->name,
                        text_join(arena, &parts, ", "));
}

static const char *gpu_types(struct arena *arena, const struct snapshot *cluster)
{
    text_list types = {0};
    struct map seen = {0};

    VECTOR_EACH (node, cluster->nodes) {
        VECTOR_EACH (gpus, node->gpu_types) {
            if (gpus->type && map_add(arena, &seen, gpus->type))
                *VECTOR_PUSH(arena, types) = gpus->type;
        }
    }
    text_list_sort(&types);
    return types.count
               ? arena_printf(arena, " (the cluster has %s)", text_join(arena, &types, ", "))
               : "";
}

/* Slurm takes such a job too, and lets it wait for ever. */
static int check_time_cap(struct arena *arena, const struct snapshot *cluster,
                          const struct job_request *job, struct error *err)
{
    const struct cap *cap = exceeded_time_cap(arena, cluster, job);

    if (!cap)
        return 0;
    return error_set(err, "the job could never start: it asks for %s, and %s",
                     duration_format(arena, job->time_limit_s), cap_rule_text(arena, cap));
}

int check_fit(struct arena *arena, const struct snapshot *cluster, const struct job_request *job,
              struct error *err)
{
    struct fitter *fitter = fitter_create(arena, cluster);
    struct job asked = as_job(arena, job);
    struct fit fit = fit_cluster(fitter, &asked, FIT_EVER);

    if (check_partitions(arena, cluster, job->partition, err) < 0)
        return -1;
    /* Where machines come and go with demand, there may be none to judge by. */
    if (fit.misfit == MISFIT_NONE || fit.misfit == MISFIT_PARTITION || !cluster->nodes.count)
        return check_time_cap(arena, cluster, job, err);
    return error_set(err, "the job could never start: %s%s%s", fit_text(arena, &asked, &fit),
                     fit.misfit == MISFIT_GPU_TYPE ? gpu_types(arena, cluster)
                                                   : largest_node(arena, cluster, &fit),
                     other_partitions(arena, cluster, fitter, asked));
}

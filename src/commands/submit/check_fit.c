#include "commands/submit/check_fit.h"

#include "base/text.h"
#include "commands/budget/budget_text.h"
#include "placement/diagnosis.h"
#include "placement/quota_caps.h"

#include <string.h>

static struct job as_job(struct arena *arena, const struct job_request *request)
{
    gpu_set types = {0};
    struct job job;

    job_init(&job);
    job.nodes = request->nodes > 1 ? request->nodes : 1;
    job.cpus = known_product(request->cpus, job.nodes);
    job.mem_bytes = known_product(request->mem_bytes, job.nodes);
    job.time_limit_s = request->time_limit_s;
    job.partition = request->partition;
    job.account = request->account;
    job.qos = request->qos;
    gpu_set_add(arena, &types, request->gpu_type, request->gpus * job.nodes);
    job_set_gpus(arena, &job, request->gpus * job.nodes, types);
    return job;
}

/* The same answer as `muster why` gives for such a job. */
static int diagnose_request(struct diagnoser *diagnoser, const struct job_request *request,
                            int64_t tasks, struct diagnosis *diagnosis, struct error *err)
{
    const struct partition *usual = policy_default_partition(&diagnoser->snapshot->policy);
    struct job job = as_job(diagnoser->arena, request);

    job_set_state(&job, "PENDING");
    job.tasks = tasks;
    job.user = diagnoser->snapshot->caller;
    job.partition = job.partition || !usual ? job.partition : usual->name;
    if (caps_fill_standing(diagnoser->caps, &job, err) < 0)
        return -1;
    *diagnosis = diagnose(diagnoser, &job);
    return 0;
}

/* Lowers one amount, and returns whether there was one to lower. */
static bool lower_one(const struct diagnosis *diagnosis, unsigned chosen, struct job_request *job,
                      struct document *doc)
{
    const struct cap *cap =
        diagnosis->has_cap && cap_blocks_for_good(&diagnosis->cap) ? &diagnosis->cap : NULL;
    const struct fit *fit = &diagnosis->ever;
    struct arena *arena = doc->arena;

    if ((chosen & CHOSEN_TIME) && cap && cap->resource == RESOURCE_TIME && cap->most > 0) {
        job->time_limit_s = cap->most;
        document_note(doc, "The time is cut, as %s.", cap_rule_text(arena, cap));
    } else if ((chosen & CHOSEN_TIME) && fit->misfit == MISFIT_TIME && fit->most > 0 &&
               fit->most < job->time_limit_s) {
        job->time_limit_s = fit->most;
        document_note(doc, "The time is cut to %s, the most that the partition allows.",
                      duration_format(arena, fit->most));
    } else if ((chosen & CHOSEN_MEM) && fit->misfit == MISFIT_MEMORY && fit->most >= MIB &&
               fit->most < job->mem_bytes) {
        job->mem_bytes = fit->most / MIB * MIB;
        document_note(doc, "The memory is cut to %s, the most that a node has.",
                      bytes_format(arena, fit->most));
    } else {
        return false;
    }
    return true;
}

void fit_lower_chosen(const struct snapshot *cluster, unsigned chosen, struct job_request *job,
                      struct document *doc)
{
    struct diagnoser *diagnoser = chosen ? diagnoser_create(doc->arena, cluster) : NULL;
    struct diagnosis diagnosis;
    struct error ignored;

    while (chosen && diagnose_request(diagnoser, job, 1, &diagnosis, &ignored) == 0 &&
           lower_one(&diagnosis, chosen, job, doc))
        continue;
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

int check_fit(struct arena *arena, const struct snapshot *cluster, const struct job_request *job,
              int64_t tasks, struct error *err)
{
    struct diagnoser *diagnoser = diagnoser_create(arena, cluster);
    struct diagnosis diagnosis;
    const struct fit *fit = &diagnosis.ever;
    const struct cap *cap = &diagnosis.cap;

    if (check_partitions(arena, cluster, job->partition, err) < 0 ||
        diagnose_request(diagnoser, job, tasks, &diagnosis, err) < 0)
        return -1;
    if (diagnosis.cause == CAUSE_IMPOSSIBLE)
        return error_set(err, "the job could never start: %s%s%s",
                         fit_text(arena, &diagnosis.request, fit),
                         fit->misfit == MISFIT_GPU_TYPE ? gpu_types(arena, cluster)
                                                        : largest_node(arena, cluster, fit),
                         other_partitions(arena, cluster, diagnoser->fitter, diagnosis.request));
    if (diagnosis.has_cap && cap->resource == RESOURCE_SUBMITTED)
        return error_set(err, "the scheduler would refuse %s: %s%s", count_of(arena, tasks, "task"),
                         cap_rule_text(arena, cap),
                         cap->used > 0 ? arena_printf(arena, ", and has %s already",
                                                      count_format(arena, cap->used))
                                       : "");
    if (diagnosis.has_cap && cap->is_used_up)
        return error_set(err, "the job could not start: %s; see 'muster budget'",
                         cap_rule_text(arena, cap));
    if (diagnosis.has_cap && cap_blocks_for_good(cap))
        return error_set(err, "the job could never start: it asks for %s, and %s",
                         cap_amount_text(arena, cap, cap->asked), cap_rule_text(arena, cap));
    return 0;
}

void fit_note_budgets(struct request *request, const struct snapshot *cluster,
                      const struct job_request *job, struct document *doc)
{
    struct diagnosis diagnosis;
    struct error ignored;

    if (diagnose_request(diagnoser_create(doc->arena, cluster), job, 1, &diagnosis, &ignored) < 0)
        return;
    if (diagnosis.has_cap && cap_is_budget(&diagnosis.cap) && !cap_blocks_for_good(&diagnosis.cap))
        document_note(doc, "The job will wait, as %s. %s",
                      cap_rule_text(doc->arena, &diagnosis.cap),
                      quota_outlook_text(doc->arena, &cluster->policy, &diagnosis.cap));
    budgets_note_spent(request, doc, diagnosis.request.account);
}

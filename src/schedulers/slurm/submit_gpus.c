#include "schedulers/slurm/submit_gpus.h"

#include "base/text.h"
#include "model/gpu_catalogue.h"
#include "model/hostlist.h"

#include <strings.h>

struct survey {
    struct arena *arena;
    const struct job_request *job;
    struct gpu_catalogue catalogue;
    const char *partition; /* where the job is expected to run; NULL for anywhere */
    VECTOR(const struct node *)
    nodes; /* of all partitions, as a site may send the job to another */
    text_list types;
    text_list unsized_types;
    int64_t largest_bytes;
    const char *largest_type;
};

struct reach {
    const char *type;
    text_list excluded;
    int64_t gpus; /* in the expected partition */
    int64_t gpus_anywhere;
    const struct node *example;
};

static bool is_in(const struct node *node, const char *partition)
{
    return !partition || text_lists_meet(node->partitions, partition);
}

static int64_t gpu_bytes(const struct survey *survey, const struct node *node, const char *type)
{
    return gpu_catalogue_mem_on_node(survey->arena, &survey->catalogue, node, type);
}

static bool is_of_type(const struct gpu_count *gpus, const char *type)
{
    return !type || (gpus->type && strcasecmp(gpus->type, type) == 0);
}

static void add_node(struct survey *survey, const struct node *node, struct map *seen)
{
    *VECTOR_PUSH(survey->arena, survey->nodes) = node;
    VECTOR_EACH (gpus, node->gpu_types) {
        int64_t bytes = gpu_bytes(survey, node, gpus->type);

        if (!is_of_type(gpus, survey->job->gpu_type))
            continue;
        if (bytes > survey->largest_bytes) {
            survey->largest_bytes = bytes;
            survey->largest_type = gpus->type;
        }
        if (!map_add(survey->arena, seen, gpus->type))
            continue;
        if (gpus->type)
            *VECTOR_PUSH(survey->arena, survey->types) = gpus->type;
        if (!known(bytes))
            *VECTOR_PUSH(survey->arena, survey->unsized_types) =
                gpus->type ? gpus->type : "GPUs without a type";
    }
}

/* What a request for TYPE can get, once the nodes are excluded on which it might get a GPU that is
 * too small. */
static struct reach reach_of(const struct survey *survey, const char *type)
{
    struct reach reach = {.type = type};

    VECTOR_EACH (node, survey->nodes) {
        bool too_small = false;
        int64_t count = 0;

        VECTOR_EACH (gpus, (*node)->gpu_types) {
            if (!is_of_type(gpus, type))
                continue;
            count += gpus->count;
            too_small |= gpu_bytes(survey, *node, gpus->type) < survey->job->gpu_mem_bytes;
        }
        if (too_small) {
            *VECTOR_PUSH(survey->arena, reach.excluded) = (*node)->name;
        } else if (count >= survey->job->gpus) {
            reach.gpus_anywhere += count;
            reach.gpus += is_in(*node, survey->partition) ? count : 0;
            reach.example = *node;
        }
    }
    return reach;
}

static int refuse(const struct survey *survey, const struct node *elsewhere, struct error *err)
{
    struct arena *arena = survey->arena;
    const struct job_request *job = survey->job;
    const char *where = elsewhere ? arena_printf(arena, " in partition %s", survey->partition) : "";
    const char *why = "";

    if (elsewhere)
        why = arena_printf(arena, "; it fits --partition %s",
                           elsewhere->partitions ? elsewhere->partitions : "");
    else if (survey->unsized_types.count)
        why = arena_printf(arena,
                           "; the memory of %s is not known: set gpus.models or gpus.nodes in the "
                           "configuration",
                           text_join(arena, &survey->unsized_types, ", "));
    else if (known(survey->largest_bytes) && survey->largest_bytes < job->gpu_mem_bytes)
        why = arena_printf(arena, "; the largest, %s, has %lld GB",
                           survey->largest_type ? survey->largest_type : "of no type",
                           (long long)(survey->largest_bytes / GIB));
    return error_set(err, "no node%s has %lld %s%sGPU%s with %g GB of memory%s", where,
                     (long long)job->gpus, job->gpu_type ? job->gpu_type : "",
                     job->gpu_type ? " " : "", text_plural(job->gpus),
                     (double)job->gpu_mem_bytes / GPU_GB_BYTES, why);
}

/* Where a type does as well as a list of nodes, it is the plainer request. */
static struct reach widest_reach(const struct survey *survey)
{
    struct reach best = {0};

    for (size_t i = 0; i <= survey->types.count; i++) {
        struct reach reach = reach_of(survey, i < survey->types.count ? survey->types.items[i]
                                                                      : survey->job->gpu_type);

        if (best.gpus ? reach.gpus > best.gpus
                      : reach.gpus || reach.gpus_anywhere > best.gpus_anywhere)
            best = reach;
    }
    return best;
}

int gpu_choice_by_memory(struct submission *submission, struct gpu_choice *choice,
                         struct error *err)
{
    const struct snapshot *cluster = submission->cluster;
    const struct partition *usual = policy_default_partition(&cluster->policy);
    struct survey survey = {submission->runner->arena, &submission->batch->job,
                            .largest_bytes = UNKNOWN};
    struct map seen = {0};
    struct reach reach;

    if (!submission->reshaped)
        survey.partition = survey.job->partition || !usual ? survey.job->partition : usual->name;
    if (gpu_catalogue_load(survey.arena, submission->runner->config, &survey.catalogue, err) < 0)
        return -1;
    VECTOR_EACH (node, cluster->nodes)
        add_node(&survey, node, &seen);
    reach = widest_reach(&survey);
    if (!reach.gpus_anywhere || (!reach.gpus && !submission->unchecked))
        return refuse(&survey, reach.example, err);
    *choice = (struct gpu_choice){
        reach.type, reach.excluded.count ? hostlist_compress(survey.arena, &reach.excluded) : NULL};
    if (survey.unsized_types.count)
        submission_note(submission,
                        "The memory of %s is not known, so they are left out; gpus.models in the "
                        "configuration can give it.",
                        text_join(survey.arena, &survey.unsized_types, ", "));
    return 0;
}

#include "schedulers/slurm/saved.h"

#include "base/text.h"
#include "schedulers/slurm/gpu_detail.h"
#include "schedulers/slurm/sinfo.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <string.h>
#include <sys/param.h>

/* What the first of --gpus, --gres, --gpus-per-task and --gpus-per-socket adds up to. */
static const char *read_request(struct arena *arena, const struct saved_resources *resources,
                                const struct job *job, struct gres *request)
{
    const char *const texts[] = {resources->per_job, resources->per_node, resources->per_task,
                                 resources->per_socket};
    const int64_t nodes = MIN(MAX(job->nodes, 1), INT32_MAX);
    const int64_t times[] = {1, nodes, MIN(MAX(resources->tasks, 1), INT32_MAX), nodes};

    *request = (struct gres){0};
    for (size_t i = 0; i < ARRAY_LEN(texts) && !request->gpus.count && !request->shards; i++) {
        if (gres_parse(arena, texts[i], request) < 0)
            return texts[i];
        request->shards *= times[i];
        VECTOR_EACH (entry, request->gpus)
            entry->count *= times[i];
    }
    return NULL;
}

const char *saved_set_resources(struct arena *arena, const struct saved_resources *resources,
                                struct job *job)
{
    const char *totals = slurm_text(resources->allocated) && job->phase != JOB_WAITING
                             ? resources->allocated
                             : resources->requested;
    struct gres request, detail;
    const char *invalid = read_request(arena, resources, job, &request);
    struct tres tres;

    if (invalid)
        return invalid;
    if (tres_parse(arena, totals, &tres) < 0)
        return totals;
    if (gres_parse(arena, resources->detail, &detail) < 0)
        return resources->detail;
    job->cpus = text_equal(job->state, "SUSPENDED") ? 0 : known_or(job->cpus, tres.cpus);
    job->nodes = known_or(job->nodes, tres.nodes);
    job->mem_bytes = tres.mem_bytes;
    job->shards = known_or(tres.shards, detail.shards ? detail.shards : request.shards);
    /* The totals have only the GPUs and the types that the site's accounting tracks. */
    if (job->phase == JOB_HOLDING && detail.gpus.count)
        job_set_gpus(arena, job, tres.gpus, detail.gpus);
    else if (!tres.gpu_types.count && request.gpus.count &&
             gpu_set_total(&request.gpus) <= known_or(tres.gpus, INT64_MAX))
        job_set_gpus(arena, job, tres.gpus, request.gpus);
    else if (totals || resources->detail)
        job_set_gpus(arena, job, known_or(tres.gpus, 0), tres.gpu_types);
    return NULL;
}

const char *saved_set_gres(struct arena *arena, struct node *node, const char *gres,
                           const char *gres_used, const char *tres_used)
{
    struct tres used;

    if (sinfo_set_gres(arena, node, gres, NULL) < 0)
        return gres;
    if (gres_used)
        return sinfo_set_gres(arena, node, gres, gres_used) < 0 ? gres_used : NULL;
    if (tres_parse(arena, tres_used, &used) < 0)
        return tres_used;
    if (tres_used || node->cpus_held == 0) {
        gpu_set_add(arena, &used.gpu_types, NULL,
                    known_or(used.gpus, 0) - gpu_set_total(&used.gpu_types));
        node_set_gpus(arena, node, node->gpu_types, &used.gpu_types);
        sinfo_set_shards_held(node, known_or(used.shards, 0), UNKNOWN);
    }
    return NULL;
}

int saved_set_array_id(struct arena *arena, struct job *job, const char *array, const char *tasks)
{
    bool is_range = job->phase == JOB_WAITING && text_equal(array, job->source_id);

    if (is_range || tasks[strspn(tasks, "0123456789")])
        job->id = arena_printf(arena, "%s_[%s]", array, tasks);
    else
        job->id = arena_printf(arena, "%s_%s", array, tasks);
    return job_id_tasks(job->id, &job->tasks);
}

static bool recognises(const char *text)
{
    if (*text == '{')
        return strstr(text, "\"jobs\"") || strstr(text, "\"nodes\"") || strstr(text, "\"meta\"");
    return text_starts(text, "JobId=") || text_starts(text, "NodeName=") ||
           text_starts(text, "No jobs in the system");
}

static bool knows_all_gpus(const struct snapshot *snapshot)
{
    VECTOR_EACH (job, snapshot->jobs) {
        if (job->phase == JOB_HOLDING && !known(job->gpus))
            return false;
    }
    VECTOR_EACH (node, snapshot->nodes) {
        if (!known(node->gpus_held))
            return false;
    }
    return true;
}

static int read_saved(struct arena *arena, const saved_files *files, struct snapshot *snapshot,
                      struct error *err)
{
    VECTOR_EACH (file, *files) {
        bool is_json = file->text[strspn(file->text, " \n")] == '{';

        if ((is_json ? saved_read_json : saved_read_text)(arena, file, snapshot, err) < 0)
            return error_prefix(err, "%s", file->path);
    }
    saved_drop_repeats(arena, snapshot);
    if (snapshot_link(arena, snapshot, err) < 0)
        return error_prefix(err, "%s", saved_paths(arena, files));
    if (knows_all_gpus(snapshot))
        gpu_detail_infer(arena, snapshot, true);
    return 0;
}

const struct saved_reader slurm_saved_reader = {recognises, read_saved};

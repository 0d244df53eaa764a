/* A Slurm job as its node sees it, for the recorder. */
#include "base/text.h"
#include "model/hostlist.h"
#include "recorder/node_job.h"
#include "recorder/system.h"

#include <stdlib.h>

static int64_t number_in(const char *variable)
{
    const char *text = getenv(variable);
    int64_t number;

    return text && integer_parse(text, &number) == 0 ? number : UNKNOWN;
}

static bool read_own_job(struct arena *arena, struct node_job *job)
{
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
    const char *step_gpus = getenv("SLURM_STEP_GPUS");

    if (!known(number_in("SLURM_JOB_ID")))
        return false;
    job->scheduler = "slurm";
    job->cluster = getenv("SLURM_CLUSTER_NAME");
    job->source_id = getenv("SLURM_JOB_ID");
    job->id = array && task ? arena_printf(arena, "%s_%s", array, task) : job->source_id;
    job->name = getenv("SLURM_JOB_NAME");
    job->node = getenv("SLURMD_NODENAME");
    job->cpus = number_in("SLURM_CPUS_ON_NODE");
    job->mem_bytes =
        known_product(known_or(number_in("SLURM_MEM_PER_NODE"),
                               known_product(number_in("SLURM_MEM_PER_CPU"), job->cpus)),
                      MIB);
    job->mem_bytes = job->mem_bytes > 0 ? job->mem_bytes : UNKNOWN;
    /* A step inherits SLURM_JOB_GPUS from the script's node, which may be another. */
    job->gpus = step_gpus || known(number_in("SLURM_STEP_NUM_NODES")) ? step_gpus
                                                                      : getenv("SLURM_JOB_GPUS");
    /* Shards and MPS share a GPU with other jobs. */
    if (number_in("SLURM_SHARDS_ON_NODE") > 0 ||
        (getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE") && !getenv("SLURM_GPUS_ON_NODE")))
        job->gpus = "";
    return true;
}

/* job_123, or from 26.05 a SLUID such as sEKNKTV3WPV500. NULL for any other cgroup. */
static const char *id_of_cgroup(const char *path)
{
    const char *name = strrchr(path, '/') + 1, *number = text_after(name, "job_");

    if (!strstr(path, "slurm"))
        return NULL;
    if (number && *number && !number[strspn(number, "0123456789")])
        return number;
    return name[0] == 's' && strlen(name) == 14 &&
                   !name[1 + strspn(name + 1, "0123456789ABCDEFGHJKMNPQRSTVWXYZ")]
               ? name
               : NULL;
}

static bool is_job_cgroup(const char *path)
{
    return id_of_cgroup(path);
}

/* The word after KEY in LINE, or "". */
static const char *word_after(struct arena *arena, const char *line, const char *key)
{
    const char *found = strstr(line, key);

    return found ? arena_strndup(arena, found + strlen(key), strcspn(found + strlen(key), " "))
                 : "";
}

static bool has_node(struct arena *arena, const char *list, const char *node)
{
    text_list names = {0};
    struct error ignored;

    hostlist_expand(arena, list, &names, &ignored);
    VECTOR_EACH (name, names) {
        if (text_equal(*name, node))
            return true;
    }
    return false;
}

/* "gpu:a100:2(IDX:0-1),gpu:v100:1(IDX:3),shard:2(0/4,2/4)" gives "0-1,3". */
static const char *gpu_indexes(struct arena *arena, const char *gres)
{
    text_list lists = {0};

    while (*gres) {
        size_t name_length = strcspn(gres, "(,");
        const char *indexes = text_after(gres + name_length, "(IDX:");

        if (indexes && (text_starts(gres, "gpu:") || text_starts(gres, "gpu(")))
            *VECTOR_PUSH(arena, lists) = arena_strndup(arena, indexes, strcspn(indexes, ")"));
        gres += name_length;
        gres += *gres == '(' ? strcspn(gres, ")") : 0;
        gres += strspn(gres, "),");
    }
    return text_join(arena, &lists, ",");
}

/* The lines "Nodes=gpu[01-02] CPU_IDs=0-3 Mem=1024 GRES=..." follow each other, and come after the
 * job's name and before all else that its owner can write. */
static void read_share(struct arena *arena, char *details, struct node_job *job)
{
    bool has_begun = false;
    int64_t mib;

    for (char *line; (line = strsep(&details, "\n"));) {
        const char *nodes = text_after(line, "     Nodes=");

        if (!nodes && has_begun)
            return;
        has_begun = nodes;
        if (!nodes || !has_node(arena, word_after(arena, line, "Nodes="), job->node))
            continue;
        job->gpus = gpu_indexes(arena, word_after(arena, line, " GRES="));
        if (integer_parse(word_after(arena, line, " Mem="), &mib) == 0 && mib > 0)
            job->mem_bytes = known_product(mib, MIB);
        return;
    }
}

static bool ask_about_job(struct arena *arena, const char *path, struct node_job *job)
{
    const char *id = id_of_cgroup(path), *named;
    char *queue, *details, *fields[3];

    /* An array's own number lists all its tasks. */
    queue = system_ask(arena, (const char *[]){"squeue", "--noheader", "--all", "--jobs", id,
                                               "--format=%A|%i|%u", NULL});
    for (char *line; !job->id && (line = strsep(&queue, "\n"));) {
        if (text_cut(line, '|', fields, 3) == 3 && (id[0] == 's' || text_equal(fields[0], id))) {
            job->source_id = fields[0];
            job->id = fields[1];
            job->user = fields[2];
        }
    }
    if (!job->id)
        return false;
    /* A name may imitate any line, so it is asked for by itself, and stepped over. */
    queue = system_ask(arena, (const char *[]){"squeue", "--noheader", "--all", "--jobs", job->id,
                                               "--format=%j", NULL});
    details =
        system_ask(arena, (const char *[]){"scontrol", "--details", "show", "job", job->id, NULL});
    if (!queue || !*queue || !details || !(details = strstr(details, " JobName=")))
        return false;
    job->scheduler = "slurm";
    job->name = arena_strndup(arena, queue, strlen(queue) - 1);
    if ((named = text_after(details + strlen(" JobName="), job->name)))
        read_share(arena, arena_strdup(arena, named), job);
    return true;
}

const struct node_scheduler slurm_on_node = {read_own_job, is_job_cgroup, ask_about_job,
                                             .launcher = "srun"};

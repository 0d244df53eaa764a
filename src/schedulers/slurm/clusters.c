/* Asking another cluster that shares this one's accounting database. */
#include "base/text.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/submitter.h"

static void aim(const struct runner *runner, struct process *process)
{
    text_list argv = {0};

    if (!text_in_list("squeue,sinfo,scontrol,sacct,sprio,sshare", process->argv[0]))
        return;
    *VECTOR_PUSH(runner->arena, argv) = process->argv[0];
    *VECTOR_PUSH(runner->arena, argv) =
        arena_printf(runner->arena, "--clusters=%s", runner->cluster);
    for (const char *const *word = process->argv + 1; *word; word++)
        *VECTOR_PUSH(runner->arena, argv) = *word;
    process->argv = argv_finish(runner->arena, &argv);
}

/* Some releases name the cluster first, even when told to print no heading. */
static void tidy(struct process *process)
{
    char *end = text_starts(process->out, "CLUSTER: ") ? strchr(process->out, '\n') : NULL;

    if (!end)
        return;
    process->out_length -= (size_t)(end + 1 - process->out);
    process->out = end + 1;
}

const struct cluster_choice slurm_clusters = {"SLURM_CLUSTERS", "all", aim, tidy};

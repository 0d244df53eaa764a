/* What slurm.conf lets muster measure. */
#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"

#include <string.h>

#define TO_GET_ACCOUNTING "set AccountingStorageType=accounting_storage/slurmdbd in slurm.conf"

static bool has_plugin(struct arena *arena, const char *config, const char *key)
{
    const char *plugin = scontrol_setting(arena, config, key);

    return plugin && !text_ends(plugin, "/none");
}

static void check_gpu_accounting(struct checkup *checkup, const char *tracked,
                                 const struct snapshot *snapshot)
{
    struct arena *arena = checkup->arena;
    text_list untracked = {0};
    struct map seen = {0};

    VECTOR_EACH (node, snapshot->nodes) {
        VECTOR_EACH (entry, node->gpu_types) {
            const char *name = entry->type && map_add(arena, &seen, entry->type)
                                   ? arena_printf(arena, "gres/gpu:%s", entry->type)
                                   : NULL;

            if (name && !text_in_list(tracked, name))
                *VECTOR_PUSH(arena, untracked) = name;
        }
    }
    checkup_add_either(checkup, "past GPU hours", text_in_list(tracked, "gres/gpu"),
                       "the accounting counts GPUs", "the accounting does not count GPUs",
                       "add gres/gpu to AccountingStorageTRES in slurm.conf");
    if (seen.count)
        checkup_add_either(checkup, "past GPU types", !untracked.count,
                           "the accounting tracks every type",
                           arena_printf(arena, "the accounting does not track %zu of %zu types",
                                        untracked.count, seen.count),
                           arena_printf(arena, "add %s to AccountingStorageTRES in slurm.conf",
                                        text_join(arena, &untracked, ",")));
}

static void check_measurements(struct checkup *checkup, const struct runner *runner,
                               const char *config, const char *tracked)
{
    struct arena *arena = checkup->arena;
    bool is_here = !runner->replay_dir, gathers = has_plugin(arena, config, "JobAcctGatherType");

    checkup_add_either(checkup, "CPU and memory use", gathers, "Slurm samples every job step",
                       "Slurm does not sample jobs",
                       "set JobAcctGatherType=jobacct_gather/cgroup in slurm.conf");
    if (strcasestr(config, "jobstats") || (is_here && program_find(arena, "jobstats")))
        checkup_add(checkup, "GPU use", VERDICT_OK, "Jobstats keeps a summary of each job", NULL);
    else if (gathers && text_in_list(tracked, "gres/gpuutil"))
        checkup_add(checkup, "GPU use", VERDICT_UNKNOWN,
                    "Slurm records peaks, but only on nodes whose GPUs it detects",
                    "set AutoDetect=nvml or rsmi in gres.conf; Jobstats gives averages");
    else
        checkup_add(checkup, "GPU use", VERDICT_MISSING, "there is no sign that it is recorded",
                    "on Slurm 23.02 or later, set AutoDetect=nvml in gres.conf and track gres/gpu "
                    "in AccountingStorageTRES; or install Jobstats");
    if (is_here)
        checkup_add_either(checkup, "job profiles", program_find(arena, "eacct"),
                           "EAR's eacct is here", "EAR's eacct is not on PATH",
                           "load EAR's module, or give its CSV files to 'muster plot'");
}

static int check_settings(struct checkup *checkup, struct runner *runner,
                          const struct snapshot *snapshot, struct error *err)
{
    struct arena *arena = checkup->arena;
    struct call call = slurm_call("config", WORDS("scontrol", "show", "config"), true);
    const char *config, *tracked;

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (call.process.failure) {
        checkup_add(checkup, "settings", VERDICT_UNKNOWN, call.process.failure, NULL);
        return 0;
    }
    config = call.process.out;
    tracked = scontrol_setting(arena, config, "AccountingStorageTRES");
    if (snapshot->policy.limits_are_ignored && snapshot->parts & SNAPSHOT_QOS)
        checkup_add(checkup, "enforcement", VERDICT_MISSING, "Slurm does not enforce the caps",
                    "add limits to AccountingStorageEnforce in slurm.conf");
    checkup_add_either(checkup, "history", has_plugin(arena, config, "AccountingStorageType"),
                       "from sacct", "there is no accounting database", TO_GET_ACCOUNTING);
    check_gpu_accounting(checkup, tracked, snapshot);
    check_measurements(checkup, runner, config, tracked);
    return 0;
}

const struct examiner slurm_examiner = {
    .to_see_all = "an administrator can take 'jobs' out of PrivateData in slurm.conf",
    .to_get_limits = TO_GET_ACCOUNTING,
    .check_settings = check_settings,
};

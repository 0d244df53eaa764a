/* What slurm.conf lets muster measure. */
#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/slurm/recent_use.h"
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

/* Settings and programs show only what could be recorded; the records show what is. */
static void check_gpu_use(struct checkup *checkup, struct runner *runner, bool has_jobstats,
                          bool tracks_peaks)
{
    const char *remedy =
        has_jobstats ? "have slurmctld's epilog store Jobstats' summary in each job's AdminComment"
        : tracks_peaks
            ? "set AutoDetect=nvml or rsmi in gres.conf; Jobstats gives averages"
            : "on Slurm 23.02 or later, set AutoDetect=nvml in gres.conf and track gres/gpu "
              "in AccountingStorageTRES; or install Jobstats";
    enum verdict unproven = has_jobstats || tracks_peaks ? VERDICT_UNKNOWN : VERDICT_MISSING;
    struct arena *arena = checkup->arena;
    struct recent_use use = {0};
    struct error problem;
    const char *jobs;

    if (!runner->replay_dir && recent_use_read(runner, &use, &problem) < 0) {
        checkup_add(checkup, "GPU use", unproven,
                    arena_printf(arena, "the latest records cannot be read: %s", problem.text),
                    remedy);
        return;
    }
    jobs = count_of(arena, use.jobs, "recent GPU job");
    if (!use.jobs)
        checkup_add(checkup, "GPU use", unproven,
                    unproven == VERDICT_UNKNOWN
                        ? "it may be recorded, but there is no recent GPU job to tell by"
                        : "there is no sign that it is recorded",
                    remedy);
    else if (!use.with_averages && !use.with_peaks)
        checkup_add(checkup, "GPU use", VERDICT_MISSING,
                    arena_printf(arena, "not recorded for any of %s", jobs), remedy);
    else if (2 * use.with_averages >= use.jobs)
        checkup_add(checkup, "GPU use", VERDICT_OK,
                    arena_printf(arena, "Jobstats has a summary for %s of %s",
                                 count_format(arena, use.with_averages), jobs),
                    NULL);
    else
        checkup_add(checkup, "GPU use",
                    2 * (use.with_averages + use.with_peaks) >= use.jobs ? VERDICT_OK
                                                                         : VERDICT_WARNING,
                    arena_printf(arena, "of %s, %s with averages of GPU use and %s with only peaks",
                                 jobs, count_format(arena, use.with_averages),
                                 count_format(arena, use.with_peaks)),
                    remedy);
}

static void check_measurements(struct checkup *checkup, struct runner *runner, const char *config,
                               const char *tracked)
{
    struct arena *arena = checkup->arena;
    bool is_here = !runner->replay_dir, gathers = has_plugin(arena, config, "JobAcctGatherType");

    checkup_add_either(checkup, "CPU and memory use", gathers, "Slurm samples every job step",
                       "Slurm does not sample jobs",
                       "set JobAcctGatherType=jobacct_gather/cgroup in slurm.conf");
    check_gpu_use(checkup, runner,
                  strcasestr(config, "jobstats") || (is_here && program_find(arena, "jobstats")),
                  gathers && text_in_list(tracked, "gres/gpuutil"));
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

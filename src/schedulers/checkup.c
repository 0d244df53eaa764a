#include "schedulers/checkup.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/slurm.h"

#include <string.h>

void checkup_add(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *detail, const char *remedy)
{
    *VECTOR_PUSH(checkup->arena, checkup->findings) =
        (struct finding){check, verdict, detail, remedy};
}

static void add_either(struct checkup *checkup, const char *check, bool holds, const char *if_so,
                       const char *if_not, const char *remedy)
{
    checkup_add(checkup, check, holds ? VERDICT_OK : VERDICT_MISSING, holds ? if_so : if_not,
                holds ? NULL : remedy);
}

/* What a scheduler can tell however it is set up, and the setting that hides other people's jobs.
 */
static const struct traits {
    const char *scheduler;
    const char *to_see_all, *to_count_gpus, *to_get_limits;
    struct finding findings[3];
} traits[] = {
    {"slurm", "an administrator can take 'jobs' out of PrivateData in slurm.conf",
     .to_get_limits = "set AccountingStorageType=accounting_storage/slurmdbd in slurm.conf"},
    {"spur",
     "ask without a token: unset SPUR_AUTH_TOKEN and move ~/.spur/token aside, where the "
     "controller allows it",
     "update Spur to 0.6 or later; 0.10 also tells which jobs are exclusive",
     "give the controller an accounting database",
     {{"history", VERDICT_MISSING, "Spur's sacct records no GPUs", NULL},
      {"GPU use", VERDICT_MISSING, "Spur does not measure it", NULL}}},
    {"condor",
     NULL,
     "give request_gpus as a number, not an expression",
     NULL,
     {{"history", VERDICT_OK, "from condor_history, as far back as the schedd keeps it",
       "run 'muster ingest' daily, or raise MAX_HISTORY_LOG and MAX_HISTORY_ROTATIONS"},
      {"past GPU types", VERDICT_UNKNOWN, "kept only for jobs that record their machine's GPU",
       "add GPUs_DeviceName to SYSTEM_JOB_MACHINE_ATTRS on the schedd"},
      {"GPU use", VERDICT_UNKNOWN, "recorded only on machines that run the GPU monitor",
       "set 'use feature : GPUsMonitor' on the machines"}}},
    {"determined",
     "ask for a role that may view the other workspaces",
     "keep agents with and without GPUs in separate pools",
     NULL,
     {{"history", VERDICT_UNKNOWN, "from the master's record of allocations",
       "under RBAC, ask for the permission to view cluster usage"},
      {"GPU use", VERDICT_MISSING, "Determined's record of allocations has none", NULL}}},
};

static void check_live_views(struct checkup *checkup, const struct traits *own,
                             const struct snapshot *snapshot)
{
    struct arena *arena = checkup->arena;
    int64_t gpus = 0, uncounted = 0;

    VECTOR_EACH (node, snapshot->nodes)
        gpus = known_sum(gpus, node->gpus);
    VECTOR_EACH (job, snapshot->jobs)
        uncounted += !known(job->gpus);
    add_either(checkup, "nodes", snapshot->parts & SNAPSHOT_NODES,
               arena_printf(arena, "%s with %s",
                            count_of(arena, (int64_t)snapshot->nodes.count, "node"),
                            count_of(arena, gpus, "GPU")),
               "the scheduler does not list them", NULL);
    add_either(checkup, "all jobs", !text_in_list(snapshot->policy.private_data, "jobs"),
               "nothing shows that other people's jobs are hidden",
               "the scheduler hides other people's jobs from ordinary users", own->to_see_all);
    add_either(checkup, "GPUs by job", !uncounted, "known for every job in the queue",
               arena_printf(arena, "unknown for %s", count_of(arena, uncounted, "job")),
               own->to_count_gpus);
    add_either(checkup, "limits", snapshot->parts & SNAPSHOT_QOS,
               arena_printf(arena, "%zu QoS, with their caps", snapshot->policy.qos.count),
               own->to_get_limits ? "the QoS and their caps cannot be read"
                                  : "this scheduler has no QoS",
               own->to_get_limits);
}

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
    add_either(checkup, "past GPU hours", text_in_list(tracked, "gres/gpu"),
               "the accounting counts GPUs", "the accounting does not count GPUs",
               "add gres/gpu to AccountingStorageTRES in slurm.conf");
    if (seen.count)
        add_either(checkup, "past GPU types", !untracked.count, "the accounting tracks every type",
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

    add_either(checkup, "CPU and memory use", gathers, "Slurm samples every job step",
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
        add_either(checkup, "job profiles", program_find(arena, "eacct"), "EAR's eacct is here",
                   "EAR's eacct is not on PATH",
                   "load EAR's module, or give its CSV files to 'muster plot'");
}

static int check_slurm(struct checkup *checkup, struct runner *runner,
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
    add_either(checkup, "history", has_plugin(arena, config, "AccountingStorageType"), "from sacct",
               "there is no accounting database", traits[0].to_get_limits);
    check_gpu_accounting(checkup, tracked, snapshot);
    check_measurements(checkup, runner, config, tracked);
    return 0;
}

int checkup_scheduler(struct checkup *checkup, const struct scheduler *scheduler,
                      struct runner *runner, const struct snapshot *snapshot, struct error *err)
{
    for (const struct traits *own = traits; own < traits + ARRAY_LEN(traits); own++) {
        if (!text_equal(own->scheduler, scheduler->name))
            continue;
        check_live_views(checkup, own, snapshot);
        for (size_t i = 0; i < ARRAY_LEN(own->findings) && own->findings[i].check; i++)
            *VECTOR_PUSH(checkup->arena, checkup->findings) = own->findings[i];
    }
    return scheduler == &slurm_scheduler ? check_slurm(checkup, runner, snapshot, err) : 0;
}

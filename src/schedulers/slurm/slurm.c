#include "schedulers/slurm/slurm.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/job_option.h"
#include "schedulers/queue_helper.h"
#include "schedulers/slurm/gpu_detail.h"
#include "schedulers/slurm/policy_calls.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/saved.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/sinfo.h"
#include "schedulers/slurm/squeue.h"
#include "schedulers/slurm/sstat.h"
#include "schedulers/submitter.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LIVE_CALLS = 3 };
/* The first whose sinfo has StateComplete. */
#define OLDEST_RELEASE "21.08"
/* Before 26.05, squeue says this, leaves the field empty and goes on. */
#define NO_EXCLUSIVE "squeue: error: Invalid job format specification: Exclusive"

/* SQUEUE_USERS and its like drop rows without a word, whatever format is asked for. */
const struct environment_change slurm_environment = {
    .drop_prefixes = WORDS("SQUEUE_", "SINFO_", "SACCT_", "SACCTMGR_", "SCONTROL_", "SPRIO_",
                           "SLURM_CLUSTERS=", "SLURM_JSON=", "SLURM_YAML="),
    .set = WORDS("SLURM_TIME_FORMAT=%s", "SLURM_BITSTR_LEN=0"),
};

/* A Slurm built from source reads PREFIX/etc/slurm.conf, and its squeue is in PREFIX/bin. */
static bool has_own_configuration(struct arena *arena, const char *squeue)
{
    char path[PATH_MAX];

    if (!realpath(squeue, path))
        return false;
    *strrchr(path, '/') = '\0';
    return file_exists(arena_printf(arena, "%s/../etc/slurm.conf", path));
}

static enum presence detect(struct runner *runner)
{
    static const char *const usual_places[] = {
        "/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf/slurm.conf"};
    const char *squeue = program_find(runner->arena, "squeue");

    if (!squeue) /* the history needs only sacct */
        return program_find(runner->arena, "sacct") ? SCHEDULER_INSTALLED : SCHEDULER_ABSENT;
    for (size_t i = 0; i < ARRAY_LEN(usual_places); i++) {
        if (file_exists(usual_places[i]))
            return SCHEDULER_CONFIGURED;
    }
    if (getenv("SLURM_CONF") || getenv("SLURM_CONF_SERVER") ||
        has_own_configuration(runner->arena, squeue))
        return SCHEDULER_CONFIGURED;
    return SCHEDULER_INSTALLED;
}

struct call slurm_call(const char *label, const char *const *argv, bool optional)
{
    return (struct call){label,
                         {.argv = argv, .environment = &slurm_environment},
                         optional,
                         .has_separators = text_in_list("squeue,sinfo,sacct", argv[0])};
}

const char *slurm_complaint(struct arena *arena, const struct process *process)
{
    text_list lines = text_split(arena, process->errors, '\n');

    VECTOR_EACH (line, lines) {
        if ((strstr(*line, "error") || strstr(*line, "fatal")) && !text_equal(*line, NO_EXCLUSIVE))
            return *line;
    }
    return NULL;
}

/* squeue and sinfo exit with 0 after some errors, such as a field that they do not know. */
static int check_silence(struct arena *arena, const struct process *process, struct error *err)
{
    const char *complaint = process->out_length ? NULL : slurm_complaint(arena, process);

    return complaint ? error_set(err, "%s failed: %s", process->argv[0], complaint) : 0;
}

/* After a failure: names the release in its place, if that is too old. Always returns -1. */
static int blame_age(struct runner *runner, struct error *err)
{
    struct call call = slurm_call("version", WORDS("sinfo", "--version"), true);
    struct error ignored;
    const char *release;

    if (runner_run(runner, &(struct call *){&call}, 1, &ignored) < 0 || call.process.failure ||
        !text_starts(call.process.out, "slurm"))
        return -1;
    release = text_trim(call.process.out + strcspn(call.process.out, "0123456789"));
    if (!*release || strverscmp(release, OLDEST_RELEASE) >= 0)
        return -1;
    return error_set(err, "Slurm %.20s is too old: live views need " OLDEST_RELEASE " or later",
                     release);
}

/* The one heavy call, made only when the light ones leave some job's GPUs open. */
static int settle_gpus(struct runner *runner, struct snapshot *snapshot, bool totals_tracked,
                       struct error *err)
{
    struct call detail =
        slurm_call("job-detail", WORDS("scontrol", "-a", "-d", "show", "job"), true);

    if (snapshot_link(runner->arena, snapshot, err) < 0)
        return -1;
    if (gpu_detail_infer(runner->arena, snapshot, totals_tracked))
        return 0;
    if (runner_run(runner, &(struct call *){&detail}, 1, err) < 0)
        return -1;
    if (!detail.process.failure)
        gpu_detail_apply(runner->arena, detail.process.out, snapshot);
    else
        snapshot_note(runner->arena, snapshot, "Some jobs' GPUs are not known in full: %s.",
                      detail.process.failure);
    return 0;
}

static int read_snapshot(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                         struct error *err)
{
    struct arena *arena = runner->arena;
    struct call jobs =
        slurm_call("squeue", WORDS("squeue", "-h", "-a", "-O", squeue_format(arena)), false);
    struct call nodes =
        slurm_call("sinfo", WORDS("sinfo", "-h", "-a", "-N", "-O", sinfo_format(arena)), false);
    struct call reservations =
        slurm_call("reservations", WORDS("scontrol", "-o", "show", "reservation"), true);
    /* Jobs need the nodes for their GPU types, and nodes the jobs for their holders. */
    struct call *calls[LIVE_CALLS + POLICY_CALLS] = {&jobs, &nodes, &reservations};
    struct policy_calls policy;
    size_t count = LIVE_CALLS + policy_calls_plan(&policy, parts, calls + LIVE_CALLS);
    bool totals_tracked;

    if (runner_run(runner, calls, count, err) < 0) {
        error_set(err, "%s",
                  text_replace(arena, arena_strdup(arena, err->text), NO_EXCLUSIVE "; ", ""));
        return jobs.process.timed_out || nodes.process.timed_out ? -1 : blame_age(runner, err);
    }
    if (check_silence(arena, &jobs.process, err) < 0 ||
        check_silence(arena, &nodes.process, err) < 0 ||
        squeue_read(arena, jobs.process.out, jobs.process.out_length, snapshot, &totals_tracked,
                    err) < 0 ||
        sinfo_read(arena, nodes.process.out, nodes.process.out_length, snapshot, err) < 0)
        return blame_age(runner, err);
    snapshot->parts = SNAPSHOT_JOBS | SNAPSHOT_NODES;
    if (reservations.process.failure) {
        snapshot_note(arena, snapshot, "Reservations are not known: %s.",
                      reservations.process.failure);
    } else {
        scontrol_read_reservations(arena, reservations.process.out, snapshot);
        snapshot->parts |= SNAPSHOT_RESERVATIONS;
    }
    if (policy_calls_read(&policy, runner, snapshot, err) < 0)
        return -1;
    return settle_gpus(runner, snapshot, totals_tracked, err);
}

const struct wording slurm_wording = {
    .options = {[SETTING_GPUS] = "--gpus={}",
                [SETTING_GPU_TYPE] = "--gpus={type}:{}",
                [SETTING_CORES] = "--cpus-per-task={}",
                [SETTING_MEMORY] = "--mem={gib}G",
                [SETTING_NODES] = "--nodes={}",
                [SETTING_TIME] = "--time={clock}"},
    .no_gpus = "remove --gpus or --gres=gpu",
};

const struct scheduler slurm_scheduler = {
    .name = "slurm",
    .title = "Slurm",
    .sign = "squeue on PATH",
    .made_up_names = "wrap,sbatch",
    .read_reason = slurm_read_reason,
    .clusters = &slurm_clusters,
    .wording = &slurm_wording,
    .saved_reader = &slurm_saved_reader,
    .anonymizer = &slurm_anonymizer,
    .checks = {[CHECK_ACCESS] =
                   "sacctmgr show assoc user={} format=Account,Partition,QOS%40,DefaultQOS",
               [CHECK_NODES] = "sinfo -a -N -O NodeList,Partition,StateLong,Gres:30,GresUsed:40",
               [CHECK_LIMITS] =
                   "sacctmgr show qos format=Name,Priority,GrpTRES%30,MaxTRESPU%30,MaxWall",
               [CHECK_USE] = "squeue -a -t R -O JobArrayID,UserName,Account,QOS,tres-alloc:70",
               [CHECK_RESERVATIONS] = "scontrol show reservation",
               [CHECK_QUEUE] = "squeue -a -t PD -O JobArrayID,UserName,NumNodes,Reason:40",
               [CHECK_OWN_JOBS] = "squeue -a -u {}"},
    .detect = detect,
    .snapshot = read_snapshot,
    .feed = &slurm_feed,
    .submitter = &slurm_submitter,
    .examiner = &slurm_examiner,
    .meter = &slurm_meter,
    .queue_helper = &slurm_queue_helper,
};

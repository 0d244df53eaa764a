#include "schedulers/spur/spur.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/job_option.h"
#include "schedulers/queue_helper.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/spur/accounting.h"
#include "schedulers/spur/occupancy.h"
#include "schedulers/spur/policy.h"
#include "schedulers/submitter.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_TIMEOUT_S 5.0
enum { FIRST_WITH_GPUS = 6, RELEASES_IN_MAJOR = 1000 };

static bool is_configured(void)
{
    return getenv("SPUR_CONTROLLER_ADDR") || getenv("SPUR_CONF") ||
           file_exists("/etc/spur/spur.conf");
}

bool spur_stands_in_for_slurm(struct arena *arena)
{
    const char *squeue = program_find(arena, "squeue");
    struct process new_way = {.argv = WORDS("squeue", "--version")};
    struct process old_way = {.argv = WORDS("scontrol", "version")};
    char target[PATH_MAX];

    if (!squeue || !realpath(squeue, target))
        return false;
    if (text_ends(target, "/spur"))
        return true;
    /* Copies and wrappers have to be asked, but only where there is a sign of Spur. */
    if (!program_find(arena, "spur") && !is_configured())
        return false;
    if (process_run(arena, &new_way, PROBE_TIMEOUT_S) || new_way.timed_out)
        return text_starts(new_way.out, "spur");
    return process_run(arena, &old_way, PROBE_TIMEOUT_S) && text_starts(old_way.out, "spur");
}

static enum presence detect(struct runner *runner)
{
    if (!program_find(runner->arena, "spur") && !spur_stands_in_for_slurm(runner->arena))
        return SCHEDULER_ABSENT;
    return is_configured() ? SCHEDULER_CONFIGURED : SCHEDULER_INSTALLED;
}

struct call spur_call(struct arena *arena, const char *label, const char *const *words,
                      bool optional)
{
    text_list argv = {0};

    if (program_find(arena, "spur") || !text_in_list("squeue,sinfo,scontrol", *words))
        *VECTOR_PUSH(arena, argv) = "spur";
    do
        *VECTOR_PUSH(arena, argv) = *words;
    while (*words++);
    return (struct call){label, {.argv = argv.items}, optional};
}

static int run_one(struct runner *runner, struct call *call, struct error *err)
{
    return runner_run(runner, &call, 1, err);
}

/* "spur 0.11.0 (hash)" is release 11. It is the client's, which is taken for the controller's. */
static int64_t read_release(struct arena *arena, const struct call *call, struct snapshot *snapshot)
{
    const char *at = call->process.failure ? NULL : text_after(call->process.out, "spur ");
    int64_t major, minor;

    if (!at)
        return UNKNOWN;
    snapshot->version = arena_strndup(arena, at, strcspn(at, " \n"));
    if (digits_scan(&at, &major) < 0 || *at++ != '.' || digits_scan(&at, &minor) < 0)
        return UNKNOWN;
    return known_sum(known_product(major, RELEASES_IN_MAJOR), minor);
}

static int read_nodes(struct runner *runner, struct spur_live *live, const struct process *listed,
                      struct error *err)
{
    struct call rows =
        spur_call(runner->arena, "node-rows",
                  WORDS("sinfo", "--noheader", "-N", "-o", SPUR_SINFO_FORMAT), false);

    if (listed->timed_out)
        return error_set(err, "%s", listed->failure);
    if (!listed->failure && spur_read_records(live, listed->out, err) < 0)
        return error_prefix(err, "scontrol show node");
    if (listed->failure &&
        (run_one(runner, &rows, err) < 0 || spur_read_node_rows(live, rows.process.out, err) < 0))
        return -1;
    return live->snapshot->nodes.count ? 0 : error_set(err, "Spur lists no nodes");
}

static int read_jobs(struct runner *runner, struct spur_live *live, const struct process *listed,
                     struct error *err)
{
    struct call rows = spur_call(runner->arena, "job-rows",
                                 WORDS("squeue", "--noheader", "-o", SPUR_SQUEUE_FORMAT), true);

    if (spur_read_records(live, listed->out, err) < 0)
        return error_prefix(err, "scontrol show job");
    if (live->tells_exclusive || !live->snapshot->jobs.count)
        return 0;
    if (run_one(runner, &rows, err) < 0)
        return -1;
    if (!rows.process.failure)
        spur_read_job_rows(live, rows.process.out);
    return 0;
}

static bool has_credential(const struct runner *runner)
{
    const char *home = getenv("HOME");

    return !runner->replay_dir &&
           (getenv("SPUR_AUTH_TOKEN") ||
            (home && file_exists(arena_printf(runner->arena, "%s/.spur/token", home))));
}

static int read_snapshot(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                         struct error *err)
{
    struct arena *arena = runner->arena;
    struct call jobs = spur_call(arena, "jobs", WORDS("scontrol", "show", "job"), false);
    struct call nodes = spur_call(arena, "nodes", WORDS("scontrol", "show", "node"), true);
    struct call reservations =
        spur_call(arena, "reservations", WORDS("scontrol", "show", "reservation"), true);
    struct call version = {
        "version", {WORDS(program_find(arena, "spur") ? "spur" : "squeue", "--version")}, true};
    struct call old_version = spur_call(arena, "old-version", WORDS("scontrol", "version"), true);
    struct call *const calls[] = {&jobs, &nodes, &reservations, &version};
    struct spur_live live = {arena, snapshot};
    int64_t release;

    if (runner_run(runner, calls, ARRAY_LEN(calls), err) < 0)
        return -1;
    release = read_release(arena, &version, snapshot);
    if (!known(release)) {
        if (run_one(runner, &old_version, err) < 0)
            return -1;
        release = read_release(arena, &old_version, snapshot);
    }
    if (read_jobs(runner, &live, &jobs.process, err) < 0 ||
        read_nodes(runner, &live, &nodes.process, err) < 0)
        return -1;
    live.tells_gpus |= release >= FIRST_WITH_GPUS;
    snapshot->parts = SNAPSHOT_JOBS | SNAPSHOT_NODES;
    if (reservations.process.failure) {
        snapshot_note(arena, snapshot, "Reservations are not known: %s.",
                      reservations.process.failure);
    } else {
        spur_read_reservations(&live, reservations.process.out);
        snapshot->parts |= SNAPSHOT_RESERVATIONS;
    }
    if (spur_settle_gpus(&live, has_credential(runner), err) < 0)
        return -1;
    return spur_read_policy(runner, parts, release, snapshot, err);
}

const struct scheduler spur_scheduler = {
    .name = "spur",
    .title = "Spur",
    .sign = "spur on PATH",
    .made_up_names = "wrap,sbatch",
    .read_reason = slurm_read_reason,
    .wording = &slurm_wording,
    .saved_reader = &spur_saved_reader,
    .imitates = &slurm_scheduler,
    .stands_in = spur_stands_in_for_slurm,
    .anonymizer = &spur_anonymizer,
    .checks = {[CHECK_ACCESS] = "spur accounts show user",
               [CHECK_NODES] = "spur scontrol show node",
               [CHECK_LIMITS] = "spur accounts show qos",
               [CHECK_USE] = "spur squeue -t RUNNING -o '%i %u %a %q %D %b'",
               [CHECK_RESERVATIONS] = "spur scontrol show reservation",
               [CHECK_QUEUE] = "spur squeue -t PENDING -o '%i %u %D %r'",
               [CHECK_OWN_JOBS] = "spur squeue -u {}"},
    .detect = detect,
    .snapshot = read_snapshot,
    .feed = &spur_feed,
    .submitter = &spur_submitter,
    .examiner = &spur_examiner,
    .queue_helper = &spur_queue_helper,
};

static const struct finding standing_findings[] = {
    {"GPU use", VERDICT_MISSING, "Spur does not measure it", NULL},
    {0},
};

static int check_history(struct checkup *checkup, struct runner *runner,
                         const struct snapshot *snapshot, struct error *err)
{
    (void)snapshot;
    (void)err;
    checkup_add_either(checkup, "history", spur_records_gpus(runner),
                       "from Spur's sacct, with the GPUs that jobs asked for",
                       "Spur's sacct records no GPUs",
                       "update Spur to one whose sacct has ReqGPUS");
    return 0;
}

const struct examiner spur_examiner = {
    .to_see_all = "ask without a token: unset SPUR_AUTH_TOKEN and move ~/.spur/token aside, where "
                  "the controller allows it",
    .to_count_gpus = "update Spur to 0.6 or later; 0.10 also tells which jobs are exclusive",
    .to_get_limits = "give the controller an accounting database",
    .findings = standing_findings,
    .check_settings = check_history,
};

/* Slurm's records have a GroupId, or the sockets of a node. */
static bool recognises(const char *text)
{
    if (*text == '{')
        return strstr(text, "\"spur 0.");
    if (text_starts(text, "JobId="))
        return strstr(text, " CPUs/Task=") && strstr(text, "\n   ExitCode=") &&
               !strstr(text, " GroupId=");
    return text_starts(text, "NodeName=") && strstr(text, "\n   CpuLoad=");
}

static int read_saved(struct arena *arena, const saved_files *files, struct snapshot *snapshot,
                      struct error *err)
{
    struct spur_live live = {arena, snapshot};

    VECTOR_EACH (file, *files) {
        char first = file->text[strspn(file->text, " \t\n")];

        if (first == '{')
            return error_set(err,
                             "%s: Spur's JSON has no GPUs; save the output of 'scontrol show "
                             "job' and 'scontrol show node' instead",
                             file->path);
        if (!first)
            snapshot->parts |= SNAPSHOT_JOBS;
        if (spur_read_records(&live, file->text, err) < 0)
            return error_prefix(err, "%s", file->path);
    }
    saved_drop_repeats(arena, snapshot);
    return spur_settle_gpus(&live, false, err);
}

/* A record of Spur's that is cut short is taken for one of Slurm's, but lacks its keys. */
static bool may_be_own(const char *text)
{
    text += strspn(text, " \n");
    return (text_starts(text, "JobId=") && !strstr(text, ") GroupId=")) ||
           (text_starts(text, "NodeName=") && !strstr(text, " Sockets="));
}

const struct saved_reader spur_saved_reader = {recognises, read_saved, .takes_empty_files = true,
                                               .may_be_own = may_be_own};

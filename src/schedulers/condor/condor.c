#include "schedulers/condor/condor.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/condor/ad_use.h"
#include "schedulers/condor/history.h"
#include "schedulers/condor/queue.h"
#include "schedulers/job_option.h"
#include "schedulers/queue_helper.h"
#include "schedulers/submitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBE_TIMEOUT_S 3.0

/* Every package brings a configuration file; only one for a pool names a collector. */
static enum presence detect(struct runner *runner)
{
    struct process collector = {.argv = WORDS("condor_config_val", "COLLECTOR_HOST")};

    if (!program_find(runner->arena, "condor_q"))
        return SCHEDULER_ABSENT;
    if (process_run(runner->arena, &collector, PROBE_TIMEOUT_S) && *text_trim(collector.out))
        return SCHEDULER_CONFIGURED;
    if (collector.exit_status < 0)
        return getenv("CONDOR_CONFIG") ? SCHEDULER_CONFIGURED : SCHEDULER_INSTALLED;
    return SCHEDULER_UNSET;
}

static int read_ads(struct arena *arena, const struct call *call, classad_list *ads,
                    struct error *err)
{
    const struct process *process = &call->process;

    if (text_starts(process->out, "All queues are empty") ||
        classads_parse(arena, process->out, process->out_length, ads, err) == 0)
        return 0;
    return error_prefix(err, "%s", process->argv[0]);
}

static int run_optional(struct runner *runner, struct call *call, classad_list *ads,
                        struct error *err)
{
    call->optional = true;
    if (runner_run(runner, &call, 1, err) < 0)
        return -1;
    return call->process.failure ? 0 : read_ads(runner->arena, call, ads, err);
}

static int read_nodes(struct runner *runner, const struct call *status, struct slots *slots,
                      struct snapshot *snapshot, struct error *err)
{
    const char *of_devices;

    if (read_ads(runner->arena, status, &slots->ads, err) < 0)
        return -1;
    of_devices = slots_device_attributes(runner->arena, slots);
    if (of_devices) {
        struct call devices = {"devices",
                               {WORDS("condor_status", "-json", "-constraint", "TotalGPUs > 0",
                                      "-attributes", of_devices)}};

        if (run_optional(runner, &devices, &slots->devices, err) < 0)
            return -1;
    }
    return slots_add_nodes(runner->arena, slots, snapshot, err);
}

/* -global skips a schedd whose queue was empty when it last reported, which may be minutes ago. */
static bool may_lack_local_jobs(const struct runner *runner, const classad_list *jobs)
{
    char host[256] = "";

    gethostname(host, sizeof(host) - 1);
    host[strcspn(host, ".")] = '\0';
    VECTOR_EACH (job, *jobs) {
        const char *rest = text_after(classad_text(job, "GlobalJobId"), host);

        if (rest && (*rest == '.' || *rest == '#'))
            return runner->replay_dir != NULL;
    }
    return true;
}

/* "$CondorVersion: 23.9.6 2024-08-08 ... $" */
static const char *version_in(struct arena *arena, const struct classad *ad)
{
    const char *version = text_after(classad_text(ad, "CondorVersion"), "$CondorVersion: ");

    return version ? arena_strndup(arena, version, strcspn(version, " ")) : NULL;
}

/* The machines of "-- Failed to fetch ads from: <ADDRESS> : MACHINE". condor_q goes on after such
 * a line, and its exit status tells only how it fared with the last schedd. */
static text_list silent_machines(struct arena *arena, const struct process *process)
{
    text_list lines = text_split(arena, process->errors, '\n'), machines = {0};

    VECTOR_EACH (line, lines) {
        if (text_starts(*line, "-- Failed to fetch ads from"))
            *VECTOR_PUSH(arena, machines) = strrchr(*line, ' ') + 1;
    }
    return machines;
}

/* Without the paragraphs of general advice that condor_q adds. */
static const char *brief_failure(struct arena *arena, const struct process *process)
{
    const char *advice = strstr(process->failure, "; Extra Info");

    return advice ? arena_strndup(arena, process->failure, (size_t)(advice - process->failure))
                  : process->failure;
}

/* Why no schedd's queue was read, or NULL. */
static const char *queue_failure(struct arena *arena, const struct process *process,
                                 const classad_list *schedds)
{
    size_t silent = silent_machines(arena, process).count;

    return process->exit_status > 0 && silent && silent < schedds->count ? NULL : process->failure;
}

/* For a schedd that did not answer, or one of another pool, the slots tell what runs. */
static void add_unlisted_jobs(struct arena *arena, const classad_list *schedds,
                              const struct process *queue, const struct slots *slots,
                              struct snapshot *snapshot)
{
    text_list machines = silent_machines(arena, queue);
    const char *silent = text_join(arena, &machines, ",");
    struct map answering = {0};
    int64_t added;

    VECTOR_EACH (schedd, *schedds) {
        if (!machines.count || !text_in_list(silent, classad_text(schedd, "Machine")))
            map_add(arena, &answering, classad_text(schedd, "Name"));
    }
    VECTOR_EACH (job, snapshot->jobs)
        map_add(arena, &answering, queue_schedd_of(arena, job->source_id));
    added = schedds->count ? queue_add_claims(arena, slots, &answering, snapshot) : 0;
    if (machines.count)
        snapshot_note(arena, snapshot, "Waiting jobs are missing: no answer from a schedd on %s.",
                      text_join(arena, &machines, ", "));
    if (added)
        snapshot_note(arena, snapshot, "Known only from the slots: %s of other schedds.",
                      count_of(arena, added, "running job"));
}

static int read_queues(struct runner *runner, const struct call *queue,
                       const struct call *factories, const classad_list *schedds,
                       classad_list *jobs, struct snapshot *snapshot, struct error *err)
{
    struct arena *arena = runner->arena;
    const char *no_factories = queue_failure(arena, &factories->process, schedds);
    struct call local = {
        "local-jobs", {WORDS("condor_q", "-allusers", "-json", "-attributes", queue_attributes)}};

    if (queue_failure(arena, &queue->process, schedds))
        return error_set(err, "%s", brief_failure(arena, &queue->process));
    if (read_ads(arena, queue, jobs, err) < 0 ||
        (!no_factories && read_ads(arena, factories, jobs, err) < 0))
        return -1;
    if (no_factories)
        snapshot_note(arena, snapshot, "Jobs that are not yet materialised are missing: %s.",
                      no_factories);
    if (may_lack_local_jobs(runner, jobs) && run_optional(runner, &local, jobs, err) < 0)
        return -1;
    /* With no schedd in the pool, -global succeeds and lists nothing. */
    if (local.process.failure && !schedds->count && !jobs->count)
        snapshot_note(arena, snapshot, "The pool lists no schedd, and %s.",
                      brief_failure(arena, &local.process));
    else
        snapshot->parts |= SNAPSHOT_JOBS;
    return 0;
}

static int read_snapshot(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                         struct error *err)
{
    struct arena *arena = runner->arena;
    struct call queue = {
        "jobs",
        {WORDS("condor_q", "-global", "-allusers", "-json", "-attributes", queue_attributes)},
        true};
    struct call factories = {"factories",
                             {WORDS("condor_q", "-global", "-allusers", "-factory", "-json",
                                    "-attributes", queue_attributes)},
                             true};
    struct call status = {"slots",
                          {WORDS("condor_status", "-json", "-attributes", slot_attributes)}};
    struct call daemons = {"schedds",
                           {WORDS("condor_status", "-schedd", "-json", "-attributes",
                                  "Name,Machine,CollectorHost,CondorVersion")},
                           true};
    struct call *const calls[] = {&queue, &status, &factories, &daemons};
    classad_list jobs = {0}, schedds = {0};
    struct slots slots = {0};

    (void)parts; /* a pool has no partitions, QoS or reservations */
    if (runner_run(runner, calls, ARRAY_LEN(calls), err) < 0 ||
        (!daemons.process.failure && read_ads(arena, &daemons, &schedds, err) < 0) ||
        read_queues(runner, &queue, &factories, &schedds, &jobs, snapshot, err) < 0 ||
        read_nodes(runner, &status, &slots, snapshot, err) < 0 ||
        queue_add_jobs(arena, &jobs, &slots, snapshot, err) < 0)
        return -1;
    add_unlisted_jobs(arena, &schedds, &queue.process, &slots, snapshot);
    queue_tell_ids_apart(arena, snapshot);
    snapshot->version = version_in(arena, schedds.items);
    snapshot->cluster = classad_text(schedds.items, "CollectorHost");
    snapshot->parts |= SNAPSHOT_NODES;
    return 0;
}

/* The first three are the words of queue.c; the rest are the negotiator's. */
static const struct reason_row rows[] = {
    {"JobHeldUser", {CAUSE_HELD, "its owner has put it on hold"}},
    {"JobHeldAdmin",
     {CAUSE_HELD, "an administrator or the scheduler has put it on hold", REASON_HELD_BY_ADMIN}},
    {"JobArrayTaskLimit", {CAUSE_LIMIT, NULL, REASON_ARRAY_THROTTLE}},
    {"no match found",
     {CAUSE_HARDWARE, "no machine that suits it was free when it was last tried"}},
    {"PREEMPTION_",
     {CAUSE_HARDWARE, "the machines that suit it run jobs that it may not displace"}},
    {"insufficient priority", {CAUSE_PRIORITY, NULL}},
    {"group quota exceeded", {CAUSE_LIMIT, "its group has used up its quota"}},
    {"fair share exceeded", {CAUSE_LIMIT, "its owner has used up their fair share"}},
    {"concurrency limit", {CAUSE_LIMIT, "a concurrency limit holds it back"}},
    {0},
};

static struct reason read_reason(const char *text)
{
    return reason_look_up(rows, text);
}

static const struct wording wording = {
    .options = {[SETTING_GPUS] = "request_gpus = {}",
                [SETTING_GPU_TYPE] = "require_gpus = regexp(\"{type}\", DeviceName, \"i\")",
                [SETTING_CORES] = "request_cpus = {}",
                [SETTING_MEMORY] = "request_memory = {gib}G",
                [SETTING_NODES] = "machine_count = {}",
                [SETTING_TIME] = "allowed_execute_duration = {}"},
};

const struct scheduler condor_scheduler = {
    .name = "condor",
    .title = "HTCondor",
    .sign = "condor_q on PATH",
    .read_reason = read_reason,
    .wording = &wording,
    .saved_reader = &condor_saved_reader,
    .anonymizer = &condor_anonymizer,
    .checks = {[CHECK_NODES] = "condor_status -af:h Name State Cpus GPUs TotalGPUs",
               [CHECK_USE] =
                   "condor_q -global -allusers -run -af:jh Owner AcctGroup RequestCpus RequestGPUs",
               [CHECK_QUEUE] = "condor_q -global -allusers -nobatch",
               [CHECK_OWN_JOBS] = "condor_q -global -nobatch {}"},
    .detect = detect,
    .snapshot = read_snapshot,
    .meter = &condor_meter,
    .feed = &condor_feed,
    .submitter = &condor_submitter,
    .examiner = &condor_examiner,
    .queue_helper = &condor_queue_helper,
};

static const struct finding standing_findings[] = {
    {"history", VERDICT_OK, "from condor_history, as far back as the schedd keeps it",
     "run 'muster ingest' daily, or raise MAX_HISTORY_LOG and MAX_HISTORY_ROTATIONS"},
    {"past GPU types", VERDICT_UNKNOWN, "kept only for jobs that record their machine's GPU",
     "add GPUs_DeviceName to SYSTEM_JOB_MACHINE_ATTRS on the schedd"},
    {"GPU use", VERDICT_UNKNOWN, "recorded only on machines that run the GPU monitor",
     "set 'use feature : GPUsMonitor' on the machines"},
    {0},
};

const struct examiner condor_examiner = {
    .to_count_gpus = "give request_gpus as a number, not an expression",
    .findings = standing_findings,
};

static bool is_job(const struct classad *ad)
{
    return classad_get(ad, "ClusterId") || classad_get(ad, "JobStatus");
}

/* condor_status -any lists the daemons too. */
static bool is_slot(const struct classad *ad)
{
    const char *type = classad_text(ad, "MyType");

    if (type)
        return text_in_list("Machine,Slot", type);
    return classad_get(ad, "SlotType") || (classad_get(ad, "Machine") && classad_get(ad, "State"));
}

static bool recognises(const char *text)
{
    size_t name_length = 0;

    while (isalnum((unsigned char)text[name_length]) || text[name_length] == '_')
        name_length++;
    if (*text == '{')
        return strstr(text, "\"ClusterId\"") || strstr(text, "\"Machine\"");
    if (*text == '[')
        return strchr("{]", text[1 + strspn(text + 1, " \t\n")]);
    return name_length && text_starts(text + name_length, " = ");
}

static int sort_ads(struct arena *arena, const struct saved_file *file, classad_list *jobs,
                    struct slots *slots, struct snapshot *snapshot, struct error *err)
{
    size_t before = jobs->count + slots->ads.count;
    classad_list ads = {0};

    if (classads_parse(arena, file->text, file->length, &ads, err) < 0)
        return -1;
    VECTOR_EACH (ad, ads) {
        int64_t time = known_or(classad_time(ad, "ServerTime"), classad_time(ad, "LastHeardFrom"));

        if (is_job(ad))
            *VECTOR_PUSH(arena, *jobs) = *ad;
        else if (is_slot(ad))
            *VECTOR_PUSH(arena, slots->ads) = *ad;
        snapshot->time = time > snapshot->time ? time : snapshot->time;
    }
    if (ads.count && jobs->count + slots->ads.count == before)
        return error_set(err, "none of its ads is a job or a slot");
    if (ads.count && !strchr("\n]}", file->text[file->length - 1]))
        snapshot_note(arena, snapshot,
                      "%s ends in mid-line: it may be cut off, and its totals too low.",
                      file->path);
    if (!ads.count || jobs->count)
        snapshot->parts |= SNAPSHOT_JOBS;
    return 0;
}

static int read_saved(struct arena *arena, const saved_files *files, struct snapshot *snapshot,
                      struct error *err)
{
    classad_list jobs = {0};
    struct slots slots = {0};

    VECTOR_EACH (file, *files) {
        if (sort_ads(arena, file, &jobs, &slots, snapshot, err) < 0)
            return error_prefix(err, "%s", file->path);
    }
    if (slots_add_nodes(arena, &slots, snapshot, err) < 0 ||
        queue_add_jobs(arena, &jobs, &slots, snapshot, err) < 0)
        return error_prefix(err, "%s", saved_paths(arena, files));
    if (!(snapshot->parts & SNAPSHOT_JOBS)) {
        queue_add_claims(arena, &slots, NULL, snapshot);
        snapshot_note(arena, snapshot,
                      "The jobs are those that run in these slots; waiting jobs are not known.");
    }
    queue_tell_ids_apart(arena, snapshot);
    snapshot->parts = SNAPSHOT_JOBS | (slots.ads.count ? SNAPSHOT_NODES : 0);
    return 0;
}

const struct saved_reader condor_saved_reader = {recognises, read_saved, .takes_empty_files = true};

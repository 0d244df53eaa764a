#include "schedulers/condor/condor.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/condor/queue.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBE_TIMEOUT_S 5.0

/* Every package brings a configuration file; only one for a pool names a collector. */
static enum presence detect(struct runner *runner)
{
    struct process collector = {.argv = WORDS("condor_config_val", "COLLECTOR_HOST")};

    if (!program_find(runner->arena, "condor_q"))
        return SCHEDULER_ABSENT;
    if (process_run(runner->arena, &collector, PROBE_TIMEOUT_S) && *text_trim(collector.out))
        return SCHEDULER_CONFIGURED;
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

static int run_optional(struct runner *runner, const char *label, const char *const *argv,
                        classad_list *ads, struct error *err)
{
    struct call call = {label, {.argv = argv}, true};

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    return call.process.failure ? 0 : read_ads(runner->arena, &call, ads, err);
}

static int read_nodes(struct runner *runner, const struct call *status, struct slots *slots,
                      struct snapshot *snapshot, struct error *err)
{
    const char *of_devices;

    if (read_ads(runner->arena, status, &slots->ads, err) < 0)
        return -1;
    of_devices = slots_device_attributes(runner->arena, slots);
    if (of_devices && run_optional(runner, "devices",
                                   WORDS("condor_status", "-json", "-constraint", "TotalGPUs > 0",
                                         "-attributes", of_devices),
                                   &slots->devices, err) < 0)
        return -1;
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

/* The schedds whose queues were read. condor_q names one that it cannot reach, and goes on. */
static struct map find_answering(struct arena *arena, const classad_list *schedds,
                                 const struct process *queue, struct snapshot *snapshot)
{
    struct map answering = {0};
    text_list silent = {0};

    VECTOR_EACH (schedd, *schedds) {
        const char *name = classad_text(schedd, "Name");
        const char *line_end = name ? arena_printf(arena, " : %s\n", name) : NULL;

        if (name && (strstr(queue->errors, line_end) || strstr(queue->out, line_end)))
            *VECTOR_PUSH(arena, silent) = name;
        else
            map_add(arena, &answering, name);
    }
    if (silent.count)
        snapshot_note(arena, snapshot, "Waiting jobs are missing for %s, which did not answer.",
                      text_join(arena, &silent, ", "));
    return answering;
}

static void add_foreign_jobs(struct arena *arena, const classad_list *schedds,
                             const struct process *queue, const struct slots *slots,
                             struct snapshot *snapshot)
{
    struct map answering = find_answering(arena, schedds, queue, snapshot);
    int64_t added;

    VECTOR_EACH (job, snapshot->jobs)
        map_add(arena, &answering, queue_schedd_of(arena, job->source_id));
    added = queue_add_claims(arena, slots, &answering, snapshot);
    if (added)
        snapshot_note(arena, snapshot, "Known only from their slots: %s of other schedds.",
                      count_of(arena, added, "running job"));
}

static int read_snapshot(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                         struct error *err)
{
    struct arena *arena = runner->arena;
    struct call queue = {
        "jobs",
        {WORDS("condor_q", "-global", "-allusers", "-json", "-attributes", queue_attributes)}};
    struct call factories = {"factories",
                             {WORDS("condor_q", "-global", "-allusers", "-factory", "-json",
                                    "-attributes", queue_attributes)},
                             true};
    struct call status = {"slots",
                          {WORDS("condor_status", "-json", "-attributes", slot_attributes)}};
    struct call daemons = {"schedds",
                           {WORDS("condor_status", "-schedd", "-json", "-attributes",
                                  "Name,CollectorHost,CondorVersion")},
                           true};
    struct call *const calls[] = {&queue, &status, &factories, &daemons};
    classad_list jobs = {0}, schedds = {0};
    struct slots slots = {0};

    (void)parts; /* a pool has no partitions, QoS or reservations */
    if (runner_run(runner, calls, ARRAY_LEN(calls), err) < 0 ||
        read_nodes(runner, &status, &slots, snapshot, err) < 0 ||
        read_ads(arena, &queue, &jobs, err) < 0 ||
        (!daemons.process.failure && read_ads(arena, &daemons, &schedds, err) < 0) ||
        (!factories.process.failure && read_ads(arena, &factories, &jobs, err) < 0))
        return -1;
    if (factories.process.failure)
        snapshot_note(arena, snapshot, "Jobs that are not yet materialised are missing: %s.",
                      factories.process.failure);
    if ((may_lack_local_jobs(runner, &jobs) &&
         run_optional(runner, "local-jobs",
                      WORDS("condor_q", "-allusers", "-json", "-attributes", queue_attributes),
                      &jobs, err) < 0) ||
        queue_add_jobs(arena, &jobs, &slots, snapshot, err) < 0)
        return -1;
    if (!daemons.process.failure)
        add_foreign_jobs(arena, &schedds, &queue.process, &slots, snapshot);
    queue_tell_ids_apart(arena, snapshot);
    snapshot->version = version_in(arena, schedds.items);
    snapshot->cluster = classad_text(schedds.items, "CollectorHost");
    snapshot->parts = SNAPSHOT_JOBS | SNAPSHOT_NODES;
    return 0;
}

const struct scheduler condor_scheduler = {
    .name = "condor",
    .title = "HTCondor",
    .detect = detect,
    .snapshot = read_snapshot,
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

const struct saved_reader condor_saved_reader = {&condor_scheduler, recognises, read_saved};

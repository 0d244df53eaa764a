#include "schedulers/condor/queue.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "schedulers/condor/ad_use.h"
#include "schedulers/condor/job_status.h"

#include <inttypes.h>
#include <string.h>

const char queue_attributes[] =
    "ClusterId,ProcId,GlobalJobId,Owner,AcctGroup,JobBatchName,Cmd,JobStatus,JobUniverse,"
    "InteractiveJob,JobPrio,QDate,JobCurrentStartDate,AllowedJobDuration,RequestCpus,"
    "RequestMemory,RequestGPUs,CpusProvisioned,MemoryProvisioned,GPUsProvisioned,AssignedGPUs,"
    "MinHosts,RemoteHost,RemoteHosts,HoldReason,HoldReasonCode,LastRejMatchReason,Requirements,"
    "RequireGPUs,TotalSubmitProcs,JobMaterializeNextProcId,JobMaterializePaused," AD_USE_ATTRIBUTES;

enum { HOLD_BY_USER = 1, HOLD_AT_SUBMISSION = 15 };
enum { UNIVERSE_SCHEDULER = 7, UNIVERSE_LOCAL = 12 };
enum { FACTORY_HELD = 1, FACTORY_FINISHED = 2 };

const char *queue_schedd_of(struct arena *arena, const char *global_id)
{
    return global_id ? arena_strndup(arena, global_id, strcspn(global_id, "#")) : NULL;
}

static const char *without_domain(struct arena *arena, const char *name)
{
    return name ? arena_strndup(arena, name, strcspn(name, "@")) : NULL;
}

/* Counts are 32 bits wide in HTCondor; a larger one is damage. */
static int64_t count_at(const struct classad *ad, const char *name)
{
    int64_t count = classad_integer(ad, name);

    return count < 0 || count > INT32_MAX ? UNKNOWN : count;
}

static void set_state(struct arena *arena, const struct classad *ad, int64_t status,
                      struct job *job)
{
    static const char *const words[] = {
        [STATUS_IDLE] = "PENDING",        [STATUS_RUNNING] = "RUNNING",
        [STATUS_REMOVED] = "CANCELLED",   [STATUS_COMPLETED] = "COMPLETED",
        [STATUS_HELD] = "PENDING",        [STATUS_SENDING_OUTPUT] = "RUNNING",
        [STATUS_SUSPENDED] = "SUSPENDED",
    };
    const char *held_for = classad_text(ad, "HoldReason");
    int64_t code = classad_integer(ad, "HoldReasonCode");

    if (status < 1 || status >= (int64_t)ARRAY_LEN(words))
        job->state = known(status) ? arena_printf(arena, "STATUS_%" PRId64, status) : "UNKNOWN";
    else
        job_set_state(job, words[status]);
    if (status == STATUS_IDLE && classad_text(ad, "LastRejMatchReason"))
        job->reason = text_trim(arena_strdup(arena, classad_text(ad, "LastRejMatchReason")));
    if (status == STATUS_HELD)
        job->reason = arena_printf(
            arena, "%s%s%s",
            code == HOLD_BY_USER || code == HOLD_AT_SUBMISSION ? "JobHeldUser" : "JobHeldAdmin",
            held_for ? ": " : "", held_for ? held_for : "");
}

/* With what the job asks of a GPU written in, as that is often why nothing matches. */
static const char *requirements_of(struct arena *arena, const struct classad *ad)
{
    static const char reference[] = "MY.RequireGPUs";
    const char *text = classad_expression(ad, "Requirements");
    const char *of_gpus = classad_expression(ad, "RequireGPUs");
    const char *at = text && of_gpus ? strstr(text, reference) : NULL;

    return at ? arena_printf(arena, "%.*s%s%s", (int)(at - text), text, of_gpus,
                             at + strlen(reference))
              : text;
}

static void set_description(struct arena *arena, const struct classad *ad, struct job *job)
{
    const char *program = classad_text(ad, "Cmd");

    job->source_id = classad_text(ad, "GlobalJobId");
    job->user = classad_text(ad, "Owner");
    if (!job->user)
        job->user = without_domain(arena, classad_text(ad, "User"));
    job->account = classad_text(ad, "AcctGroup");
    job->name = classad_text(ad, "JobBatchName");
    if (!job->name && program)
        job->name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    job->kind = classad_is_true(ad, "InteractiveJob") ? "interactive" : "batch";
    job->constraints = requirements_of(arena, ad);
    job->priority = classad_integer(ad, "JobPrio");
    job->submit_time = classad_time(ad, "QDate");
    job->time_limit_s = count_at(ad, "AllowedJobDuration");
}

/* RequestGPUs is absent from a job that wants none. Any request may be an expression. */
static int64_t gpus_requested(const struct classad *ad)
{
    return classad_get(ad, "RequestGPUs") ? count_at(ad, "RequestGPUs") : 0;
}

static void set_request(struct arena *arena, const struct classad *ad, struct job *job)
{
    job->nodes = count_at(ad, "MinHosts") > 1 ? count_at(ad, "MinHosts") : 1;
    job->cpus = known_product(count_at(ad, "RequestCpus"), job->nodes);
    job->mem_bytes = known_product(count_at(ad, "RequestMemory"), job->nodes * MIB);
    job_set_gpus(arena, job, known_product(gpus_requested(ad), job->nodes), (gpu_set){0});
}

struct share {
    const char *machine, *gpu_ids;
    int64_t cpus, mem_mib, gpus;
};

static struct share share_of_slot(const struct classad *slot)
{
    return (struct share){classad_text(slot, "Machine"), classad_text(slot, "AssignedGPUs"),
                          count_at(slot, "Cpus"), count_at(slot, "Memory"),
                          classad_get(slot, "GPUs") ? count_at(slot, "GPUs") : 0};
}

/* The collector's copy of a slot may be minutes old, and so be about an earlier job. */
static struct share share_of_job(const struct classad *ad, const char *slot_name,
                                 const struct slots *slots)
{
    const struct classad *slot = map_get(&slots->by_name, slot_name);
    const char *holder = classad_text(slot, "GlobalJobId"), *id = classad_text(ad, "GlobalJobId");
    const char *host = strrchr(slot_name, '@') ? strrchr(slot_name, '@') + 1 : slot_name;

    if (slot && slot_is_claimed(slot) && (!holder || !id || text_equal(holder, id)))
        return share_of_slot(slot);
    return (struct share){
        slot ? classad_text(slot, "Machine") : host,
        classad_text(ad, "AssignedGPUs"),
        known_or(count_at(ad, "CpusProvisioned"), count_at(ad, "RequestCpus")),
        known_or(count_at(ad, "MemoryProvisioned"), count_at(ad, "RequestMemory")),
        known_or(count_at(ad, "GPUsProvisioned"), gpus_requested(ad)),
    };
}

static void set_holdings(struct arena *arena, const struct slots *slots, const struct share *shares,
                         size_t count, struct job *job)
{
    struct map machines = {0};
    gpu_set types = {0};
    int64_t gpus = 0;

    job->cpus = job->mem_bytes = 0;
    for (const struct share *share = shares; share < shares + count; share++) {
        gpu_set devices = slots_gpus(arena, slots, share->machine, share->gpu_ids);

        VECTOR_EACH (entry, devices)
            gpu_set_add(arena, &types, entry->type, entry->count);
        gpus = known_sum(gpus, devices.count ? gpu_set_total(&devices) : share->gpus);
        job->cpus = known_sum(job->cpus, share->cpus);
        job->mem_bytes = known_sum(job->mem_bytes, known_product(share->mem_mib, MIB));
        if (count == 1 || map_add(arena, &machines, share->machine))
            *VECTOR_PUSH(arena, job->node_names) = share->machine;
    }
    job_set_gpus(arena, job, gpus, types);
    job->nodes = (int64_t)job->node_names.count;
    job->node_list = count == 1 ? shares->machine : hostlist_compress(arena, &job->node_names);
}

static void set_placement(struct arena *arena, const struct classad *ad, const struct slots *slots,
                          struct job *job)
{
    const char *several = classad_text(ad, "RemoteHosts");
    text_list names = text_split(arena, several ? several : classad_text(ad, "RemoteHost"), ',');
    struct share *shares = ARENA_ARRAY(arena, struct share, names.count);

    job->start_time = classad_time(ad, "JobCurrentStartDate");
    job->end_time = known_sum(job->start_time, job->time_limit_s);
    for (size_t i = 0; i < names.count; i++)
        shares[i] = share_of_job(ad, names.items[i], slots);
    if (names.count)
        set_holdings(arena, slots, shares, names.count, job);
    else if (classad_integer(ad, "JobUniverse") == UNIVERSE_LOCAL)
        job->nodes = job->cpus = job->mem_bytes = 0; /* it runs on the submit machine */
}

/* The jobs that a factory has yet to make share one record. */
static void add_unmade_jobs(struct arena *arena, const struct classad *ad, int64_t cluster,
                            struct snapshot *snapshot)
{
    int64_t total = count_at(ad, "TotalSubmitProcs");
    int64_t made = known_or(count_at(ad, "JobMaterializeNextProcId"), 0);
    int64_t paused = classad_integer(ad, "JobMaterializePaused");
    struct job *job;

    if (total <= made || paused >= FACTORY_FINISHED)
        return;
    job = snapshot_add_job(arena, snapshot);
    job->tasks = total - made;
    job->id = job->tasks == 1 ? arena_printf(arena, "%" PRId64 ".%" PRId64, cluster, made)
                              : arena_printf(arena, "%" PRId64 ".[%" PRId64 "-%" PRId64 "]",
                                             cluster, made, total - 1);
    set_description(arena, ad, job);
    set_request(arena, ad, job);
    job_set_state(job, "PENDING");
    job->reason =
        paused == FACTORY_HELD ? "JobHeldUser: its factory is paused" : "JobArrayTaskLimit";
}

static void add_job(struct arena *arena, const struct classad *ad, const char *id,
                    const struct slots *slots, struct snapshot *snapshot)
{
    struct job *job = snapshot_add_job(arena, snapshot);

    job->id = id;
    set_description(arena, ad, job);
    set_state(arena, ad, classad_integer(ad, "JobStatus"), job);
    set_request(arena, ad, job);
    if (job->phase == JOB_HOLDING) {
        set_placement(arena, ad, slots, job);
        job->use = ad_use(arena, ad, job);
    }
}

int queue_add_jobs(struct arena *arena, const classad_list *ads, const struct slots *slots,
                   struct snapshot *snapshot, struct error *err)
{
    struct map seen = {0};
    int64_t managers = 0;

    VECTOR_EACH (ad, *ads) {
        int64_t cluster = count_at(ad, "ClusterId"), process = count_at(ad, "ProcId");
        const char *global_id = classad_text(ad, "GlobalJobId");
        const char *id =
            arena_printf(arena, "%" PRId64 ".%" PRId64, cluster, known_or(process, -1));

        if (!known(cluster) || (!known(process) && !classad_get(ad, "TotalSubmitProcs")))
            return error_set(err, "job ad %zu has no ClusterId or ProcId",
                             (size_t)(ad - ads->items) + 1);
        if (!global_id || !known(process))
            global_id = arena_printf(arena, "%s %s %" PRId64, id,
                                     classad_text(ad, "Owner") ? classad_text(ad, "Owner") : "",
                                     classad_time(ad, "QDate"));
        if (!map_add(arena, &seen, global_id))
            continue;
        if (classad_integer(ad, "JobUniverse") == UNIVERSE_SCHEDULER)
            managers++;
        else if (known(process))
            add_job(arena, ad, id, slots, snapshot);
        else
            add_unmade_jobs(arena, ad, cluster, snapshot);
    }
    if (managers)
        snapshot_note(arena, snapshot, "Left out, as holding no slot: %s.",
                      count_of(arena, managers, "DAGMan job"));
    return 0;
}

/* "vision.alice@domain" is alice in the group vision. */
static const char *group_of(struct arena *arena, const struct classad *slot, const char *user)
{
    const char *name = without_domain(arena, classad_text(slot, "AccountingGroup"));
    const char *dot = name ? strrchr(name, '.') : NULL;

    if (!dot || text_equal(name, user))
        return NULL;
    if (user && text_ends(name, arena_printf(arena, ".%s", user)))
        dot = name + strlen(name) - strlen(user) - 1;
    return arena_strndup(arena, name, (size_t)(dot - name));
}

int64_t queue_add_claims(struct arena *arena, const struct slots *slots, const struct map *schedds,
                         struct snapshot *snapshot)
{
    int64_t added = 0;

    VECTOR_EACH (slot, slots->ads) {
        const char *global_id = classad_text(slot, "GlobalJobId"),
                   *name = classad_text(slot, "Name");
        const char *activity = classad_text(slot, "Activity");
        struct share share = share_of_slot(slot);
        struct job *job;

        if (!slot_is_claimed(slot) || text_equal(activity, "Idle") ||
            (name && map_get(&slots->by_name, name) != slot) ||
            (schedds && (!global_id || map_get(schedds, queue_schedd_of(arena, global_id)))))
            continue;
        job = snapshot_add_job(arena, snapshot);
        job->id = classad_text(slot, "JobId") ? classad_text(slot, "JobId") : name;
        job->id = job->id ? job->id : share.machine;
        job->source_id = global_id;
        job->user = without_domain(arena, classad_text(slot, "RemoteOwner"));
        job->account = group_of(arena, slot, job->user);
        job->start_time = classad_time(slot, "JobStart");
        job_set_state(job, text_equal(activity, "Suspended") ? "SUSPENDED" : "RUNNING");
        set_holdings(arena, slots, &share, 1, job);
        added++;
    }
    return added;
}

void queue_tell_ids_apart(struct arena *arena, struct snapshot *snapshot)
{
    struct map seen = {0}, shared = {0};

    VECTOR_EACH (job, snapshot->jobs) {
        if (!map_add(arena, &seen, job->id))
            map_add(arena, &shared, job->id);
    }
    VECTOR_EACH (job, snapshot->jobs) {
        if (job->source_id && map_get(&shared, job->id))
            job->id = arena_printf(arena, "%s#%s", queue_schedd_of(arena, job->source_id), job->id);
    }
}

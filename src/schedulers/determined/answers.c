#include "schedulers/determined/answers.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/hostlist.h"

#include <string.h>

struct placement {
    text_list nodes;
    struct map node_set;
    gpu_set gpus;
    int64_t cpu_slots;
};

/* What the slots of a pool are. */
struct slot_kind {
    bool gpus, cpus;      /* both in a mixed pool; neither if nothing tells */
    const char *gpu_type; /* if there is only one */
};

static bool is_gpu(const char *device_type)
{
    return text_in_list("TYPE_CUDA,TYPE_ROCM", device_type);
}

static void count_gpu(struct arena *arena, const json_t *device, gpu_set *gpus)
{
    const char *brand = json_text_at(device, "brand");

    if (is_gpu(json_text_at(device, "type")))
        gpu_set_add(arena, gpus, brand && *brand ? brand : NULL, 1);
}

static const char *pools_of(struct arena *arena, const json_t *agent)
{
    const json_t *pools = json_object_get(agent, "resourcePools");
    text_list names = {0};

    for (size_t i = 0; i < json_array_size(pools); i++) {
        if (json_is_string(json_array_get(pools, i)))
            *VECTOR_PUSH(arena, names) = json_string_value(json_array_get(pools, i));
    }
    return names.count ? text_join(arena, &names, ",") : NULL;
}

/* Returns how many free GPUs are switched off one by one; they are not counted as the node's. */
static int64_t read_agent(struct arena *arena, const json_t *agent, struct node *node)
{
    bool open = !json_is_false(json_object_get(agent, "enabled")) &&
                !json_is_true(json_object_get(agent, "draining"));
    json_t *slots = json_object_get(agent, "slots"), *slot;
    gpu_set all = {0}, held = {0}, disabled = {0};
    size_t busy = 0, idle = 0;
    const char *key, *state;

    json_object_foreach (slots, key, slot) {
        const json_t *device = json_object_get(slot, "device");

        if (json_is_object(json_object_get(slot, "container"))) {
            busy++;
            count_gpu(arena, device, &held);
        } else if (open && json_is_false(json_object_get(slot, "enabled"))) {
            count_gpu(arena, device, &disabled);
            continue;
        } else {
            idle++;
        }
        count_gpu(arena, device, &all);
    }
    state = !busy ? "IDLE" : idle ? "MIXED" : "ALLOCATED";
    node->name = json_text_at(agent, "id");
    node->partitions = pools_of(arena, agent);
    node->reason = open ? NULL : "the agent is disabled";
    node_set_state(arena, node, open ? state : arena_printf(arena, "%s+DRAIN", state));
    if (json_is_object(slots))
        node_set_gpus(arena, node, all, &held);
    return gpu_set_total(&disabled);
}

void determined_add_nodes(struct arena *arena, json_t *agents, struct snapshot *snapshot)
{
    text_list with_disabled = {0};
    int64_t disabled = 0;

    for (size_t i = 0; i < json_array_size(agents); i++) {
        const json_t *agent = json_array_get(agents, i);
        int64_t off = 0;

        if (json_text_at(agent, "id"))
            off = read_agent(arena, agent, snapshot_add_node(arena, snapshot));
        if (off)
            *VECTOR_PUSH(arena, with_disabled) = json_text_at(agent, "id");
        disabled += off;
    }
    if (disabled)
        snapshot_note(arena, snapshot, "The totals leave out %s on %s.",
                      count_of(arena, disabled, "disabled GPU"),
                      hostlist_compress(arena, &with_disabled));
}

static void place(struct arena *arena, json_t *by_agent, struct placement *placement)
{
    const char *agent;
    json_t *entry;

    json_object_foreach (by_agent, agent, entry) {
        const json_t *devices = json_object_get(entry, "devices");

        /* On Kubernetes every task names this agent, with blank devices, wherever it runs. */
        if (text_equal(agent, "pods") &&
            !text_in_list("TYPE_CUDA,TYPE_ROCM,TYPE_CPU",
                          json_text_at(json_array_get(devices, 0), "type")))
            continue;
        if (map_add(arena, &placement->node_set, agent))
            *VECTOR_PUSH(arena, placement->nodes) = agent;
        for (size_t i = 0; i < json_array_size(devices); i++) {
            count_gpu(arena, json_array_get(devices, i), &placement->gpus);
            placement->cpu_slots += !is_gpu(json_text_at(json_array_get(devices, i), "type"));
        }
    }
}

struct map determined_placements(struct arena *arena, json_t *tasks)
{
    struct map placements = {0};
    const char *allocation;
    json_t *task;

    json_object_foreach (json_object_get(tasks, "allocationIdToSummary"), allocation, task) {
        const json_t *resources = json_object_get(task, "resources");
        const char *id = json_text_at(task, "taskId");
        void **entry;

        if (!id)
            continue;
        /* A trial is EXPERIMENT.UUID. */
        entry = map_place(arena, &placements, arena_strndup(arena, id, strcspn(id, ".")));
        if (!*entry)
            *entry = ARENA_NEW(arena, struct placement);
        for (size_t i = 0; i < json_array_size(resources); i++)
            place(arena, json_object_get(json_array_get(resources, i), "agentDevices"), *entry);
    }
    return placements;
}

static struct slot_kind slot_kind_of(struct arena *arena, const json_t *pool,
                                     const struct snapshot *snapshot)
{
    const char *type = json_text_at(pool, "slotType");
    struct slot_kind kind = {is_gpu(type), text_equal(type, "TYPE_CPU"), NULL};
    bool told = kind.gpus || kind.cpus;
    gpu_set types = {0};

    VECTOR_EACH (node, snapshot->nodes) {
        if (!text_in_list(node->partitions, json_text_at(pool, "name")))
            continue;
        kind.gpus |= !told && node->gpus > 0;
        kind.cpus |= !told && node->gpus == 0;
        VECTOR_EACH (entry, node->gpu_types)
            gpu_set_add(arena, &types, entry->type, 1);
    }
    kind.gpu_type = types.count == 1 ? types.items[0].type : NULL;
    return kind;
}

static void set_slots(struct arena *arena, struct job *job, int64_t slots,
                      const struct slot_kind *kind, const struct placement *placement)
{
    gpu_set types = {0};

    if (placement && gpu_set_total(&placement->gpus) + placement->cpu_slots == slots) {
        job_set_gpus(arena, job, 0, placement->gpus);
        job->cpu_slots = placement->cpu_slots;
    } else if (!slots || kind->gpus != kind->cpus) {
        gpu_set_add(arena, &types, kind->gpu_type, kind->gpus ? slots : 0);
        job_set_gpus(arena, job, 0, types);
        job->cpu_slots = kind->gpus ? 0 : slots;
    }
}

static void set_state(struct job *job, const char *state, int64_t allocated)
{
    if (allocated > 0 || text_starts(state, "STATE_SCHEDULED")) {
        job_set_state(job, "RUNNING");
    } else if (text_equal(state, "STATE_QUEUED")) {
        job_set_state(job, "PENDING");
        job->reason = "Queued";
    } else {
        job->state = text_starts(state, "STATE_") ? text_after(state, "STATE_") : "UNKNOWN";
    }
}

static void set_identity(struct arena *arena, const json_t *entry, struct job *job)
{
    char *kind = text_lower(arena, text_after(json_text_at(entry, "type"), "TYPE_"));
    const char *submitted = json_text_at(entry, "submissionTime");
    const char *entity = json_text_at(entry, "entityId"), *user = json_text_at(entry, "username");

    job->kind = kind;
    job->source_id = json_text_at(entry, "jobId");
    job->id = entity && *entity ? entity : job->source_id;
    job->user = user && *user ? user : DETERMINED_HIDDEN;
    job->name = user && *user ? json_text_at(entry, "name") : DETERMINED_HIDDEN;
    if (submitted)
        time_parse(submitted, &job->submit_time);
}

int determined_add_jobs(struct arena *arena, const json_t *pool, const struct pool_queue *queue,
                        const struct map *placements, struct snapshot *snapshot, struct error *err)
{
    struct slot_kind kind = slot_kind_of(arena, pool, snapshot);

    VECTOR_EACH (entry, queue->jobs) {
        int64_t requested = json_integer_at(*entry, "requestedSlots");
        int64_t allocated = json_integer_at(*entry, "allocatedSlots");
        struct job *job = snapshot_add_job(arena, snapshot);
        const struct placement *placement = NULL;

        set_identity(arena, *entry, job);
        if (!job->id || requested < 0 || allocated < 0 || (requested | allocated) > INT32_MAX)
            return error_set(err, "Determined lists a job in pool '%s' without its id or its slots",
                             queue->pool);
        job->partition = queue->pool;
        set_state(job, json_text_at(json_object_get(*entry, "summary"), "state"), allocated);
        if (job->phase == JOB_HOLDING)
            placement = map_get(placements, job->id);
        set_slots(arena, job, job->phase == JOB_HOLDING ? allocated : requested, &kind, placement);
        if (job->phase == JOB_HOLDING && requested > allocated && (kind.gpus || !kind.cpus))
            job->gpus_awaited = kind.gpus && !kind.cpus ? requested - allocated : UNKNOWN;
        if (placement && placement->nodes.count) {
            job->node_names = placement->nodes;
            job->nodes = (int64_t)placement->nodes.count;
            job->node_list = hostlist_compress(arena, &placement->nodes);
        }
    }
    return 0;
}

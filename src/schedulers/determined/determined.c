#include "schedulers/determined/determined.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/checkup.h"
#include "schedulers/determined/allocations.h"
#include "schedulers/determined/answers.h"
#include "schedulers/job_option.h"
#include "schedulers/submitter.h"

static enum presence detect(struct runner *runner)
{
    if (determined_address(runner))
        return SCHEDULER_CONFIGURED;
    if (program_find(runner->arena, "det") || determined_known_masters(runner->arena).count)
        return SCHEDULER_UNSET;
    return SCHEDULER_ABSENT;
}

static void add_partition(struct arena *arena, const json_t *pool, struct policy *policy)
{
    *VECTOR_PUSH(arena, policy->partitions) = (struct partition){
        .name = json_text_at(pool, "name"),
        .state = "UP",
        .is_default = json_is_true(json_object_get(pool, "defaultComputePool")),
        .time_limit_s = UNKNOWN,
        .max_nodes = UNKNOWN,
    };
}

static void note_queue(struct arena *arena, const struct pool_queue *queue, const json_t *pool,
                       struct snapshot *snapshot)
{
    int64_t unlisted = known_or(json_integer_at(pool, "slotsUsed"), 0);

    VECTOR_EACH (job, queue->jobs)
        unlisted -= json_integer_at(*job, "allocatedSlots");
    if (queue->hides_jobs && unlisted > 0)
        snapshot_note(arena, snapshot,
                      "This master leaves out jobs that you may not see: they hold %s in pool %s.",
                      count_of(arena, unlisted, "slot"), queue->pool);
    if (queue->unsteady)
        snapshot_note(arena, snapshot,
                      "The queue of pool %s kept changing as it was read, so jobs may be missing.",
                      queue->pool);
}

static void note_hidden_jobs(struct arena *arena, struct snapshot *snapshot)
{
    int64_t hidden = 0;

    VECTOR_EACH (job, snapshot->jobs)
        hidden += text_equal(job->user, DETERMINED_HIDDEN);
    if (!hidden)
        return;
    snapshot->policy.private_data = "jobs";
    snapshot_note(arena, snapshot, "%s stands for the owners of %s that you may not see.",
                  DETERMINED_HIDDEN, count_of(arena, hidden, "job"));
}

static int read_jobs(struct determined *client, const json_t *pools, json_t *tasks,
                     struct snapshot *snapshot, struct error *err)
{
    struct arena *arena = client->runner->arena;
    size_t count = json_array_size(pools);
    struct pool_queue *queues = ARENA_ARRAY(arena, struct pool_queue, count);
    struct map placements = determined_placements(arena, tasks);

    if (!count)
        return error_set(err, "Determined lists no resource pool that you may see");
    for (size_t i = 0; i < count; i++) {
        queues[i].pool = json_text_at(json_array_get(pools, i), "name");
        if (!queues[i].pool)
            return error_set(err, "Determined lists a resource pool without a name");
    }
    if (pool_queues_read(client, queues, count, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const json_t *pool = json_array_get(pools, i);

        if (determined_add_jobs(arena, pool, &queues[i], &placements, snapshot, err) < 0)
            return -1;
        add_partition(arena, pool, &snapshot->policy);
        note_queue(arena, &queues[i], pool, snapshot);
    }
    note_hidden_jobs(arena, snapshot);
    snapshot->parts |= SNAPSHOT_JOBS | SNAPSHOT_PARTITIONS;
    return 0;
}

static const char *filled(const char *text)
{
    return text && *text ? text : NULL;
}

static int read_snapshot(struct runner *runner, unsigned parts, struct snapshot *snapshot,
                         struct error *err)
{
    struct arena *arena = runner->arena;
    struct determined_call pools = {"pools", "/api/v1/resource-pools"};
    struct determined_call master = {"master", "/api/v1/master", .optional = true};
    struct determined_call me = {"me", "/api/v1/me", .optional = true};
    struct determined_call agents = {"agents", "/api/v1/agents", .optional = true};
    struct determined_call tasks = {"tasks", "/api/v1/tasks", .optional = true};
    struct determined_call *const calls[] = {&pools, &master, &me, &agents, &tasks};
    struct determined client;
    const char *caller;

    (void)parts; /* the same calls give all that there is */
    if (determined_open(runner, &client, err) < 0 ||
        determined_run(&client, calls, ARRAY_LEN(calls), err) < 0)
        return -1;
    if (client.warning)
        snapshot_note(arena, snapshot, "%s", client.warning);
    snapshot->version = filled(json_text_at(master.json, "version"));
    snapshot->cluster = filled(json_text_at(master.json, "clusterName"));
    caller = json_text_at(json_object_get(me.json, "user"), "username");
    snapshot->caller = caller ? caller : snapshot->caller;
    if (json_is_array(json_object_get(agents.json, "agents"))) {
        determined_add_nodes(arena, json_object_get(agents.json, "agents"), snapshot);
        snapshot->parts |= SNAPSHOT_NODES;
    } else {
        snapshot_note(arena, snapshot, "The nodes are not known: %s.",
                      agents.failure ? agents.failure : "the master lists no agents");
    }
    if (tasks.failure)
        snapshot_note(arena, snapshot, "Where jobs run is not known: %s.", tasks.failure);
    return read_jobs(&client, json_object_get(pools.json, "resourcePools"), tasks.json, snapshot,
                     err);
}

static const char *caller_of(struct runner *runner)
{
    struct determined client;
    struct error ignored;
    json_t *me;

    if (determined_open(runner, &client, &ignored) < 0 ||
        determined_ask(&client, "me", "/api/v1/me", NULL, &me, &ignored) < 0)
        return NULL;
    return json_text_at(json_object_get(me, "user"), "username");
}

/* It says only that a job is queued. */
static struct reason read_reason(const char *text)
{
    (void)text;
    return (struct reason){.cause = CAUSE_UNSTATED};
}

static const struct wording wording = {
    .options = {[SETTING_GPUS] = "resources.slots: {} (slots_per_trial in an experiment)"}};

const struct scheduler determined_scheduler = {
    .name = "determined",
    .title = "Determined",
    .sign = "det on PATH or DET_MASTER",
    .has_master = true,
    .config_keys = (const struct config_key *const[]){determined_config_keys,
                                                      determined_submit_config_keys, NULL},
    .read_reason = read_reason,
    .wording = &wording,
    .anonymizer = &determined_anonymizer,
    .checks = {[CHECK_NODES] = "det slot list",
               [CHECK_USE] = "det task list",
               [CHECK_QUEUE] = "det job list"},
    .detect = detect,
    .snapshot = read_snapshot,
    .caller = caller_of,
    .feed = &determined_feed,
    .submitter = &determined_submitter,
    .examiner = &determined_examiner,
};

static const struct finding standing_findings[] = {
    {"history", VERDICT_UNKNOWN, "from the master's record of allocations",
     "under RBAC, ask for the permission to view cluster usage"},
    {"GPU use", VERDICT_MISSING, "Determined's record of allocations has none", NULL},
    {0},
};

const struct examiner determined_examiner = {
    .to_see_all = "ask for a role that may view the other workspaces",
    .to_count_gpus = "keep agents with and without GPUs in separate pools",
    .findings = standing_findings,
};

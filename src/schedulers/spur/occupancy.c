#include "schedulers/spur/occupancy.h"

#include "base/text.h"
#include "model/hostlist.h"

#include <string.h>
#include <sys/param.h>

/* A job's GPUs on one of its nodes. */
struct part {
    struct node *node;
    int64_t gpus;
};

static void hold(struct arena *arena, struct node *node, const char *type, int64_t count)
{
    gpu_set_add(arena, &node->gpu_types_held, type, count);
    node->gpus_held = known_sum(node->gpus_held, count);
}

static void hold_whole_nodes(struct arena *arena, struct job *job, const struct part *parts)
{
    gpu_set gpus = {0};

    job->cpus = 0;
    for (size_t i = 0; i < job->node_names.count; i++) {
        job->cpus = known_sum(job->cpus, parts[i].node->cpus);
        VECTOR_EACH (entry, parts[i].node->gpu_types) {
            gpu_set_add(arena, &gpus, entry->type, entry->count);
            hold(arena, parts[i].node, entry->type, entry->count);
        }
    }
    job_set_gpus(arena, job, 0, gpus);
}

/* By the list in "gpu:[3,2]/node", or else evenly, as far as the nodes have room. */
static void spread(const struct job *job, const char *request, struct part *parts)
{
    const char *list = request ? strchr(request, '[') : NULL;
    size_t count = job->node_names.count;
    int64_t left = job->gpus;

    for (size_t i = 0; list && *list && i < count; i++) {
        list++;
        if (digits_scan(&list, &parts[i].gpus) == 0)
            left -= parts[i].gpus = MIN(parts[i].gpus, left);
    }
    for (int64_t before = 0; left && left != before;) {
        before = left;
        for (size_t i = 0; i < count && left; i++) {
            int64_t share = MAX(before / (int64_t)count, 1);
            int64_t room = known_or(node_gpus_unheld(parts[i].node), 0) - parts[i].gpus;
            int64_t taken = MAX(MIN(share, room), 0);

            parts[i].gpus += taken;
            left -= taken;
        }
    }
}

static void hold_request(struct spur_live *live, struct job *job, struct part *parts)
{
    const char *asked_type = job->gpu_types.count ? job->gpu_types.items[0].type : NULL;
    gpu_set gpus = {0};

    if (known(job->gpus))
        spread(job, map_get(&live->gpu_requests, job->id), parts);
    for (struct part *part = parts; part < parts + job->node_names.count; part++) {
        const gpu_set *has = &part->node->gpu_types;
        const char *type = has->count == 1 ? has->items[0].type : asked_type;

        if (has->count)
            hold(live->arena, part->node, type, known(job->gpus) ? part->gpus : UNKNOWN);
        gpu_set_add(live->arena, &gpus, type, part->gpus);
    }
    if (known(job->gpus))
        job_set_gpus(live->arena, job, job->gpus, gpus);
}

/* Whether Spur leaves open how many of the job's GPUs each of its nodes has. */
static bool is_loose(const struct spur_live *live, const struct job *job)
{
    return job->node_names.count > 1 && job->gpus > 0 && !job->exclusive &&
           !text_ends(map_get(&live->gpu_requests, job->id), "/node");
}

/* False if one of its nodes is not listed. */
static bool place(struct spur_live *live, struct job *job)
{
    struct part *parts = ARENA_ARRAY(live->arena, struct part, job->node_names.count);

    for (size_t i = 0; i < job->node_names.count; i++) {
        parts[i].node = snapshot_node(live->snapshot, job->node_names.items[i]);
        if (!parts[i].node)
            return false;
    }
    if (job->exclusive && job->node_names.count)
        hold_whole_nodes(live->arena, job, parts);
    else
        hold_request(live, job, parts);
    return true;
}

static void place_jobs(struct spur_live *live)
{
    struct snapshot *snapshot = live->snapshot;
    int64_t loose = 0, unsized = 0;

    VECTOR_EACH (node, snapshot->nodes)
        node->gpus_held = 0;
    /* The loose ones go last, into the room that the others leave. */
    for (int pass = 0; pass < 2; pass++) {
        VECTOR_EACH (job, snapshot->jobs) {
            if (job->phase != JOB_HOLDING || is_loose(live, job) != pass)
                continue;
            if (place(live, job)) {
                loose += pass;
            } else if (job->exclusive) {
                job_set_gpus(live->arena, job, UNKNOWN, (gpu_set){0});
                job->cpus = UNKNOWN;
                unsized++;
            }
        }
    }
    if (loose)
        snapshot_note(live->arena, snapshot,
                      "Spur does not say how the GPUs of %s are spread over the nodes; they are "
                      "taken as even.",
                      count_of(live->arena, loose, "job"));
    if (unsized)
        snapshot_note(live->arena, snapshot,
                      "The size of %s is not known without the nodes ('scontrol show node').",
                      count_of(live->arena, unsized, "exclusive job"));
}

static bool is_busy(const struct node *node)
{
    return node->cpus_held > 0 || text_starts(node->state, "MIXED") ||
           text_starts(node->state, "ALLOCATED");
}

static bool shows_several_users(const struct snapshot *snapshot)
{
    VECTOR_EACH (job, snapshot->jobs) {
        if (!text_equal(job->user, snapshot->jobs.items[0].user))
            return true;
    }
    return false;
}

static bool has_room_for_others(const struct node *node)
{
    int64_t cpus = 0;

    VECTOR_EACH (job, node->jobs)
        cpus += known_or((*job)->cpus, 0) / (int64_t)(*job)->node_names.count;
    return is_busy(node) && (!known(node->cpus_held) || node->cpus_held > cpus);
}

/* Whether a job that is COMPLETING may still be on the node. */
static bool may_be_kept(const struct node *node)
{
    if (!node)
        return true;
    VECTOR_EACH (job, node->jobs) {
        if ((*job)->exclusive)
            return false;
    }
    return has_room_for_others(node);
}

/* The job's GPUs on each of its nodes: by the list in "gpu:[3,2]/node", or else evenly. */
static int64_t *gpus_by_node(struct arena *arena, const struct job *job, const char *request,
                             int64_t nodes)
{
    const char *list = request ? strchr(request, '[') : NULL;
    int64_t *shares = ARENA_ARRAY(arena, int64_t, (size_t)nodes), left = known_or(job->gpus, 0);

    for (int64_t i = 0; i < nodes; i++) {
        if (!list || !*list || (list++, digits_scan(&list, &shares[i]) < 0))
            shares[i] = (left + nodes - i - 1) / (nodes - i);
        left -= shares[i] = MIN(shares[i], left);
    }
    return shares;
}

/* A job is COMPLETING from when its first node is done, and keeps each other node until that is
 * done too. Spur does not say which: they are those with work that no running job explains. */
static void keep_unfinished_nodes(struct spur_live *live, struct job *job)
{
    struct arena *arena = live->arena;
    const char *request = map_get(&live->gpu_requests, job->id);
    text_list names = {0}, kept_shares = {0};
    int64_t nodes, *shares, gpus = 0;
    struct error ignored;
    gpu_set types = {0};

    hostlist_expand(arena, job->node_list, &names, &ignored);
    nodes = (int64_t)names.count;
    shares = gpus_by_node(arena, job, request, nodes);
    for (int64_t i = 0; i < nodes; i++) {
        if (!may_be_kept(snapshot_node(live->snapshot, names.items[i])))
            continue;
        *VECTOR_PUSH(arena, job->node_names) = names.items[i];
        *VECTOR_PUSH(arena, kept_shares) = arena_printf(arena, "%lld", (long long)shares[i]);
        gpus += shares[i];
    }
    if (!job->node_names.count)
        return;
    job->phase = JOB_HOLDING;
    job->nodes = (int64_t)job->node_names.count;
    job->node_list = hostlist_compress(arena, &job->node_names);
    job->cpus = known(job->cpus) ? job->cpus / nodes * job->nodes : UNKNOWN;
    job->mem_bytes = known(job->mem_bytes) ? job->mem_bytes / nodes * job->nodes : UNKNOWN;
    if (job->gpus <= 0)
        return;
    gpu_set_add(arena, &types, job->gpu_types.items[0].type, gpus);
    job_set_gpus(arena, job, gpus, types);
    *map_place(arena, &live->gpu_requests, job->id) =
        (void *)arena_printf(arena, "gpu:[%s]/node", text_join(arena, &kept_shares, ","));
}

static void forget_gpus_held(struct node *node)
{
    if (node_gpus_unheld(node) > 0) {
        node->gpus_held = UNKNOWN;
        node->gpu_types_held = (gpu_set){0};
    }
}

/* A job in an unknown state may or may not hold GPUs on the nodes that it names. */
static void allow_for_unclear_jobs(struct spur_live *live)
{
    struct error ignored;
    text_list names = {0};

    VECTOR_EACH (job, live->snapshot->jobs) {
        if (job->phase == JOB_UNCLEAR && (job->gpus != 0 || job->exclusive))
            hostlist_expand(live->arena, job->node_list, &names, &ignored);
    }
    VECTOR_EACH (name, names) {
        struct node *node = snapshot_node(live->snapshot, *name);

        if (node)
            forget_gpus_held(node);
    }
}

static void allow_for_hidden_jobs(struct spur_live *live, bool has_credential)
{
    struct snapshot *snapshot = live->snapshot;
    text_list unexplained = {0};
    bool only_own;

    VECTOR_EACH (node, snapshot->nodes) {
        if (is_busy(node) && !node->jobs.count) {
            *VECTOR_PUSH(live->arena, unexplained) = node->name;
            forget_gpus_held(node);
        }
    }
    only_own = !shows_several_users(snapshot) && (has_credential || unexplained.count);
    VECTOR_EACH (node, snapshot->nodes) {
        if (only_own && has_room_for_others(node))
            forget_gpus_held(node);
    }
    if (only_own) {
        snapshot->policy.private_data = "jobs";
        snapshot_note(live->arena, snapshot,
                      "This view is partial: to a caller with a token, Spur lists only their own "
                      "jobs.");
    }
    if (unexplained.count)
        snapshot_note(live->arena, snapshot, "No visible job accounts for the work on %s.",
                      hostlist_compress(live->arena, &unexplained));
}

int spur_settle_gpus(struct spur_live *live, bool has_credential, struct error *err)
{
    struct snapshot *snapshot = live->snapshot;

    if (!(snapshot->parts & SNAPSHOT_JOBS))
        return 0;
    if (snapshot->jobs.count && !live->tells_gpus) {
        VECTOR_EACH (job, snapshot->jobs)
            job_set_gpus(live->arena, job, UNKNOWN, (gpu_set){0});
        snapshot_note(live->arena, snapshot,
                      "Before 0.6, Spur does not say how many GPUs a job has.");
    } else if (snapshot->jobs.count && !live->tells_exclusive) {
        snapshot_note(live->arena, snapshot,
                      "Before 0.10, Spur does not say which jobs are exclusive, so each counts "
                      "with the GPUs that it asked for.");
    }
    if (snapshot_link(live->arena, snapshot, err) < 0)
        return -1;
    VECTOR_EACH (job, snapshot->jobs) {
        if (text_equal(job->state, "COMPLETING"))
            keep_unfinished_nodes(live, job);
    }
    if (snapshot_link(live->arena, snapshot, err) < 0)
        return -1;
    place_jobs(live);
    allow_for_unclear_jobs(live);
    allow_for_hidden_jobs(live, has_credential);
    return 0;
}

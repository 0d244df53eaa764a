#include "model/snapshot.h"

#include "base/text.h"
#include "model/hostlist.h"

struct job *snapshot_add_job(struct arena *arena, struct snapshot *snapshot)
{
    struct job *job = VECTOR_PUSH(arena, snapshot->jobs);

    job_init(job);
    return job;
}

struct node *snapshot_add_node(struct arena *arena, struct snapshot *snapshot)
{
    struct node *node = VECTOR_PUSH(arena, snapshot->nodes);

    node_init(node);
    return node;
}

void snapshot_note(struct arena *arena, struct snapshot *snapshot, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    *VECTOR_PUSH(arena, snapshot->notes) = arena_vprintf(arena, format, args);
    va_end(args);
}

struct node *snapshot_node(const struct snapshot *snapshot, const char *name)
{
    return map_get(&snapshot->nodes_by_name, name);
}

static int compare_nodes(const void *a, const void *b)
{
    return text_compare(((const struct node *)a)->name, ((const struct node *)b)->name);
}

int snapshot_link(struct arena *arena, struct snapshot *snapshot, struct error *err)
{
    VECTOR_SORT(snapshot->nodes, compare_nodes);
    snapshot->nodes_by_name = (struct map){0};
    VECTOR_EACH (node, snapshot->nodes) {
        *map_place(arena, &snapshot->nodes_by_name, node->name) = node;
        node->jobs.count = 0;
    }
    VECTOR_EACH (job, snapshot->jobs) {
        if (job->phase != JOB_HOLDING)
            continue;
        if (!job->node_names.count &&
            hostlist_expand(arena, job->node_list, &job->node_names, err) < 0)
            return error_prefix(err, "job %s", job->id);
        VECTOR_EACH (name, job->node_names) {
            struct node *node = snapshot_node(snapshot, *name);

            if (node)
                *VECTOR_PUSH(arena, node->jobs) = job;
        }
    }
    return 0;
}

static int mark_reservation(struct arena *arena, struct snapshot *snapshot,
                            const struct reservation *reservation, struct error *err)
{
    text_list names = {0};

    if (hostlist_expand(arena, reservation->node_list, &names, err) < 0)
        return error_prefix(err, "reservation %s", reservation->name);
    VECTOR_EACH (name, names) {
        struct node *node = snapshot_node(snapshot, *name);

        if (node) {
            node->reserved = true;
            node->reservation = reservation->name;
        }
    }
    return 0;
}

static void note_unclear_jobs(struct arena *arena, struct snapshot *snapshot)
{
    const struct job *example = NULL;
    int64_t count = 0;

    VECTOR_EACH (job, snapshot->jobs) {
        if (job->phase == JOB_UNCLEAR) {
            example = job;
            count++;
        }
    }
    if (example)
        snapshot_note(
            arena, snapshot, "The totals leave out %s in an unknown state (job %s is '%s').",
            count_of(arena, count, "job"), example->id, example->state ? example->state : "");
}

static void note_unclear_nodes(struct arena *arena, struct snapshot *snapshot)
{
    const struct node *example = NULL;
    int64_t count = 0;

    VECTOR_EACH (node, snapshot->nodes) {
        if (node->state_is_unclear) {
            example = node;
            count++;
        }
    }
    if (example)
        snapshot_note(arena, snapshot,
                      "Taken as out of service: %s in an unknown state (%s is '%s').",
                      count_of(arena, count, "node"), example->name, example->state);
}

/* Only nodes with no job at all in sight count: between two calls, totals may well differ. */
static void note_hidden_jobs(struct arena *arena, struct snapshot *snapshot)
{
    int64_t hidden_gpus = 0;

    if (!(snapshot->parts & SNAPSHOT_JOBS))
        return;
    VECTOR_EACH (job, snapshot->jobs) {
        if (job->phase == JOB_HOLDING && !job->node_list && job->gpus != 0)
            return;
    }
    VECTOR_EACH (node, snapshot->nodes)
        hidden_gpus += node->jobs.count ? 0 : known_or(node->gpus_held, 0);
    if (hidden_gpus)
        snapshot_note(arena, snapshot,
                      "No visible job accounts for %s in use: the scheduler may hide other "
                      "people's jobs, or jobs have just started or ended.",
                      count_of(arena, hidden_gpus, "GPU"));
}

int snapshot_finish(struct arena *arena, struct snapshot *snapshot, struct error *err)
{
    if (snapshot_link(arena, snapshot, err) < 0)
        return -1;
    VECTOR_EACH (reservation, snapshot->reservations) {
        if (reservation->active && mark_reservation(arena, snapshot, reservation, err) < 0)
            return -1;
    }
    VECTOR_EACH (node, snapshot->nodes)
        node_assess(node);
    note_unclear_jobs(arena, snapshot);
    note_unclear_nodes(arena, snapshot);
    note_hidden_jobs(arena, snapshot);
    return 0;
}

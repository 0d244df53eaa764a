#include "placement/outlook.h"

#include "base/text.h"

#include <sys/param.h>

struct opening {
    const struct node *node;
    int64_t time;
    job_list holders; /* by their ends, up to the one whose end makes the room */
};

static int64_t end_of(const struct job *job)
{
    return known_or(job->end_time, INT64_MAX);
}

static int compare_ends(const void *left, const void *right)
{
    const struct job *a = *(const struct job *const *)left, *b = *(const struct job *const *)right;
    int order = integer_compare(end_of(a), end_of(b));

    return order ? order : text_compare(a->id, b->id);
}

void jobs_sort_by_end(job_list *jobs)
{
    VECTOR_SORT(*jobs, compare_ends);
}

/* Takes off a job's share of one of its nodes, taking them as alike. */
static void take_off(int64_t *held, int64_t amount, const struct job *job)
{
    int64_t nodes = MAX((int64_t)job->node_names.count, 1);

    if (known(*held) && amount > 0)
        *held = MAX(*held - (amount + nodes - 1) / nodes, 0);
}

static void release(struct node *node, const struct job *job)
{
    take_off(&node->cpus_held, job->cpus, job);
    take_off(&node->mem_held_bytes, job->mem_bytes, job);
    take_off(&node->gpus_held, job->gpus, job);
    VECTOR_EACH (entry, node->gpu_types_held)
        take_off(&entry->count, gpu_set_count(&job->gpu_types, entry->type), job);
    if (--node->jobs.count)
        return;
    node->cpus_held = node->mem_held_bytes = node->gpus_held = node->gpus_shared = 0;
    node->gpu_types_held.count = 0;
    node->obstacle = OBSTACLE_NONE;
}

/* False if the node has no room even when all its jobs have ended. */
static bool find_opening(struct arena *arena, struct fitter *fitter, const struct job *request,
                         struct opening *opening)
{
    const struct node *node = opening->node;
    struct node later = *node;
    size_t ended = 0;

    opening->holders = (job_list){ARENA_ARRAY(arena, const struct job *, node->jobs.count)};
    VECTOR_EACH (job, node->jobs)
        opening->holders.items[opening->holders.count++] = *job;
    jobs_sort_by_end(&opening->holders);
    later.gpu_types_held.items = ARENA_ARRAY(arena, struct gpu_count, node->gpu_types_held.count);
    for (size_t i = 0; i < node->gpu_types_held.count; i++)
        later.gpu_types_held.items[i] = node->gpu_types_held.items[i];

    for (; fit_node(fitter, request, &later, FIT_NOW) != MISFIT_NONE; ended++) {
        if (ended == opening->holders.count)
            return false;
        opening->time = end_of(opening->holders.items[ended]);
        release(&later, opening->holders.items[ended]);
    }
    opening->holders.count = ended;
    return true;
}

static int compare_openings(const void *left, const void *right)
{
    const struct opening *a = left, *b = right;
    int order = integer_compare(a->time, b->time);

    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static void reverse(job_list *jobs)
{
    for (size_t i = 0; i < jobs->count / 2; i++) {
        const struct job *swapped = jobs->items[i];

        jobs->items[i] = jobs->items[jobs->count - 1 - i];
        jobs->items[jobs->count - 1 - i] = swapped;
    }
}

struct outlook outlook_for(struct arena *arena, struct fitter *fitter, const struct job *request)
{
    node_list suitable = fit_nodes(fitter, request, FIT_EVER);
    size_t needed = (size_t)MAX(request->nodes, 1);
    struct outlook outlook = {UNKNOWN};
    VECTOR(struct opening) openings = {0};
    struct map seen = {0};

    VECTOR_EACH (node, suitable) {
        struct opening opening = {*node};

        if (find_opening(arena, fitter, request, &opening))
            *VECTOR_PUSH(arena, openings) = opening;
    }
    if (openings.count < needed)
        return outlook;
    VECTOR_SORT(openings, compare_openings);
    openings.count = needed;
    VECTOR_EACH (opening, openings) {
        *VECTOR_PUSH(arena, outlook.nodes) = opening->node->name;
        outlook.room_time = opening->time < INT64_MAX && opening->time ? opening->time : UNKNOWN;
        VECTOR_EACH (job, opening->holders) {
            if (map_add(arena, &seen, (*job)->id))
                *VECTOR_PUSH(arena, outlook.holders) = *job;
        }
    }
    jobs_sort_by_end(&outlook.holders);
    reverse(&outlook.holders);
    return outlook;
}

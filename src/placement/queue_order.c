#include "placement/queue_order.h"

#include "base/text.h"
#include "model/reason.h"

#include <stdio.h>
#include <sys/param.h>

enum { LONGEST_KEY = 511 };

/* The contenders that share something, with running totals. */
struct place {
    size_t rank;
    int64_t tasks, first_start;
};

typedef VECTOR(struct place) lane;

struct queue_order {
    struct arena *arena;
    const struct snapshot *snapshot;
    struct diagnoser *diagnoser;
    job_list contenders; /* first in turn first */
    struct map lanes;
};

int queue_order_compare(const struct job *a, const struct job *b)
{
    int order = integer_compare(b->priority, a->priority);

    if (!order)
        order = integer_compare(a->submit_time, b->submit_time);
    return order ? order : text_compare(a->id, b->id);
}

static int compare_turns(const void *left, const void *right)
{
    return queue_order_compare(*(const struct job *const *)left, *(const struct job *const *)right);
}

bool queue_order_has_turn(const struct job *job)
{
    enum cause cause = job->phase == JOB_WAITING ? job_reason(job).cause : CAUSE_OTHER;

    return cause == CAUSE_HARDWARE || cause == CAUSE_PRIORITY || cause == CAUSE_UNSTATED;
}

struct queue_order *queue_order_create(struct diagnoser *diagnoser)
{
    struct queue_order *order = ARENA_NEW(diagnoser->arena, struct queue_order);

    *order = (struct queue_order){diagnoser->arena, diagnoser->snapshot, diagnoser};
    return order;
}

static void find_contenders(struct queue_order *order)
{
    struct map causes = {0}; /* by the kind of a job */

    VECTOR_EACH (job, order->snapshot->jobs) {
        void **cause;

        if (!queue_order_has_turn(job))
            continue;
        cause = map_place(order->arena, &causes, diagnoser_kind(order->arena, job));
        if (!*cause) {
            *cause = ARENA_NEW(order->arena, enum cause);
            *(enum cause *)*cause = diagnose(order->diagnoser, job).cause;
        }
        if (*(enum cause *)*cause != CAUSE_IMPOSSIBLE)
            *VECTOR_PUSH(order->arena, order->contenders) = job;
    }
    VECTOR_SORT(order->contenders, compare_turns);
}

static bool wants_gpus(const struct job *job, const char *type)
{
    return job->gpus > 0 && (!type || !job_gpu_type(job) || text_equal(job_gpu_type(job), type));
}

static const lane *lane_for(struct queue_order *order, const char *partitions, bool with_gpus,
                            const char *type)
{
    struct place total = {.first_start = INT64_MAX};
    char key[LONGEST_KEY + 1];
    lane *found;

    snprintf(key, sizeof(key), "%d%s\n%s", with_gpus, type ? type : "",
             partitions ? partitions : "");
    found = map_get(&order->lanes, key);
    if (found)
        return found;
    if (!order->lanes.count)
        find_contenders(order);
    found = ARENA_NEW(order->arena, lane);
    *map_place(order->arena, &order->lanes, arena_strdup(order->arena, key)) = found;
    for (; total.rank < order->contenders.count; total.rank++) {
        const struct job *job = order->contenders.items[total.rank];

        if ((with_gpus && !wants_gpus(job, type)) ||
            (partitions && !text_lists_meet(job->partition, partitions)))
            continue;
        total.tasks += job->tasks;
        if (job->start_time > order->snapshot->time)
            total.first_start = MIN(total.first_start, job->start_time);
        *VECTOR_PUSH(order->arena, *found) = total;
    }
    return found;
}

/* The totals of the lane's contenders that go before JOB. */
static struct place before(const struct queue_order *order, const lane *places,
                           const struct job *job)
{
    size_t low = 0, high = places->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (!job->id ||
            compare_turns(&order->contenders.items[places->items[middle].rank], &job) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? places->items[low - 1] : (struct place){.first_start = INT64_MAX};
}

struct ahead queue_order_ahead(struct queue_order *order, const struct job *job)
{
    struct place all = before(order, lane_for(order, job->partition, false, NULL), job),
                 rivals = all;

    if (job->gpus > 0)
        rivals = before(order, lane_for(order, job->partition, true, job_gpu_type(job)), job);
    return (struct ahead){all.tasks, rivals.tasks,
                          rivals.first_start < INT64_MAX ? rivals.first_start : UNKNOWN};
}

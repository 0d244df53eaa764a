#include "replay/closures.h"

#include <sys/param.h>

#define SHORTEST_CLOSURE_S (10 * MINUTE_S)

struct recorded_start {
    int64_t time;
    int64_t two_users_wait; /* from when jobs of two users waited that start here or later */
    const struct work *work;
};

typedef VECTOR(struct recorded_start) start_list;

static int compare_starts(const void *left, const void *right)
{
    const struct recorded_start *a = left, *b = right;

    return a->time != b->time ? integer_compare(a->time, b->time)
                              : integer_compare(a->work - b->work, 0);
}

static const struct order *order_of(const struct workload *workload, const struct work *work)
{
    return &workload->catalogue->orders.items[work->order];
}

static void note_who_waits(const struct workload *workload, start_list *starts)
{
    int64_t first = FOR_EVER, second = FOR_EVER;
    const char *first_user = NULL;

    for (size_t i = starts->count; i--;) {
        const struct work *work = starts->items[i].work;
        const char *user = workload->catalogue->owners.items[order_of(workload, work)->owner].user;

        if (user != first_user)
            second = MIN(second, MAX(first, work->arrival));
        if (work->arrival < first) {
            first = work->arrival;
            first_user = user;
        }
        starts->items[i].two_users_wait = second;
    }
}

/* Of the closure that ends with the start at END. */
static int64_t announcement(const struct workload *workload, const struct recorded_start *end,
                            const struct recorded_start *earliest)
{
    const struct recorded_start *last = end - 1;

    while (last > earliest && last->time + order_of(workload, last->work)->limit_s <= end->time)
        last--;
    return last->time + 1;
}

closure_list closures_find(struct arena *arena, const struct workload *recorded)
{
    struct arena *scratch = arena_create();
    const struct recorded_start *reopened;
    int64_t busy_until = recorded->opens;
    closure_list closures = {0};
    start_list starts = {0};

    VECTOR_EACH (work, recorded->jobs)
        *VECTOR_PUSH(scratch, starts) =
            (struct recorded_start){work->arrival + MAX(work->recorded_wait_s, 0), .work = work};
    VECTOR_SORT(starts, compare_starts);
    note_who_waits(recorded, &starts);
    reopened = starts.items;
    VECTOR_EACH (start, starts) {
        /* If the job that ends the quiet had not waited, the cluster was open all along. */
        int64_t from = MAX(busy_until, start->two_users_wait);

        if (MIN(start->time - from, start->work->recorded_wait_s) >= SHORTEST_CLOSURE_S) {
            *VECTOR_PUSH(arena, closures) = (struct closure){
                start > reopened ? MIN(announcement(recorded, start, reopened), from) : from,
                {from, start->time}};
            reopened = start;
        }
        busy_until = MAX(busy_until, start->time + start->work->length_s);
    }
    arena_destroy(scratch);
    return closures;
}

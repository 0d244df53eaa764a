#include "placement/plans.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "placement/queue_order.h"

#include <sys/param.h>

struct turn {
    const struct job *job;
    int64_t tier;
};

typedef VECTOR(size_t) rank_list;

struct plans {
    const struct policy *policy;
    VECTOR(struct turn) turns; /* first in turn first */
    rank_list *by_node;        /* places in turns, rising */
};

static struct turn turn_of(const struct policy *policy, const struct job *job)
{
    struct turn turn = {job, 0};

    VECTOR_EACH (partition, policy->partitions) {
        if (job->partition ? text_in_list(job->partition, partition->name) : partition->is_default)
            turn.tier = MAX(turn.tier, partition->tier);
    }
    return turn;
}

static int compare_turns(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;

    if (a->tier != b->tier)
        return integer_compare(b->tier, a->tier);
    return b->job->id ? queue_order_compare(a->job, b->job) : -1;
}

struct plans *plans_create(struct arena *arena, const struct snapshot *snapshot)
{
    struct plans *plans = ARENA_NEW(arena, struct plans);

    plans->policy = &snapshot->policy;
    plans->by_node = ARENA_ARRAY(arena, rank_list, snapshot->nodes.count);
    VECTOR_EACH (job, snapshot->jobs) {
        if (job->planned_nodes && job->start_time > snapshot->time && queue_order_has_turn(job))
            *VECTOR_PUSH(arena, plans->turns) = turn_of(plans->policy, job);
    }
    VECTOR_SORT(plans->turns, compare_turns);
    for (size_t rank = 0; rank < plans->turns.count; rank++) {
        text_list names = {0};
        struct error ignored;

        hostlist_expand(arena, plans->turns.items[rank].job->planned_nodes, &names, &ignored);
        VECTOR_EACH (name, names) {
            const struct node *node = snapshot_node(snapshot, *name);

            if (node)
                *VECTOR_PUSH(arena, plans->by_node[node - snapshot->nodes.items]) = rank;
        }
    }
    return plans;
}

size_t plans_ahead_of(const struct plans *plans, const struct job *job)
{
    size_t low = 0, high = plans->turns.count;
    struct turn turn = high ? turn_of(plans->policy, job) : (struct turn){job, 0};

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_turns(&plans->turns.items[middle], &turn) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct job *plans_next_on(const struct plans *plans, size_t place, size_t ahead)
{
    const struct job *next = NULL;

    VECTOR_EACH (rank, plans->by_node[place]) {
        const struct job *job = plans->turns.items[*rank].job;

        if (*rank < ahead && (!next || job->start_time < next->start_time))
            next = job;
    }
    return next;
}

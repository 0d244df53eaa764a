#include "commands/whatif/change_jobs.h"

#include "base/text.h"

#include <math.h>
#include <sys/param.h>

enum { WASTE_SEED = 1, LOAD_SEED, SHIFT_SEED = 100 };
enum { MOST_PIECES_PER_JOB = 20, FEW_PIECES = 1000000 };
/* A job is given this long past its limit to stop. */
#define GRACE_S (5 * MINUTE_S)
#define WEEK_S (7 * DAY_S)

int64_t jobs_cut_waste(const struct past *past, struct workload *jobs, double share)
{
    int64_t count = 0;

    VECTOR_EACH (lean, past->lean) {
        if (work_chance(WASTE_SEED, (uint64_t)lean->job) >= share)
            continue;
        jobs->jobs.items[lean->job].order = lean->order;
        jobs->jobs.items[lean->job].length_s = lean->length_s;
        count++;
    }
    return count;
}

static bool is_under(const struct catalogue *catalogue, const struct order *order, const char *name)
{
    const struct owner *owner = &catalogue->owners.items[order->owner];

    return !name || text_equal(owner->qos, name) || text_in_list(owner->partition, name);
}

/* As recorded; else the longest that any job asked for, to the minute. UNKNOWN without such jobs.
 */
static int64_t old_limit_s(const struct past *past, const struct workload *jobs, const char *name)
{
    int64_t longest_s = UNKNOWN;

    VECTOR_EACH (work, jobs->jobs) {
        const struct order *order = &jobs->catalogue->orders.items[work->order];

        if (is_under(jobs->catalogue, order, name))
            longest_s =
                MAX(longest_s, order->limit_s > work->length_s && order->limit_s < WORK_LONGEST_S
                                   ? order->limit_s
                                   : 0);
    }
    VECTOR_EACH (row, past->site.limits) {
        if (known(longest_s) && name && text_equal(row->limit.name, name) &&
            !text_equal(row->limit.holder, "account") &&
            limit_resource(&row->limit) == RESOURCE_TIME)
            longest_s = row->limit.most;
    }
    return longest_s;
}

int jobs_limit_time(const struct past *past, struct workload *jobs, const char *text,
                    const char **words, struct error *err)
{
    const char *equals = strchr(text, '=');
    const char *name = equals ? arena_strndup(past->arena, text, (size_t)(equals - text)) : NULL;
    int64_t limit_s, old_s = old_limit_s(past, jobs, name), pieces = 0;

    if (duration_parse(equals ? equals + 1 : text, MINUTE_S, &limit_s) < 0 || limit_s < MINUTE_S ||
        limit_s > WORK_LONGEST_S)
        return error_usage(err, "'%s' is not a limit of a minute or more, such as 2d or gpu=12h",
                           text);
    if (!known(old_s))
        return error_usage(err, "no job of the window is in a partition or QoS '%s'", name);
    for (size_t i = jobs->head_starts.count; i < jobs->jobs.count; i++) {
        struct work *work = &jobs->jobs.items[i];
        struct order order = jobs->catalogue->orders.items[work->order];
        bool asks_more = old_s > 0 && order.limit_s >= old_s && limit_s > old_s;

        if (!is_under(jobs->catalogue, &order, name) || (order.limit_s <= limit_s && !asks_more))
            continue;
        order.limit_s =
            (int32_t)(work->length_s <= limit_s + GRACE_S ? MAX(limit_s, work->length_s) : limit_s);
        work->order = catalogue_order(jobs->catalogue, order);
        pieces += work->length_s / order.limit_s;
    }
    if (pieces > FEW_PIECES + MOST_PIECES_PER_JOB * (int64_t)jobs->jobs.count)
        return error_usage(err, "'%s' would cut the jobs into %s, which is too many to replay",
                           text, count_of(past->arena, pieces, "piece"));
    *words =
        arena_printf(past->arena, "a time limit of %s%s%s", duration_format(past->arena, limit_s),
                     name ? " in " : "", name ? name : "");
    return 0;
}

/* A copy comes whole weeks or days later, wrapping round, so that it keeps its hour. All copies of
 * one owner's jobs move alike, so that bursts stay bursts. */
static int64_t moved_arrival(const struct past *past, const struct work *work, int64_t span_s,
                             uint64_t round)
{
    int64_t opens = past->workload.opens;
    int64_t step_s = span_s >= 4 * WEEK_S ? WEEK_S : span_s >= 4 * DAY_S ? DAY_S : 1;
    int32_t owner = past->workload.catalogue->orders.items[work->order].owner;
    int64_t steps = span_s / step_s;
    int64_t moved =
        1 + (int64_t)(work_chance(SHIFT_SEED + round, (uint64_t)owner) * (double)(steps - 1));

    return opens + (MAX(work->arrival - opens, 0) + moved * step_s) % span_s;
}

static int compare_arrivals(const void *left, const void *right)
{
    const struct work *a = left, *b = right;

    if (a->arrival != b->arrival)
        return integer_compare(a->arrival, b->arrival);
    return a->order != b->order ? integer_compare(a->order, b->order)
                                : integer_compare(a->length_s, b->length_s);
}

void jobs_scale(const struct past *past, struct workload *jobs, double factor)
{
    size_t first = jobs->head_starts.count, copied = 0;
    int64_t span_s = MAX(jobs->jobs.items[jobs->jobs.count - 1].arrival - jobs->opens, 0) + 1;
    __typeof__(jobs->jobs) copies = {0}, all = {0};

    for (uint64_t round = 1; (double)round < factor; round++) {
        for (size_t i = first; i < jobs->jobs.count; i++) {
            struct work copy = jobs->jobs.items[i];

            copy.arrival = moved_arrival(past, &copy, span_s, round);
            if (work_chance(LOAD_SEED, i) < factor - (double)round)
                *VECTOR_PUSH(past->arena, copies) = copy;
        }
    }
    VECTOR_SORT(copies, compare_arrivals);
    for (size_t i = 0; i < jobs->jobs.count; i++) {
        while (i >= first && copied < copies.count &&
               copies.items[copied].arrival < jobs->jobs.items[i].arrival)
            *VECTOR_PUSH(past->arena, all) = copies.items[copied++];
        if (i < first || work_chance(LOAD_SEED, i) < factor)
            *VECTOR_PUSH(past->arena, all) = jobs->jobs.items[i];
    }
    while (copied < copies.count)
        *VECTOR_PUSH(past->arena, all) = copies.items[copied++];
    jobs->jobs = all;
}

#include "store/run_set.h"

#include "base/text.h"
#include "engine/record.h"
#include "model/job.h"
#include "store/run_match.h"
#include "store/schema.h"
#include "store/zone_match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_KEYS = 3, NUMBER_BYTES = 24, MINUTE_KEY_BYTES = 160 };

/* The first few runs of an id are all compared with a new one. Further ones are filed under each
 * minute that they name, and only the latest of each minute are compared, so that the cost of a run
 * is bounded however many share its id. */
enum { FEW_RUNS = 8, MOST_OF_A_MINUTE = 128 };

struct link {
    struct run *run;
    struct link *next;
    size_t length; /* of the chain from here on */
};

struct keys {
    const char *items[MOST_KEYS];
    size_t count;
    char array[NUMBER_BYTES];
};

/* Every name that another record of the run may go by. */
static void keys_of(const struct run *run, struct keys *keys)
{
    keys->count = 0;
    keys->items[keys->count++] = run->id;
    if (!text_equal(run->source_id, run->id))
        keys->items[keys->count++] = run->source_id;
    if (run_is_range(run)) {
        snprintf(keys->array, sizeof(keys->array), "%" PRId64 "_[", run->array_id);
        keys->items[keys->count++] = keys->array;
    }
}

enum moment { BY_START, BY_END, BY_SUBMISSION, BY_LENGTH, BY_ID_ALONE, MOMENTS };

/* False if the run does not have that moment. */
static bool minute_key(const char *id, const struct run *run, enum moment moment,
                       char key[MINUTE_KEY_BYTES])
{
    const int64_t values[MOMENTS] = {[BY_START] = run->start_time,
                                     [BY_END] = run->end_time,
                                     [BY_SUBMISSION] = run->submit_time,
                                     [BY_LENGTH] = known_product(run->elapsed_s, MINUTE_S)};

    snprintf(key, MINUTE_KEY_BYTES, "%d %" PRId64 " %s", moment, values[moment] / MINUTE_S, id);
    return known(values[moment]);
}

static struct run *find_among(const struct link *link, size_t most, const struct run *run)
{
    for (; link && most--; link = link->next) {
        if (link->run != run && link->run->tasks && runs_are_same(link->run, run))
            return link->run;
    }
    return NULL;
}

struct run *run_set_find(const struct run_set *set, const struct run *run)
{
    struct run *found = NULL;
    char key[MINUTE_KEY_BYTES];
    struct keys keys;

    keys_of(run, &keys);
    for (size_t i = 0; !found && i < keys.count; i++) {
        const struct link *first = map_get(&set->by_id, keys.items[i]);

        for (enum moment moment = 0;
             first && first->length == FEW_RUNS && !found && moment < MOMENTS; moment++) {
            if (minute_key(keys.items[i], run, moment, key))
                found = find_among(map_get(&set->by_minute, key), MOST_OF_A_MINUTE, run);
        }
        found = found ? found : find_among(first, FEW_RUNS, run);
    }
    return found;
}

struct namesakes run_set_namesakes(const struct run_set *set, const struct run *run)
{
    struct namesakes found = {0};
    struct keys keys;

    keys_of(run, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        for (const struct link *link = map_get(&set->by_id, keys.items[i]);
             link && found.count < MOST_NAMESAKES; link = link->next) {
            if (link->run->tasks)
                found.items[found.count++] = link->run;
        }
    }
    return found;
}

static void add_link(struct arena *arena, void **first, struct run *run)
{
    struct link *link = ARENA_NEW(arena, struct link), *next = *first;

    *link = (struct link){run, next, next ? next->length + 1 : 1};
    *first = link;
}

static void index_run(struct run_set *set, struct run *run)
{
    char key[MINUTE_KEY_BYTES];
    struct keys keys;

    keys_of(run, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        const char *id = keys.items[i];
        void **first = map_place(set->arena, &set->by_id,
                                 id == keys.array ? arena_strdup(set->arena, id) : id);

        if (!*first || ((const struct link *)*first)->length < FEW_RUNS) {
            add_link(set->arena, first, run);
            continue;
        }
        for (enum moment moment = 0; moment < MOMENTS; moment++) {
            if (minute_key(id, run, moment, key))
                add_link(set->arena,
                         map_place(set->arena, &set->by_minute, arena_strdup(set->arena, key)),
                         run);
        }
    }
}

void run_set_add(struct run_set *set, const struct run *run)
{
    struct run *added = run_set_find(set, run), *other;

    if (added && record_equal(&run_type, added, run))
        return;
    added = record_copy(set->arena, &run_type, run);
    set->has_repeated_hour |= run->in_repeated_hour;
    if (set->has_repeated_hour && !run_set_find(set, added) &&
        (other = zone_settle_repeated_hour(set, added))) {
        *added = runs_combine(other, added);
        other->tasks = 0;
    }
    /* One that has both ids may join two that had one each. */
    while ((other = run_set_find(set, added))) {
        *added = runs_combine(other, added);
        other->tasks = 0;
    }
    *VECTOR_PUSH(set->arena, set->runs) = added;
    index_run(set, added);
    if (run_is_range(added) && !run_has_ended(added))
        *VECTOR_PUSH(set->arena, set->waiting_ranges) = added;
}

static int compare_array_ids(const void *a, const void *b)
{
    return integer_compare((*(struct run *const *)a)->array_id,
                           (*(struct run *const *)b)->array_id);
}

/* RANGES is sorted by array. */
static void count_tasks(const run_list *ranges, const run_list *tasks, int64_t *counts)
{
    VECTOR_EACH (task, *tasks) {
        struct run **range = NULL;

        if ((*task)->tasks && known((*task)->array_task))
            range = bsearch(task, ranges->items, ranges->count, sizeof(*range), compare_array_ids);
        while (range && range > ranges->items && range[-1]->array_id == (*task)->array_id)
            range--;
        for (; range && range < ranges->items + ranges->count &&
               (*range)->array_id == (*task)->array_id;
             range++) {
            if (!range_has_task(*range, *task))
                continue;
            counts[range - ranges->items]++;
            /* Only a range tells of the throttle, and it goes once its tasks have started. */
            (*task)->array_throttle = known_or((*task)->array_throttle, (*range)->array_throttle);
        }
    }
}

bool ranges_trim(const run_list *ranges, const run_list *tasks, const run_list *more_tasks)
{
    bool changed = false;
    int64_t *counts, listed;

    if (!ranges->count)
        return false;
    counts = memory_resize(NULL, ranges->count * sizeof(*counts));
    for (size_t i = 0; i < ranges->count; i++)
        counts[i] = 0;
    VECTOR_SORT(*ranges, compare_array_ids);
    count_tasks(ranges, tasks, counts);
    if (more_tasks)
        count_tasks(ranges, more_tasks, counts);
    for (size_t i = 0; i < ranges->count; i++) {
        struct run *range = ranges->items[i];

        if (counts[i] && run_is_range(range) && job_id_tasks(range->id, &listed) == 0 &&
            listed - counts[i] < range->tasks) {
            range->tasks = listed > counts[i] ? listed - counts[i] : 0;
            changed = true;
        }
    }
    free(counts);
    return changed;
}

static int compare_submissions(const void *a, const void *b)
{
    const struct run *first = *(struct run *const *)a, *second = *(struct run *const *)b;
    int order = integer_compare(run_first_time(first), run_first_time(second));

    if (!order)
        order = integer_compare(first->job_number, second->job_number);
    return order ? order : text_compare(first->id, second->id);
}

run_list run_list_ordered(struct arena *arena, const run_list *runs)
{
    run_list ordered = {0};
    bool in_order = true;

    VECTOR_EACH (run, *runs) {
        if (!(*run)->tasks)
            continue;
        in_order = in_order && (!ordered.count ||
                                compare_submissions(&ordered.items[ordered.count - 1], run) <= 0);
        *VECTOR_PUSH(arena, ordered) = *run;
    }
    if (!in_order)
        VECTOR_SORT(ordered, compare_submissions);
    return ordered;
}

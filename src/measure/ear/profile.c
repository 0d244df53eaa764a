#include "measure/ear/profile.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ID_BYTES = 48 };

struct profile_set *profile_set_create(struct arena *arena)
{
    static const char *const basics[] = {
        [METRIC_CPI] = "CPI",
        [METRIC_MEM_GBS] = "MEM_GBS",
        [METRIC_GFLOPS] = "GFLOPS",
        [METRIC_POWER] = "DC_NODE_POWER_W",
        [METRIC_GPU_UTIL] = "GPU_UTIL_PERC",
        [METRIC_GPU_POWER] = "GPU_POWER_W",
        [METRIC_GPU_GFLOPS] = "GPU_GFLOPS",
    };
    struct profile_set *set = ARENA_NEW(arena, struct profile_set);

    set->arena = arena;
    for (size_t i = 0; i < ARRAY_LEN(basics); i++)
        profile_set_want(set, basics[i]);
    return set;
}

size_t profile_set_want(struct profile_set *set, const char *spelling)
{
    const char *name = metric_name(set->arena, spelling);
    size_t index = 0;

    while (index < set->metrics.count && !text_equal(set->metrics.items[index].name, name))
        index++;
    if (index == set->metrics.count)
        *VECTOR_PUSH(set->arena, set->metrics) = metric_named(set->arena, name);
    return index;
}

static void write_id(char id[ID_BYTES], int64_t job, int64_t step)
{
    if (step == STEP_BATCH || !known(step))
        snprintf(id, ID_BYTES, "%" PRId64 "%s", job, known(step) ? ".sb" : "");
    else
        snprintf(id, ID_BYTES, "%" PRId64 ".%" PRId64, job, step);
}

const char *profile_id(struct arena *arena, int64_t job, int64_t step)
{
    char id[ID_BYTES];

    write_id(id, job, step);
    return arena_strdup(arena, id);
}

int profile_id_parse(const char *text, int64_t *job, int64_t *step)
{
    *step = UNKNOWN;
    if (digits_scan(&text, job) < 0 || (*text && *text != '.'))
        return -1;
    if (!*text++)
        return 0;
    if (text_equal(text, "sb") || text_equal(text, "batch"))
        *step = STEP_BATCH;
    else if (text_equal(text, "interactive"))
        *step = STEP_INTERACTIVE;
    else if (digits_scan(&text, step) < 0 || *text)
        return -1;
    return 0;
}

struct profile *profile_set_step(struct profile_set *set, int64_t job, int64_t step)
{
    struct profile *profile;
    char id[ID_BYTES];

    write_id(id, job, step);
    profile = map_get(&set->profiles_by_id, id);
    if (profile)
        return profile;
    profile = ARENA_NEW(set->arena, struct profile);
    *profile = (struct profile){set, job, step, arena_strdup(set->arena, id)};
    *map_place(set->arena, &set->profiles_by_id, profile->id) = profile;
    *VECTOR_PUSH(set->arena, set->profiles) = profile;
    return profile;
}

static void free_records(void *resource)
{
    struct profile_node *node = resource;

    for (int kind = 0; kind < RECORD_KINDS; kind++)
        buffer_free(&node->records[kind]);
}

struct profile_node *profile_node(struct profile *profile, const char *name)
{
    struct arena *arena = profile->set->arena;
    struct profile_node *node = map_get(&profile->nodes_by_name, name);

    if (node)
        return node;
    node = ARENA_NEW(arena, struct profile_node);
    node->name = arena_strdup(arena, name);
    arena_defer(arena, free_records, node);
    *map_place(arena, &profile->nodes_by_name, node->name) = node;
    *VECTOR_PUSH(arena, profile->nodes) = node;
    return node;
}

size_t record_bytes(const struct profile_set *set)
{
    return sizeof(struct record) + set->metrics.count * sizeof(double);
}

size_t record_count(const struct profile_set *set, const struct profile_node *node,
                    enum record_kind kind)
{
    return node->records[kind].length / record_bytes(set);
}

const struct record *record_at(const struct profile_set *set, const struct profile_node *node,
                               enum record_kind kind, size_t index)
{
    return (const void *)(node->records[kind].data + index * record_bytes(set));
}

bool record_has_metrics(const struct record *record)
{
    return record->values[METRIC_CPI] > 0 || record->values[METRIC_MEM_GBS] > 0 ||
           record->values[METRIC_GFLOPS] > 0;
}

/* By time. Among records of one moment any order will do that brings copies together. */
static int compare_records(const void *left, const void *right)
{
    const struct record *a = left, *b = right;

    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return memcmp((const char *)left, (const char *)right,
                  sizeof(*a) + (METRIC_POWER + 1) * sizeof(double));
}

/* eacct appends to its file, so running it twice doubles the rows. Without a clock, the order of
 * the rows is all there is, and copies cannot be told from equal samples. */
static void order_records(struct profile_set *set, struct profile_node *node, enum record_kind kind)
{
    size_t count = record_count(set, node, kind), bytes = record_bytes(set), kept = 0;
    char *data = node->records[kind].data;
    bool ordered = true;

    for (size_t i = 0; i < count; i++) {
        if (isnan(record_at(set, node, kind, i)->seconds))
            return;
        ordered &= !i || compare_records(data + (i - 1) * bytes, data + i * bytes) < 0;
    }
    if (ordered)
        return;
    vector_sort(data, count, bytes, compare_records);
    for (size_t i = 0; i < count; i++) {
        if (!kept || memcmp(data + (kept - 1) * bytes, data + i * bytes, bytes) != 0)
            memmove(data + kept++ * bytes, data + i * bytes, bytes);
    }
    node->records[kind].length = kept * bytes;
    set->repeats += (int64_t)(count - kept);
}

static int compare_nodes(const void *left, const void *right)
{
    return text_compare((*(struct profile_node *const *)left)->name,
                        (*(struct profile_node *const *)right)->name);
}

static int compare_profiles(const void *left, const void *right)
{
    const struct profile *a = *(struct profile *const *)left, *b = *(struct profile *const *)right;

    return a->job != b->job ? integer_compare(a->job, b->job) : integer_compare(a->step, b->step);
}

void profile_set_finish(struct profile_set *set)
{
    VECTOR_SORT(set->profiles, compare_profiles);
    VECTOR_EACH (profile, set->profiles) {
        VECTOR_SORT((*profile)->nodes, compare_nodes);
        VECTOR_EACH (node, (*profile)->nodes) {
            order_records(set, *node, RECORD_AVERAGE);
            order_records(set, *node, RECORD_SAMPLE);
        }
    }
}

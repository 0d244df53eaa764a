#include "commands/reports/waittime_tally.h"

#include "base/text.h"
#include "model/run.h"

#include <pthread.h>
#include <sys/param.h>

/* Of waittime_jobs.sql. */
struct row {
    enum truth passes_cutoff; /* unknown unless its wait is asked about */
    const char *key, *pool;
    int64_t owner, service, cpus, gpus, counted_s;
    int64_t submit_time, eligible_time, start_time, from_time, held_until;
};

static const struct field row_fields[] = {
    FIELD(row, passes_cutoff, TRUTH), FIELD(row, key, TEXT),          FIELD(row, pool, TEXT),
    FIELD(row, owner, INTEGER),       FIELD(row, service, INTEGER),   FIELD(row, cpus, INTEGER),
    FIELD(row, gpus, INTEGER),        FIELD(row, counted_s, INTEGER), FIELD(row, submit_time, TIME),
    FIELD(row, eligible_time, TIME),  FIELD(row, start_time, TIME),   FIELD(row, from_time, TIME),
    FIELD(row, held_until, TIME)};
static const struct record_type row_type = RECORD_TYPE(row);

struct reading {
    struct arena *arena;
    struct wait_tally *tally;
    bool cpu;
    pthread_mutex_t lock;
    struct map groups, pools;
};

static struct wait_group *group_of(struct reading *reading, const char *key)
{
    struct wait_group *group = map_get(&reading->groups, key);
    struct arena *arena = reading->arena;

    if (!group) {
        group = *VECTOR_PUSH(arena, reading->tally->groups) = ARENA_NEW(arena, struct wait_group);
        *group = (struct wait_group){arena_strdup(arena, key), reading->groups.count};
        *map_place(arena, &reading->groups, group->key) = group;
    }
    return group;
}

static struct wait_pool *pool_of(struct reading *reading, const char *name)
{
    struct wait_pool *pool = map_get(&reading->pools, name);
    struct arena *arena = reading->arena;

    if (!pool) {
        pool = *VECTOR_PUSH(arena, reading->tally->pools) = ARENA_NEW(arena, struct wait_pool);
        pool->name = arena_strdup(arena, name);
        pool->place = reading->pools.count;
        *map_place(arena, &reading->pools, pool->name) = pool;
    }
    return pool;
}

static struct qos_ends *qos_of(struct reading *reading, int64_t hash)
{
    struct qos_ends *added;

    VECTOR_EACH (qos, reading->tally->qos) {
        if ((*qos)->hash == hash)
            return *qos;
    }
    added = *VECTOR_PUSH(reading->arena, reading->tally->qos) =
        ARENA_NEW(reading->arena, struct qos_ends);
    added->hash = hash;
    return added;
}

int64_t wait_slice_from(const struct wait_tally *tally, int64_t time)
{
    return MAX((time - tally->span.since + tally->slice_s - 1) / tally->slice_s, 0);
}

static void note_end_in_qos(struct arena *arena, struct qos_ends *qos, int64_t owner, int64_t cycle)
{
    size_t place = 0;

    while (place < qos->owner_count && qos->owners[place] != owner)
        place++;
    if (place == qos->owner_count)
        qos->owners[qos->owner_count++] = owner;
    *VECTOR_PUSH(arena, qos->end_cycles) = cycle;
}

static void add_holder(struct reading *reading, const struct row *row, struct wait_pool *pool,
                       struct qos_ends *qos)
{
    struct wait_tally *tally = reading->tally;
    double amount = (double)known_or(reading->cpu ? row->cpus : row->gpus, 0);
    int64_t first = wait_slice_from(tally, known_or(row->from_time, row->held_until));
    int64_t end = wait_slice_from(tally, row->held_until);
    int64_t cycle = row->held_until / SCHEDULER_CYCLE_S;

    if (first <= WAIT_SLICES)
        pool->held[first] += amount;
    if (end <= WAIT_SLICES)
        pool->held[end] -= amount;
    *VECTOR_PUSH(reading->arena, tally->ends) = end_key(row->owner, cycle);
    if (qos->owner_count <= MOST_OWNERS_OF_OWN_QOS)
        note_end_in_qos(reading->arena, qos, row->owner, cycle);
}

/* A start before the submission is no wait at all. */
static void add_wait(struct reading *reading, const struct row *row, const struct wait_pool *pool,
                     const struct qos_ends *qos)
{
    struct wait_group *group = group_of(reading, row->key);
    int64_t eligible_s = UNKNOWN;

    if (!known(row->submit_time) || row->start_time < row->submit_time) {
        group->unknown_waits++;
        return;
    }
    if (known(row->eligible_time))
        eligible_s = MAX(row->start_time - MAX(row->eligible_time, row->submit_time), 0);
    *VECTOR_PUSH(reading->arena, group->waits_s) = (double)(row->start_time - row->submit_time);
    *VECTOR_PUSH(reading->arena, reading->tally->waits) =
        (struct job_wait){group,
                          pool,
                          qos,
                          row->owner,
                          row->start_time,
                          row->start_time - row->submit_time,
                          eligible_s,
                          reading->cpu ? row->cpus : row->gpus};
}

static void take_rows(void *context, struct arena *scratch, const void *records, size_t count)
{
    struct reading *reading = context;
    struct wait_tally *tally = reading->tally;
    const struct row *rows = records;

    (void)scratch;
    pthread_mutex_lock(&reading->lock);
    for (const struct row *row = rows; row < rows + count; row++) {
        struct wait_pool *pool = pool_of(reading, row->pool);
        struct qos_ends *qos = qos_of(reading, row->service);

        if (known(row->held_until) && known(tally->span.since))
            add_holder(reading, row, pool, qos);
        if (row->passes_cutoff == TRUTH_YES)
            add_wait(reading, row, pool, qos);
        if (row->passes_cutoff == TRUTH_NO) {
            tally->left_out_jobs++;
            real_add(&tally->left_out_cpu_s, real_of(row->cpus) * real_of(row->counted_s));
            real_add(&tally->left_out_gpu_s, real_of(row->gpus) * real_of(row->counted_s));
        }
    }
    pthread_mutex_unlock(&reading->lock);
}

static int read_rows(struct history *history, const char *by, bool waiters, bool holders,
                     struct reading *reading, struct error *err)
{
    return history_visit(history, "commands/reports/waittime_jobs.sql",
                         BINDINGS(BIND_TEXT("by", by), BIND_BOOLEAN("cpu", reading->cpu),
                                  BIND_BOOLEAN("waiters", waiters),
                                  BIND_BOOLEAN("holders", holders)),
                         &row_type, take_rows, reading, err);
}

/* Everybody's jobs take room, whatever the filters and the viewer. Only sums of them come out. */
int wait_tally_read(struct arena *arena, struct history *history, const char *by, bool cpu,
                    struct wait_tally *tally, struct error *err)
{
    struct reading reading = {arena, tally, cpu, PTHREAD_MUTEX_INITIALIZER};
    struct window span = coverage_extent(history->coverage);
    const char *parts = history_parts(history);
    struct history asked = *history;
    bool is_narrowed;

    *tally = (struct wait_tally){
        span, known(span.since) ? (span.until - span.since) / WAIT_SLICES + 1 : 1,
        .left_out_cpu_s = NAN, .left_out_gpu_s = NAN};
    history->scope = NULL;
    history->filter = (struct filter){.cluster = asked.filter.cluster};
    is_narrowed = !text_equal(parts, history_parts(history));
    if (is_narrowed && (history_select(history, err) < 0 ||
                        read_rows(history, by, false, true, &reading, err) < 0))
        return -1;
    history->scope = asked.scope;
    history->filter = asked.filter;
    if (is_narrowed && history_select(history, err) < 0)
        return -1;
    return read_rows(history, by, true, !is_narrowed, &reading, err);
}

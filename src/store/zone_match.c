#include "store/zone_match.h"

#include "base/text.h"
#include "store/run_match.h"

#include <glib.h>
#include <stdlib.h>

enum { TIMES = 3 };

/* How the times of one record must move to be those of another. */
struct shift {
    int64_t by_s;
    bool is_even; /* daylight saving did not begin or end in between */
    struct run moved;
};

static bool find_step(int64_t from, int64_t to, int64_t *by_s)
{
    int64_t distance_s = llabs(to - from) + ZONE_STEP_S / 2;

    *by_s = (to < from ? -1 : 1) * (distance_s - distance_s % ZONE_STEP_S);
    return llabs(*by_s) <= MOST_ZONE_SHIFT_S && !times_differ(from + *by_s, to);
}

bool times_are_shifted(int64_t a, int64_t b)
{
    int64_t by_s;

    return known(a) && known(b) && find_step(a, b, &by_s);
}

static void move(int64_t *time, int64_t by_s)
{
    *time = known(*time) ? MAX(*time + by_s, 0) : UNKNOWN;
}

/* Whether two records of runs that ended tell of different runs, whatever their times. An elapsed
 * time that was worked out from local times may be off by SLACK_S. */
static bool contradict(const struct run *a, const struct run *b, int64_t slack_s)
{
    return run_has_ended(a) && run_has_ended(b) &&
           (texts_differ(a->state, b->state) ||
            (known(a->elapsed_s) && known(b->elapsed_s) && a->elapsed_s != b->elapsed_s &&
             a->elapsed_s + slack_s != b->elapsed_s));
}

/* False unless FROM, moved as a change of zone would, is the run TO. */
static bool find_shift(const struct run *from, const struct run *to, struct shift *shift)
{
    struct run *moved = &shift->moved;
    int64_t *const times[TIMES] = {&moved->start_time, &moved->submit_time, &moved->end_time};
    const int64_t targets[TIMES] = {to->start_time, to->submit_time, to->end_time};
    int64_t steps_s[TIMES] = {0}, least_s = INT64_MAX, most_s = INT64_MIN;
    bool is_shared[TIMES];

    *shift = (struct shift){.moved = *from};
    for (size_t i = 0; i < TIMES; i++) {
        is_shared[i] = known(*times[i]) && known(targets[i]);
        if (!is_shared[i])
            continue;
        if (!find_step(*times[i], targets[i], &steps_s[i]))
            return false;
        least_s = MIN(least_s, steps_s[i]);
        most_s = MAX(most_s, steps_s[i]);
        shift->by_s = shift->by_s ? shift->by_s : steps_s[i];
    }
    if (!shift->by_s || most_s - least_s > HOUR_S || (most_s - least_s) % (HOUR_S / 2))
        return false;
    shift->is_even = least_s == most_s;
    for (size_t i = 0; i < TIMES; i++)
        move(times[i], is_shared[i] ? steps_s[i] : shift->by_s);
    move(&moved->eligible_time, is_shared[1] ? steps_s[1] : shift->by_s);
    move(&moved->seen_time, shift->by_s);
    if (texts_differ(from->user, to->user) || texts_differ(from->account, to->account) ||
        contradict(from, to, steps_s[2] - steps_s[0]))
        return false;
    if (run_has_ended(from) && run_has_ended(to))
        moved->elapsed_s = known_or(to->elapsed_s, from->elapsed_s);
    return runs_are_same(moved, to);
}

/* Whether TO cannot be another run of the job that merely looks like FROM. */
static bool is_sure(const struct run *from, const struct run *to, const struct shift *shift,
                    const struct namesakes *namesakes)
{
    bool follows = !times_differ(from->end_time, to->submit_time) ||
                   !times_differ(to->end_time, from->submit_time);

    for (size_t i = 0; i < namesakes->count; i++) {
        const struct run *other = namesakes->items[i];

        if (other != to && text_equal(other->state, to->state) &&
            text_equal(other->cluster, to->cluster) && other->array_task == to->array_task)
            return false;
    }
    if (run_has_ended(from) && !run_has_ended(to))
        return false;
    return !to->state ||
           !text_in_list("REQUEUED,PREEMPTED,NODE_FAIL,BOOT_FAIL,RESIZING", to->state) ||
           (shift->is_even && !follows);
}

static void take_times(struct run *run, const struct run *from)
{
    run->submit_time = known_or(from->submit_time, run->submit_time);
    run->eligible_time = known_or(from->eligible_time, run->eligible_time);
    run->start_time = known_or(from->start_time, run->start_time);
    run->end_time = known_or(from->end_time, run->end_time);
    if (run_has_ended(from) && run_has_ended(run))
        run->elapsed_s = known_or(from->elapsed_s, run->elapsed_s);
    run->in_repeated_hour = false;
}

/* A guess takes the earlier hour, unless the job's other times forbid it. */
static bool guessed_early(const struct run *run, const struct shift *to_run)
{
    return run->in_repeated_hour && to_run->by_s < 0 && to_run->by_s >= -HOUR_S;
}

struct run *zone_settle_repeated_hour(const struct run_set *set, struct run *run)
{
    struct namesakes namesakes = run_set_namesakes(set, run);

    for (size_t i = 0; i < namesakes.count; i++) {
        struct run *other = namesakes.items[i];
        struct run *guess = run->in_repeated_hour ? run : other,
                   *exact = guess == run ? other : run;
        struct shift shift;

        if (!exact->in_repeated_hour && find_shift(exact, guess, &shift) &&
            guessed_early(guess, &shift)) {
            take_times(guess, exact);
            return other;
        }
    }
    return NULL;
}

static size_t place_of(int64_t by_s)
{
    return (size_t)((by_s + MOST_ZONE_SHIFT_S) / ZONE_STEP_S);
}

static struct run *find_unmoved(const struct run_set *set, const struct run *stored)
{
    struct run *run = run_set_find(set, stored);

    return run && !contradict(stored, run, 0) ? run : NULL;
}

static void survey_run(struct zone_shifts *shifts, const struct run *stored, GHashTable *unmoved)
{
    struct namesakes namesakes = run_set_namesakes(shifts->incoming, stored);
    struct arena *arena = shifts->incoming->arena;

    for (size_t i = 0; i < namesakes.count; i++) {
        struct run *run = namesakes.items[i];
        struct shift shift;

        if (run->is_stored || g_hash_table_contains(unmoved, run) ||
            !find_shift(stored, run, &shift) || !is_sure(stored, run, &shift, &namesakes))
            continue;
        shifts->any = true;
        shifts->is_proven[place_of(shift.by_s)] |= !run->in_repeated_hour;
        *map_place(arena, &shifts->moved_ids, arena_strdup(arena, stored->id)) =
            memcpy(ARENA_NEW(arena, int64_t), &shift.by_s, sizeof(int64_t));
        return;
    }
}

void zone_survey(struct zone_shifts *shifts, const run_list *stored)
{
    GHashTable *unmoved = g_hash_table_new(NULL, NULL);
    struct arena *arena = arena_create();
    run_list rest = {0};

    VECTOR_EACH (run, *stored) {
        struct run *found;

        if (!run_set_namesakes(shifts->incoming, *run).count)
            continue;
        found = find_unmoved(shifts->incoming, *run);
        if (found)
            g_hash_table_add(unmoved, found);
        else
            *VECTOR_PUSH(arena, rest) = *run;
    }
    VECTOR_EACH (run, rest)
        survey_run(shifts, *run, unmoved);
    g_hash_table_destroy(unmoved);
    arena_destroy(arena);
}

static struct run *find_moved_by(const struct zone_shifts *shifts, const struct run *stored,
                                 int64_t by_s, struct shift *shift)
{
    struct namesakes namesakes = run_set_namesakes(shifts->incoming, stored);
    struct run probe = *stored;

    /* Of a job with many runs, only the first are among the namesakes. */
    move(&probe.submit_time, by_s);
    move(&probe.start_time, by_s);
    move(&probe.end_time, by_s);
    namesakes.items[namesakes.count] = run_set_find(shifts->incoming, &probe);
    for (size_t i = 0; i <= namesakes.count; i++) {
        struct run *run = namesakes.items[i];

        if (run && !run->is_stored && find_shift(stored, run, shift) && shift->by_s == by_s)
            return run;
    }
    return NULL;
}

static struct run *find_moved(const struct zone_shifts *shifts, const struct run *stored,
                              struct shift *shift)
{
    struct run *run = NULL;

    for (int64_t by_s = -MOST_ZONE_SHIFT_S; !run && by_s <= MOST_ZONE_SHIFT_S;
         by_s += ZONE_STEP_S) {
        if (shifts->is_proven[place_of(by_s)])
            run = find_moved_by(shifts, stored, by_s, shift);
    }
    return run;
}

struct run *zone_find(const struct zone_shifts *shifts, const struct run *stored, struct run *moved)
{
    const int64_t *own_shift_s = shifts->any ? map_get(&shifts->moved_ids, stored->id) : NULL;
    struct run *unmoved = run_set_find(shifts->incoming, stored), *run = NULL;
    struct shift shift;

    *moved = *stored;
    if (!shifts->any)
        return unmoved;
    /* Once a job has moved, one of its runs may well lie where another did. */
    if (own_shift_s)
        run = find_moved_by(shifts, stored, *own_shift_s, &shift);
    if (!run && (!unmoved || contradict(stored, unmoved, 0)))
        run = find_moved(shifts, stored, &shift);
    if (!run)
        return unmoved && own_shift_s && unmoved->is_stored ? NULL : unmoved;
    if (guessed_early(run, &shift) && !shifts->is_proven[place_of(shift.by_s)])
        take_times(run, stored);
    else
        *moved = shift.moved;
    return run;
}

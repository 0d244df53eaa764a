#include "store/run_pieces.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A job's start moves on while its nodes boot, but not after this long. */
#define LONGEST_BOOT_S HOUR_S

static bool is_midnight(int64_t time)
{
    return time % DAY_S == 0 || (time + zone_offset_s(zone_local(), time)) % DAY_S == 0;
}

/* Spans end at midnight, or at 23:59 or 23:59:59. */
static bool ends_a_day(int64_t time)
{
    return is_midnight(time) || is_midnight(time + 1) || is_midnight(time + MINUTE_S);
}

/* Midnight in any zone, and any full hour. */
static bool is_round(int64_t time)
{
    return time % (15 * MINUTE_S) == 0;
}

/* Whether TIME seems a dump's edge, where it could also be a correction. Another zone's midnight
 * is a round time, which shows that only if the run's own start is not as round. */
static bool is_edge(int64_t time, const struct run *first)
{
    return ends_a_day(time) ||
           ((is_round(time) || is_round(time + 1)) && !is_round(first->start_time));
}

static bool has_span(const struct run *run)
{
    return known(run->start_time) && known(run->elapsed_s);
}

/* What follows such a run at once is the job's next run. */
static bool was_interrupted(const struct run *run)
{
    return run->state &&
           text_in_list("REQUEUED,PREEMPTED,NODE_FAIL,BOOT_FAIL,RESIZING", run->state);
}

bool run_may_be_piece(const struct run *run)
{
    if (!known(run->start_time) || !known(run->end_time))
        return false;
    if (is_round(run->start_time) && is_midnight(run->start_time))
        return known(run->submit_time) && run->submit_time < run->start_time;
    return (run->end_time % MINUTE_S == 0 || is_round(run->end_time + 1)) &&
           ends_a_day(run->end_time);
}

bool runs_are_pieces(const struct run *a, const struct run *b)
{
    const struct run *first = a->start_time < b->start_time ? a : b, *second = first == a ? b : a;
    int64_t gap_s;

    if (!has_span(a) || !has_span(b))
        return false;
    if (a->start_time == b->start_time)
        return known(a->end_time) && known(b->end_time) &&
               llabs(a->end_time - b->end_time) > MINUTE_S &&
               is_edge(MIN(a->end_time, b->end_time), first);
    gap_s = second->start_time - run_last_time(first);
    if (!first->elapsed_s || second->start_time - first->start_time < MINUTE_S)
        return false;
    if (gap_s < -MINUTE_S && run_has_ended(first))
        return is_edge(second->start_time, first);
    if (was_interrupted(first))
        return false;
    if (llabs(gap_s) <= MINUTE_S)
        return is_round(second->start_time) || (!gap_s && run_has_ended(first));
    /* The dump between the two may come later. */
    if (!known(a->submit_time) || !known(b->submit_time))
        return false;
    if (run_has_ended(first))
        return is_edge(run_last_time(first), first) && is_edge(second->start_time, first);
    return is_round(second->start_time) &&
           (first->elapsed_s > LONGEST_BOOT_S || is_round(run_last_time(first)));
}

bool piece_ends_later(const struct run *a, const struct run *b)
{
    return run_last_time(a) != run_last_time(b) ? run_last_time(a) > run_last_time(b)
                                                : a->start_time < b->start_time;
}

static bool lacks_steps_of(const struct run *run, const struct run *other)
{
    enum { MOST_STEPS_COMPARED = 64 };

    for (size_t i = 0; i < other->steps.count && i < MOST_STEPS_COMPARED; i++) {
        bool found = false;

        VECTOR_EACH (step, run->steps)
            found |= text_equal(step->step, other->steps.items[i].step);
        if (!found)
            return true;
    }
    return false;
}

void pieces_join(struct run *run, const struct run *other)
{
    if (other->start_time < run->start_time) {
        run->elapsed_s += run->start_time - other->start_time;
        run->start_time = other->start_time;
    }
    /* A piece has only the steps within it. Figures for each node are of the whole run. */
    if (run->node_use.count || !lacks_steps_of(run, other))
        return;
    run->cpu_cover_pct = run->cpu_source ? 0 : NAN;
    run->mem_cover_pct = run->mem_source ? 0 : NAN;
    run->gpu_cover_pct = run->gpu_source ? 0 : NAN;
}

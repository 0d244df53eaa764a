#include "store/run_match.h"

#include "base/text.h"
#include "engine/record.h"
#include "measure/sources.h"
#include "model/job.h"
#include "store/run_pieces.h"
#include "store/schema.h"
#include "store/zone_match.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum run_stage { STAGE_UNKNOWN, STAGE_WAITING, STAGE_RUNNING, STAGE_ENDED };

static enum run_stage stage_of(const struct run *run)
{
    if (run_has_ended(run))
        return STAGE_ENDED;
    if (text_equal(run->state, "PENDING"))
        return STAGE_WAITING;
    return run->state || known(run->start_time) ? STAGE_RUNNING : STAGE_UNKNOWN;
}

static bool is_unfinished(const struct run *run)
{
    return stage_of(run) == STAGE_WAITING || stage_of(run) == STAGE_RUNNING;
}

bool run_is_range(const struct run *run)
{
    return known(run->array_id) && !known(run->array_task) && strchr(run->id, '[');
}

/* sacct marks a value that it cut short with "+". */
static bool is_cut_from(const char *cut, const char *whole)
{
    return cut && whole && text_ends(cut, "+") && strncmp(cut, whole, strlen(cut) - 1) == 0;
}

bool texts_differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0 && !is_cut_from(a, b) && !is_cut_from(b, a);
}

static bool numbers_differ(int64_t a, int64_t b)
{
    return known(a) && known(b) && a != b;
}

/* Spreadsheets drop the seconds. */
static bool is_minute_of(int64_t minute, int64_t time)
{
    return known(minute) && known(time) && minute == time - time % MINUTE_S;
}

bool times_differ(int64_t a, int64_t b)
{
    return numbers_differ(a, b) && !is_minute_of(a, b) && !is_minute_of(b, a);
}

/* With no time in common, they are one run unless something speaks against it. */
static bool could_be_same(const struct run *a, const struct run *b)
{
    if ((known(a->end_time) && run_first_time(b) > a->end_time) ||
        (known(b->end_time) && run_first_time(a) > b->end_time))
        return false;
    if (is_unfinished(a) && is_unfinished(b))
        return true;
    if (is_unfinished(a) || is_unfinished(b)) {
        const struct run *ended = is_unfinished(a) ? b : a, *going = ended == a ? b : a;

        /* What follows a requeued run is the next one. */
        return !text_equal(ended->state, "REQUEUED") &&
               known_or(ended->elapsed_s, INT64_MAX) >= going->elapsed_s;
    }
    return !numbers_differ(a->elapsed_s, b->elapsed_s) && !texts_differ(a->state, b->state);
}

/* Whether it has the source's id besides the one that users know. */
static bool has_own_id(const struct run *run)
{
    return !text_equal(run->id, run->source_id);
}

/* Two runs of a job never overlap, so these are a record and its correction. */
static bool overlap(const struct run *a, const struct run *b)
{
    return known(a->submit_time) && known(b->submit_time) && known(a->end_time) &&
           known(b->end_time) &&
           MIN(a->end_time, b->end_time) - MAX(a->start_time, b->start_time) > MINUTE_S;
}

/* A truncated dump shows a job that still waited at its end as starting and ending there. */
static bool waited_past_dump(const struct run *a, const struct run *later)
{
    return known(a->submit_time) && known(later->submit_time) && a->elapsed_s == 0 &&
           a->start_time <= later->start_time && later->elapsed_s > 0 &&
           (a->start_time + MINUTE_S) % (15 * MINUTE_S) <= MINUTE_S &&
           text_equal(a->state, later->state);
}

bool runs_are_same(const struct run *a, const struct run *b)
{
    bool both_ended = !is_unfinished(a) && !is_unfinished(b);
    bool both_started = known(a->start_time) && known(b->start_time);

    if (has_own_id(a) && has_own_id(b) && texts_differ(a->source_id, b->source_id))
        return false;
    if (texts_differ(a->cluster, b->cluster) || numbers_differ(a->array_task, b->array_task) ||
        times_differ(a->submit_time, b->submit_time) ||
        (both_ended && run_is_range(a) && run_is_range(b) && !text_equal(a->id, b->id)))
        return false;
    if (both_started && (runs_are_pieces(a, b) || overlap(a, b) || waited_past_dump(a, b) ||
                         waited_past_dump(b, a)))
        return true;
    /* Some sources keep one submission for all runs of a job; then the start tells them apart.
     * But a start moves on while nodes boot. */
    if (both_started && times_differ(a->start_time, b->start_time))
        return known(a->submit_time) && known(b->submit_time) &&
               is_unfinished(a->start_time < b->start_time ? a : b);
    if (both_started && both_ended &&
        (a->start_time != b->start_time || times_differ(a->end_time, b->end_time)))
        return !numbers_differ(a->elapsed_s, b->elapsed_s) && !texts_differ(a->state, b->state);
    if (both_started)
        return true;
    if (known(a->submit_time) && known(b->submit_time))
        return !both_ended || (!times_differ(a->end_time, b->end_time) && could_be_same(a, b));
    if (known(a->end_time) && known(b->end_time))
        return !times_differ(a->end_time, b->end_time);
    return !texts_differ(a->user, b->user) && could_be_same(a, b);
}

bool range_has_task(const struct run *range, const struct run *task)
{
    return range->array_id == task->array_id && known(task->array_task) &&
           !texts_differ(range->cluster, task->cluster) &&
           (!times_differ(range->submit_time, task->submit_time) ||
            times_are_shifted(range->submit_time, task->submit_time)) &&
           !text_equal(task->state, "REQUEUED") && job_id_has_task(range->id, task->array_task);
}

static bool is_further(const struct run *a, const struct run *b)
{
    if (runs_are_pieces(a, b))
        return piece_ends_later(a, b);
    if (stage_of(a) != stage_of(b))
        return stage_of(a) > stage_of(b);
    if (a->tasks != b->tasks || run_is_range(a) != run_is_range(b))
        return a->tasks < b->tasks || (a->tasks == b->tasks && run_is_range(b));
    if (known(a->start_time) && known(b->start_time) && overlap(a, b))
        return false;
    if (known(b->start_time) && waited_past_dump(b, a))
        return true;
    if (times_differ(a->start_time, b->start_time))
        return a->start_time > b->start_time;
    return is_unfinished(a) && a->elapsed_s > b->elapsed_s;
}

/* Leaves only what stays true of a run as it goes on. */
static void forget_passing_figures(struct run *run)
{
    struct run blank;

    run_init(&blank);
    if (stage_of(run) == STAGE_WAITING)
        run->nodes = run->cpus = run->mem_bytes = run->gpus = run->mig_slices = UNKNOWN;
    run->state = NULL;
    run->seen_time = UNKNOWN;
    run->preempted = TRUTH_UNKNOWN;
    run->elapsed_s = UNKNOWN;
    for (int group = USE_CPU; group <= USE_OTHER; group++)
        record_take_group(&run_type, run, &blank, group);
}

/* What decides between two sources' figures of one kind. */
struct claim {
    const char *source;
    double cover_pct;
    bool is_zero;
};

static struct claim claim_of(const struct run *run, enum use_group group)
{
    if (group == USE_CPU)
        return (struct claim){run->cpu_source, run->cpu_cover_pct, !(run->cpu_time_s > 0)};
    if (group == USE_MEMORY)
        return (struct claim){run->mem_source, run->mem_cover_pct, run->mem_used_bytes <= 0};
    return (struct claim){run->gpu_source, run->gpu_cover_pct,
                          !(run->gpu_util_pct > 0) && run->gpu_mem_used_bytes <= 0};
}

/* A zero never beats a value, nor a part of the job the whole; else the ranks decide. */
static bool is_better(struct claim a, struct claim b)
{
    if (a.source && b.source && a.is_zero != b.is_zero)
        return b.is_zero;
    if (a.source && b.source && (a.cover_pct < 100) != (b.cover_pct < 100))
        return b.cover_pct < 100;
    return source_outranks(a.source, b.source);
}

/* The figures of GROUP come whole from the better source, and the other's are dropped. From one
 * source, more steps give truer figures, as a dump of a span of time has only the steps within it.
 * Returns whether OTHER's were taken. */
static bool take_better(struct run *run, struct run *other, enum use_group group)
{
    struct claim own = claim_of(run, group), others = claim_of(other, group);
    bool is_same_source = text_equal(own.source, others.source);
    bool takes = is_same_source ? own.source && (other->steps.count > run->steps.count ||
                                                 (own.is_zero && !others.is_zero))
                                : is_better(others, own);
    struct run loser = takes ? *run : *other;

    if (takes)
        record_take_group(&run_type, run, other, (int)group);
    if (!is_same_source)
        run_init(&loser);
    record_take_group(&run_type, other, &loser, (int)group);
    return takes;
}

static void take_better_use(struct run *run, struct run *other)
{
    bool has_better_memory = take_better(run, other, USE_MEMORY);

    take_better(run, other, USE_CPU);
    take_better(run, other, USE_GPU);
    if (other->steps.count > run->steps.count)
        run->gpu_peak_pct = fmax(run->gpu_peak_pct, other->gpu_peak_pct);
    if (other->steps.count + has_better_memory > run->steps.count)
        run->steps = other->steps;
}

static bool is_assumed(const struct run *run, const char *amount)
{
    return run->assumed_from_request && text_in_list(run->assumed_from_request, amount);
}

/* A dump without the allocation gives the request, which yields to a record that has it. */
static bool has_truer(const struct run *other, const struct run *run, const char *amount,
                      int64_t others, int64_t own)
{
    return known(others) &&
           (!known(own) || (is_assumed(run, amount) && !is_assumed(other, amount)));
}

static void take_truer_allocation(struct run *run, struct run *other)
{
    const struct run *cpus = has_truer(other, run, "cpus", other->cpus, run->cpus) ? other : run;
    const struct run *memory =
        has_truer(other, run, "mem_bytes", other->mem_bytes, run->mem_bytes) ? other : run;
    const struct run *gpus = has_truer(other, run, "gpus", other->gpus, run->gpus) ? other : run;

    run->cpus = cpus->cpus;
    run->mem_bytes = memory->mem_bytes;
    run_set_assumed(run, is_assumed(cpus, "cpus"), is_assumed(memory, "mem_bytes"),
                    is_assumed(gpus, "gpus"));
    other->assumed_from_request = NULL;
    if ((gpus == other && (other->gpu_type || other->gpus != run->gpus)) ||
        (other->gpus == run->gpus && !run->gpu_type)) {
        run->gpus = other->gpus;
        run->gpu_type = other->gpu_type;
        run->gpu_types = other->gpu_types;
        run->mig_slices = other->mig_slices;
    } else if (other->gpus != run->gpus) {
        other->gpu_type = NULL;
        other->gpu_types = (gpu_set){0};
        other->mig_slices = other->gpu_mem_bytes = UNKNOWN;
    }
}

static void take_finer_values(struct run *run, const struct run *other)
{
    static const size_t times[] = {
        offsetof(struct run, submit_time), offsetof(struct run, eligible_time),
        offsetof(struct run, start_time), offsetof(struct run, end_time)};

    for (size_t i = 0; i < ARRAY_LEN(times); i++) {
        int64_t *time = (int64_t *)((char *)run + times[i]);
        int64_t finer = *(const int64_t *)((const char *)other + times[i]);

        *time = is_minute_of(*time, finer) ? finer : *time;
    }
    for (const struct field *field = run_type.fields; field < fields_end(&run_type); field++) {
        const char **text = (const char **)((char *)run + field->offset);
        const char *const *whole = (const char *const *)((const char *)other + field->offset);

        if (field->type == FIELD_TEXT && is_cut_from(*text, *whole))
            *text = *whole;
    }
    if (!has_own_id(run) && has_own_id(other) && !run_is_range(run) && !run_is_range(other)) {
        run->id = other->id;
        run->source_id = other->source_id;
    }
    if (other->application)
        run->kind = other->kind;
    if (other->preempted == TRUTH_YES)
        run->preempted = TRUTH_YES;
}

struct run runs_combine(const struct run *older, const struct run *newer)
{
    bool older_leads = is_further(older, newer);
    struct run run = older_leads ? *older : *newer, other = older_leads ? *newer : *older;

    /* What printed it after an upgrade is not what measured it. */
    if (older->scheduler_release && stage_of(older) > STAGE_WAITING)
        run.scheduler_release = older->scheduler_release;
    if (is_unfinished(&other) && stage_of(&other) != stage_of(&run))
        forget_passing_figures(&other);
    take_better_use(&run, &other);
    take_truer_allocation(&run, &other);
    take_finer_values(&run, &other);
    run.seen_time = MAX(run.seen_time, other.seen_time);
    record_fill(&run_type, &run, &other);
    if (runs_are_pieces(older, newer)) {
        pieces_join(&run, older);
        pieces_join(&run, newer);
    }
    return run;
}

#include "model/run.h"

#include "base/text.h"
#include "model/job.h"

#include <inttypes.h>
#include <math.h>

void run_init(struct run *run)
{
    *run = (struct run){
        .line = UNKNOWN,
        .job_number = UNKNOWN,
        .array_id = UNKNOWN,
        .array_task = UNKNOWN,
        .array_throttle = UNKNOWN,
        .tasks = 1,
        .exit_code = UNKNOWN,
        .exit_signal = UNKNOWN,
        .submit_time = UNKNOWN,
        .eligible_time = UNKNOWN,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .seen_time = UNKNOWN,
        .elapsed_s = UNKNOWN,
        .time_limit_s = UNKNOWN,
        .req_nodes = UNKNOWN,
        .req_cpus = UNKNOWN,
        .req_mem_bytes = UNKNOWN,
        .req_gpus = UNKNOWN,
        .req_gpu_mem_bytes = UNKNOWN,
        .nodes = UNKNOWN,
        .cpus = UNKNOWN,
        .mem_bytes = UNKNOWN,
        .gpus = UNKNOWN,
        .mig_slices = UNKNOWN,
        .gpu_mem_bytes = UNKNOWN,
        .cpu_time_s = NAN,
        .mem_used_bytes = UNKNOWN,
        .fullest_node_bytes = UNKNOWN,
        .gpu_util_pct = NAN,
        .gpu_peak_pct = NAN,
        .gpu_mem_used_bytes = UNKNOWN,
        .energy_j = NAN,
        .cpu_cover_pct = NAN,
        .mem_cover_pct = NAN,
        .gpu_cover_pct = NAN,
    };
}

int run_set_id(struct run *run, const char *id)
{
    const char *at = id;
    int64_t number;

    if (job_id_tasks(id, &run->tasks) < 0)
        return -1;
    run->id = id;
    if (digits_scan(&at, &number) == 0 && *at == '_') {
        run->array_id = number;
        integer_parse(at + 1, &run->array_task); /* a range has no single task */
        at = strchr(at, '%');
        at = at ? at + 1 : "";
        if (digits_scan(&at, &number) == 0 && number > 0)
            run->array_throttle = number;
    }
    return 0;
}

void run_set_gpus(struct arena *arena, struct run *run, int64_t total, gpu_set types)
{
    if (known(total))
        gpu_set_add(arena, &types, NULL, total - gpu_set_total(&types));
    if (!known(total) && !types.count)
        return;
    run->gpus = gpu_set_total(&types);
    run->gpu_type = types.count ? types.items[0].type : NULL;
    run->gpu_types = types.count > 1 ? types : (gpu_set){0};
    run->mig_slices = gpu_set_mig_slices(&types);
}

static int64_t not_before(struct moments time, int64_t earliest)
{
    return time.early >= earliest ? time.early : time.late;
}

/* How far the time from START to END is from ELAPSED_S; less is worse, as suspension adds time. */
static int64_t misfit_s(int64_t start, int64_t end, int64_t elapsed_s)
{
    int64_t spare_s = end - start - known_or(elapsed_s, 0);

    return spare_s < 0 ? -2 * spare_s + (end < start ? DAY_S : 0) : spare_s;
}

void run_set_times(struct run *run, const struct run_times *times)
{
    int64_t first_start = not_before(times->start, times->submit.early);
    const int64_t starts[] = {first_start, times->start.late};
    const int64_t ends[] = {times->end.early, times->end.late};

    run->in_repeated_hour = times->submit.early != times->submit.late ||
                            times->start.early != times->start.late ||
                            times->end.early != times->end.late;
    run->submit_time = times->submit.early;
    run->eligible_time = not_before(times->eligible, run->submit_time);
    run->start_time = first_start;
    run->end_time = not_before(times->end, known_or(first_start, run->submit_time));
    if (!known(run->start_time) || !known(run->end_time))
        return;
    for (size_t i = 0; known(run->elapsed_s) && i < 4; i++) {
        if (misfit_s(starts[i / 2], ends[i % 2], run->elapsed_s) <
            misfit_s(run->start_time, run->end_time, run->elapsed_s)) {
            run->start_time = starts[i / 2];
            run->end_time = ends[i % 2];
        }
    }
    if (!known(run->elapsed_s) && run->end_time >= run->start_time)
        run->elapsed_s = run->end_time - run->start_time;
}

void run_set_never_started(struct run *run)
{
    run->start_time = UNKNOWN;
    run->elapsed_s = run->nodes = run->cpus = run->mem_bytes = run->gpus = run->mig_slices = 0;
    run->node_list = run->gpu_type = NULL;
    run->gpu_types = (gpu_set){0};
}

void run_set_assumed(struct run *run, bool cpus, bool mem_bytes, bool gpus)
{
    static const char *const lists[] = {
        NULL,   "cpus",      "mem_bytes",      "cpus,mem_bytes",
        "gpus", "cpus,gpus", "mem_bytes,gpus", "cpus,mem_bytes,gpus"};

    run->assumed_from_request = lists[cpus + 2 * mem_bytes + 4 * gpus];
}

bool run_has_ended(const struct run *run)
{
    return known(run->end_time) || text_equal(run->state, "REQUEUED") ||
           (run->state && job_state_phase(run->state) == JOB_ENDED);
}

int64_t run_first_time(const struct run *run)
{
    if (known(run->submit_time) || known(run->start_time))
        return known_or(run->submit_time, run->start_time);
    return known_sum(run->end_time, -known_or(run->elapsed_s, 0));
}

int64_t run_last_time(const struct run *run)
{
    if (!known(run->start_time) && !known(run->end_time) && known(run->seen_time))
        return run->seen_time;
    return known_or(run->end_time, known_sum(known_or(run->start_time, run->submit_time),
                                             known_or(run->elapsed_s, 0)));
}

bool run_times_disagree(const struct run *run)
{
    static const double slack_s = 2 * MINUTE_S; /* spreadsheets drop the seconds */

    return known(run->start_time) && known(run->end_time) && known(run->elapsed_s) &&
           run->preempted != TRUTH_YES && run->tasks == 1 &&
           fabs((double)run->end_time - (double)run->start_time - (double)run->elapsed_s) > slack_s;
}

bool run_is_runaway(const struct run *run)
{
    static const int64_t longest_without_limit_s = 365 * DAY_S;
    int64_t limit_s = run->time_limit_s;

    if (!known(run->elapsed_s))
        return false;
    if (limit_s > 0)
        return run->elapsed_s / 2 > limit_s && run->elapsed_s - limit_s > DAY_S;
    return run->elapsed_s > longest_without_limit_s && !run_has_ended(run);
}

int run_sink_refuse(struct run_sink *sink, int64_t line, const char *record,
                    const struct error *cause, struct error *err)
{
    if (cause->wrong_usage)
        return error_set(err, "line %" PRId64 ": %s", line, cause->text);
    return sink->reject(sink, line, record, cause->text, err);
}

static int relay_reject(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                        struct error *err)
{
    struct run_sink *next = ((struct run_relay *)sink)->next;

    return next->reject(next, line, record, cause, err);
}

static void relay_note(struct run_sink *sink, const char *sentence)
{
    struct run_sink *next = ((struct run_relay *)sink)->next;

    next->note(next, sentence);
}

struct run_relay run_relay_to(struct run_sink *next,
                              int (*add)(struct run_sink *, const struct run *, struct error *))
{
    return (struct run_relay){{add, relay_reject, relay_note}, next};
}

static int drop_rejection(struct run_sink *sink, int64_t line, const char *record,
                          const char *cause, struct error *err)
{
    (void)sink, (void)line, (void)record, (void)cause, (void)err;
    return 0;
}

static void drop_note(struct run_sink *sink, const char *sentence)
{
    (void)sink, (void)sentence;
}

struct run_sink run_sink_quiet(int (*add)(struct run_sink *, const struct run *, struct error *))
{
    return (struct run_sink){add, drop_rejection, drop_note};
}

enum truth run_is_interactive(const struct run *run)
{
    if (text_equal(run->kind, "batch"))
        return TRUTH_NO;
    return run->application || text_equal(run->kind, "interactive") ? TRUTH_YES : TRUTH_UNKNOWN;
}

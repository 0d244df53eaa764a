#include "commands/job/job_summary.h"

#include "base/map.h"
#include "base/text.h"
#include "measure/cover.h"
#include "model/job.h"
#include "request/report.h"

#include <math.h>
#include <sys/param.h>

struct mean {
    double sum, weight;
};

int64_t run_wait_s(const struct run *run)
{
    return known(run->submit_time) && run->start_time >= run->submit_time
               ? run->start_time - run->submit_time
               : UNKNOWN;
}

struct job_summary job_summary_of(const struct run *run)
{
    double cpu_s = real_of(run->cpus) * real_of(run->elapsed_s);
    struct whole_use use = whole_use_of(run);

    return (struct job_summary){
        .run = *run,
        .cpu_hours = cpu_s / (double)HOUR_S,
        .gpu_hours = real_of(run->gpus) * real_of(run->elapsed_s) / (double)HOUR_S,
        .cpu_pct = report_percent(use.cpu_time_s, cpu_s),
        .mem_pct = report_percent(real_of(use.mem_used_bytes), real_of(run->mem_bytes)),
        .gpu_pct = run->gpus == 0 ? NAN : run->gpu_util_pct,
        .gpu_mem_pct = report_percent(real_of(use.gpu_mem_used_bytes), real_of(run->gpu_mem_bytes)),
    };
}

/* As continued_runs in query/views.sql has it. */
static bool continues(const struct run *earlier, const struct run *later)
{
    int64_t end = known_or(earlier->end_time, later->submit_time);

    return text_equal(earlier->id, later->id) && earlier->state &&
           text_in_list("REQUEUED,PREEMPTED,NODE_FAIL,BOOT_FAIL,RESIZING", earlier->state) &&
           (!known(end) || later->submit_time < end + DAY_S);
}

/* The queue does not say which cluster it is. */
static bool shares_cluster(const struct run *a, const struct run *b)
{
    return !a->cluster || !b->cluster || text_equal(a->cluster, b->cluster);
}

static struct job_summary *job_of(struct arena *arena, job_summaries *jobs, const struct run *run,
                                  bool in_array)
{
    VECTOR_EACH (job, *jobs) {
        const struct run *last = job->runs.items[job->runs.count - 1];

        if (shares_cluster(last, run) && job->is_array == in_array &&
            (in_array ? text_equal(last->user, run->user) : continues(last, run)))
            return job;
    }
    VECTOR_PUSH(arena, *jobs)->is_array = in_array;
    return &jobs->items[jobs->count - 1];
}

static void find_tasks(struct arena *arena, struct job_summary *job)
{
    struct map places = {0};

    VECTOR_EACH (run, job->runs) {
        size_t **place = (size_t **)map_place(arena, &places, (*run)->id);

        if (!*place || !continues(job->tasks.items[**place], *run)) {
            *place = ARENA_NEW(arena, size_t);
            **place = job->tasks.count;
            *VECTOR_PUSH(arena, job->tasks) = *run;
        }
        job->tasks.items[**place] = *run;
    }
}

static int compare_states(const void *left, const void *right)
{
    const struct state_count *a = left, *b = right;

    return a->tasks != b->tasks ? integer_compare(b->tasks, a->tasks)
                                : text_compare(a->state, b->state);
}

static void count_states(struct arena *arena, struct job_summary *job)
{
    VECTOR_EACH (task, job->tasks) {
        size_t i = 0;

        while (i < job->states.count && !text_equal(job->states.items[i].state, (*task)->state))
            i++;
        if (i == job->states.count)
            VECTOR_PUSH(arena, job->states)->state = (*task)->state;
        job->states.items[i].tasks += known_or((*task)->tasks, 1);
    }
    VECTOR_SORT(job->states, compare_states);
}

static int urgency(const char *state)
{
    switch (job_state_phase(state)) {
    case JOB_HOLDING:
        return 3;
    case JOB_WAITING:
        return 2;
    default:
        return !text_equal(state, "COMPLETED");
    }
}

/* An array runs while any task does, and has completed only if all have. */
static const char *array_state(const struct job_summary *job)
{
    const char *state = job->states.items[0].state;

    VECTOR_EACH (count, job->states) {
        if (urgency(count->state) > urgency(state))
            state = count->state;
    }
    return state;
}

static void take_most(struct run *most, const struct run *task)
{
    most->submit_time = MIN(known_or(most->submit_time, task->submit_time),
                            known_or(task->submit_time, most->submit_time));
    most->start_time = MIN(known_or(most->start_time, task->start_time),
                           known_or(task->start_time, most->start_time));
    most->end_time = known(most->end_time) && known(task->end_time)
                         ? MAX(most->end_time, task->end_time)
                         : UNKNOWN;
    most->elapsed_s = MAX(most->elapsed_s, task->elapsed_s);
    most->time_limit_s = MAX(most->time_limit_s, task->time_limit_s);
    most->nodes = MAX(most->nodes, task->nodes);
    most->cpus = MAX(most->cpus, task->cpus);
    most->gpus = MAX(most->gpus, task->gpus);
    most->mem_bytes = MAX(most->mem_bytes, task->mem_bytes);
    most->mem_used_bytes = MAX(most->mem_used_bytes, task->mem_used_bytes);
    most->fullest_node_bytes = MAX(most->fullest_node_bytes, task->fullest_node_bytes);
    VECTOR_EACH (node, task->node_use)
        most->fullest_node_bytes = MAX(most->fullest_node_bytes, node->mem_used_bytes);
    most->cpu_source = most->cpu_source ? most->cpu_source : task->cpu_source;
    most->mem_source = most->mem_source ? most->mem_source : task->mem_source;
    most->gpu_source = most->gpu_source ? most->gpu_source : task->gpu_source;
    most->cpu_cover_pct = fmin(most->cpu_cover_pct, task->cpu_cover_pct);
    most->mem_cover_pct = fmin(most->mem_cover_pct, task->mem_cover_pct);
    most->gpu_cover_pct = fmin(most->gpu_cover_pct, task->gpu_cover_pct);
    most->gpu_mem_bytes = MAX(most->gpu_mem_bytes, task->gpu_mem_bytes);
    most->gpu_mem_used_bytes = MAX(most->gpu_mem_used_bytes, task->gpu_mem_used_bytes);
    most->gpu_util_pct = fmax(most->gpu_util_pct, task->gpu_util_pct);
    most->gpu_peak_pct = fmax(most->gpu_peak_pct, task->gpu_peak_pct);
}

static void mean_add(struct mean *mean, double value, double weight)
{
    if (!isnan(value) && weight > 0) {
        mean->sum += value * weight;
        mean->weight += weight;
    }
}

static double mean_of(const struct mean *mean)
{
    return mean->weight > 0 ? mean->sum / mean->weight : NAN;
}

static void summarise_array(struct arena *arena, struct job_summary *job, const char *id)
{
    struct mean cpu = {0}, mem = {0}, gpu = {0}, gpu_mem = {0};
    struct run *most = &job->run;
    double most_busy_cpus = NAN;

    *most = *job->tasks.items[0];
    most->tasks = 0;
    VECTOR_EACH (task, job->tasks) {
        struct job_summary one = job_summary_of(*task);
        double seconds = real_of((*task)->elapsed_s);

        take_most(most, *task);
        most->tasks += known_or((*task)->tasks, 1);
        most_busy_cpus = fmax(most_busy_cpus, seconds > 0 ? (*task)->cpu_time_s / seconds : NAN);
        mean_add(&cpu, one.cpu_pct, seconds);
        mean_add(&mem, one.mem_pct, seconds);
        mean_add(&gpu, one.gpu_pct, seconds);
        mean_add(&gpu_mem, one.gpu_mem_pct, seconds);
    }
    count_states(arena, job);
    most->id = id;
    most->source_id = most->node_list = NULL;
    most->state = array_state(job);
    most->exit_code = most->exit_signal = UNKNOWN;
    most->cpu_time_s = most_busy_cpus * real_of(most->elapsed_s);
    most->energy_j = NAN;
    most->node_use.count = most->gpu_use.count = 0;
    job->cpu_pct = mean_of(&cpu);
    job->mem_pct = mean_of(&mem);
    job->gpu_pct = mean_of(&gpu);
    job->gpu_mem_pct = mean_of(&gpu_mem);
}

static double known_add(double sum, double more)
{
    return isnan(more) ? sum : fmax(sum, 0) + more;
}

job_summaries job_summarise(struct arena *arena, const struct job_search *search)
{
    job_summaries jobs = {0};

    VECTOR_EACH (run, search->runs) {
        struct job_summary *job =
            job_of(arena, &jobs, *run, job_name_is_array_of(&search->name, *run));

        *VECTOR_PUSH(arena, job->runs) = *run;
    }
    VECTOR_EACH (job, jobs) {
        struct job_summary whole = job_summary_of(job->runs.items[job->runs.count - 1]);

        whole.runs = job->runs;
        whole.is_array = job->is_array && (job->runs.count > 1 || whole.run.tasks > 1);
        whole.cpu_hours = whole.gpu_hours = NAN;
        find_tasks(arena, &whole);
        if (whole.is_array)
            summarise_array(arena, &whole, search->name.id);
        VECTOR_EACH (run, whole.runs) {
            whole.cpu_hours = known_add(whole.cpu_hours, job_summary_of(*run).cpu_hours);
            whole.gpu_hours = known_add(whole.gpu_hours, job_summary_of(*run).gpu_hours);
        }
        *job = whole;
    }
    return jobs;
}

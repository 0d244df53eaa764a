#include "commands/job/job_advice.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

/* Room to leave above a measured peak, and above a measured time. */
#define HEADROOM 1.2
#define TIME_HEADROOM 1.5
/* Advice to ask for less comes only where less than this share would do. */
#define WORTH_CHANGING 0.6
#define LOW_GPU_PCT 30.0
#define LOW_GPU_MEM_SHARE 0.25
/* Use is sampled, commonly every 30 seconds. */
#define SHORTEST_JUDGED_S MINUTE_S
#define TIME_STEP_S (15 * MINUTE_S)

/* Each option is followed by its amount, and NULL where there is none. */
static const struct dialect {
    const char *schedulers;
    const char *memory, *cpus, *gpus, *time;
    const char *without_gpus; /* how to ask for none */
} dialects[] = {
    {"condor", "request_memory = ", "request_cpus = ", "request_gpus = ", NULL,
     "submit it without request_gpus"},
    {"determined", NULL, NULL, "resources.slots_per_trial: ", NULL, "run it with 0 slots"},
    {NULL,
     "--mem=", "--cpus-per-task=", "--gpus=", "--time=", "submit it without --gpus or --gres"},
};

struct adviser {
    struct arena *arena;
    const struct run *run;
    const struct dialect *dialect;
    advice_list list;
};

/* Says "FINDING: `OPTION` VERDICT." AMOUNT stands for the option where there is none. */
static void advise(struct adviser *adviser, const char *resource, const char *finding,
                   const char *prefix, const char *amount, const char *verdict)
{
    struct arena *arena = adviser->arena;
    const char *option = prefix ? arena_printf(arena, "%s%s", prefix, amount) : NULL;

    *VECTOR_PUSH(arena, adviser->list) = (struct advice){
        resource, option,
        arena_printf(arena, "%s: %s %s.", finding,
                     option ? arena_printf(arena, "`%s`", option) : amount, verdict)};
}

static double gib(int64_t bytes)
{
    return (double)bytes / (double)GIB;
}

/* "3", "0.4", "64". */
static const char *short_number(struct arena *arena, double number)
{
    return real_format(arena, number, number >= 10 || fabs(number - round(number)) < 0.05 ? 0 : 1);
}

static const char *whole(struct arena *arena, double number, const char *unit)
{
    return arena_printf(arena, "%.0f%s", number, unit);
}

static const char *limit_text(struct arena *arena, int64_t seconds)
{
    int64_t step_s = seconds > 4 * HOUR_S ? HOUR_S : TIME_STEP_S;
    int64_t rounded_s = (seconds + step_s - 1) / step_s * step_s;

    return arena_printf(arena, "%s%02" PRId64 ":%02" PRId64 ":00",
                        rounded_s >= DAY_S ? arena_printf(arena, "%" PRId64 "-", rounded_s / DAY_S)
                                           : "",
                        rounded_s % DAY_S / HOUR_S, rounded_s % HOUR_S / MINUTE_S);
}

static double node_count(const struct run *run)
{
    return (double)MAX(run->nodes, 1);
}

/* Memory is asked for by the node, so the fullest node decides. */
static void advise_on_memory(struct adviser *adviser)
{
    const struct run *run = adviser->run;
    struct arena *arena = adviser->arena;
    double peak_gib, needed_gib;

    if (run->mem_used_bytes <= 0 || run->mem_bytes <= 0)
        return;
    peak_gib = gib(run->mem_used_bytes) / node_count(run);
    VECTOR_EACH (node, run->node_use)
        peak_gib = fmax(peak_gib, gib(node->mem_used_bytes));
    needed_gib = ceil(peak_gib * HEADROOM);
    if (needed_gib < WORTH_CHANGING * gib(run->mem_bytes) / node_count(run))
        advise(adviser, "memory",
               arena_printf(arena, "It used %s%s of %s GB of memory",
                            run->mem_estimated == TRUTH_YES ? "about " : "",
                            short_number(arena, gib(run->mem_used_bytes)),
                            short_number(arena, gib(run->mem_bytes))),
               adviser->dialect->memory, whole(arena, needed_gib, "G"),
               run->nodes > 1 ? "would do, if no node needs much more than its share" : "would do");
}

static void advise_on_cpus(struct adviser *adviser)
{
    const struct run *run = adviser->run;
    double busy = run->cpu_time_s / (double)run->elapsed_s, tasks = node_count(run), each;
    const char *finding;

    VECTOR_EACH (step, run->steps)
        tasks = fmax(tasks, (double)step->tasks);
    if (run->cpus <= 1 || !(busy * HEADROOM < WORTH_CHANGING * (double)run->cpus))
        return;
    each = fmax(ceil(busy * HEADROOM / tasks), 1);
    finding = arena_printf(adviser->arena, "On average it kept %s of %s busy",
                           short_number(adviser->arena, busy),
                           count_of(adviser->arena, run->cpus, "CPU"));
    if (each * tasks < (double)run->cpus)
        advise(adviser, "cpus", finding, adviser->dialect->cpus, whole(adviser->arena, each, ""),
               "would do");
    else if (tasks > 1)
        advise(adviser, "cpus", finding, NULL, "fewer tasks", "may do");
}

static bool gpus_are_untouched(const struct run *run)
{
    bool measured =
        known(run->gpu_mem_used_bytes) || !isnan(run->gpu_util_pct) || !isnan(run->gpu_peak_pct);

    return measured && run->gpu_mem_used_bytes <= 0 && !(run->gpu_util_pct > 0) &&
           !(run->gpu_peak_pct > 0);
}

static void advise_on_gpus(struct adviser *adviser)
{
    const struct run *run = adviser->run;
    struct arena *arena = adviser->arena;
    const char *gpus = run->gpus == 1 ? "GPU" : count_of(arena, run->gpus, "GPU");
    int64_t idle = 0;

    VECTOR_EACH (gpu, run->gpu_use)
        idle += gpu->util_pct == 0;
    if (gpus_are_untouched(run))
        advise(adviser, "gpus", arena_printf(arena, "It never used its %s", gpus), NULL,
               "check that the program finds the GPU, or", adviser->dialect->without_gpus);
    else if (idle && idle < run->gpus)
        advise(adviser, "gpus",
               arena_printf(arena, "It left %" PRId64 " of its %s idle", idle, gpus),
               adviser->dialect->gpus, whole(arena, (double)(run->gpus - idle), ""), "would do");
    else if (run->gpu_util_pct < LOW_GPU_PCT)
        advise(adviser, "gpus",
               arena_printf(arena, "It kept its %s only %.0f%% busy", gpus, run->gpu_util_pct),
               NULL, "larger batches or faster loading of data", "may help");
}

static void advise_on_gpu_memory(struct adviser *adviser)
{
    const struct run *run = adviser->run;
    struct arena *arena = adviser->arena;
    double each_gib = gib(run->gpu_mem_bytes) / (double)run->gpus, needed_gib = 0;

    if (run->gpu_mem_used_bytes <= 0 || run->gpu_mem_bytes <= 0)
        return;
    VECTOR_EACH (gpu, run->gpu_use)
        needed_gib = fmax(needed_gib, gib(gpu->mem_used_bytes));
    /* Without figures for each GPU, one of them may have held it all. */
    needed_gib = ceil(HEADROOM * (needed_gib > 0 ? needed_gib : gib(run->gpu_mem_used_bytes)));
    if (needed_gib <= HEADROOM * LOW_GPU_MEM_SHARE * each_gib)
        advise(adviser, "gpu_memory",
               arena_printf(arena, "It used %s of %s GB of GPU memory",
                            short_number(arena, gib(run->gpu_mem_used_bytes)),
                            short_number(arena, gib(run->gpu_mem_bytes))),
               NULL, arena_printf(arena, "a type of GPU with %.0f GB or more", needed_gib),
               "would do");
}

static void advise_on_time(struct adviser *adviser)
{
    const struct run *run = adviser->run;
    struct arena *arena = adviser->arena;
    int64_t needed_s = MAX(llround((double)run->elapsed_s * TIME_HEADROOM), TIME_STEP_S);

    if (run->time_limit_s >= HOUR_S &&
        (double)needed_s < WORTH_CHANGING * (double)run->time_limit_s)
        advise(adviser, "time",
               arena_printf(arena, "It ran for %s of the %s that it asked for",
                            duration_format(arena, run->elapsed_s),
                            duration_format(arena, run->time_limit_s)),
               adviser->dialect->time, limit_text(arena, needed_s),
               "would do, and may start sooner");
}

advice_list job_advice(struct arena *arena, const struct run *run)
{
    struct adviser adviser = {arena, run, dialects, {0}};
    bool completed = text_equal(run->state, "COMPLETED"),
         timed_out = text_equal(run->state, "TIMEOUT");

    while (adviser.dialect->schedulers && !text_equal(adviser.dialect->schedulers, run->scheduler))
        adviser.dialect++;
    if (text_equal(run->state, "OUT_OF_MEMORY") && run->mem_bytes > 0)
        advise(&adviser, "memory",
               arena_printf(arena, "It ran out of its %s GB of memory",
                            short_number(arena, gib(run->mem_bytes))),
               adviser.dialect->memory,
               whole(arena, ceil(2 * gib(run->mem_bytes) / node_count(run)), "G"), "doubles that");
    if (timed_out && run->time_limit_s > 0)
        advise(&adviser, "time",
               arena_printf(arena, "It ran into its limit of %s",
                            duration_format(arena, run->time_limit_s)),
               adviser.dialect->time, limit_text(arena, 2 * run->time_limit_s),
               "gives it twice as long");
    /* What a job used before it broke off says little about what it needs. */
    if ((!completed && !timed_out) || (known(run->elapsed_s) && run->elapsed_s < SHORTEST_JUDGED_S))
        return adviser.list;
    if (run->gpus > 0) {
        advise_on_gpus(&adviser);
        advise_on_gpu_memory(&adviser);
    }
    advise_on_memory(&adviser);
    if (known(run->elapsed_s))
        advise_on_cpus(&adviser);
    if (completed && known(run->elapsed_s))
        advise_on_time(&adviser);
    return adviser.list;
}

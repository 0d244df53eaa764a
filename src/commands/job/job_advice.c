#include "commands/job/job_advice.h"

#include "assess/sizing.h"
#include "base/text.h"
#include "model/job.h"
#include "schedulers/job_option.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

/* Advice to ask for less comes only where less than this share would do. */
#define WORTH_CHANGING 0.6
#define WORTH_A_SMALLER_GPU 0.3
#define LOW_GPU_PCT 30.0

struct advising {
    struct arena *arena;
    const struct run *run;
    struct evidence evidence;
    struct size size;
    advice_list list;
};

/* Says "FINDING: `OPTION` VERDICT." WORDS stand for the option where there is none. */
static void advise(struct advising *advising, const char *resource, const char *finding,
                   const char *option, const char *words, const char *verdict)
{
    struct arena *arena = advising->arena;

    *VECTOR_PUSH(arena, advising->list) = (struct advice){
        resource, option,
        arena_printf(arena, "%s: %s %s.", finding,
                     option ? arena_printf(arena, "`%s`", option) : words, verdict)};
}

static const char *option_for(const struct advising *advising, enum job_setting setting,
                              int64_t amount)
{
    return job_option_text(advising->arena, advising->run->scheduler, setting, amount, NULL);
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

static void advise_on_memory(struct advising *advising)
{
    const struct run *run = advising->run;
    struct arena *arena = advising->arena;
    int64_t needed = advising->size.mem_bytes, used = advising->evidence.mem_used_bytes;
    const char *option = option_for(advising, SETTING_MEMORY, needed),
               *held = short_number(arena, gib(run->mem_bytes));

    if (!known(needed) || run->mem_bytes <= 0)
        return;
    if (text_equal(run->state, "OUT_OF_MEMORY"))
        advise(advising, "memory",
               arena_printf(arena, "It ran out of its %s GB of memory%s", held,
                            used > run->mem_bytes ? arena_printf(arena, ", at a peak of %s GB",
                                                                 short_number(arena, gib(used)))
                                                  : ""),
               option, bytes_format(arena, needed), "gives it at least twice that");
    else if ((double)needed * (double)MAX(run->nodes, 1) < WORTH_CHANGING * (double)run->mem_bytes)
        advise(advising, "memory",
               arena_printf(arena, "It used %s%s of %s GB of memory",
                            run->mem_estimated == TRUTH_YES ? "about " : "",
                            short_number(arena, gib(used)), held),
               option, bytes_format(arena, needed),
               run->nodes > 1 ? "would do for its fullest node" : "would do");
}

static void advise_on_cpus(struct advising *advising)
{
    const struct size *size = &advising->size;
    struct arena *arena = advising->arena;
    int64_t cpus = advising->run->cpus;
    const char *finding;

    if (!known(size->cores) || cpus <= 1)
        return;
    finding = arena_printf(arena, "On average it kept %s of %s busy",
                           short_number(arena, advising->evidence.busy_cores),
                           count_of(arena, cpus, "CPU"));
    if ((double)size->cores * (double)size->tasks < WORTH_CHANGING * (double)cpus)
        advise(advising, "cpus", finding, option_for(advising, SETTING_CORES, size->cores),
               count_of(arena, size->cores, "CPU"), "would do");
    else if (size->tasks > 1 && size->cores == 1 &&
             advising->evidence.busy_cores < WORTH_CHANGING * WORTH_CHANGING * (double)cpus)
        advise(advising, "cpus", finding, NULL, "fewer tasks", "may do");
}

static void advise_on_gpus(struct advising *advising)
{
    const struct run *run = advising->run;
    struct arena *arena = advising->arena;
    const char *gpus = run->gpus == 1 ? "GPU" : count_of(arena, run->gpus, "GPU");
    int64_t needed = advising->size.gpus;
    const char *option = option_for(advising, SETTING_GPUS, needed);

    if (needed == 0)
        *VECTOR_PUSH(arena, advising->list) = (struct advice){
            "gpus", option,
            arena_printf(
                arena,
                "It never used its %s: check that the program finds the GPU, or ask for none%s.",
                gpus, option ? arena_printf(arena, " (%s)", option) : "")};
    else if (known(needed) && needed < run->gpus)
        advise(advising, "gpus",
               arena_printf(arena, "It left %" PRId64 " of its %s idle", run->gpus - needed, gpus),
               option, count_of(arena, needed, "GPU"), "would do");
    else if (known(needed) && advising->evidence.gpu_pct < LOW_GPU_PCT)
        advise(advising, "gpus",
               arena_printf(arena, "It kept its %s only %.0f%% busy", gpus,
                            advising->evidence.gpu_pct),
               NULL, "larger batches or faster loading of data", "may help");
}

static void advise_on_gpu_memory(struct advising *advising)
{
    const struct run *run = advising->run;
    struct arena *arena = advising->arena;
    int64_t needed = advising->size.gpu_mem_bytes;

    if (known(needed) &&
        (double)needed * (double)run->gpus <= WORTH_A_SMALLER_GPU * (double)run->gpu_mem_bytes)
        advise(advising, "gpu_memory",
               arena_printf(arena, "It used %s of %s GB of GPU memory",
                            short_number(arena, gib(advising->evidence.gpu_mem_used_bytes)),
                            short_number(arena, gib(run->gpu_mem_bytes))),
               NULL, arena_printf(arena, "a type of GPU with %.0f GB or more", gib(needed)),
               "would do");
}

static void advise_on_time(struct advising *advising)
{
    const struct run *run = advising->run;
    struct arena *arena = advising->arena;
    int64_t needed_s = advising->size.time_limit_s;
    const char *option = option_for(advising, SETTING_TIME, needed_s),
               *limit = duration_format(arena, run->time_limit_s),
               *words = duration_format(arena, needed_s);

    if (!known(needed_s) || run->time_limit_s <= 0)
        return;
    if (needed_s < run->elapsed_s && is_idle_session(run, &advising->evidence))
        advise(advising, "time",
               arena_printf(arena, "The session stood idle for %s",
                            duration_format(arena, run->elapsed_s)),
               option, words, "would end it sooner");
    else if (text_equal(run->state, "TIMEOUT"))
        advise(advising, "time", arena_printf(arena, "It ran into its limit of %s", limit), option,
               words,
               needed_s == 2 * run->time_limit_s ? "gives it twice as long" : "gives it longer");
    else if (run->time_limit_s >= HOUR_S && run->elapsed_s >= MINUTE_S &&
             (double)needed_s < WORTH_CHANGING * (double)run->time_limit_s)
        advise(advising, "time",
               arena_printf(arena, "It ran for %s of the %s that it asked for",
                            duration_format(arena, run->elapsed_s), limit),
               option, words, "would do, and may start sooner");
}

advice_list job_advice(struct arena *arena, const struct run *run)
{
    struct advising advising = {arena, run, evidence_of(run)};

    if (job_state_phase(run->state) != JOB_ENDED)
        return advising.list;
    advising.size = size_for(run, &advising.evidence);
    advise_on_gpus(&advising);
    advise_on_gpu_memory(&advising);
    advise_on_memory(&advising);
    advise_on_cpus(&advising);
    advise_on_time(&advising);
    return advising.list;
}

#include "schedulers/slurm/sstat.h"

#include "base/text.h"
#include "schedulers/slurm/sacct.h"
#include "schedulers/slurm/slurm.h"
#include "schedulers/submitter.h"

#include <math.h>
#include <sys/param.h>

#define SOURCE "sstat"
/* A dead node keeps sstat waiting, and the rest of the answer should not wait with it. */
#define PATIENCE_S 10.0
/* Slurm's mark for a CPU time that it has not sampled yet is far beyond this. */
#define MOST_CPU_TIME_S 1e12

enum { LIVE_ID, LIVE_TASKS, LIVE_TOTAL, LIVE_LARGEST, LIVE_FIELDS };
enum { ENDED_ID, ENDED_STATE, ENDED_CPU_TIME, ENDED_LARGEST, ENDED_FIELDS };

/* Of one job's steps. */
struct sums {
    double cpu_time_s;
    int64_t live_steps, numbered_steps, last_step;
    int64_t most_tasks; /* of a step that runs */
    int64_t mem_now_bytes, mem_peak_bytes;
    int64_t gpu_now_pct, gpu_mem_now_bytes, gpu_mem_peak_bytes;
};

static const char *number_of(const struct job *job)
{
    return job->source_id ? job->source_id : job->id;
}

/* One value of "cpu=00:01:00,gres/gpumem=5M,mem=4K", or "". */
static const char *usage_text(struct arena *arena, const char *list, const char *key)
{
    text_list items = text_split(arena, list, ',');

    VECTOR_EACH (item, items) {
        if (text_starts(*item, key))
            return text_after(*item, key);
    }
    return "";
}

static int64_t usage_amount(struct arena *arena, const char *list, const char *key)
{
    int64_t amount = UNKNOWN;

    bytes_parse(usage_text(arena, list, key), 1, &amount);
    return amount;
}

static void add_amount(int64_t *sum, int64_t amount)
{
    if (known(amount))
        *sum = known_sum(known_or(*sum, 0), amount);
}

/* Cuts "12.batch" in two, and gives the job's sums, or NULL. Each step counts once. */
static struct sums *step_sums(struct arena *arena, const struct map *by_id, struct map *seen,
                              char *id, const char **step)
{
    char *dot = strchr(id, '.');
    struct sums *sums;
    int64_t number;

    if (!dot || !map_add(arena, seen, arena_strdup(arena, id)))
        return NULL;
    *dot = '\0';
    *step = dot + 1;
    sums = map_get(by_id, id);
    if (sums && integer_parse(*step, &number) == 0) {
        sums->numbered_steps++;
        sums->last_step = MAX(sums->last_step, number);
    }
    return sums;
}

static void add_cpu_time(struct sums *sums, const char *text)
{
    double seconds;

    if (clock_span_parse(text, &seconds) == 0 && seconds < MOST_CPU_TIME_S)
        sums->cpu_time_s = fmax(sums->cpu_time_s, 0) + seconds;
}

/* While a step runs, its totals are of the last sample, and its largest task's are peaks. */
static void add_live_step(struct arena *arena, struct sums *sums, const char *step, char **fields)
{
    const char *total = fields[LIVE_TOTAL], *largest = fields[LIVE_LARGEST];
    int64_t gpu_pct = usage_amount(arena, total, "gres/gpuutil="), tasks;

    sums->live_steps++;
    if (!text_equal(step, "extern") && integer_parse(fields[LIVE_TASKS], &tasks) == 0)
        sums->most_tasks = MAX(sums->most_tasks, tasks);
    add_cpu_time(sums, usage_text(arena, total, "cpu="));
    add_amount(&sums->mem_now_bytes, usage_amount(arena, total, "mem="));
    sums->mem_peak_bytes = MAX(sums->mem_peak_bytes, usage_amount(arena, largest, "mem="));
    /* The extern step only watches; its zeros say nothing about the GPUs. */
    if (text_equal(step, "extern") && gpu_pct <= 0)
        return;
    add_amount(&sums->gpu_now_pct, gpu_pct);
    add_amount(&sums->gpu_mem_now_bytes, usage_amount(arena, total, "gres/gpumem="));
    sums->gpu_mem_peak_bytes =
        MAX(sums->gpu_mem_peak_bytes, usage_amount(arena, largest, "gres/gpumem="));
}

static void add_ended_step(struct arena *arena, struct sums *sums, char **fields)
{
    const char *largest = fields[ENDED_LARGEST];

    add_cpu_time(sums, fields[ENDED_CPU_TIME]);
    sums->mem_peak_bytes = MAX(sums->mem_peak_bytes, usage_amount(arena, largest, "mem="));
    sums->gpu_mem_peak_bytes =
        MAX(sums->gpu_mem_peak_bytes, usage_amount(arena, largest, "gres/gpumem="));
}

static void set_use(struct arena *arena, const struct job *job, const struct sums *sums,
                    const struct sstat_output *output, struct live_use *use)
{
    bool has_all_steps = sums->numbered_steps == sums->last_step + 1;
    /* What ssh starts on the other nodes is in no step. */
    bool reaches_all_nodes = sums->most_tasks >= job->nodes;
    bool sees_all_gpus =
        job->gpus == 1 ||
        (output->release && text_compare(output->release, slurm_feed.sees_all_gpus_since) >= 0);
    int64_t now = output->time;
    struct live_gpu *gpus;

    if (!sums->live_steps || sums->mem_now_bytes <= 0) /* nothing has been sampled */
        return;
    use->host_source = SOURCE;
    use->host.nodes = reaches_all_nodes ? job->nodes : 1;
    use->host.read_time = now;
    use->host.mem_now_bytes = sums->mem_now_bytes;
    if (has_all_steps)
        use->host.mem_peak_bytes = MAX(sums->mem_peak_bytes, sums->mem_now_bytes);
    if (has_all_steps && known(job->start_time) && now > job->start_time)
        use->host.busy_cores = sums->cpu_time_s / (double)(now - job->start_time);
    /* Slurm cannot see into MIG slices, and writes zeros for them. */
    if (job->gpus <= 0 || !reaches_all_nodes || !sees_all_gpus || !known(sums->gpu_now_pct) ||
        gpu_set_mig_slices(&job->gpu_types))
        return;
    use->gpu_source = SOURCE;
    gpus = live_use_add_gpu(arena, use);
    gpus->count = job->gpus;
    gpus->read_time = now;
    gpus->now_pct = fmin((double)sums->gpu_now_pct / (double)job->gpus, 100);
    gpus->mem_now_bytes = sums->gpu_mem_now_bytes;
    gpus->mem_peak_bytes = MAX(sums->gpu_mem_peak_bytes, sums->gpu_mem_now_bytes);
}

void sstat_read(struct arena *arena, const struct sstat_output *output, const job_list *jobs,
                struct live_use *uses)
{
    struct sums *all = ARENA_ARRAY(arena, struct sums, jobs->count), *sums;
    text_list live_lines = text_split(arena, output->live_steps, '\n');
    text_list ended_lines = text_split(arena, output->ended_steps, '\n');
    struct map by_id = {0}, seen = {0};
    char *fields[MAX((int)LIVE_FIELDS, (int)ENDED_FIELDS)];
    const char *step;

    for (size_t i = 0; i < jobs->count; i++) {
        all[i] = (struct sums){NAN, 0, 0, -1, 0, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
        *map_place(arena, &by_id, number_of(jobs->items[i])) = &all[i];
    }
    VECTOR_EACH (line, live_lines) {
        if (text_cut(arena_strdup(arena, *line), '|', fields, LIVE_FIELDS) == LIVE_FIELDS &&
            (sums = step_sums(arena, &by_id, &seen, fields[LIVE_ID], &step)))
            add_live_step(arena, sums, step, fields);
    }
    VECTOR_EACH (line, ended_lines) {
        if (text_cut(arena_strdup(arena, *line), '|', fields, ENDED_FIELDS) == ENDED_FIELDS &&
            !text_equal(fields[ENDED_STATE], "RUNNING") &&
            (sums = step_sums(arena, &by_id, &seen, fields[ENDED_ID], &step)))
            add_ended_step(arena, sums, fields);
    }
    for (size_t i = 0; i < jobs->count; i++)
        set_use(arena, jobs->items[i], &all[i], output, &uses[i]);
}

static int read_use(struct runner *runner, const job_list *jobs, struct live_use *uses,
                    struct error *err)
{
    struct arena *arena = runner->arena;
    struct runner impatient = *runner;
    text_list numbers = {0};

    VECTOR_EACH (job, *jobs)
        *VECTOR_PUSH(arena, numbers) = number_of(*job);

    const char *list = arena_printf(arena, "--jobs=%s", text_join(arena, &numbers, ","));
    struct call live = slurm_call("sstat",
                                  WORDS("sstat", "-a", "-n", "-P", "--noconvert", list, "-o",
                                        "JobID,NTasks,TRESUsageInTot,TRESUsageInMax"),
                                  false);
    struct call ended = slurm_call("ended-steps",
                                   WORDS("sacct", "-n", "-P", "--noconvert", list, "-o",
                                         "JobIDRaw,State,TotalCPU,TRESUsageInMax"),
                                   true);
    struct call version = slurm_call("sstat-version", WORDS("sstat", "--version"), true);

    impatient.timeout_s = fmin(runner->timeout_s, PATIENCE_S);
    if (runner_run(&impatient, (struct call *const[]){&live, &ended, &version}, 3, err) < 0)
        return -1;
    sstat_read(arena,
               &(struct sstat_output){live.process.out, ended.process.out,
                                      strpbrk(version.process.out, "0123456789"), runner->now},
               jobs, uses);
    return 0;
}

static struct call enter(struct arena *arena, const struct job *job, const char *const *command)
{
    /* Inside another job, srun would take that one's resources for its options. */
    static const char *const prefixes[] = {"SRUN_",       "SLURM_JOB",  "SLURM_STEP", "SLURM_N",
                                           "SLURM_CPU",   "SLURM_MEM",  "SLURM_GPU",  "SLURM_TRES",
                                           "SLURM_TASKS", "SLURM_GRES", NULL};
    static const struct environment_change environment = {prefixes};
    long long nodes = known_or(job->nodes, 1);
    text_list argv = text_split(arena, "srun --overlap --ntasks-per-node=1 --job-name=probe", ' ');

    *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--jobid=%s", number_of(job));
    *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--nodes=%lld", nodes);
    *VECTOR_PUSH(arena, argv) = arena_printf(arena, "--ntasks=%lld", nodes);
    for (; *command; command++)
        *VECTOR_PUSH(arena, argv) = *command;
    return (struct call){"probe", {argv_finish(arena, &argv), &environment}};
}

const struct meter slurm_meter = {SOURCE, read_use, enter};

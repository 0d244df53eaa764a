#include "schedulers/slurm/sacct_use.h"

#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/sacct_jobstats.h"
#include "schedulers/slurm/sacct_row.h"
#include "schedulers/slurm/values.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Beyond this, a count of joules is Slurm's mark for "not set", or a counter that wrapped. */
static const double MOST_ENERGY_J = 1e15;

/* One amount from "cpu=00:01:00,gres/gpumem=5M,mem=4K". */
static int64_t usage_amount(const char *list, const char *key)
{
    size_t key_length = strlen(key);
    char value[32];
    int64_t amount;

    for (const char *at = list, *end; at && *at; at = end + (*end == ',')) {
        end = strchrnul(at, ',');
        if (*at != *key || strncmp(at, key, key_length) != 0 ||
            (size_t)(end - at) - key_length >= sizeof(value))
            continue;
        *(char *)mempcpy(value, at + key_length, (size_t)(end - at) - key_length) = '\0';
        return bytes_parse(value, 1, &amount) == 0 ? amount : UNKNOWN;
    }
    return UNKNOWN;
}

/* Summed over the step's tasks. */
static int64_t usage_total(const struct sacct_row *row, const char *key, int64_t tasks)
{
    int64_t amount = usage_amount(sacct_whole(row, SACCT_USAGE_TOTAL), key);

    if (known(amount))
        return amount;
    amount = usage_amount(sacct_whole(row, SACCT_USAGE_MEAN), key);
    return MAX(known_product(amount, known_or(tasks, 1)),
               usage_amount(sacct_whole(row, SACCT_USAGE_MAX), key));
}

static int read_seconds(const struct sacct_row *row, enum sacct_field field, double *seconds,
                        struct error *err)
{
    char plain[SACCT_PLAIN_BYTES];
    const char *text = sacct_plain(sacct_whole(row, field), plain);

    *seconds = NAN;
    if (!text || clock_span_parse(text, seconds) == 0 || text_equal(text, "INVALID") ||
        (csv_number_parse(text, ';', seconds) == 0 && *seconds >= 0))
        return 0;
    return sacct_invalid(row, field, err);
}

static int read_cpu_time(const struct sacct_row *row, double *seconds, struct error *err)
{
    double system_s;

    if (sacct_whole(row, SACCT_TOTAL_CPU))
        return read_seconds(row, SACCT_TOTAL_CPU, seconds, err);
    if (read_seconds(row, SACCT_USER_CPU, seconds, err) < 0 ||
        read_seconds(row, SACCT_SYSTEM_CPU, &system_s, err) < 0)
        return -1;
    *seconds += isnan(system_s) ? 0 : system_s;
    return 0;
}

/* MaxRSS is the peak of one task. The tasks' total is better, where it is there and is no less. */
static int read_memory(const struct sacct_row *row, struct sacct_use *use, struct error *err)
{
    const char *text = sacct_whole(row, SACCT_MAX_RSS);
    int64_t total = usage_amount(sacct_whole(row, SACCT_USAGE_TOTAL), "mem=");
    int64_t largest = usage_amount(sacct_whole(row, SACCT_USAGE_MAX), "mem=");
    struct run_step *step = &use->step;
    char plain[SACCT_PLAIN_BYTES];
    double number;

    if (text && !text_ends(text, "?") && bytes_parse(sacct_plain(text, plain), 1, &largest) < 0) {
        if (csv_number_parse(text, ',', &number) < 0 || number < 0 || number > 1e18)
            return sacct_invalid(row, SACCT_MAX_RSS, err);
        largest = (int64_t)number;
    }
    if (step->tasks == 1 || total >= largest) {
        step->mem_used_bytes = step->tasks == 1 ? known_or(largest, total) : total;
        return 0;
    }
    step->mem_used_bytes = known_product(largest, MAX(step->tasks, 1));
    use->mem_estimated = !step->step || !text_in_list("batch,extern,interactive", step->step);
    return 0;
}

static double read_energy_j(const struct sacct_row *row)
{
    static const char letters[] = "KMGT"; /* powers of 1000, unlike those of sizes */
    const char *text = sacct_whole(row, sacct_either(row, SACCT_ENERGY_RAW, SACCT_ENERGY));
    const char *letter = text ? strchr(letters, text[strlen(text) - 1]) : NULL;
    double joules = 0;
    int64_t scaled;

    if (letter && bytes_parse(text, 1, &scaled) == 0)
        joules = (double)scaled * pow(1000.0 / 1024, (double)(letter - letters + 1));
    else if (text)
        csv_number_parse(text, ',', &joules);
    return joules > 0 && joules < MOST_ENERGY_J ? joules : NAN;
}

static const char *whole_step_name(const char *cut)
{
    static const char *const names[] = {"batch", "extern", "interactive"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (*names[i] == *cut)
            return names[i];
    }
    return cut;
}

int sacct_use_read(struct arena *arena, const struct sacct_row *row, struct sacct_use *use,
                   struct error *err)
{
    const char *name = sacct_row_step(row);
    struct run_step *step = &use->step;
    int64_t signal;

    *use = (struct sacct_use){.energy_j = read_energy_j(row)};
    if (name) {
        step->step = sacct_is_cut(row, SACCT_ID) ? whole_step_name(name) : name;
        step->name = slurm_text(row->values[SACCT_NAME]);
        step->state = sacct_row_state(arena, row);
        sacct_row_exit(row, &step->exit_code, &signal);
        if (sacct_row_elapsed(row, &step->elapsed_s, err) < 0)
            return -1;
    }
    if (sacct_row_count(row, SACCT_TASKS, &step->tasks, err) < 0 ||
        read_cpu_time(row, &step->cpu_time_s, err) < 0 || read_memory(row, use, err) < 0)
        return -1;
    use->gpu_util_pct = usage_total(row, "gres/gpuutil=", step->tasks);
    use->gpu_mem_bytes = usage_total(row, "gres/gpumem=", step->tasks);
    return 0;
}

/* Steps that follow one another do not add up, so the peak is that of the largest. */
static void add_step(struct sacct_use *sum, const struct sacct_use *use)
{
    /* The extern step only watches; its zeros say nothing about the GPUs. */
    bool watches = text_equal(use->step.step, "extern");

    if (use->step.cpu_time_s > 0)
        sum->step.cpu_time_s += use->step.cpu_time_s;
    if (use->step.mem_used_bytes > sum->step.mem_used_bytes) {
        sum->step.mem_used_bytes = use->step.mem_used_bytes;
        sum->mem_estimated = use->mem_estimated;
    }
    if (!watches || use->gpu_util_pct > 0)
        sum->gpu_util_pct = MAX(sum->gpu_util_pct, use->gpu_util_pct);
    if (!watches || use->gpu_mem_bytes > 0)
        sum->gpu_mem_bytes = MAX(sum->gpu_mem_bytes, use->gpu_mem_bytes);
    sum->energy_j = fmax(sum->energy_j, use->energy_j);
}

static void set_gpu_use(struct run *run, const struct sacct_use *sum)
{
    /* Slurm cannot see into MIG slices, and writes zeros for them. */
    bool blind = run->mig_slices > 0 && sum->gpu_util_pct <= 0 && sum->gpu_mem_bytes <= 0;

    if (run->gpus == 0 || blind || (!known(sum->gpu_util_pct) && !known(sum->gpu_mem_bytes)))
        return;
    if (known(sum->gpu_util_pct))
        run->gpu_peak_pct = fmin((double)sum->gpu_util_pct / (double)known_or(run->gpus, 1), 100);
    run->gpu_mem_used_bytes = sum->gpu_mem_bytes;
    run->gpu_source = "sacct";
}

/* Slurm writes 0 where it measured nothing: under -X, and for steps too short to be sampled. */
static void set_use(struct sacct_job *job)
{
    struct sacct_use sum = job->own;
    struct run *run = &job->run;

    sum.step.cpu_time_s = 0;
    VECTOR_EACH (use, job->steps)
        add_step(&sum, use);
    if (job->own.step.cpu_time_s > 0)
        sum.step.cpu_time_s = job->own.step.cpu_time_s;
    if (sum.step.mem_used_bytes > 0) {
        run->mem_used_bytes = sum.step.mem_used_bytes;
        run->mem_estimated = sum.mem_estimated ? TRUTH_YES : TRUTH_NO;
        run->mem_source = "sacct";
    }
    if (sum.step.cpu_time_s > 0 || (job->own.step.cpu_time_s == 0 && run->mem_source)) {
        run->cpu_time_s = sum.step.cpu_time_s;
        run->cpu_source = "sacct";
    }
    run->energy_j = isnan(job->own.energy_j) ? sum.energy_j : job->own.energy_j;
    set_gpu_use(run, &sum);
}

static bool has_step(const struct run *run, const char *name)
{
    VECTOR_EACH (step, run->steps) {
        if (text_equal(step->step, name))
            return true;
    }
    return false;
}

/* Portals submit batch scripts, and are known by the names that they give them. */
static const char *portal_application(const char *name)
{
    if (!name)
        return NULL;
    if (text_starts(name, "sys/dashboard/") || text_starts(name, "ondemand/") ||
        text_starts(name, "OnDemand/"))
        return strrchr(name, '/') + 1;
    return text_starts(name, "spawner-jupyterhub") ? "jupyterhub" : NULL;
}

static bool looks_like_shell(const struct sacct_job *job)
{
    const char *name = job->run.name, *line = job->submit_line;

    if (has_step(&job->run, "interactive"))
        return true;
    if (has_step(&job->run, "batch"))
        return false;
    if (line)
        return strstr(line, "salloc") || strstr(line, " --pty");
    return name && text_in_list("interactive,_interactive,sinteractive,bash,sh,zsh,tcsh", name);
}

static void set_kind(struct sacct_job *job)
{
    struct run *run = &job->run;

    run->application = portal_application(run->name);
    if (!run->application && looks_like_shell(job))
        run->application = "shell";
    if (run->application)
        run->kind = "interactive";
    else if (run->name || run->steps.count || job->submit_line)
        run->kind = "batch";
}

void sacct_job_finish(struct arena *arena, struct sacct_job *job)
{
    struct run *run = &job->run;

    run->steps.items = ARENA_ARRAY(arena, struct run_step, job->steps.count);
    VECTOR_EACH (use, job->steps)
        run->steps.items[run->steps.count++] = use->step;
    set_kind(job);
    /* Until a job ends, only its finished steps have figures, and those would understate it. */
    if (!run->state || run_has_ended(run)) {
        if (run->cpus != 0)
            set_use(job);
    }
    jobstats_apply(arena, job->admin_comment, run);
}

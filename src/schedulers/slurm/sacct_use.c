#include "schedulers/slurm/sacct_use.h"

#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/sacct_jobstats.h"
#include "schedulers/slurm/sacct_row.h"
#include "schedulers/slurm/sacct_steps.h"
#include "schedulers/slurm/values.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Beyond this, a count of joules is Slurm's mark for "not set", or a counter that wrapped. */
static const double MOST_ENERGY_J = 1e15;
/* Likewise for the sampled CPU time of one task: a thousand cores for 100 days. */
static const double MOST_TASK_CPU_S = 8.64e9;

#define LONGEST_STEP_S (3650 * DAY_S)

enum { USAGE_VALUE_BYTES = 32 };

/* Copies one value from "cpu=00:01:00,gres/gpumem=5M,mem=4K". */
static bool usage_value(const char *list, const char *key, char value[USAGE_VALUE_BYTES])
{
    size_t key_length = strlen(key);

    for (const char *at = list, *end; at && *at; at = end + (*end == ',')) {
        end = strchrnul(at, ',');
        if (*at != *key || strncmp(at, key, key_length) != 0 ||
            (size_t)(end - at) - key_length >= USAGE_VALUE_BYTES)
            continue;
        *(char *)mempcpy(value, at + key_length, (size_t)(end - at) - key_length) = '\0';
        return true;
    }
    return false;
}

static int64_t usage_amount(const char *list, const char *key)
{
    char value[USAGE_VALUE_BYTES];
    int64_t amount;

    return usage_value(list, key, value) && bytes_parse(value, 1, &amount) == 0 ? amount : UNKNOWN;
}

/* Summed over the step's tasks. A zero in one field does not beat a value in another. */
static int64_t usage_total(const struct sacct_row *row, const char *key, int64_t tasks)
{
    int64_t total = usage_amount(sacct_whole(row, SACCT_USAGE_TOTAL), key), mean, most;

    if (total > 0)
        return total;
    mean = usage_amount(sacct_whole(row, SACCT_USAGE_MEAN), key);
    most = usage_amount(sacct_whole(row, SACCT_USAGE_MAX), key);
    total = MAX(total, most);
    return MAX(known_product(mean, known_or(tasks, 1)), total);
}

/* The text has a clock's form, and the JSON milliseconds. */
static double usage_cpu_s(const struct sacct_row *row, enum sacct_field field)
{
    char value[USAGE_VALUE_BYTES];
    double number;

    if (!usage_value(sacct_whole(row, field), "cpu=", value))
        return NAN;
    if (clock_span_parse(value, &number) == 0)
        return number;
    return real_parse(value, &number) == 0 && number >= 0 ? number / 1000 : NAN;
}

static double read_sampled_cpu_s(const struct sacct_row *row, int64_t tasks)
{
    const char *mean_text = sacct_whole(row, SACCT_MEAN_CPU);
    double total_s = usage_cpu_s(row, SACCT_USAGE_TOTAL), mean_s = NAN;

    if (total_s > 0)
        return total_s;
    if (mean_text)
        clock_span_parse(mean_text, &mean_s);
    return fmax(mean_s, usage_cpu_s(row, SACCT_USAGE_MEAN)) * (double)MAX(tasks, 1);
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

static int read_cpu_time(const struct sacct_row *row, struct sacct_use *use, struct error *err)
{
    const struct run_step *step = &use->step;
    double total_s, user_s, system_s;

    if (read_seconds(row, SACCT_TOTAL_CPU, &total_s, err) < 0)
        return -1;
    if (!(total_s > 0)) {
        if (read_seconds(row, SACCT_USER_CPU, &user_s, err) < 0 ||
            read_seconds(row, SACCT_SYSTEM_CPU, &system_s, err) < 0)
            return -1;
        total_s = fmax(total_s, user_s + fmax(system_s, 0));
    }
    use->sampled_cpu_s = read_sampled_cpu_s(row, step->tasks);
    if (use->sampled_cpu_s > MOST_TASK_CPU_S * (double)MAX(step->tasks, 1))
        use->sampled_cpu_s = NAN;
    use->step.cpu_time_s = fmax(total_s, use->sampled_cpu_s);
    return 0;
}

/* MaxRSS is the peak of one task. The tasks' total is better, where it is there and is no less. */
static int read_memory(const struct sacct_row *row, struct sacct_use *use, struct error *err)
{
    const char *text = sacct_whole(row, SACCT_MAX_RSS);
    int64_t total = usage_amount(sacct_whole(row, SACCT_USAGE_TOTAL), "mem=");
    int64_t largest = usage_amount(sacct_whole(row, SACCT_USAGE_MAX), "mem=");
    int64_t rss = UNKNOWN;
    struct run_step *step = &use->step;
    char plain[SACCT_PLAIN_BYTES];
    double number;

    if (text && !text_ends(text, "?") && bytes_parse(sacct_plain(text, plain), 1, &rss) < 0) {
        if (csv_number_parse(text, ',', &number) < 0 || number < 0 || number > 1e18)
            return sacct_invalid(row, SACCT_MAX_RSS, err);
        rss = (int64_t)number;
    }
    largest = rss > 0 ? rss : MAX(rss, largest);
    text = sacct_whole(row, SACCT_MEAN_RSS);
    if (largest <= 0 && total <= 0) {
        largest = MAX(largest, usage_amount(sacct_whole(row, SACCT_USAGE_MEAN), "mem="));
        if (text && bytes_parse(text, 1, &rss) == 0)
            largest = MAX(largest, rss);
    }
    use->largest_task_bytes = largest;
    if (step->tasks == 1 || total >= largest) {
        step->mem_used_bytes = step->tasks == 1 && largest > 0 ? largest : MAX(largest, total);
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
    else if (text && csv_whole_parse(text, &scaled) == 0)
        joules = (double)scaled;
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

/* UNKNOWN also in the hour that daylight saving repeats. */
static int64_t step_time(const struct reading *reading, const struct sacct_row *row,
                         enum sacct_field field)
{
    struct moments time;
    struct error ignored;

    return sacct_row_time(reading, row, field, &time, &ignored) == 0 && time.early == time.late
               ? time.early
               : UNKNOWN;
}

/* When and where a step ran. What cannot be read stays unknown. */
static void read_place(const struct reading *reading, const struct sacct_row *row,
                       struct sacct_use *use)
{
    struct error ignored;

    use->node_list = sacct_whole(row, SACCT_NODE_LIST);
    if (!step_is_numbered(&use->step))
        return;
    if (sacct_row_count(row, sacct_either(row, SACCT_NODES, SACCT_ALLOC_NODES), &use->nodes,
                        &ignored) < 0 ||
        use->nodes <= 0)
        use->nodes = usage_amount(sacct_whole(row, SACCT_ALLOC_TRES), "node=");
    if (use->step.elapsed_s > LONGEST_STEP_S)
        return;
    use->start_time = step_time(reading, row, SACCT_START);
    use->end_time = step_time(reading, row, SACCT_END);
    use->start_time =
        known_or(use->start_time, known_sum(use->end_time, known_product(use->step.elapsed_s, -1)));
    use->end_time = known_or(use->end_time, known_sum(use->start_time, use->step.elapsed_s));
    if (use->end_time < use->start_time)
        use->end_time = UNKNOWN;
}

int sacct_use_read(struct arena *arena, const struct reading *reading, const struct sacct_row *row,
                   struct sacct_use *use, struct error *err)
{
    const char *name = sacct_row_step(row);
    struct run_step *step = &use->step;
    int64_t signal;

    *use = (struct sacct_use){.start_time = UNKNOWN,
                              .end_time = UNKNOWN,
                              .nodes = UNKNOWN,
                              .energy_j = read_energy_j(row)};
    if (name) {
        step->step = sacct_is_cut(row, SACCT_ID) ? whole_step_name(name) : name;
        step->name = slurm_text(row->values[SACCT_NAME]);
        step->state = sacct_row_state(arena, row);
        sacct_row_exit(row, &step->exit_code, &signal);
        if (sacct_row_elapsed(row, &step->elapsed_s, err) < 0)
            return -1;
        read_place(reading, row, use);
    }
    if (sacct_row_count(row, SACCT_TASKS, &step->tasks, err) < 0 ||
        read_cpu_time(row, use, err) < 0 || read_memory(row, use, err) < 0)
        return -1;
    use->gpu_util_pct = usage_total(row, "gres/gpuutil=", step->tasks);
    use->gpu_mem_bytes = usage_total(row, "gres/gpumem=", step->tasks);
    return 0;
}

static void set_gpu_use(struct run *run, const struct sacct_use *own,
                        const struct step_totals *totals)
{
    int64_t util_pct = MAX(own->gpu_util_pct, totals->gpu_util_pct);
    int64_t mem_bytes = MAX(own->gpu_mem_bytes, totals->gpu_mem_bytes);
    /* Slurm cannot see into MIG slices, and writes zeros for them. */
    bool blind = run->mig_slices > 0 && util_pct <= 0 && mem_bytes <= 0;

    if (run->gpus == 0 || blind || (!known(util_pct) && !known(mem_bytes)))
        return;
    if (known(util_pct))
        run->gpu_peak_pct = fmin((double)util_pct / (double)known_or(run->gpus, 1), 100);
    run->gpu_mem_used_bytes = mem_bytes;
    run->gpu_source = "sacct";
    run->gpu_cover_pct = totals->gpu_cover_pct;
}

/* The job's own TotalCPU is the sum of its steps', some of which may have lost theirs. */
static double cpu_time_s(const struct sacct_job *job)
{
    double steps_s = 0, sampled_s = 0;

    VECTOR_EACH (use, job->steps) {
        steps_s += fmax(use->step.cpu_time_s, 0);
        sampled_s += fmax(use->sampled_cpu_s, 0);
    }
    return job->own.step.cpu_time_s > 0 ? fmax(job->own.step.cpu_time_s, sampled_s) : steps_s;
}

/* Slurm writes 0 where it measured nothing: under -X, and for steps too short to be sampled. */
static void set_use(struct arena *arena, struct sacct_job *job)
{
    struct step_totals totals = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false, NAN, NAN, NAN};
    const struct sacct_use *own = &job->own;
    struct run *run = &job->run;
    double cpu_s = cpu_time_s(job);

    if (job->steps.count)
        totals = sacct_steps_total(arena, job);
    if (own->step.mem_used_bytes > totals.mem_bytes) {
        totals.mem_bytes = own->step.mem_used_bytes;
        totals.mem_estimated = own->mem_estimated;
    }
    if (totals.mem_bytes > 0) {
        run->mem_used_bytes = totals.mem_bytes;
        run->fullest_node_bytes = totals.fullest_node_bytes;
        run->mem_estimated = totals.mem_estimated ? TRUTH_YES : TRUTH_NO;
        run->mem_source = "sacct";
        run->mem_cover_pct = totals.mem_cover_pct;
    }
    if (cpu_s > 0 || (own->step.cpu_time_s == 0 && run->mem_source)) {
        run->cpu_time_s = cpu_s;
        run->cpu_source = "sacct";
        run->cpu_cover_pct = totals.cpu_cover_pct;
    }
    run->energy_j = own->energy_j;
    for (size_t i = 0; isnan(own->energy_j) && i < job->steps.count; i++)
        run->energy_j = fmax(run->energy_j, job->steps.items[i].energy_j);
    set_gpu_use(run, own, &totals);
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
            set_use(arena, job);
    }
    jobstats_apply(arena, job->admin_comment, run);
}

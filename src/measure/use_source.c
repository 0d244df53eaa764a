#include "measure/use_source.h"

#include "base/file.h"
#include "base/text.h"
#include "measure/prometheus.h"

#include <math.h>
#include <sys/param.h>

/* Asking the scheduler troubles each job's nodes. */
enum { MOST_JOBS_ASKED_ABOUT = 100 };

static int64_t moment_of(double time)
{
    return isfinite(time) ? llround(time) : UNKNOWN;
}

static void add_gpu(struct arena *arena, const char *node, const struct gpu_series *series,
                    struct live_use *use)
{
    struct live_gpu *gpu = live_use_add_gpu(arena, use);

    gpu->node = node;
    gpu->gpu = series->gpu;
    gpu->read_time = moment_of(series->latest.time);
    gpu->now_pct = series->latest.util_pct;
    gpu->mean_pct = gpu_totals_util_pct(&series->totals);
    gpu->quiet_since = isnan(gpu->now_pct) ? UNKNOWN : moment_of(series->totals.idle_since);
    gpu->mem_bytes = series->mem_bytes;
    gpu->mem_now_bytes = series->latest.mem_used_bytes;
    gpu->mem_peak_bytes = series->totals.mem_used_bytes;
    gpu->power_w = series->latest.power_w;
}

static void add_host(const struct node_series *node, struct live_host *host)
{
    double measured_s = node->totals.measured_s;

    if (!host->nodes++)
        *host = (struct live_host){.nodes = 1, .read_time = INT64_MAX};
    host->read_time = MIN(host->read_time, moment_of(node->latest.time));
    host->busy_cores += measured_s > 0 ? node->totals.cpu_time_s / measured_s : NAN;
    host->busy_cores_now += node->latest.busy_cpus;
    host->mem_now_bytes = known_sum(host->mem_now_bytes, node->latest.mem_used_bytes);
    host->mem_peak_bytes = known_sum(host->mem_peak_bytes, node->totals.mem_used_bytes);
}

void use_set_from_samples(struct arena *arena, const struct job_samples *samples,
                          struct live_use *use)
{
    live_use_init(use);
    VECTOR_EACH (node, samples->nodes) {
        if (!isnan(node->latest.time))
            add_host(node, &use->host);
        VECTOR_EACH (gpu, node->gpus) {
            if (!isnan(gpu->latest.time))
                add_gpu(arena, node->node, gpu, use);
        }
    }
    use->host_source = use->host.nodes ? samples->source : NULL;
    use->gpu_source = use->gpus.count ? samples->source : NULL;
}

static const char *find_recorder(const struct use_places *places)
{
    return places->recordings ? "the recorder" : NULL;
}

static int read_recorded_use(struct use_places *places, const struct use_question *question,
                             struct live_use *uses, struct error *err)
{
    /* The other folder may still have some. */
    if (recordings_check(places->recordings, NULL, err) < 0)
        use_add_trouble(places, find_recorder(places), err);
    for (size_t i = 0; i < question->jobs.count; i++) {
        const struct job *job = question->jobs.items[i];
        const struct recording_key key = {job->id,         job->source_id,  job->user,
                                          places->cluster, job->start_time, UNKNOWN};
        struct job_samples samples;

        if (recordings_read(places->recordings, places->arena, &key, RECORDING_LATEST, &samples))
            use_set_from_samples(places->arena, &samples, &uses[i]);
    }
    return 0;
}

static int read_recorded_samples(struct use_places *places, const struct run *run,
                                 struct job_samples *samples, struct error *err)
{
    const struct recording_key key = {run->id,      run->source_id,  run->user,
                                      run->cluster, run->start_time, run->end_time};

    return recordings_read(places->recordings, places->arena, &key, RECORDING_SAMPLES, samples)
               ? 0
               : recordings_check(places->recordings, &key, err);
}

static int check_recorder(const struct use_places *places, const char **title, struct error *err)
{
    int64_t first_time;

    if (recordings_check(places->recordings, NULL, err) < 0)
        return -1;
    if (!recordings_ids(places->recordings, true, &first_time).count)
        *title = NULL;
    return 0;
}

static const char *find_ear(const struct use_places *places)
{
    return !places->is_offline && program_find(places->arena, "eacct") ? "EAR" : NULL;
}

static const char *find_meter(const struct use_places *places)
{
    const struct scheduler *scheduler = places->scheduler;

    return scheduler && scheduler->meter ? scheduler->meter->title : NULL;
}

static int read_metered_use(struct use_places *places, const struct use_question *question,
                            struct live_use *uses, struct error *err)
{
    const struct meter *meter = places->scheduler->meter;
    job_list jobs = question->jobs;

    for (size_t i = 0; i < jobs.count; i++) {
        if (jobs.items[i]->use)
            uses[i] = *jobs.items[i]->use;
    }
    jobs.count = MIN(jobs.count, MOST_JOBS_ASKED_ABOUT);
    return meter->read && places->runner ? meter->read(places->runner, &jobs, uses, err) : 0;
}

const struct use_source *const use_sources[] = {
    &(const struct use_source){RECORDER_SOURCE, find_recorder, read_recorded_use,
                               read_recorded_samples, check_recorder},
    &prometheus_source,
    /* It knows only steps that have ended, and far more of them than samples hold: see ear/. */
    &(const struct use_source){"ear", find_ear},
    &(const struct use_source){NULL, find_meter, read_metered_use},
    NULL,
};

int64_t use_gpus_covered(const struct live_use *use, int64_t now)
{
    int64_t covered = 0;

    VECTOR_EACH (gpu, use->gpus) {
        if (live_gpu_is_fresh(use, gpu, now) && !(isnan(gpu->now_pct) && isnan(gpu->mean_pct)))
            covered += gpu->count;
    }
    return covered;
}

static int64_t nodes_covered(const struct live_use *use, int64_t now)
{
    return use->host.read_time >= now - FRESH_FOR_S ? use->host.nodes : 0;
}

static bool lacks_cover(const struct job *job, const struct live_use *use, enum use_depth depth,
                        int64_t now)
{
    return use_gpus_covered(use, now) < job->gpus ||
           (depth == USE_SO_FAR && nodes_covered(use, now) < known_or(job->nodes, 1));
}

/* A lesser source counts where it sees more. */
static void take_better(struct live_use *use, const struct live_use *other, int64_t now)
{
    if (!use->host_source || nodes_covered(other, now) > nodes_covered(use, now)) {
        use->host_source = other->host_source;
        use->host = other->host;
    }
    if (!use->gpu_source || use_gpus_covered(other, now) > use_gpus_covered(use, now)) {
        use->gpu_source = other->gpu_source;
        use->gpus = other->gpus;
        use->gpu_interval_s = other->gpu_interval_s;
    }
}

void use_add_trouble(struct use_places *places, const char *source, const struct error *err)
{
    const char *trouble =
        arena_printf(places->arena, "No readings from %s: %s.", source, err->text);
    const text_list *troubles = &places->troubles;

    /* Each task of an array may meet the same. */
    if (!troubles->count || !text_equal(troubles->items[troubles->count - 1], trouble))
        *VECTOR_PUSH(places->arena, places->troubles) = trouble;
}

static struct live_use *no_uses(struct arena *arena, size_t count)
{
    struct live_use *uses = ARENA_ARRAY(arena, struct live_use, count);

    for (size_t i = 0; i < count; i++)
        live_use_init(&uses[i]);
    return uses;
}

static void ask_about_the_rest(const struct use_source *source, struct use_places *places,
                               const struct use_question *question, struct live_use *uses)
{
    struct use_question rest = {{0}, question->depth, question->quiet_span_s};
    const char *found = source->read_live ? source->find(places) : NULL;
    VECTOR(struct live_use *) open = {0};
    struct live_use *answers;
    struct error err = {0};

    for (size_t i = 0; found && i < question->jobs.count; i++) {
        if (lacks_cover(question->jobs.items[i], &uses[i], question->depth, places->now)) {
            *VECTOR_PUSH(places->arena, rest.jobs) = question->jobs.items[i];
            *VECTOR_PUSH(places->arena, open) = &uses[i];
        }
    }
    if (!open.count)
        return;
    answers = no_uses(places->arena, open.count);
    if (source->read_live(places, &rest, answers, &err) < 0) {
        use_add_trouble(places, found, &err);
        return;
    }
    for (size_t i = 0; i < open.count; i++)
        take_better(open.items[i], &answers[i], places->now);
}

struct live_use *use_read_live(struct use_places *places, const struct use_question *question)
{
    struct live_use *uses = no_uses(places->arena, question->jobs.count);

    for (const struct use_source *const *source = use_sources; *source; source++)
        ask_about_the_rest(*source, places, question, uses);
    return uses;
}

bool use_read_samples(struct use_places *places, const struct run *run, struct job_samples *samples)
{
    for (const struct use_source *const *source = use_sources; *source; source++) {
        const char *found = (*source)->read_samples ? (*source)->find(places) : NULL;
        struct error err = {0};

        *samples = job_samples_none((*source)->name);
        if (found && (*source)->read_samples(places, run, samples, &err) < 0)
            use_add_trouble(places, found, &err);
        else if (samples->nodes.count)
            return true;
    }
    return false;
}

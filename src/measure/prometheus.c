#include "measure/prometheus.h"

#include "base/text.h"
#include "measure/prometheus_series.h"
#include "model/hostlist.h"

#include <math.h>
#include <sys/param.h>

/* Steps over the span for which a GPU must be quiet, over whole runs, and in a timeline. */
enum { QUIET_STEPS = 10, RUN_STEPS = 300, TIMELINE_STEPS = 1000 };
/* Sites scrape every 15 to 60 seconds, and a step should hold a scrape. */
#define SHORTEST_STEP_S MINUTE_S
#define PRESENT_S (2 * MINUTE_S)

#define GPU_DETAIL (FIGURE_BIT(GPU_MEMORY) | FIGURE_BIT(GPU_SIZE) | FIGURE_BIT(GPU_POWER))
#define HOST_FIGURES (FIGURE_BIT(BUSY_CPUS) | FIGURE_BIT(CPU_TIME) | FIGURE_BIT(MEMORY))

static const char *find(const struct use_places *places)
{
    return !places->is_offline && prometheus_is_configured(places->config) ? "Prometheus" : NULL;
}

static struct series_request over_span(unsigned figures, int64_t until, int64_t span_s,
                                       int64_t most_steps)
{
    int64_t step_s = MAX(howmany(span_s, most_steps), SHORTEST_STEP_S);

    return (struct series_request){figures, until, step_s, MAX(howmany(span_s, step_s), 1)};
}

static int64_t longest_run_s(const series_owners *owners, int64_t now)
{
    int64_t longest_s = 0;

    VECTOR_EACH (owner, *owners)
        longest_s = MAX(longest_s, now - owner->start_time);
    return longest_s;
}

/* NULL if SAMPLES do not have that GPU. */
static const struct gpu_series *series_of(const struct job_samples *samples,
                                          const struct live_gpu *gpu)
{
    VECTOR_EACH (node, samples->nodes) {
        VECTOR_EACH (series, node->gpus) {
            if (text_equal(node->node, gpu->node) && text_equal(series->gpu, gpu->gpu))
                return series;
        }
    }
    return NULL;
}

/* Takes the GPUs' quiet times back as far as PEAKS show. Gives the earliest, or INT64_MAX. */
static int64_t extend_quiet(struct live_use *use, const struct job_samples *peaks)
{
    int64_t earliest = INT64_MAX;

    VECTOR_EACH (gpu, use->gpus) {
        const struct gpu_series *series = series_of(peaks, gpu);

        if (series && !isnan(gpu->now_pct) && !isnan(series->totals.idle_since))
            gpu->quiet_since =
                MIN(llround(series->totals.idle_since), known_or(gpu->quiet_since, INT64_MAX));
        earliest = MIN(earliest, known_or(gpu->quiet_since, INT64_MAX));
    }
    return earliest;
}

/* The latest samples tell the present, and nothing of the time before. */
static void set_present(struct arena *arena, const struct job_samples *latest, struct live_use *use)
{
    use_set_from_samples(arena, latest, use);
    use->host.mem_peak_bytes = UNKNOWN;
    VECTOR_EACH (gpu, use->gpus) {
        gpu->mean_pct = NAN;
        gpu->quiet_since = gpu->mem_peak_bytes = UNKNOWN;
    }
}

static void set_past(struct arena *arena, const struct job_samples *whole, struct live_use *use)
{
    struct live_use past;

    use_set_from_samples(arena, whole, &past);
    if (past.host.nodes == use->host.nodes)
        use->host.mem_peak_bytes = past.host.mem_peak_bytes;
    VECTOR_EACH (gpu, use->gpus) {
        const struct gpu_series *series = series_of(whole, gpu);

        if (series) {
            gpu->mean_pct = gpu_totals_util_pct(&series->totals);
            gpu->mem_peak_bytes = series->totals.mem_used_bytes;
        }
    }
}

struct quiet_jobs {
    series_owners owners;
    VECTOR(struct live_use *) uses;
};

/* Looking back over whole runs is heavy, so it is done only for the jobs that need it. */
static int look_back(const struct prometheus *server, const struct quiet_jobs *quiet, int64_t now,
                     struct error *err)
{
    struct series_request peaks =
        over_span(FIGURE_BIT(GPU_PEAK), now, longest_run_s(&quiet->owners, now), RUN_STEPS);

    if (prometheus_read_series(server, &quiet->owners, &peaks, 1, err) < 0)
        return -1;
    for (size_t i = 0; i < quiet->uses.count; i++)
        extend_quiet(quiet->uses.items[i], &peaks.samples[i]);
    return 0;
}

static int read_live(struct use_places *places, const struct use_question *question,
                     struct live_use *uses, struct error *err)
{
    enum { LATEST, RECENT, WHOLE, REQUESTS };
    struct arena *arena = places->arena;
    bool so_far = question->depth == USE_SO_FAR;
    struct series_request requests[REQUESTS];
    struct quiet_jobs quiet = {0};
    series_owners owners = {0};
    struct prometheus server;
    int64_t now = places->now, recent_start;

    VECTOR_EACH (job, question->jobs)
        *VECTOR_PUSH(arena, owners) = (struct series_owner){
            (*job)->id, (*job)->source_id, (*job)->node_names, known_or((*job)->start_time, now)};
    requests[LATEST] = (struct series_request){FIGURE_BIT(GPU_MEAN) | FIGURE_BIT(GPU_READ_TIME) |
                                                   (so_far ? GPU_DETAIL | HOST_FIGURES : 0),
                                               now, PRESENT_S, 1};
    requests[RECENT] =
        over_span(FIGURE_BIT(GPU_PEAK), now, question->quiet_span_s + PRESENT_S, QUIET_STEPS);
    requests[WHOLE] =
        over_span(so_far ? FIGURE_BIT(GPU_MEAN) | FIGURE_BIT(GPU_MEMORY) | FIGURE_BIT(MEMORY) : 0,
                  now, longest_run_s(&owners, now), RUN_STEPS);
    recent_start = now - requests[RECENT].steps * requests[RECENT].step_s;
    if (prometheus_open(arena, places->config, places->cluster, &server, err) < 0 ||
        prometheus_read_series(&server, &owners, requests, REQUESTS, err) < 0)
        return -1;
    for (size_t i = 0; i < owners.count; i++) {
        set_present(arena, &requests[LATEST].samples[i], &uses[i]);
        set_past(arena, &requests[WHOLE].samples[i], &uses[i]);
        if (extend_quiet(&uses[i], &requests[RECENT].samples[i]) <= recent_start) {
            *VECTOR_PUSH(arena, quiet.owners) = owners.items[i];
            *VECTOR_PUSH(arena, quiet.uses) = &uses[i];
        }
    }
    return question->depth != USE_NOW && quiet.uses.count ? look_back(&server, &quiet, now, err)
                                                          : 0;
}

static int read_samples(struct use_places *places, const struct run *run,
                        struct job_samples *samples, struct error *err)
{
    struct series_owner owner = {run->id, run->source_id, {0}, run->start_time};
    int64_t until = known_or(run->end_time, places->now);
    struct series_request request;
    struct prometheus server;

    if (!known(run->start_time) || until <= run->start_time)
        return 0;
    request =
        over_span(FIGURE_BIT(GPU_MEAN) | FIGURE_BIT(GPU_TEMPERATURE) | GPU_DETAIL | HOST_FIGURES,
                  until, until - run->start_time, TIMELINE_STEPS);
    if ((run->node_list && hostlist_expand(places->arena, run->node_list, &owner.nodes, err) < 0) ||
        prometheus_open(places->arena, places->config,
                        run->cluster ? run->cluster : places->cluster, &server, err) < 0 ||
        prometheus_read_series(&server, &(series_owners){&owner, 1}, &request, 1, err) < 0)
        return -1;
    *samples = *request.samples;
    return 0;
}

static int check(const struct use_places *places, const char **title, struct error *err)
{
    struct prometheus server;
    const char *exporters;

    if (prometheus_open(places->arena, places->config, places->cluster, &server, err) < 0 ||
        prometheus_find_exporters(&server, places->now, &exporters, err) < 0)
        return -1;
    *title = arena_printf(places->arena, "%s, with %s", *title, exporters);
    return 0;
}

const struct use_source prometheus_source = {PROMETHEUS_SOURCE, find, read_live, read_samples,
                                             check};

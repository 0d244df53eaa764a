#include "measure/prometheus_series.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/map.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>
#include <sys/param.h>

/* For more jobs than this, all jobs' series are fetched, and the others passed over. */
enum { MOST_JOBS_NAMED = 200 };
/* A rate needs two scrapes. */
#define SHORTEST_RATE_S (2 * MINUTE_S)

enum exporter { JOBSTATS_GPU, JOBSTATS_CGROUP, DCGM };

struct metric_sum {
    enum exporter exporter;
    const char *names; /* a comma list of metrics that add up */
    const char *scale; /* to our unit, as PromQL; may be NULL */
};

static const struct metric_sum utilisation[] = {
    {JOBSTATS_GPU, "nvidia_gpu_duty_cycle"},
    {JOBSTATS_GPU, "nvidia_gpu_graphics_util_percent", "100"}, /* 0 to 1, despite its name */
    {DCGM, "DCGM_FI_DEV_GPU_UTIL"},
    {DCGM, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "100"}, /* all that a MIG slice has */
    {0},
};
static const struct metric_sum cpu_time[] = {{JOBSTATS_CGROUP, "cgroup_cpu_total_seconds"}, {0}};

#define SUMS(...) ((const struct metric_sum[]){__VA_ARGS__, {0}})

/* For each series, the first sum that it has counts. */
static const struct {
    const char *function;
    double most; /* more than this is an exporter's mark for "no reading" */
    const struct metric_sum *sums;
} figures[FIGURE_COUNT] = {
    [FIGURE_GPU_MEAN] = {"avg_over_time", 100.5, utilisation},
    [FIGURE_GPU_PEAK] = {"max_over_time", 100.5, utilisation},
    [FIGURE_GPU_MEMORY] = {"max_over_time", 1e14,
                           SUMS({JOBSTATS_GPU, "nvidia_gpu_memory_used_bytes"},
                                {DCGM, "DCGM_FI_DEV_FB_USED", "2^20"})},
    [FIGURE_GPU_SIZE] =
        {"avg_over_time", 1e14,
         SUMS({JOBSTATS_GPU, "nvidia_gpu_memory_total_bytes"},
              {DCGM, "DCGM_FI_DEV_FB_USED,DCGM_FI_DEV_FB_FREE,DCGM_FI_DEV_FB_RESERVED", "2^20"},
              {DCGM, "DCGM_FI_DEV_FB_USED,DCGM_FI_DEV_FB_FREE", "2^20"})},
    [FIGURE_GPU_POWER] = {"avg_over_time", 1e5,
                          SUMS({JOBSTATS_GPU, "nvidia_gpu_power_usage_milliwatts", "0.001"},
                               {DCGM, "DCGM_FI_DEV_POWER_USAGE"})},
    [FIGURE_GPU_TEMPERATURE] = {"max_over_time", 1e3,
                                SUMS({JOBSTATS_GPU, "nvidia_gpu_temperature_celsius"},
                                     {DCGM, "DCGM_FI_DEV_GPU_TEMP"})},
    [FIGURE_GPU_READ_TIME] = {"timestamp", 1e11, utilisation},
    [FIGURE_BUSY_CPUS] = {"rate", 1e6, cpu_time},
    [FIGURE_CPU_TIME] = {"max_over_time", 1e12, cpu_time},
    [FIGURE_MEMORY] = {"max_over_time", 1e16,
                       SUMS({JOBSTATS_CGROUP, "cgroup_memory_rss_bytes,cgroup_memory_shmem_bytes"},
                            {JOBSTATS_CGROUP, "cgroup_memory_rss_bytes"})},
};

/* What all of a request's queries select, as PromQL. */
struct selection {
    const char *cluster; /* a matcher with a comma before it, or "" */
    const char *jobs;    /* a regular expression */
    int64_t lowest_job, highest_job;
};

static struct selection select_owners(const struct prometheus *server, const series_owners *owners)
{
    struct selection selection = {"", "\".+\"", INT64_MAX, 0};
    struct arena *arena = server->arena;
    text_list ids = {0}, clusters = {(const char *[]){server->cluster, ""}, 2};
    int64_t number;

    VECTOR_EACH (owner, *owners) {
        *VECTOR_PUSH(arena, ids) = owner->id;
        if (owner->source_id && !text_equal(owner->source_id, owner->id))
            *VECTOR_PUSH(arena, ids) = owner->source_id;
        if (integer_parse(owner->source_id ? owner->source_id : owner->id, &number) == 0) {
            selection.lowest_job = MIN(selection.lowest_job, number);
            selection.highest_job = MAX(selection.highest_job, number);
        }
    }
    if (owners->count <= MOST_JOBS_NAMED)
        selection.jobs = prometheus_any_of(arena, &ids);
    if (server->cluster) /* a series without the label passes too */
        selection.cluster =
            arena_printf(arena, ",cluster=~%s", prometheus_any_of(arena, &clusters));
    return selection;
}

static const char *sum_text(struct arena *arena, enum figure figure, const struct metric_sum *sum,
                            const char *matchers, const char *range)
{
    text_list terms = text_split(arena, sum->names, ',');
    bool is_time = figure == FIGURE_GPU_READ_TIME;

    VECTOR_EACH (term, terms)
        *term = arena_printf(arena, "%s(%s{%s}%s)", figures[figure].function, *term, matchers,
                             is_time ? "" : range);
    return arena_printf(arena, "(%s) * %s", text_join(arena, &terms, " + "),
                        sum->scale && !is_time ? sum->scale : "1");
}

/* Before 0.2.2, Jobstats' exporter has the job as the value of a gauge. This makes a label of it,
 * in the steps for which one job held the GPU throughout. */
static const char *gauge_join(struct arena *arena, const struct selection *selection,
                              const char *matchers, const char *range)
{
    const char *gauge = arena_printf(arena, "nvidia_gpu_jobId{%s}%s", matchers, range);

    return arena_printf(arena,
                        "* ignoring (jobid) group_left (jobid) count_values without () (\"jobid\", "
                        "min_over_time(%s) == max_over_time(%s) >= %" PRId64 " <= %" PRId64 ")",
                        gauge, gauge, selection->lowest_job, selection->highest_job);
}

static const char *expression_of(struct arena *arena, const struct selection *selection,
                                 enum figure figure, int64_t step_s)
{
    /* Without the empty step and task, a job's steps would be counted again. */
    static const char *const job_labels[] = {[JOBSTATS_GPU] = "jobid",
                                             [JOBSTATS_CGROUP] = "step=\"\",task=\"\",jobid",
                                             [DCGM] = "hpc_job"};
    const char *range =
        arena_printf(arena, "[%" PRId64 "s]",
                     figure == FIGURE_BUSY_CPUS ? MAX(step_s, SHORTEST_RATE_S) : step_s);
    const char *unlabelled = arena_printf(arena, "jobid=\"\"%s", selection->cluster);
    text_list choices = {0};

    for (const struct metric_sum *sum = figures[figure].sums; sum->names; sum++) {
        const char *matchers = arena_printf(arena, "%s=~%s%s", job_labels[sum->exporter],
                                            selection->jobs, selection->cluster);

        *VECTOR_PUSH(arena, choices) = sum_text(arena, figure, sum, matchers, range);
        if (sum->exporter == JOBSTATS_GPU)
            *VECTOR_PUSH(arena, choices) =
                arena_printf(arena, "%s %s", sum_text(arena, figure, sum, unlabelled, range),
                             gauge_join(arena, selection, unlabelled, range));
    }
    return text_join(arena, &choices, " or ");
}

static const char *first_label(const json_t *labels, const char *const *names)
{
    while (*names && !json_text_at(labels, *names))
        names++;
    return *names ? json_text_at(labels, *names) : NULL;
}

#define LABEL(labels, ...) first_label(labels, (const char *const[]){__VA_ARGS__, NULL})

/* The owner's name for the series' node. NULL if the series is of another node, and so perhaps of
 * another cluster's job of that number. */
static const char *node_of(struct arena *arena, const struct series_owner *owner,
                           const char *cluster, const json_t *labels)
{
    const char *host = LABEL(labels, "Hostname", "hostname", "instance");
    struct in_addr address;
    size_t length;

    if (!host)
        return NULL;
    host = arena_strndup(arena, host, *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":"));
    length = strcspn(host, ".");
    if (*host != '[' && inet_pton(AF_INET, host, &address) != 1) {
        VECTOR_EACH (node, owner->nodes) {
            if (strcspn(*node, ".") == length && strncasecmp(*node, host, length) == 0)
                return *node;
        }
        if (owner->nodes.count && !(cluster && text_equal(LABEL(labels, "cluster"), cluster)))
            return NULL;
    }
    return owner->nodes.count == 1 ? owner->nodes.items[0] : host;
}

static const char *gpu_of(struct arena *arena, const json_t *labels)
{
    const char *gpu = LABEL(labels, "minor_number", "gpu", "uuid", "UUID");
    const char *slice = LABEL(labels, "GPU_I_ID");

    return gpu && slice ? arena_printf(arena, "%s.%s", gpu, slice) : gpu;
}

/* A node or a GPU of one owner, while its figures are gathered. */
struct track {
    size_t owner;
    const char *node, *gpu, *model;
    bool is_dcgm;
    double (*steps)[FIGURE_COUNT];
};

struct gathering {
    struct arena *arena;
    const series_owners *owners;
    const char *cluster;
    struct map owners_by_id;
    const struct series_request *request;
    struct map tracks_by_key;
    VECTOR(struct track *) tracks;
    bool *has_jobstats; /* by owner: where both exporters see its GPUs, only this one counts */
};

static struct track *track_of(struct gathering *all, enum figure figure, const json_t *labels)
{
    struct arena *arena = all->arena;
    const struct series_owner *owner =
        map_get(&all->owners_by_id, LABEL(labels, "jobid", "hpc_job"));
    bool of_gpu = figure < FIGURE_BUSY_CPUS;
    struct track track, **place;

    if (!owner)
        return NULL;
    track = (struct track){(size_t)(owner - all->owners->items),
                           node_of(arena, owner, all->cluster, labels),
                           of_gpu ? gpu_of(arena, labels) : NULL,
                           LABEL(labels, "modelName", "name"), !LABEL(labels, "jobid")};
    if (!track.node || (of_gpu && !track.gpu))
        return NULL;
    all->has_jobstats[track.owner] |= of_gpu && !track.is_dcgm;
    place =
        (struct track **)map_place(arena, &all->tracks_by_key,
                                   arena_printf(arena, "%zu %d %s %s", track.owner, track.is_dcgm,
                                                track.node, of_gpu ? track.gpu : ""));
    if (*place)
        return *place;
    track.steps = arena_alloc(arena, sizeof(*track.steps) * (size_t)all->request->steps);
    for (int64_t step = 0; step < all->request->steps; step++) {
        for (int i = 0; i < FIGURE_COUNT; i++)
            track.steps[step][i] = NAN;
    }
    *place = *VECTOR_PUSH(arena, all->tracks) = ARENA_NEW(arena, struct track);
    **place = track;
    return *place;
}

static void gather(struct gathering *all, enum figure figure,
                   const struct prometheus_series *series)
{
    const struct series_request *request = all->request;
    struct track *track = track_of(all, figure, series->labels);

    if (!track)
        return;
    VECTOR_EACH (point, series->points) {
        int64_t step = request->steps - 1 - (request->until - point->time) / request->step_s;

        /* What came before its start is of an earlier run of the job. */
        if (step >= 0 && step < request->steps && point->value >= 0 &&
            point->value <= figures[figure].most &&
            point->time > all->owners->items[track->owner].start_time)
            track->steps[step][figure] = fmax(track->steps[step][figure], point->value);
    }
}

static int64_t bytes_of(double value)
{
    return isnan(value) ? UNKNOWN : llround(value);
}

static void add_gpu_step(struct arena *arena, struct gpu_series *gpu, struct gpu_sample sample,
                         const double *values)
{
    sample.util_pct = fmax(values[FIGURE_GPU_MEAN], values[FIGURE_GPU_PEAK]);
    sample.mem_used_bytes = bytes_of(values[FIGURE_GPU_MEMORY]);
    sample.power_w = values[FIGURE_GPU_POWER];
    sample.temperature_c = values[FIGURE_GPU_TEMPERATURE];
    gpu_series_add(arena, gpu, sample);
    gpu->mem_bytes = known_or(bytes_of(values[FIGURE_GPU_SIZE]), gpu->mem_bytes);
    if (!isnan(values[FIGURE_GPU_READ_TIME]))
        gpu->latest.time = values[FIGURE_GPU_READ_TIME];
}

/* The counter is exact, where the rates miss the job's first moments. */
static void add_node_step(struct arena *arena, struct node_series *node, struct node_sample sample,
                          const double *values, double elapsed_s)
{
    sample.busy_cpus = values[FIGURE_BUSY_CPUS];
    sample.mem_used_bytes = bytes_of(values[FIGURE_MEMORY]);
    node_series_add(arena, node, sample);
    if (!isnan(values[FIGURE_CPU_TIME])) {
        node->totals.cpu_time_s = values[FIGURE_CPU_TIME];
        node->totals.measured_s = elapsed_s;
    }
}

static bool has_value(const double *values)
{
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (!isnan(values[i]))
            return true;
    }
    return false;
}

static void add_track(const struct gathering *all, const struct track *track)
{
    const struct series_request *request = all->request;
    struct arena *arena = all->arena;

    for (int64_t step = 0; step < request->steps; step++) {
        int64_t time = request->until - (request->steps - 1 - step) * request->step_s;
        double elapsed_s = (double)(time - all->owners->items[track->owner].start_time);
        double span_s = fmin((double)request->step_s, elapsed_s);
        struct node_series *node;
        struct gpu_series *gpu;

        if (!has_value(track->steps[step]))
            continue;
        node = job_samples_node(arena, &request->samples[track->owner], track->node);
        if (!track->gpu) {
            add_node_step(arena, node, node_sample_at((double)time, span_s), track->steps[step],
                          elapsed_s);
            continue;
        }
        gpu = node_series_gpu(arena, node, track->gpu);
        gpu->model = track->model;
        add_gpu_step(arena, gpu, gpu_sample_at((double)time, span_s), track->steps[step]);
    }
}

static int compare_tracks(const void *left, const void *right)
{
    const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;
    int order = text_compare(a->node, b->node);

    return order ? order : text_compare(a->gpu, b->gpu);
}

/* Gives the first query after those of the request. */
static const struct prometheus_query *fill_samples(struct gathering all,
                                                   struct series_request *request,
                                                   const struct prometheus_query *query)
{
    all.request = request;
    all.has_jobstats = ARENA_ARRAY(all.arena, bool, all.owners->count);
    request->samples = ARENA_ARRAY(all.arena, struct job_samples, all.owners->count);
    for (size_t i = 0; i < all.owners->count; i++)
        request->samples[i] = job_samples_none(PROMETHEUS_SOURCE);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!(request->figures & (1U << figure)))
            continue;
        VECTOR_EACH (series, query->series)
            gather(&all, figure, series);
        query++;
    }
    VECTOR_SORT(all.tracks, compare_tracks);
    VECTOR_EACH (track, all.tracks) {
        if (!(*track)->is_dcgm || !all.has_jobstats[(*track)->owner])
            add_track(&all, *track);
    }
    for (size_t i = 0; i < all.owners->count; i++)
        job_samples_finish(&request->samples[i]);
    return query;
}

int prometheus_read_series(const struct prometheus *server, const series_owners *owners,
                           struct series_request *requests, size_t count, struct error *err)
{
    struct arena *arena = server->arena;
    struct selection selection = select_owners(server, owners);
    struct prometheus_query *queries =
        ARENA_ARRAY(arena, struct prometheus_query, count * FIGURE_COUNT);
    const struct prometheus_query *next = queries;
    struct gathering all = {arena, owners, server->cluster};
    size_t asked = 0;

    for (const struct series_request *request = requests; request < requests + count; request++) {
        for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
            if (request->figures & (1U << figure))
                queries[asked++] = (struct prometheus_query){
                    expression_of(arena, &selection, figure, request->step_s), request->until,
                    request->step_s, request->steps};
        }
    }
    if (prometheus_ask(server, queries, asked, err) < 0)
        return -1;
    VECTOR_EACH (owner, *owners) {
        *map_place(arena, &all.owners_by_id, owner->id) = owner;
        if (owner->source_id)
            *map_place(arena, &all.owners_by_id, owner->source_id) = owner;
    }
    for (size_t i = 0; i < count; i++)
        next = fill_samples(all, &requests[i], next);
    return 0;
}

int prometheus_find_exporters(const struct prometheus *server, int64_t now, const char **names,
                              struct error *err)
{
    static const char *const exporters[][2] = {
        [JOBSTATS_GPU] = {"Jobstats' GPU exporter", "nvidia_gpu_memory_total_bytes"},
        [JOBSTATS_CGROUP] = {"Jobstats' cgroup exporter", "cgroup_cpu_total_seconds"},
        [DCGM] = {"dcgm-exporter", "DCGM_FI_DEV_FB_USED"},
    };
    struct selection selection = select_owners(server, &(series_owners){0});
    struct prometheus_query queries[ARRAY_LEN(exporters)];
    struct arena *arena = server->arena;
    text_list found = {0};

    for (size_t i = 0; i < ARRAY_LEN(exporters); i++)
        queries[i] = (struct prometheus_query){
            arena_printf(arena, "count({__name__=\"%s\"%s})", exporters[i][1], selection.cluster),
            now, 1, 1};
    if (prometheus_ask(server, queries, ARRAY_LEN(queries), err) < 0)
        return -1;
    for (size_t i = 0; i < ARRAY_LEN(exporters); i++) {
        if (queries[i].series.count)
            *VECTOR_PUSH(arena, found) = exporters[i][0];
    }
    *names = text_join(arena, &found, " and ");
    if (found.count)
        return 0;
    return error_set(
        err, "it has no recent series of Jobstats' exporters or dcgm-exporter%s",
        server->cluster
            ? arena_printf(arena, " for the cluster '%s' (prometheus.cluster)", server->cluster)
            : "");
}

/* The demo's running jobs, as the nodes' recorders would have written of them, thinned. */
#include "base/file.h"
#include "demo/cluster.h"
#include "demo/demo.h"
#include "recorder/format.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum { MOST_SAMPLES = 90, INTERVAL_S = 10, LAST_SAMPLE_S = -4, ONE_HANGS_IN = 29 };
#define LOADING_S (3 * MINUTE_S)
#define NOTEBOOK_USED_S (25 * MINUTE_S)

/* From -1 to 1, and the same on every run. */
static double jitter(const struct demo_job *job, int64_t time_s, int stream)
{
    return sin((double)(time_s + job->id % 1000) * 12.9898 + stream * 78.233);
}

/* The share of its usual pace at which it works at TIME_S. */
static double pace(const struct demo_job *job, int64_t time_s)
{
    int64_t ran_s = time_s - job->start_s;

    if (job->person->habit == LEAVES_NOTEBOOKS)
        return ran_s < NOTEBOOK_USED_S ? 20 : 0;
    if (job->id % ONE_HANGS_IN == 0 && time_s > job->start_s / 3)
        return 0;
    return ran_s < LOADING_S ? 0.1 : 1;
}

static void add_gpu_sample(struct arena *arena, const struct demo_job *job, struct gpu_series *gpu,
                           int place, struct gpu_sample sample, int64_t time_s)
{
    bool is_used = place < job->busy_gpus;
    double busy =
        is_used *
        fmin(job->gpu_use * pace(job, time_s) * (1 + 0.05 * jitter(job, time_s, place)), 1);

    sample.util_pct = round(100 * busy);
    sample.mem_used_bytes = is_used ? llround(job->gpu_mem_use * (double)gpu->mem_bytes) : 0;
    sample.power_w = demo_racks[job->hardware].gpu_watts * (0.15 + 0.85 * busy);
    sample.temperature_c = 32 + 42 * busy;
    gpu_series_add(arena, gpu, sample);
}

static void add_samples(struct arena *arena, const struct demo_cluster *cluster,
                        const struct demo_job *job, int node, struct node_series *series)
{
    int64_t ran_s = LAST_SAMPLE_S - job->start_s, from_s = job->start_s;
    int64_t count = MIN(ran_s / INTERVAL_S, MOST_SAMPLES);
    bool is_used = node < job->busy_nodes;

    for (int64_t i = 1; i <= count; i++) {
        int64_t time_s = job->start_s + ran_s * i / count;
        struct node_sample sample =
            node_sample_at((double)(cluster->now + time_s), (double)(time_s - from_s));

        sample.busy_cpus =
            is_used * job->cpus *
            fmin(job->cpu_use * pace(job, time_s) * (1 + 0.03 * jitter(job, time_s, -1)), 1);
        sample.mem_used_bytes =
            is_used ? llround(job->mem_use * (double)series->mem_bytes) : 4 * MIB;
        node_series_add(arena, series, sample);
        for (int gpu = 0; gpu < job->gpus; gpu++)
            add_gpu_sample(arena, job, &series->gpus.items[gpu], node * job->gpus + gpu,
                           gpu_sample_at(sample.time, sample.span_s), time_s);
        from_s = time_s;
    }
}

static int write_recording(struct arena *arena, const struct demo_cluster *cluster,
                           const struct demo_job *job, int node, const char *folder,
                           struct error *err)
{
    struct recording recording = recording_none();
    struct node_series *series = &recording.series;
    struct buffer text = {0};
    const char *path;
    FILE *file;

    recording.scheduler = DEMO_SCHEDULER;
    recording.cluster = DEMO_CLUSTER;
    recording.id = demo_job_id(arena, job);
    recording.source_id = arena_printf(arena, "%" PRId64, job->id);
    recording.user = job->person->name;
    recording.name = job->name;
    recording.scope = SCOPE_SITE;
    recording.start_time = (double)(cluster->now + job->start_s);
    series->node = demo_node_name(arena, job->hardware, job->placed_on[node]);
    series->cpus = job->cpus;
    series->mem_bytes = job->mem_gib * GIB;
    for (int gpu = 0; gpu < job->gpus; gpu++)
        node_series_gpu(arena, series, arena_printf(arena, "%d", gpu))->mem_bytes =
            demo_racks[job->hardware].gpu_gib * GIB;
    add_samples(arena, cluster, job, node, series);
    recording_print(&recording, &text);

    /* Not by file_write(): syncing hundreds of files would hold up the first command. */
    path = arena_printf(arena, "%s/%s", folder, recording_file_name(arena, &recording, 0));
    if (!(file = fopen(path, "we"))) {
        buffer_free(&text);
        return error_system(err, "cannot write '%s'", path);
    }
    fputs(buffer_finish(&text, arena), file);
    return fclose(file) == 0 ? 0 : error_system(err, "cannot write '%s'", path);
}

int demo_write_recordings(const struct demo_cluster *cluster, const char *folder, struct error *err)
{
    struct arena *scratch = arena_create();
    int rc = folder_make(cluster->arena, folder, 0700, err);

    VECTOR_EACH (job, cluster->jobs) {
        for (int node = 0; rc == 0 && demo_job_runs(job) && node < job->nodes; node++) {
            rc = write_recording(scratch, cluster, job, node, folder, err);
            arena_reset(scratch);
        }
    }
    arena_destroy(scratch);
    return rc;
}

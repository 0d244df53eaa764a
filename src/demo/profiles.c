#include "demo/profiles.h"

#include "demo/cluster.h"

#include <inttypes.h>
#include <math.h>

enum { GPUS = DEMO_PROFILED_GPUS, INTERVAL_S = 10 };
enum { CPU_KHZ, CPI, MEM_GBS, IO_MBS, GFLOPS, NODE_POWER, FIRST_GPU };
enum { GPU_POWER, GPU_UTIL, GPU_GFLOPS, GPU_FIELDS, FIELDS = FIRST_GPU + GPUS * GPU_FIELDS };

/* From -1 to 1, and the same on every run. */
static double jitter(int sample, int stream)
{
    return sin(sample * 12.9898 + stream * 78.233) * cos(sample * 0.37 + stream);
}

/* A solver that waits for memory, and stops every quarter of an hour to write a checkpoint. */
static void sample_stencil(int sample, double *fields)
{
    bool writes = sample % 90 >= 85;
    double pace = writes ? 0.12 : fmin(0.45 + sample / 20.0, 1) * (1 + 0.025 * jitter(sample, 0));

    fields[CPU_KHZ] = round(2600000 - 90000 * pace);
    fields[CPI] = (writes ? 2.4 : 1.15) + 0.04 * jitter(sample, 1);
    fields[MEM_GBS] = 305 * pace;
    fields[IO_MBS] = writes ? 840 : 0.2;
    fields[GFLOPS] = 190 * pace * (1 + 0.015 * jitter(sample, 2));
    fields[NODE_POWER] = 330 + 290 * pace;
}

/* Training that loads its data first, validates every ten minutes, and forgets its fourth GPU. */
static void sample_training(int sample, double *fields)
{
    bool loads = sample < 18;
    double pace = loads ? 0 : sample % 60 >= 54 ? 0.4 : 0.93;

    fields[CPU_KHZ] = 3100000;
    fields[CPI] = (loads ? 0.9 : 0.62) + 0.03 * jitter(sample, 3);
    fields[MEM_GBS] = (loads ? 58 : 14 + 20 * pace) * (1 + 0.06 * jitter(sample, 4));
    fields[IO_MBS] = loads ? 1500 : 120 * pace;
    fields[GFLOPS] = (6 + 22 * pace) * (1 + 0.06 * jitter(sample, 5));
    fields[NODE_POWER] = 420;
    for (int gpu = 0; gpu < GPUS; gpu++) {
        double busy = gpu == GPUS - 1 ? 0 : pace * (1 + 0.04 * jitter(sample, 6 + gpu));
        double *own = fields + FIRST_GPU + (ptrdiff_t)gpu * GPU_FIELDS;

        own[GPU_POWER] = 62 + 300 * busy;
        own[GPU_UTIL] = round(100 * busy);
        own[GPU_GFLOPS] = 14200 * busy;
        fields[NODE_POWER] += own[GPU_POWER];
    }
}

static bool is_profiled(const struct demo_job *job)
{
    return job->id == DEMO_STENCIL_ID || job->id == DEMO_TRAINING_ID;
}

static int count_samples(const struct demo_job *job)
{
    return (int)(job->length_s / INTERVAL_S);
}

static void take_sample(const struct demo_job *job, int sample, double *fields)
{
    (job->id == DEMO_STENCIL_ID ? sample_stencil : sample_training)(sample, fields);
}

static void add_means(const struct demo_job *job, double *means)
{
    for (int sample = 0; sample < count_samples(job); sample++) {
        double fields[FIELDS] = {0};

        take_sample(job, sample, fields);
        for (int i = 0; i < FIELDS; i++)
            means[i] += fields[i] / count_samples(job);
    }
}

bool demo_profile_of(const struct demo_job *job, struct demo_profile *profile)
{
    double means[FIELDS] = {0};

    if (!is_profiled(job))
        return false;
    add_means(job, means);
    profile->energy_j = means[NODE_POWER] * (double)job->length_s;
    for (int gpu = 0; gpu < GPUS; gpu++)
        profile->gpu_util_pct[gpu] = means[FIRST_GPU + gpu * GPU_FIELDS + GPU_UTIL];
    return true;
}

static void add_header(struct buffer *text, const char *own_columns, const char *gflops)
{
    buffer_printf(text,
                  "JOBID;STEPID;NODENAME;%s;AVG_CPUFREQ_KHZ;CPI;MEM_GBS;IO_MBS;%s;"
                  "DC_NODE_POWER_W",
                  own_columns, gflops);
    for (int gpu = 0; gpu < GPUS; gpu++)
        buffer_printf(text, ";GPU%d_POWER_W;GPU%d_UTIL_PERC;GPU%d_GFLOPS", gpu, gpu, gpu);
    buffer_add_char(text, '\n');
}

static void add_fields(struct buffer *text, const double *fields)
{
    for (int i = 0; i < FIELDS; i++)
        buffer_printf(text, ";%f", fields[i]);
    buffer_add_char(text, '\n');
}

static void add_job(const struct demo_cluster *cluster, const struct demo_job *job,
                    struct buffer *averages, struct buffer *loops)
{
    const char *node = demo_job_nodes(cluster->arena, job);
    double means[FIELDS] = {0};

    for (int sample = 0; sample < count_samples(job); sample++) {
        double fields[FIELDS] = {0};

        take_sample(job, sample, fields);
        buffer_printf(loops, "%" PRId64 ";0;%s;1;%" PRId64, job->id, node,
                      cluster->now + job->start_s + (int64_t)(sample + 1) * INTERVAL_S);
        add_fields(loops, fields);
    }
    add_means(job, means);
    buffer_printf(averages, "%" PRId64 ";0;%s;%s;%s;%s;monitoring;%" PRId64, job->id, node,
                  job->person->name, job->person->account, job->name, job->length_s);
    add_fields(averages, means);
}

/* Where and when they ran is the scheduling's to say. */
const char *demo_profiles_text(struct arena *arena, int64_t now)
{
    struct demo_cluster cluster = {.arena = arena_create(), .now = now / DAY_S * DAY_S};
    struct buffer averages = {0}, loops = {0};

    demo_submit_jobs(&cluster);
    demo_schedule_jobs(&cluster);
    add_header(&averages, "USERID;ACCOUNTID;JOBNAME;POLICY;TIME_SEC", "CPU_GFLOPS");
    add_header(&loops, "LOOPID;TIMESTAMP", "GFLOPS");
    for (int64_t id = DEMO_STENCIL_ID; id <= DEMO_TRAINING_ID; id++) {
        VECTOR_EACH (job, cluster.jobs) {
            if (job->id == id && known(job->start_s))
                add_job(&cluster, job, &averages, &loops);
        }
    }
    arena_destroy(cluster.arena);
    buffer_add_text(&averages, buffer_finish(&loops, arena));
    return buffer_finish(&averages, arena);
}

/* What the demo's people submit in a year, from a fixed seed. */
#include "base/text.h"
#include "demo/cluster.h"
#include "demo/profiles.h"

#include <math.h>
#include <sys/param.h>

#define YEAR_S (365 * DAY_S)
enum { FIRST_JOB_ID = 100001, TRIAL_DRAWS = 4000, BUSIEST_HOUR = 14 };

struct source {
    struct demo_cluster *cluster;
    uint64_t seed;
};

/* SplitMix64: from 0 up to 1, the same on every machine. */
static double uniform(struct source *source)
{
    uint64_t z = source->seed += 0x9E3779B97F4A7C15;

    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (double)((z ^ z >> 31) >> 11) / 0x1p53;
}

static double between(struct source *source, double low, double high)
{
    return low + (high - low) * uniform(source);
}

static size_t index_below(struct source *source, size_t count)
{
    return (size_t)(uniform(source) * (double)count);
}

#define PICK(source, array) (array)[index_below(source, ARRAY_LEN(array))]

static const struct person *draw_person(struct source *source, enum hardware hardware)
{
    for (;;) {
        const struct person *person = &demo_people[index_below(source, demo_people_count)];

        if (person->hardware == hardware && uniform(source) * 9 < person->activity)
            return person;
    }
}

/* One node, with the share of its cores and memory that goes with GPUS, used well. */
static struct demo_job plain_job(const struct person *person, enum hardware hardware, int gpus,
                                 int64_t length_s)
{
    const struct rack *rack = &demo_racks[hardware];

    return (struct demo_job){
        .person = person,
        .hardware = hardware,
        .partition = gpus ? "gpu" : "cpu",
        .qos = text_equal(person->account, "teaching") ? "course" : "normal",
        .final_state = "COMPLETED",
        .nodes = 1,
        .gpus = gpus,
        .cpus = gpus ? gpus * rack->cpus / rack->gpus / 2 : 16,
        .mem_gib = gpus ? gpus * rack->mem_gib / rack->gpus / 2 : 32,
        .start_s = UNKNOWN,
        .length_s = length_s,
        .limit_s = (length_s * 3 / 2 / HOUR_S + 1) * HOUR_S,
        .cpu_use = 0.8,
        .mem_use = 0.6,
        .gpu_use = 0.85,
        .gpu_mem_use = 0.7,
        .busy_gpus = INT32_MAX,
        .busy_nodes = INT32_MAX,
    };
}

static void take_up_habit(struct source *source, struct demo_job *job)
{
    const struct rack *rack = &demo_racks[job->hardware];

    switch (job->person->habit) {
    case CAREFUL:
        break;
    case NEVER_USES_GPU:
        job->busy_gpus = 0;
        break;
    case TINY_MODELS:
        job->gpu_mem_use = between(source, 0.02, 0.07);
        job->gpu_use = between(source, 0.05, 0.14);
        job->cpus = 4 * job->gpus;
        job->mem_gib = 24 * job->gpus;
        break;
    case USES_ONE_GPU:
        job->gpus = rack->gpus;
        job->busy_gpus = 1;
        break;
    case STARVES_GPU:
        job->gpu_use = between(source, 0.06, 0.22);
        job->gpu_mem_use = between(source, 0.15, 0.4);
        break;
    case LEAVES_NOTEBOOKS:
        job->interactive = true;
        job->nodes = 1;
        job->length_s = job->limit_s = 12 * HOUR_S;
        job->final_state = "TIMEOUT";
        job->cpu_use = between(source, 0, 0.02);
        job->gpu_use = between(source, 0, 0.01);
        break;
    case HOARDS_MEMORY:
        job->mem_gib = rack->mem_gib * 7 / 8;
        job->mem_use = between(source, 0.02, 0.1);
        job->gpus = MIN(job->gpus, 1);
        break;
    case HOARDS_CORES:
        job->gpus = 1;
        job->cpus = rack->cpus * 3 / 4;
        job->cpu_use = between(source, 0.05, 0.15);
        break;
    case SPREADS_THIN:
        job->nodes = 4;
        job->gpus = 1;
        job->cpus = 8;
        job->mem_gib = 64;
        break;
    case RUNS_SERIAL:
        job->nodes = 1;
        job->cpu_use = 0.98 / job->cpus;
        break;
    case USES_ONE_NODE:
        job->nodes = 4;
        job->cpus = 16;
        job->mem_gib = 32;
        job->busy_nodes = 1;
        break;
    case ASKS_FOR_WEEKS:
        job->length_s = job->length_s / 4 + MINUTE_S;
        job->limit_s = 7 * DAY_S;
        break;
    }
}

static void draw_outcome(struct source *source, struct demo_job *job)
{
    double luck = uniform(source);

    if (luck < 0.11) {
        job->final_state = "FAILED";
        job->length_s = job->length_s / 40 + 5;
    } else if (luck < 0.19) {
        job->final_state = "CANCELLED";
        job->length_s = job->length_s / 3 + 5;
    } else if (luck < 0.24) {
        job->final_state = "TIMEOUT";
        job->length_s = job->limit_s = (job->length_s / HOUR_S + 1) * HOUR_S;
    } else if (luck < 0.255) {
        job->final_state = "OUT_OF_MEMORY";
        job->length_s = job->length_s / 5 + 5;
        job->mem_use = 0.999;
    } else if (luck < 0.35 && job->gpus && job->limit_s <= 2 * DAY_S &&
               text_equal(job->qos, "normal")) {
        job->partition = "gpu-preempt";
        job->qos = "preempt";
        job->final_state = luck < 0.275 ? "PREEMPTED" : "COMPLETED";
    } else if (luck > 0.93 && job->nodes == 1 && job->gpus < 2) {
        job->interactive = true;
        job->length_s = job->length_s % (6 * HOUR_S) + MINUTE_S;
        job->limit_s = 8 * HOUR_S;
        job->gpu_use /= 2;
    }
}

static struct demo_job draw_job(struct source *source, enum hardware hardware)
{
    static const char *const gpu_names[] = {"train",    "finetune", "eval",  "pretrain",
                                            "ablation", "embed",    "infer", "sweep"};
    static const char *const cpu_names[] = {"simulate", "align",    "preprocess",
                                            "mcmc",     "assemble", "regrid"};
    static const int gpu_counts[] = {1, 1, 1, 1, 1, 1, 2, 2, 4, 4},
                     cpu_counts[] = {4, 8, 16, 32, 32, 64, 128};
    static const double patience[] = {1.2, 1.5, 2, 3};
    const struct person *person = draw_person(source, hardware);
    bool in_course = text_equal(person->account, "teaching");
    int64_t length_s = llround(120 * pow(in_course ? 150 : 2400, pow(uniform(source), 0.55)));
    int gpus = hardware == CPU_ONLY ? 0 : in_course ? 1 : PICK(source, gpu_counts);
    struct demo_job job = plain_job(person, hardware, gpus, length_s);

    job.name = gpus ? PICK(source, gpu_names) : PICK(source, cpu_names);
    if (!gpus) {
        job.cpus = PICK(source, cpu_counts);
        job.mem_gib = 2 * job.cpus;
    }
    if ((gpus == demo_racks[hardware].gpus && gpus && uniform(source) < 0.1) ||
        (job.cpus == 128 && uniform(source) < 0.4))
        job.nodes = 2;
    job.limit_s = (llround((double)length_s * PICK(source, patience)) / HOUR_S + 1) * HOUR_S;
    job.limit_s = MIN(job.limit_s, (gpus ? 7 : 14) * DAY_S);
    if (job.limit_s > 7 * DAY_S)
        job.qos = "long";
    job.cpu_use = between(source, gpus ? 0.5 : 0.75, 0.98);
    job.mem_use = between(source, 0.3, 0.92);
    job.gpu_use = between(source, 0.45, 0.98);
    job.gpu_mem_use = between(source, 0.15, 0.97);
    if (uniform(source) < 0.004)
        job.busy_gpus = 0;
    draw_outcome(source, &job);
    take_up_habit(source, &job);
    if (job.interactive)
        job.name = uniform(source) < 0.6 ? "sys/dashboard/sys/bc_jupyter" : "interactive";
    return job;
}

static int draw_array_size(struct source *source, const struct demo_job *job)
{
    return !job->interactive && job->nodes == 1 && job->gpus < 2 && uniform(source) < 0.03
               ? (int)between(source, 4, 10)
               : 1;
}

static struct demo_job *submit(struct source *source, struct demo_job job, int64_t submit_s)
{
    struct demo_job *added = VECTOR_PUSH(source->cluster->arena, source->cluster->jobs);

    *added = job;
    added->submit_s = submit_s;
    /* Until the jobs are numbered, the id keeps equal times in order. */
    added->id = job.id ? job.id : -(int64_t)source->cluster->jobs.count;
    return added;
}

/* Tasks of an array are marked by an array_id of -1 until they are numbered. */
static void submit_array(struct source *source, struct demo_job job, int tasks, int64_t submit_s)
{
    for (int task = 0; task < tasks; task++) {
        job.array_id = tasks > 1 ? -1 : 0;
        job.array_task = task;
        submit(source, job, submit_s);
    }
}

/* The time between submissions that keeps the rack as busy as its load says. */
static double mean_gap_s(struct source *source, enum hardware hardware)
{
    const struct rack *rack = &demo_racks[hardware];
    double work_s = 0;

    for (int i = 0; i < TRIAL_DRAWS; i++) {
        struct demo_job job = draw_job(source, hardware);

        work_s += (double)job.length_s * draw_array_size(source, &job) * job.nodes *
                  (job.gpus ? job.gpus : job.cpus);
    }
    return work_s / TRIAL_DRAWS /
           (rack->nodes * (rack->gpus ? rack->gpus : rack->cpus) * rack->load);
}

static void submit_year(struct source *source, enum hardware hardware)
{
    double gap_s = mean_gap_s(source, hardware) / 2; /* about half of the draws are dropped */

    for (int64_t at_s = -YEAR_S; at_s < 0; at_s += llround(-gap_s * log(1 - uniform(source)))) {
        double hour = (double)((at_s + YEAR_S) % DAY_S) / (double)HOUR_S;
        double daytime = 0.5 + 0.4 * cos((hour - BUSIEST_HOUR) * M_PI / 12);
        double growth = 1 + 0.3 * (double)at_s / (double)YEAR_S;

        if (uniform(source) < daytime * growth) {
            struct demo_job job = draw_job(source, hardware);

            submit_array(source, job, draw_array_size(source, &job), at_s);
        }
    }
}

static struct demo_job *submit_named(struct source *source, const char *user, const char *name,
                                     enum hardware hardware, int gpus, int64_t hours,
                                     int64_t minutes_ago)
{
    struct demo_job job = plain_job(demo_person(user), hardware, gpus, hours * HOUR_S);

    job.name = name;
    return submit(source, job, -minutes_ago * MINUTE_S);
}

static void block(struct demo_job *job, const char *reason)
{
    job->blocked = true;
    job->reason = reason;
}

/* So that the present has one of each thing that is worth showing. */
static void submit_showcase(struct source *source)
{
    struct demo_job sweep = plain_job(demo_person("heron"), V100, 1, 9 * HOUR_S), *job;

    submit_named(source, "heron", "stencil", CPU_ONLY, 0, 1, 2900)->id = DEMO_STENCIL_ID;
    submit_named(source, "heron", "train-resnet", A100, 4, 1, 4400)->id = DEMO_TRAINING_ID;
    submit_named(source, "heron", "train-detector", L40S, 2, 40, 900);
    job = submit_named(source, "heron", "evaluate", L40S, 1, 2, 890);
    job->dependency = "train-detector";
    block(job, "Dependency");
    block(submit_named(source, "heron", "baseline", A100, 1, 6, 400), "JobHeldUser");
    submit_named(source, "heron", "scale-up", H100, 8, 20, 50);
    sweep.name = "lr-sweep";
    submit_array(source, sweep, 5, -5 * HOUR_S);
    job = &source->cluster->jobs.items[source->cluster->jobs.count - 1];
    job->waiting_tasks = "4-19%4";
    block(job, "JobArrayTaskLimit");

    job = submit_named(source, "dingo", "load-dataset", V100, 1, 60, 1500);
    job->mem_gib = demo_racks[V100].mem_gib;
    job->mem_use = 0.1;
    job = submit_named(source, "raven", "long-context", A100, 2, 8, 2000);
    job->limit_s = 10 * DAY_S;
    block(job, "PartitionTimeLimit");
    job = submit_named(source, "fulmar", "last-term", CPU_ONLY, 0, 1, 3000);
    job->qos = "frozen";
    block(job, "QOSGrpNodeLimit");
    for (int i = 0; i < 11; i++)
        submit_named(source, demo_people[demo_people_count - 1 - (size_t)i % 6].name, "homework-7",
                     L4, 1, 6, 200 - 7 * i);
}

static int compare_submissions(const void *left, const void *right)
{
    const struct demo_job *a = left, *b = right;

    return a->submit_s != b->submit_s ? integer_compare(a->submit_s, b->submit_s)
                                      : integer_compare(b->id, a->id);
}

void demo_submit_jobs(struct demo_cluster *cluster)
{
    struct source source = {cluster, 2};
    int64_t next_id = FIRST_JOB_ID;

    for (enum hardware hardware = 0; hardware < HARDWARE_COUNT; hardware++)
        submit_year(&source, hardware);
    submit_showcase(&source);
    VECTOR_SORT(cluster->jobs, compare_submissions);
    VECTOR_EACH (job, cluster->jobs) {
        if (job->id < 0)
            job->id = next_id++;
        if (job->array_id)
            job->array_id = job->id - job->array_task;
    }
}

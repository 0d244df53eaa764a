#include "schedulers/condor/ad_use.h"

#include "schedulers/submitter.h"

#include <math.h>

#define SOURCE "condor"
/* By default a starter reports every 5 minutes, and its shadow tells the queue every 15. */
#define UPDATE_INTERVAL_S (20 * MINUTE_S)

static int64_t bytes_at(const struct classad *ad, const char *name, int64_t unit)
{
    int64_t amount = classad_integer(ad, name);

    return amount < 0 ? UNKNOWN : known_product(amount, unit);
}

/* HTCondor starts its counters at 0, so they say nothing until memory has been sampled. */
static void read_host(const struct classad *ad, int64_t read_time, int64_t elapsed_s,
                      struct live_use *use)
{
    int64_t peak_bytes =
        known_or(bytes_at(ad, "ResidentSetSize_RAW", KIB), bytes_at(ad, "ResidentSetSize", KIB));
    double cpu_time_s =
        classad_number(ad, "RemoteUserCpu") + fmax(classad_number(ad, "RemoteSysCpu"), 0);

    if (peak_bytes <= 0)
        return;
    use->host_source = SOURCE;
    use->host.nodes = 1;
    use->host.read_time = read_time;
    use->host.mem_peak_bytes = peak_bytes;
    use->host.busy_cores = cpu_time_s >= 0 ? cpu_time_s / (double)elapsed_s : NAN;
}

/* The ad has a mean over the whole run, summed over the GPUs. So only a mean of nothing at all
 * tells what they do now. */
static void read_gpus(struct arena *arena, const struct classad *ad, const struct job *job,
                      int64_t read_time, struct live_use *use)
{
    double busy = classad_number(ad, "GPUsAverageUsage");
    struct live_gpu *gpus;

    if (job->gpus <= 0 || !(busy >= 0))
        return;
    use->gpu_source = SOURCE;
    use->gpu_interval_s = UPDATE_INTERVAL_S;
    gpus = live_use_add_gpu(arena, use);
    gpus->count = job->gpus;
    gpus->read_time = read_time;
    gpus->mean_pct = fmin(100 * busy / (double)job->gpus, 100);
    gpus->mem_peak_bytes = bytes_at(ad, "GPUsMemoryUsage", MIB);
    if (busy == 0) {
        gpus->now_pct = 0;
        gpus->quiet_since = job->start_time;
    }
}

const struct live_use *ad_use(struct arena *arena, const struct classad *ad, const struct job *job)
{
    int64_t read_time = classad_time(ad, "LastJobLeaseRenewal"); /* the starter's last report */
    struct live_use use, *kept;

    /* A parallel job's ad has the figures of its first node alone. */
    if (job->nodes != 1 || !known(job->start_time) || read_time <= job->start_time)
        return NULL;
    live_use_init(&use);
    read_host(ad, read_time, read_time - job->start_time, &use);
    read_gpus(arena, ad, job, read_time, &use);
    if (!use.host_source && !use.gpu_source)
        return NULL;
    kept = ARENA_NEW(arena, struct live_use);
    *kept = use;
    return kept;
}

/* ssh hands its words to a shell. */
static struct call enter(struct arena *arena, const struct job *job, const char *const *command)
{
    text_list argv = {0};

    *VECTOR_PUSH(arena, argv) = "condor_ssh_to_job";
    *VECTOR_PUSH(arena, argv) = job->id;
    *VECTOR_PUSH(arena, argv) = shell_line(arena, command);
    return (struct call){"probe", {argv_finish(arena, &argv)}};
}

const struct meter condor_meter = {"HTCondor's job ads", NULL, enter};

#include "commands/job/job_probe.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "request/live_source.h"

#include <math.h>
#include <stdlib.h>

#define PROBE_SECONDS "3"

bool job_can_be_probed(const struct request *request, const struct run *run)
{
    const struct scheduler *scheduler = run->scheduler ? scheduler_named(run->scheduler) : NULL;

    return !request->snapshot && !request->demo_store && text_equal(run->user, request->caller) &&
           scheduler && scheduler->meter;
}

/* The nodes write there, so it is in the home that they share, and not in TMPDIR. */
static int make_folder(struct arena *arena, const char **folder, struct error *err)
{
    const char *cache = folder_xdg(arena, "XDG_CACHE_HOME", ".cache");

    if (!cache)
        return error_set(err, "there is no home folder for its readings");
    return folder_make(arena, cache, 0700, err) < 0 ? -1
                                                    : folder_temporary(arena, cache, folder, err);
}

static int take_readings(struct request *request, const struct job *job,
                         struct job_samples *samples, struct error *err)
{
    struct arena *arena = request->arena;
    const char *program = arena_adopt(arena, realpath("/proc/self/exe", NULL)), *folder;
    const struct recording_key key = {job->id, job->source_id, job->user, NULL, UNKNOWN, UNKNOWN};
    const struct scheduler *scheduler;
    struct runner runner;
    struct call call;

    if (!program)
        return error_system(err, "cannot find this program");
    if (request_scheduler(request, &runner, &scheduler, err) < 0)
        return -1;
    if (!scheduler->meter)
        return error_set(err, "%s has no way into a running job", scheduler->title);
    if (make_folder(arena, &folder, err) < 0)
        return -1;

    const char *const *command =
        WORDS(program, "record", "--interval", "1", "--out", folder, "--", "sleep", PROBE_SECONDS);

    call = scheduler->meter->enter(arena, job, command);
    if (runner_run(&runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    if (!recordings_read(recordings_open_folder(arena, folder), arena, &key, RECORDING_LATEST,
                         samples))
        return error_set(err, "no readings came back; its nodes must share '%s'", folder);
    return 0;
}

/* The probe's own CPUs and memory are not the job's, and its few seconds are not the run. */
static void set_present(const struct live_use *probed, struct live_use *readings)
{
    readings->gpu_source = "probe";
    readings->gpus = probed->gpus;
    readings->gpu_interval_s = 0;
    VECTOR_EACH (gpu, readings->gpus) {
        gpu->now_pct = gpu->mean_pct;
        gpu->mean_pct = NAN;
        gpu->mem_peak_bytes = UNKNOWN;
    }
}

int job_probe(struct request *request, struct document *doc, struct queue_use *use,
              struct error *err)
{
    struct job_use *job = use->jobs.items;
    struct job_samples samples;
    struct live_use probed;

    if (use->jobs.count != 1)
        return error_set(err, "--probe takes one running job or task, and %s",
                         use->jobs.count ? "several of these run" : "this does not run");
    if (job->job->gpus == 0)
        return error_set(err, "--probe reads GPUs, and job %s holds none", job->job->id);
    if (job->activity.measured_gpus == job->job->gpus && job->readings.gpus.items->gpu) {
        document_note(doc, "No probe was needed, as its GPUs are measured already.");
        return 0;
    }
    if (!text_equal(job->job->user, request->caller) || request->demo_store)
        return error_set(err, "--probe gets only into your own jobs, and %s is not", job->job->id);
    if (take_readings(request, job->job, &samples, err) < 0)
        return error_prefix(err, "cannot probe job %s", job->job->id);
    use_set_from_samples(request->arena, &samples, &probed);
    if (!probed.gpu_source)
        return error_set(err, "the probe got into job %s, but no driver there tells of its GPUs",
                         job->job->id);
    set_present(&probed, &job->readings);
    use->now = clock_now();
    job->activity =
        activity_of(request->arena, job->job, &job->readings, use->now, use->idle_after_s);
    return 0;
}

#include "recorder/track.h"

#include "recorder/system.h"

#include <math.h>
#include <string.h>

/* The format keeps hundredths of a second. */
#define SHORTEST_SPAN_S 0.01

struct track track_begin(struct arena *arena, const struct node_job *job,
                         const struct track_start *start)
{
    struct track track = {.arena = arena,
                          .job = *job,
                          .recording = recording_none(),
                          .interval_s = start->interval_s,
                          .started_s = start->started_s,
                          .sampled_s = start->started_s,
                          .counted = start->counters};
    struct recording *recording = &track.recording;

    recording->scheduler = job->scheduler;
    recording->cluster = job->cluster;
    recording->id = job->id;
    recording->source_id = job->source_id;
    recording->user = job->user;
    recording->name = job->name;
    recording->scope = start->scope;
    recording->start_time = system_time() - (system_elapsed_s() - start->started_s);
    recording->series.node = job->node;
    recording->series.cpus = job->cpus;
    recording->series.mem_bytes = job->mem_bytes;
    track.file = recording_file_in(arena, start->folder, recording);
    return track;
}

static bool is_chosen(const struct track *track, size_t index)
{
    return track->choice.chosen >> index & 1;
}

static void choose_gpus(struct track *track, const struct gpu_readings *gpus)
{
    track->has_chosen = track->file.needs_state = true;
    track->choice = track->recording.scope == SCOPE_SITE ? gpu_choice_on_node(&track->job, gpus)
                                                         : gpu_choice_inside(&track->job, gpus);
    for (size_t i = 0; i < gpus->count; i++) {
        if (!is_chosen(track, i))
            continue;
        const struct gpu_reading *reading = &gpus->gpus[i];
        struct gpu_series *gpu = node_series_gpu(track->arena, &track->recording.series,
                                                 arena_strdup(track->arena, reading->name));

        gpu->uuid = arena_strdup(track->arena, reading->uuid);
        gpu->model = arena_strdup(track->arena, reading->model);
        gpu->mem_bytes = reading->mem_bytes;
    }
}

static void sample_gpus(struct track *track, const struct gpu_readings *gpus, double time,
                        double span_s)
{
    /* After a suspension, a reading says nothing of the time between. */
    bool is_timely = span_s < 2 * track->interval_s + 30;

    if (!track->has_chosen && gpus->count)
        choose_gpus(track, gpus);
    VECTOR_EACH (gpu, track->recording.series.gpus) {
        gpu->latest = gpu_sample_at(time, span_s);
        for (size_t i = 0; is_timely && i < gpus->count; i++) {
            const struct gpu_reading *reading = &gpus->gpus[i];

            if (strcmp(reading->name, gpu->gpu) != 0 || strcmp(reading->uuid, gpu->uuid) != 0 ||
                (reading->is_others && track->choice.yields_to_others))
                continue;
            gpu->latest = reading->sample;
            gpu->latest.time = time;
            gpu->latest.span_s = span_s;
        }
    }
}

/* A sum over processes can dip while one is being reaped. */
static double rate_of(double *counted, double now, double span_s)
{
    double rate = isnan(now) || isnan(*counted) ? NAN : fmax(now - *counted, 0) / span_s;

    *counted = isnan(now) ? NAN : fmax(*counted, now);
    return rate;
}

void track_sample(struct track *track, double at_s, struct counters now,
                  const struct gpu_readings *gpus)
{
    double span_s = fmax(at_s - track->sampled_s, SHORTEST_SPAN_S);
    double time = track->recording.start_time + track->sampled_s + span_s - track->started_s;
    struct counters *counted = &track->counted;

    track->sampled_s += span_s;
    track->recording.series.latest = (struct node_sample){
        .time = time,
        .span_s = span_s,
        .busy_cpus = rate_of(&counted->cpu_time_s, now.cpu_time_s, span_s),
        .mem_used_bytes = isnan(now.mem_bytes) ? UNKNOWN : (int64_t)now.mem_bytes,
        .read_bytes_per_s = rate_of(&counted->read_bytes, now.read_bytes, span_s),
        .written_bytes_per_s = rate_of(&counted->written_bytes, now.written_bytes, span_s),
    };
    sample_gpus(track, gpus, time, span_s);
    recording_file_add(&track->file, &track->recording);
}

void track_end(struct track *track, int64_t exit_code)
{
    track->recording.exit_code = exit_code;
    recording_file_end(&track->file, &track->recording);
}

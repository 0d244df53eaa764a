#include "recorder/summary.h"

#include "base/text.h"

#include <math.h>

static const char *seconds_format(struct arena *arena, double seconds)
{
    return seconds < 60 ? arena_printf(arena, "%.1fs", seconds)
                        : duration_format(arena, llround(seconds));
}

static void add_processors(struct arena *arena, const struct track *track, struct buffer *text)
{
    const struct node_series *series = &track->recording.series;
    const struct node_totals *totals = &series->totals;

    buffer_printf(text, "muster: ran %s",
                  seconds_format(arena, track->sampled_s - track->started_s));
    if (totals->measured_s > 0)
        buffer_printf(
            text, "; CPU time %s (%.1f%s cores)", seconds_format(arena, totals->cpu_time_s),
            totals->cpu_time_s / totals->measured_s,
            known(series->cpus) ? arena_printf(arena, " of %lld", (long long)series->cpus) : "");
    if (known(totals->mem_used_bytes))
        buffer_printf(text, "; peak memory %s", bytes_format(arena, totals->mem_used_bytes));
    if (known(totals->mem_used_bytes) && known(series->mem_bytes))
        buffer_printf(text, " of %s", bytes_format(arena, series->mem_bytes));
    if (totals->read_bytes + totals->written_bytes >= (double)MIB)
        buffer_printf(text, "; read %s, wrote %s", bytes_format(arena, llround(totals->read_bytes)),
                      bytes_format(arena, llround(totals->written_bytes)));
    buffer_add_char(text, '\n');
}

static void add_gpus(struct arena *arena, const struct node_series *series, struct buffer *text)
{
    int64_t fullest_bytes = UNKNOWN, of_bytes = UNKNOWN;
    double energy_j = 0;

    buffer_add_text(text, "muster: GPU use");
    VECTOR_EACH (gpu, series->gpus) {
        double util_pct = gpu_totals_util_pct(&gpu->totals);

        buffer_printf(text, "%s %s", gpu == series->gpus.items ? "" : ",",
                      isnan(util_pct) ? "unknown" : arena_printf(arena, "%.0f%%", util_pct));
        energy_j += gpu->totals.energy_j;
        if (gpu->totals.mem_used_bytes > fullest_bytes) {
            fullest_bytes = gpu->totals.mem_used_bytes;
            of_bytes = gpu->mem_bytes;
        }
    }
    if (known(fullest_bytes))
        buffer_printf(text, "; peak GPU memory %s of %s", bytes_format(arena, fullest_bytes),
                      bytes_format(arena, of_bytes));
    if (!isnan(energy_j))
        buffer_printf(text, "; %s Wh", real_format(arena, energy_j / 3600, 1));
    buffer_add_char(text, '\n');
}

const char *summary_of(struct arena *arena, const struct track *track)
{
    const struct recording_file *file = &track->file;
    struct buffer text = {0};

    add_processors(arena, track, &text);
    if (track->recording.series.gpus.count)
        add_gpus(arena, &track->recording.series, &text);
    else if (track->job.gpus && *track->job.gpus)
        buffer_add_text(&text, "muster: GPU use unknown, as no driver told of the job's GPUs\n");
    if (file->failure)
        buffer_printf(&text, "muster: %s could not be written to %s: %s\n",
                      file->length ? "some samples" : "the recording", file->path,
                      strerror(file->failure));
    else
        buffer_printf(&text, "muster: recorded in %s\n", file->path);
    return buffer_finish(&text, arena);
}

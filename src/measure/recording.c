#include "measure/recording.h"

#include "base/text.h"
#include "measure/recording_index.h"
#include "measure/recording_join.h"
#include "recorder/system.h"

#include <math.h>
#include <sys/param.h>
#include <unistd.h>

bool recordings_read(struct recordings *recordings, struct arena *arena,
                     const struct recording_key *key, enum recording_depth depth,
                     struct job_samples *samples)
{
    recording_entries named;
    recording_list found = {0};

    /* Only runs that have ended are retired. */
    recordings_list(recordings, depth == RECORDING_SAMPLES);
    named = recordings_named(recordings, arena, key);
    VECTOR_EACH (entry, named) {
        struct recording recording;
        struct error ignored;
        int fd = recording_entry_open(recordings, arena, *entry, key, depth, &recording, &ignored);

        if (fd >= 0) {
            close(fd);
            *VECTOR_PUSH(arena, found) = recording;
        }
    }
    *samples = recordings_join(arena, RECORDER_SOURCE, &found);
    return found.count;
}

/* "117" names 117_5 and 117.0 too. */
static bool is_named_by(const struct recording_entry *entry, const char *id)
{
    const char *rest = text_after(entry->id, id);

    return (rest && (!*rest || strchr("_.+", *rest))) || text_equal(entry->source_id, id);
}

static int by_start(const void *left, const void *right)
{
    const struct recording *a = left, *b = right;

    return (a->start_time > b->start_time) - (a->start_time < b->start_time);
}

static struct recorded_job describe_job(struct arena *arena, recording_list *parts)
{
    const struct recording *first = parts->items;
    struct recorded_job job = {{first->id, first->source_id, first->user, first->cluster},
                               first->scheduler,
                               first->name,
                               .has_ended = true,
                               .exit_code = UNKNOWN};

    VECTOR_EACH (part, *parts) {
        job.has_ended &= part->has_ended;
        job.exit_code = MAX(job.exit_code, part->exit_code);
    }
    job.samples = recordings_join(arena, RECORDER_SOURCE, parts);
    job.key.start_time = (int64_t)job.samples.first_time;
    job.key.end_time = job.has_ended ? (int64_t)job.samples.last_time : UNKNOWN;
    return job;
}

/* Outside a job the id is a process's, which comes again. */
static const char *job_tag(struct arena *arena, const struct recording *recording)
{
    if (!recording->scheduler)
        return arena_printf(arena, "%s %s %f", recording->id, recording->series.node,
                            recording->start_time);
    return arena_printf(arena, "%s %s", recording->source_id ? recording->source_id : recording->id,
                        recording->user ? recording->user : "");
}

recorded_jobs recordings_read_jobs(struct recordings *recordings, const char *id,
                                   enum recording_depth depth, text_list *problems)
{
    struct arena *arena = recordings->arena;
    VECTOR(recording_list *) groups = {0};
    recording_list all = {0};
    recorded_jobs jobs = {0};
    struct map by_tag = {0};

    recordings_list(recordings, true);
    VECTOR_EACH (entry, recordings->entries) {
        struct recording recording;
        struct error err;
        int fd;

        if (id && !is_named_by(*entry, id))
            continue;
        if ((fd = recording_entry_open(recordings, arena, *entry, NULL, depth, &recording, &err)) <
            0) {
            *VECTOR_PUSH(arena, *problems) =
                arena_printf(arena, "'%s': %s", recording_entry_path(arena, *entry), err.text);
            continue;
        }
        close(fd);
        *VECTOR_PUSH(arena, all) = recording;
    }
    VECTOR_SORT(all, by_start);
    VECTOR_EACH (recording, all) {
        recording_list **group =
            (recording_list **)map_place(arena, &by_tag, job_tag(arena, recording));

        if (!*group)
            *VECTOR_PUSH(arena, groups) = *group = ARENA_NEW(arena, recording_list);
        *VECTOR_PUSH(arena, **group) = *recording;
    }
    VECTOR_EACH (group, groups)
        *VECTOR_PUSH(arena, jobs) = describe_job(arena, *group);
    return jobs;
}

bool recordings_are_at(struct arena *arena, const char *path)
{
    struct recordings *recordings = recordings_open_folder(arena, path);
    char start[32];

    /* By its name first, so as not to read from a pipe. */
    if (recordings->folders[0].only_name)
        return text_ends(path, RECORDING_SUFFIX) && system_read(start, sizeof(start), "%s", path) &&
               known(recording_version(start));
    recordings_list(recordings, true);
    return recordings->entries.count;
}

text_list recordings_ids(struct recordings *recordings, bool with_retired, int64_t *first_time)
{
    struct arena *arena = recordings->arena;
    struct map seen = {0};
    text_list ids = {0};

    *first_time = INT64_MAX;
    recordings_list(recordings, with_retired);
    VECTOR_EACH (each, recordings->entries) {
        const struct recording_entry *entry = *each;

        if (!known(entry->start_time) || (entry->is_retired && !with_retired))
            continue;
        *first_time = MIN(*first_time, entry->start_time);
        if (map_add(arena, &seen, entry->id))
            *VECTOR_PUSH(arena, ids) = entry->id;
        if (*entry->source_id && map_add(arena, &seen, entry->source_id))
            *VECTOR_PUSH(arena, ids) = entry->source_id;
    }
    return ids;
}

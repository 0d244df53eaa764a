/* Keeps the folders of recordings small. What fails here is tried again by the next ingest. */
#include "measure/recording_index.h"
#include "recorder/recording_file.h"

#include <stdio.h>
#include <unistd.h>

#define KEEP_S (90 * DAY_S)
/* A smaller one has too few samples to gain by thinning. */
#define THIN_FROM_BYTES (64 * KIB)

/* Others may write in a site's folder, so what has this name need not be ours. */
static bool has_retired_folder(struct arena *arena, const struct recording_folder *folder)
{
    const char *path = arena_printf(arena, "%s/" RETIRED_FOLDER, folder->path);
    struct stat parent, status;

    if (stat(folder->path, &parent) < 0)
        return false;
    if (mkdir(path, 0700) == 0)
        chmod(path, parent.st_mode & 07755);
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == geteuid() || status.st_uid == parent.st_uid);
}

static void retire(struct arena *arena, struct recording_entry *entry, int fd,
                   const struct recording *recording)
{
    struct recording_entry retired = *entry;
    const char *from = recording_entry_path(arena, entry), *to;
    struct error ignored;
    struct stat status;

    retired.is_retired = true;
    to = recording_entry_path(arena, &retired);
    if (fstat(fd, &status) < 0 || !has_retired_folder(arena, entry->folder))
        return;
    if (status.st_size < THIN_FROM_BYTES
            ? rename(from, to) == 0
            : recording_thin(fd, to, recording, &ignored) == 0 && unlink(from) == 0)
        *entry = retired;
}

void recordings_retire(struct recordings *recordings, const struct recording_key *key)
{
    struct arena *arena = arena_create();
    recording_entries named = recordings_named(recordings, arena, key);

    VECTOR_EACH (entry, named) {
        struct recording recording;
        struct error ignored;
        int fd = (*entry)->is_retired || !(*entry)->folder->is_ours
                     ? -1
                     : recording_entry_open(recordings, arena, *entry, key, RECORDING_LATEST,
                                            &recording, &ignored);

        if (fd >= 0) {
            retire(arena, *entry, fd, &recording);
            close(fd);
        }
    }
    arena_destroy(arena);
}

void recordings_expire(struct recordings *recordings, const struct config *config, int64_t now)
{
    int64_t oldest_time = now - config_integer(config, "recordings.keep", KEEP_S);

    recordings_list(recordings, true);
    VECTOR_EACH (entry, recordings->entries) {
        if (!(*entry)->folder->is_ours || !known((*entry)->start_time) ||
            (*entry)->start_time >= oldest_time ||
            ((*entry)->is_retired && !has_retired_folder(recordings->arena, (*entry)->folder)))
            continue;
        const char *path = recording_entry_path(recordings->arena, *entry);
        struct stat status;

        if (lstat(path, &status) == 0 && status.st_mtime < oldest_time)
            unlink(path);
    }
}

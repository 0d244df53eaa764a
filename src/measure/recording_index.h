/* The files in the folders of recordings, by the ids in their names. For measure/recording*.c. */
#pragma once

#include "base/map.h"
#include "measure/recording.h"
#include "recorder/format.h"

#include <sys/types.h>

#define RETIRED_FOLDER "ended"

struct recording_folder {
    const char *path;
    const char *only_name; /* NULL for all its files */
    uid_t trusted;         /* besides root, who may speak of other people's jobs */
    bool is_ours;
};

struct recording_entry {
    const struct recording_folder *folder;
    const char *name, *id, *source_id;
    int64_t start_time;
    bool is_retired;
};

typedef VECTOR(struct recording_entry *) recording_entries;

struct recordings {
    struct arena *arena;
    struct recording_folder folders[2];
    size_t folder_count;
    bool is_listed, is_retired_listed;
    const char *failure; /* why a folder cannot be listed, or NULL */
    recording_entries entries;
    struct map by_id;    /* to recording_entries */
    struct map user_ids; /* to a uid_t */
};

/* Lists the folders, unless that has been done. */
void recordings_list(struct recordings *recordings, bool with_retired);
const char *recording_entry_path(struct arena *arena, const struct recording_entry *entry);
/* Those whose names fit the key. */
recording_entries recordings_named(struct recordings *recordings, struct arena *arena,
                                   const struct recording_key *key);
/* Reads the file, and if it is the key's run's, returns its open descriptor. Else -1. */
int recording_entry_open(struct recordings *recordings, struct arena *arena,
                         const struct recording_entry *entry, const struct recording_key *key,
                         enum recording_depth depth, struct recording *recording,
                         struct error *err);

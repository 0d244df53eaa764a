#include "measure/recording_index.h"

#include "base/file.h"
#include "base/inputs_seen.h"
#include "base/text.h"
#include "recorder/recording_file.h"

#include <dirent.h>
#include <math.h>
#include <pwd.h>
#include <strings.h>
#include <unistd.h>

/* For clocks that differ, and for the node's recorder, which counts from its last look. */
enum { TIME_SLACK_S = 15 };

const struct config_key recording_config_keys[] = {
    {"recordings.path", CONFIG_TEXT, "the site's folder of recordings, which all nodes share"},
    {"recordings.keep", CONFIG_DURATION,
     "how long a recording is kept after its last sample (90d)"},
    {0},
};

static const char *own_folder(struct arena *arena)
{
    const char *data = folder_xdg(arena, "XDG_STATE_HOME", ".local/state");

    return data ? arena_printf(arena, "%s/recordings", data) : NULL;
}

const char *recordings_folder(struct arena *arena, const struct config *config)
{
    return config_text(config, "recordings.path", own_folder(arena));
}

static void note_failure(struct recordings *recordings, const char *folder)
{
    struct error err = {0};

    error_system(&err, "cannot read '%s'", folder);
    recordings->failure = arena_strdup(recordings->arena, err.text);
}

static void add_folder(struct recordings *recordings, const char *path, bool is_sites)
{
    struct recording_folder folder = {path, NULL, geteuid()};
    const char *slash = path ? strrchr(path, '/') : NULL;
    struct stat status;

    if (!path)
        return;
    /* One's own is made by its first recording, but a site's may not be mounted. */
    if (stat(path, &status) < 0) {
        if (is_sites)
            note_failure(recordings, path);
        return;
    }
    folder.is_ours = status.st_uid == geteuid() || geteuid() == 0;
    if (is_sites)
        folder.trusted = status.st_uid;
    if (!S_ISDIR(status.st_mode)) {
        folder.path = slash ? arena_strndup(recordings->arena, path, (size_t)(slash - path)) : ".";
        folder.only_name = slash ? slash + 1 : path;
    }
    recordings->folders[recordings->folder_count++] = folder;
}

struct recordings *recordings_open_folder(struct arena *arena, const char *folder)
{
    struct recordings *recordings = ARENA_NEW(arena, struct recordings);

    recordings->arena = arena;
    add_folder(recordings, folder, false);
    return recordings;
}

struct recordings *recordings_open(struct arena *arena, const struct config *config)
{
    const char *site = config_text(config, "recordings.path", NULL), *own = own_folder(arena);
    struct recordings *recordings =
        recordings_open_folder(arena, text_equal(site, own) ? NULL : own);

    add_folder(recordings, site, true);
    return recordings;
}

const char *recording_entry_path(struct arena *arena, const struct recording_entry *entry)
{
    return arena_printf(arena, "%s/%s%s", entry->folder->path,
                        entry->is_retired ? RETIRED_FOLDER "/" : "", entry->name);
}

static void index_under(struct recordings *recordings, const char *id,
                        struct recording_entry *entry)
{
    recording_entries **place =
        (recording_entries **)map_place(recordings->arena, &recordings->by_id, id);

    *place = *place ? *place : ARENA_NEW(recordings->arena, recording_entries);
    *VECTOR_PUSH(recordings->arena, **place) = entry;
}

static int read_entry(struct arena *arena, const struct recording_entry *entry,
                      struct recording *recording, struct error *err)
{
    struct stat status;
    int fd = recording_open(recording_entry_path(arena, entry), &status, err), rc;

    if (fd < 0)
        return -1;
    rc = recording_read_latest(arena, fd, &status, recording, err);
    close(fd);
    return rc;
}

/* The name that the recorder gave a file that has since been renamed, or "". */
static const char *first_name(struct arena *arena, const struct recording_entry *entry)
{
    struct recording recording;
    struct error ignored;

    return read_entry(arena, entry, &recording, &ignored) == 0
               ? recording_file_name(arena, &recording, 0)
               : "";
}

static void add_entry(struct recordings *recordings, const struct recording_folder *folder,
                      const char *name, bool is_retired)
{
    struct arena *arena = recordings->arena;
    struct recording_entry *entry = ARENA_NEW(arena, struct recording_entry);
    const char *start;
    char *parts[4];

    *entry =
        (struct recording_entry){folder, arena_strdup(arena, name), "", "", UNKNOWN, is_retired};
    *VECTOR_PUSH(arena, recordings->entries) = entry;
    if (text_cut(arena_strdup(arena, name), '@', parts, 4) != 4 &&
        text_cut(arena_strdup(arena, first_name(arena, entry)), '@', parts, 4) != 4)
        return;
    start = parts[3];
    digits_scan(&start, &entry->start_time);
    entry->id = recording_name_part(arena, parts[0]);
    entry->source_id = recording_name_part(arena, parts[1]);
    index_under(recordings, entry->id, entry);
    if (*entry->source_id && !text_equal(entry->id, entry->source_id))
        index_under(recordings, entry->source_id, entry);
}

static void list_folder(struct recordings *recordings, const struct recording_folder *folder,
                        bool is_retired)
{
    const char *path =
        arena_printf(recordings->arena, "%s/%s", folder->path, is_retired ? RETIRED_FOLDER : "");
    DIR *listing;

    if (folder->only_name && !is_retired)
        add_entry(recordings, folder, folder->only_name, false);
    if (folder->only_name)
        return;
    if (!(listing = opendir(path))) {
        if (!is_retired)
            note_failure(recordings, folder->path);
        return;
    }
    for (const struct dirent *file; (file = readdir(listing));) {
        if (text_ends(file->d_name, RECORDING_SUFFIX))
            add_entry(recordings, folder, file->d_name, is_retired);
    }
    closedir(listing);
}

void recordings_list(struct recordings *recordings, bool with_retired)
{
    for (size_t i = 0; i < recordings->folder_count; i++) {
        if (!recordings->is_listed)
            list_folder(recordings, &recordings->folders[i], false);
        if (with_retired && !recordings->is_retired_listed)
            list_folder(recordings, &recordings->folders[i], true);
    }
    recordings->is_listed = true;
    recordings->is_retired_listed |= with_retired;
}

recording_entries recordings_named(struct recordings *recordings, struct arena *arena,
                                   const struct recording_key *key)
{
    const char *id = recording_name_part(arena, key->id);
    const recording_entries *by_id = map_get(&recordings->by_id, id);
    const recording_entries *by_source =
        map_get(&recordings->by_id, recording_name_part(arena, key->source_id));
    recording_entries named = {0};

    for (size_t i = 0; by_id && i < by_id->count; i++)
        *VECTOR_PUSH(arena, named) = by_id->items[i];
    for (size_t i = 0; by_source && i < by_source->count; i++) {
        struct recording_entry *entry = by_source->items[i];

        if (!by_id || !(text_equal(entry->id, id) || text_equal(entry->source_id, id)))
            *VECTOR_PUSH(arena, named) = entry;
    }
    return named;
}

int recordings_check(struct recordings *recordings, const struct recording_key *key,
                     struct error *err)
{
    struct arena *arena = recordings->arena;
    recording_entries named = {0};

    recordings_list(recordings, key);
    if (recordings->failure)
        return error_set(err, "%s", recordings->failure);
    if (key)
        named = recordings_named(recordings, arena, key);
    VECTOR_EACH (entry, named) {
        struct recording recording;

        if (read_entry(arena, *entry, &recording, err) < 0)
            return error_prefix(err, "'%s'", recording_entry_path(arena, *entry));
    }
    return 0;
}

static bool is_user(struct recordings *recordings, const char *name, uid_t uid)
{
    uid_t *cached = map_get(&recordings->user_ids, name);
    struct passwd account, *found = NULL;
    char room[4096];

    if (!cached) {
        getpwnam_r(name, &account, room, sizeof(room), &found);
        cached = ARENA_NEW(recordings->arena, uid_t);
        *cached = found ? found->pw_uid : (uid_t)-1;
        *map_place(recordings->arena, &recordings->user_ids,
                   arena_strdup(recordings->arena, name)) = cached;
    }
    return *cached == uid;
}

static bool is_of_run(const struct recording *recording, const struct recording_key *key)
{
    double middle = (recording->start_time + recording->series.latest.time) / 2;

    return (!key->user || text_equal(key->user, recording->user)) &&
           (!key->cluster || !recording->cluster ||
            strcasecmp(key->cluster, recording->cluster) == 0) &&
           (!known(key->start_time) || middle >= (double)key->start_time - TIME_SLACK_S) &&
           (!known(key->end_time) || middle <= (double)key->end_time + TIME_SLACK_S);
}

/* What a file says of its user is believed only if that user, or the site, wrote it. */
static int check_author(struct recordings *recordings, const struct recording_entry *entry,
                        uid_t author, struct recording *recording, struct error *err)
{
    if (author == 0 || author == entry->folder->trusted)
        return 0;
    if (recording->scope == SCOPE_SITE)
        recording->scope = SCOPE_JOB;
    if (recording->user && is_user(recordings, recording->user, author))
        return 0;
    return error_set(err, "it speaks of a job that is not its owner's");
}

int recording_entry_open(struct recordings *recordings, struct arena *arena,
                         const struct recording_entry *entry, const struct recording_key *key,
                         enum recording_depth depth, struct recording *recording, struct error *err)
{
    struct stat status;
    int fd = recording_open(recording_entry_path(arena, entry), &status, err), rc;

    if (fd < 0)
        return -1;
    inputs_add_open(fd);
    rc = recording_read_latest(arena, fd, &status, recording, err);
    if (rc == 0 && isnan(recording->series.latest.time))
        rc = error_set(err, "it has no sample");
    if (rc == 0 && key && !is_of_run(recording, key))
        rc = error_set(err, "it is of another run");
    /* A picture has room for only so many. */
    if (rc == 0 && depth == RECORDING_SAMPLES)
        rc = recording_read(arena, fd,
                            (recording->series.latest.time - recording->start_time) /
                                (4 * RECORDING_THIN_SAMPLES),
                            recording, err);
    if (rc == 0 && (!key || check_author(recordings, entry, status.st_uid, recording, err) == 0))
        return fd;
    close(fd);
    return -1;
}

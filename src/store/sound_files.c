#include "store/sound_files.h"

#include "base/file.h"
#include "base/json.h"

#include <inttypes.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define TRUSTED_S (10 * MINUTE_S)
/* Within one tick of a file system's clock, a second change would leave the same time. */
enum { SETTLED_S = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static json_t *checked_at; /* by stamp */
static bool is_saved = true;

static const char *cache_folder(struct arena *arena)
{
    return folder_xdg(arena, "XDG_CACHE_HOME", ".cache");
}

static const char *cache_path(struct arena *arena)
{
    return arena_printf(arena, "%s/sound-files.json", cache_folder(arena));
}

static bool is_fresh(const json_t *time_checked)
{
    int64_t age_s = time(NULL) - json_integer_value(time_checked);

    return age_s >= 0 && age_s < TRUSTED_S;
}

const char *sound_file_stamp(struct arena *arena, const char *path, int64_t checksum)
{
    struct stat status;

    if (stat(path, &status) < 0 || status.st_ctim.tv_sec > time(NULL) - SETTLED_S)
        return NULL;
    return arena_printf(arena, "%llx %llx %lld %lld.%09ld %" PRId64,
                        (unsigned long long)status.st_dev, (unsigned long long)status.st_ino,
                        (long long)status.st_size, (long long)status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec, checksum);
}

bool sound_files_has(struct arena *arena, const char *stamp)
{
    struct error ignored;
    json_t *saved;
    bool found;

    pthread_mutex_lock(&lock);
    if (!checked_at) {
        checked_at = json_object();
        if (cache_folder(arena) &&
            json_read_file(arena, cache_path(arena), &saved, &ignored) == 0 &&
            json_is_object(saved))
            json_object_update_new(checked_at, json_deep_copy(saved));
    }
    found = stamp && is_fresh(json_object_get(checked_at, stamp));
    pthread_mutex_unlock(&lock);
    return found;
}

void sound_files_add(const char *stamp)
{
    pthread_mutex_lock(&lock);
    if (stamp && checked_at) {
        json_object_set_new(checked_at, stamp, json_integer(time(NULL)));
        is_saved = false;
    }
    pthread_mutex_unlock(&lock);
}

void sound_files_save(struct arena *arena)
{
    struct error ignored;
    const char *stamp;
    json_t *when;
    void *next;

    pthread_mutex_lock(&lock);
    if (!is_saved) {
        json_object_foreach_safe(checked_at, next, stamp, when)
        {
            if (!is_fresh(when))
                json_object_del(checked_at, stamp);
        }
        if (cache_folder(arena) && folder_make(arena, cache_folder(arena), 0700, &ignored) == 0)
            json_write_file(arena, cache_path(arena), checked_at, 0600, &ignored);
    }
    is_saved = true;
    pthread_mutex_unlock(&lock);
}

void sound_files_clear(struct arena *arena)
{
    if (cache_folder(arena))
        unlink(cache_path(arena));
}

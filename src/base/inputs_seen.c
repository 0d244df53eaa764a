#include "base/inputs_seen.h"

#include <glib.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *identities;

static char *identity_of(const struct stat *status)
{
    return g_strdup_printf("%llx:%llx", (unsigned long long)status->st_dev,
                           (unsigned long long)status->st_ino);
}

static void add(const struct stat *status)
{
    if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode))
        return;
    pthread_mutex_lock(&lock);
    if (!identities)
        identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(identities, identity_of(status));
    pthread_mutex_unlock(&lock);
}

void inputs_add(const char *path)
{
    struct stat status;

    if (stat(path, &status) == 0)
        add(&status);
}

void inputs_add_file(const char *path)
{
    struct stat status;

    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        add(&status);
}

void inputs_add_open(int fd)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        add(&status);
}

static bool was_added(const char *path)
{
    struct stat status;
    char *identity;
    bool found;

    if (stat(path, &status) < 0)
        return false;
    identity = identity_of(&status);
    pthread_mutex_lock(&lock);
    found = identities && g_hash_table_contains(identities, identity);
    pthread_mutex_unlock(&lock);
    g_free(identity);
    return found;
}

int inputs_check_output(const char *path, struct error *err)
{
    char target[PATH_MAX];

    if (was_added(path) || (realpath(path, target) && was_added(dirname(target))))
        return error_usage(
            err, "'%s' is part of what is being read, and would be lost; write to another file",
            path);
    return 0;
}

int output_file_open(struct arena *arena, struct atomic_file *file, const char *path, mode_t mode,
                     struct error *err)
{
    return inputs_check_output(path, err) < 0 ? -1 : atomic_file_open(arena, file, path, mode, err);
}

#include "store/integrity.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/sound_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16 };
/* Reading this much takes about as long as planning a query. */
#define ALWAYS_READ_BYTES (32 * MIB)

/* Returns 0 or an errno. */
static int measure(const char *path, int64_t *bytes, int64_t *checksum)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), failure = 0;
    Bytef block[BLOCK_BYTES];
    struct stat status;
    ssize_t got;

    *bytes = *checksum = 0;
    if (fd < 0)
        return errno;
    if (fstat(fd, &status) < 0)
        failure = errno;
    while (!failure && *bytes < status.st_size && (got = read(fd, block, sizeof(block))) != 0) {
        if (got < 0) {
            failure = errno;
            break;
        }
        *bytes += got;
        *checksum = (int64_t)crc32_z((uLong)*checksum, block, (size_t)got);
    }
    close(fd);
    return failure;
}

int store_seal_file(struct arena *arena, const struct store *store, struct store_file *file,
                    struct error *err)
{
    const char *path = store_file_path(arena, store, file->name);

    errno = measure(path, &file->bytes, &file->crc32);
    file->is_examined = true;
    return errno ? error_system(err, "cannot read '%s'", path) : 0;
}

int store_examine_file(struct arena *arena, const struct store *store, struct store_file *file,
                       struct error *err)
{
    const char *path = store_file_path(arena, store, file->name);
    int64_t bytes = file->bytes, checksum = file->crc32;
    int failure;

    if (file->is_examined)
        return 0;
    if (known(file->crc32))
        failure = measure(path, &bytes, &checksum);
    else
        failure = access(path, R_OK) < 0 ? errno : 0;
    if (failure == ENOENT)
        file->damage = "is missing";
    else if (failure == EIO || bytes != file->bytes || checksum != file->crc32)
        file->damage = "is damaged";
    else if (file->restored_rows > 0) /* some of its runs are in other files by now */
        file->damage = "was damaged";
    if (failure && failure != ENOENT && failure != EIO) {
        file->damage = NULL;
        errno = failure;
        return error_system(err, "cannot read '%s'", path);
    }
    file->is_examined = true;
    return 0;
}

int store_damage_error(struct arena *arena, const struct store *store, enum store_table table,
                       const struct store_file *file, struct error *err)
{
    const char *path = store_file_path(arena, store, file->name), *first, *dates, *fetch = "";

    if (table != STORE_RUNS)
        return error_set(err,
                         "the store's file '%s' %s, which has its %s of all dates; the next "
                         "'muster ingest' drops it, and records anew what its source has",
                         path, file->damage, store_schemas[table].name);
    first = time_format_as(arena, file->first_time, "%Y-%m-%d");
    dates = known(file->first_time)
                ? arena_printf(arena, "from %s to %s", first,
                               time_format_as(arena, file->last_time, "%Y-%m-%d"))
                : "without dates";
    if (store->fetched.count && known(file->first_time))
        fetch = arena_printf(arena, " ('muster ingest --refresh --since %s' asks the scheduler)",
                             first);
    return error_set(err,
                     "the store's file '%s' %s, so it lacks %s %s; ingest their source again%s, or "
                     "give them up with 'muster forget --damaged'",
                     path, file->damage, count_of(arena, file->rows - file->restored_rows, "run"),
                     dates, fetch);
}

static int examine_large(struct arena *arena, const struct store *store, struct store_file *file,
                         struct error *err)
{
    const char *stamp =
        sound_file_stamp(arena, store_file_path(arena, store, file->name), file->crc32);

    if (!file->restored_rows && sound_files_has(arena, stamp))
        file->is_examined = true;
    if (file->is_examined)
        return 0;
    if (store_examine_file(arena, store, file, err) < 0)
        return -1;
    if (!file->damage)
        sound_files_add(stamp);
    return 0;
}

int store_verify_files(struct arena *arena, const struct store *store, enum store_table table,
                       const store_file_list *files, struct error *err)
{
    const struct store_file *first_damaged = NULL;
    int64_t bytes = 0, damaged = 0;

    VECTOR_EACH (file, *files)
        bytes += (*file)->is_examined ? 0 : known_or((*file)->bytes, 0);
    VECTOR_EACH (file, *files) {
        if ((bytes > ALWAYS_READ_BYTES ? examine_large : store_examine_file)(arena, store, *file,
                                                                             err) < 0)
            return -1;
        if ((*file)->damage && !damaged++)
            first_damaged = *file;
    }
    if (bytes > ALWAYS_READ_BYTES)
        sound_files_save(arena);
    if (!first_damaged)
        return 0;
    store_damage_error(arena, store, table, first_damaged, err);
    if (damaged > 1)
        error_prefix(err, "%" PRId64 " files are unsound, which 'muster doctor' lists", damaged);
    return -1;
}

int store_find_damage(struct arena *arena, const struct store *store, text_list *messages,
                      struct error *err)
{
    struct error damage;

    *messages = (text_list){0};
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        VECTOR_EACH (file, store->tables[table]) {
            if (store_examine_file(arena, store, file, err) < 0)
                return -1;
            if (!file->damage)
                continue;
            store_damage_error(arena, store, table, file, &damage);
            *VECTOR_PUSH(arena, *messages) = arena_strdup(arena, damage.text);
        }
    }
    if (messages->count)
        sound_files_clear(arena);
    return 0;
}

#include "base/file.h"

#include "base/buffer.h"
#include "base/inputs_seen.h"
#include "base/interrupt.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 64 * 1024, OPEN_FOLDERS = 16 };

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static int read_whole(int fd, const char *path, int64_t most_bytes, struct buffer *content,
                      struct error *err)
{
    struct stat status;
    ssize_t got = 0;

    if (fd < 0 || fstat(fd, &status) < 0)
        return error_system(err, "cannot read '%s'", path);
    inputs_add_open(fd);
    while (status.st_size <= most_bytes && (int64_t)content->length <= most_bytes &&
           (got = read(fd, buffer_reserve(content, READ_BYTES), READ_BYTES)) > 0)
        buffer_advance(content, (size_t)got);
    if (got < 0)
        return error_system(err, "cannot read '%s'", path);
    if (status.st_size > most_bytes || (int64_t)content->length > most_bytes)
        return error_set(err, "'%s' is larger than the limit of %" PRId64 " MiB", path,
                         most_bytes / MIB);
    return 0;
}

int file_read_within(struct arena *arena, const char *path, int64_t most_bytes, char **text,
                     size_t *length, struct error *err)
{
    struct buffer content = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int rc = read_whole(fd, path, most_bytes, &content, err);

    if (fd >= 0)
        close(fd);
    if (rc < 0)
        buffer_free(&content);
    if (length)
        *length = content.length;
    *text = buffer_finish(&content, arena);
    return rc;
}

int file_read(struct arena *arena, const char *path, char **text, size_t *length, struct error *err)
{
    return file_read_within(arena, path, FILE_MOST_BYTES, text, length, err);
}

int file_sync(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC), rc = 0;

    if (fd < 0 || (fsync(fd) < 0 && errno != EINVAL))
        rc = error_system(err, "cannot write '%s'", path);
    if (fd >= 0)
        close(fd);
    return rc;
}

static int open_temporary(struct arena *arena, struct atomic_file *file, mode_t mode)
{
    char *target = realpath(file->path, NULL); /* so that a link stays a link */
    unsigned long long tag = (unsigned long long)getpid();

    if (target)
        file->path = arena_strdup(arena, target);
    free(target);
    if (getrandom(&tag, sizeof(tag), 0) < 0)
        return -1;
    file->temporary_path = arena_printf(arena, "%s.%llx.tmp", file->path, tag);
    interrupt_track(file->temporary_path, 0);
    return open(file->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

/* If the group cannot be kept, its rights must not pass to ours. */
static void take_over_access(int fd, const struct stat *old)
{
    bool keeps_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;

    fchmod(fd, old->st_mode & (keeps_group || (old->st_mode & S_IROTH) ? ACCESSPERMS : S_IRWXU));
}

int atomic_file_open(struct arena *arena, struct atomic_file *file, const char *path, mode_t mode,
                     struct error *err)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int fd;

    *file = (struct atomic_file){.path = path};
    if ((exists && !S_ISREG(old.st_mode)) || text_starts(path, "/dev/std")) {
        fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        fd = open_temporary(arena, file, mode);
        if (fd >= 0 && exists)
            take_over_access(fd, &old);
    }
    file->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (file->stream)
        return 0;
    error_system(err, "cannot write '%s'", path);
    atomic_file_abandon(file);
    return -1;
}

void atomic_file_abandon(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path) {
        unlink(file->temporary_path);
        interrupt_untrack(file->temporary_path, 0);
    }
    *file = (struct atomic_file){0};
}

int atomic_file_commit(struct atomic_file *file, struct error *err)
{
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                   (!file->temporary_path || fsync(fileno(file->stream)) == 0);

    if (written) {
        written = fclose(file->stream) == 0 &&
                  (!file->temporary_path || rename(file->temporary_path, file->path) == 0);
        file->stream = NULL;
    }
    if (written && file->temporary_path)
        interrupt_untrack(file->temporary_path, 0);
    if (written)
        return 0;
    error_system(err, "cannot write '%s'", file->path);
    atomic_file_abandon(file);
    return -1;
}

int file_write(struct arena *arena, const char *path, const void *data, size_t length, mode_t mode,
               struct error *err)
{
    struct atomic_file file;

    if (atomic_file_open(arena, &file, path, mode, err) < 0)
        return -1;
    if (length)
        fwrite(data, 1, length, file.stream);
    return atomic_file_commit(&file, err);
}

int folder_make(struct arena *arena, const char *path, mode_t mode, struct error *err)
{
    const char *end = path;
    struct stat found;

    while (*end) {
        const char *folder;

        end = strchrnul(end + 1, '/');
        folder = arena_strndup(arena, path, (size_t)(end - path));
        if (!file_exists(folder) && mkdir(folder, mode) < 0 && errno != EEXIST)
            return error_system(err, "cannot create the folder '%s'", folder);
    }
    if (stat(path, &found) < 0 || !S_ISDIR(found.st_mode))
        return error_set(err, "'%s' is not a folder", path);
    return 0;
}

int folder_list(struct arena *arena, const char *path, text_list *names, struct error *err)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;

    *names = (text_list){0};
    if (!folder)
        return error_system(err, "cannot read the folder '%s'", path);
    while ((entry = readdir(folder))) {
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            *VECTOR_PUSH(arena, *names) = arena_strdup(arena, entry->d_name);
    }
    closedir(folder);
    text_list_sort(names);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void release_folder(void *path)
{
    folder_remove(path);
    interrupt_untrack(path, 0);
}

int folder_temporary(struct arena *arena, const char *parent, const char **path, struct error *err)
{
    char *made;

    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    made = arena_printf(arena, "%s/muster-XXXXXX", parent);
    if (!mkdtemp(made))
        return error_system(err, "cannot create a temporary folder in '%s'", parent);
    interrupt_track(made, 0);
    arena_defer(arena, release_folder, made);
    *path = made;
    return 0;
}

const char *folder_xdg(struct arena *arena, const char *variable, const char *under_home)
{
    const char *base = getenv(variable), *home = getenv("HOME");

    if (base && *base)
        return arena_printf(arena, "%s/muster", base);
    return home && *home ? arena_printf(arena, "%s/%s/muster", home, under_home) : NULL;
}

const char *program_find(struct arena *arena, const char *name)
{
    text_list folders = text_split(arena, getenv("PATH"), ':');

    VECTOR_EACH (folder, folders) {
        const char *path = arena_printf(arena, "%s/%s", *folder, name);
        struct stat found;

        if (stat(path, &found) == 0 && S_ISREG(found.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

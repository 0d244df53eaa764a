#include "recorder/recording_file.h"

#include "base/text.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { STATE_EVERY_BYTES = 3072, TAIL_BYTES = 8192 };

int recording_open(const char *path, struct stat *status, struct error *err)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return error_system(err, "cannot read it");
    if (fstat(fd, status) == 0 && S_ISREG(status->st_mode) &&
        status->st_size <= 2 * RECORDING_MOST_BYTES)
        return fd;
    close(fd);
    return error_set(err, "it is not a plain file of at most %d MB",
                     (int)(2 * RECORDING_MOST_BYTES / MIB));
}

static int check_version(const char *first_line, struct error *err)
{
    int64_t version = recording_version(first_line);

    if (!known(version))
        return error_set(err, "it is not a recording");
    if (version != RECORDING_VERSION)
        return error_set(err, "it has format %lld, which needs a newer muster", (long long)version);
    return 0;
}

static int check_header(struct recording *recording, struct error *err)
{
    if (!recording->is_past_header || !recording->id || !recording->series.node ||
        isnan(recording->start_time))
        return error_set(err, "its header is not whole");
    VECTOR_EACH (gpu, recording->series.gpus)
        gpu->gpu = gpu->gpu ? gpu->gpu : "?";
    return 0;
}

/* Parses the whole lines in TEXT, and returns what is left after them. */
static char *parse_lines(struct arena *arena, struct recording *recording, char *text,
                         const char *end, bool header_only)
{
    for (char *stop; !(header_only && recording->is_past_header) &&
                     (stop = memchr(text, '\n', (size_t)(end - text)));
         text = stop + 1) {
        *(stop > text && stop[-1] == '\r' ? stop - 1 : stop) = '\0';
        recording_parse_line(arena, recording, text);
    }
    return text;
}

int recording_read(struct arena *arena, int fd, double join_s, struct recording *recording,
                   struct error *err)
{
    char block[1 << 16] = "";
    size_t kept = 0;
    ssize_t got;

    *recording = recording_none();
    recording->join_s = join_s;
    for (off_t at = 0; (got = pread(fd, block + kept, sizeof(block) - 1 - kept, at)) > 0 || !at;
         at += got) {
        char *end = block + kept + MAX(got, 0), *rest;

        if (got < 0)
            break;
        if (!at && check_version(block, err) < 0)
            return -1;
        rest = parse_lines(arena, recording, block, end, false);
        kept = (size_t)(end - rest) % (sizeof(block) - 1); /* no true line fills the block */
        memmove(block, rest, kept);
    }
    return got < 0 ? error_system(err, "cannot read it") : check_header(recording, err);
}

int recording_read_latest(struct arena *arena, int fd, const struct stat *status,
                          struct recording *recording, struct error *err)
{
    char head[RECORDING_HEADER_BYTES + 1] = "", tail[TAIL_BYTES], *state;
    ssize_t head_length, tail_length;

    if (status->st_size <= TAIL_BYTES ||
        (head_length = pread(fd, head, RECORDING_HEADER_BYTES, 0)) <= 0 ||
        (tail_length = pread(fd, tail, TAIL_BYTES, status->st_size - TAIL_BYTES)) <= 0 ||
        !(state = recording_find_state(tail, (size_t)tail_length)))
        return recording_read(arena, fd, NAN, recording, err);
    if (check_version(head, err) < 0)
        return -1;
    *recording = recording_none();
    parse_lines(arena, recording, head, head + head_length, true);
    if (recording->is_past_header)
        parse_lines(arena, recording, state, tail + tail_length, false);
    return check_header(recording, err);
}

/* For a file that the site's account owns. Where the file system has no ACLs, only the group can
 * read it. */
static void let_user_read(int fd, uid_t user, mode_t mode)
{
    const uint32_t nobody = UINT32_MAX;
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } acl = {{htole32(POSIX_ACL_XATTR_VERSION)},
             {{htole16(ACL_USER_OBJ), htole16(ACL_READ | ACL_WRITE), nobody},
              {htole16(ACL_USER), htole16(ACL_READ), htole32(user)},
              {htole16(ACL_GROUP_OBJ), htole16(mode & S_IRGRP ? ACL_READ : 0), nobody},
              {htole16(ACL_MASK), htole16(ACL_READ), nobody},
              {htole16(ACL_OTHER), 0, nobody}}};

    fsetxattr(fd, "system.posix_acl_access", &acl, sizeof(acl), 0);
}

/* A site's folder is known by its set-group-ID and sticky bits. Its group may read. */
static int create_private(const char *path, const char *user)
{
    const mode_t site_bits = S_ISGID | S_ISVTX;
    const struct passwd *account = user ? getpwnam(user) : NULL;
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    char *copy = strdup(path);
    struct stat folder;
    mode_t mode = 0600;

    if (fd >= 0 && copy && stat(dirname(copy), &folder) == 0 &&
        (folder.st_mode & site_bits) == site_bits)
        mode = 0640;
    free(copy);
    if (fd >= 0 && fchmod(fd, mode) == 0 && account && account->pw_uid != geteuid())
        let_user_read(fd, account->pw_uid, mode);
    return fd;
}

static bool write_at(int fd, const struct buffer *text, off_t offset)
{
    errno = ENOSPC; /* the reason for a short write */
    return pwrite(fd, text->data, text->length, offset) == (ssize_t)text->length;
}

int recording_thin(int fd, const char *path, const struct recording *checked, struct error *err)
{
    struct arena *arena = arena_create();
    const char *temporary = arena_printf(arena, "%s.%ld.part", path, (long)getpid());
    struct recording recording;
    struct buffer text = {0};
    struct stat status;
    int rc = -1, out = -1;

    if (fstat(fd, &status) < 0) {
        error_system(err, "cannot read it");
    } else if (recording_read_latest(arena, fd, &status, &recording, err) == 0 &&
               recording_read(arena, fd,
                              (recording.series.latest.time - recording.start_time) /
                                  RECORDING_THIN_SAMPLES,
                              &recording, err) == 0) {
        if (checked) {
            recording.user = checked->user;
            recording.scope = checked->scope;
        }
        recording_print(&recording, &text);
        out = create_private(temporary, recording.user);
        if (out >= 0 && write_at(out, &text, 0) &&
            futimens(out, (struct timespec[]){status.st_atim, status.st_mtim}) == 0)
            rc = 0;
        if ((out >= 0 && close(out) < 0) || rc < 0 || rename(temporary, path) < 0)
            rc = error_system(err, "cannot write '%s'", path);
        if (rc < 0 && out >= 0)
            unlink(temporary);
    }
    buffer_free(&text);
    arena_destroy(arena);
    return rc;
}

struct recording_file recording_file_in(struct arena *arena, const char *folder,
                                        const struct recording *recording)
{
    return (struct recording_file){
        .path =
            arena_printf(arena, "%s/%s", folder, recording_file_name(arena, recording, getpid())),
        .fd = -1};
}

static void make_folders_of(const char *path)
{
    char *copy = strdup(path);

    for (char *slash = copy; slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, 0700);
    }
    free(copy);
}

/* What could not be written whole is taken back, and the next state makes up for it. */
static void append(struct recording_file *file, const struct recording *recording,
                   struct buffer *text)
{
    if (file->fd < 0 && (file->fd = create_private(file->path, recording->user)) < 0 &&
        errno == ENOENT) {
        make_folders_of(file->path);
        file->fd = create_private(file->path, recording->user);
    }
    file->needs_state = file->fd < 0 || !write_at(file->fd, text, file->length);
    if (file->needs_state) {
        file->failure = file->failure ? file->failure : errno;
        (void)!ftruncate(file->fd, file->length);
    } else {
        /* Starts it on its way, for other hosts to see and in case this one dies. */
        sync_file_range(file->fd, file->length, 0, SYNC_FILE_RANGE_WRITE);
        file->length += (off_t)text->length;
    }
    buffer_free(text);
}

static bool has_room(struct recording_file *file)
{
    struct error ignored;

    if (file->length < RECORDING_MOST_BYTES)
        return true;
    file->needs_state = true;
    if (recording_thin(file->fd, file->path, NULL, &ignored) < 0)
        return false;
    close(file->fd);
    file->fd = open(file->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    file->length = MAX(lseek(file->fd, 0, SEEK_END), 0);
    return true;
}

void recording_file_add(struct recording_file *file, struct recording *recording)
{
    struct node_series *series = &recording->series;
    struct gpu_sample gpus[RECORDING_MOST_GPUS];
    bool can_write = has_room(file);
    struct buffer text = {0};
    size_t count = 0;

    if (!file->length)
        recording_print_header(recording, &text);
    node_totals_add(&series->totals, &series->latest);
    VECTOR_EACH (gpu, series->gpus) {
        gpu_totals_add(&gpu->totals, &gpu->latest);
        gpus[count++] = gpu->latest;
    }
    recording_print_sample(&series->latest, gpus, count, &text);
    if (file->needs_state || file->length - file->length_at_state > STATE_EVERY_BYTES) {
        recording_print_state(recording, &text);
        file->length_at_state = file->length + (off_t)text.length;
    }
    if (can_write)
        append(file, recording, &text);
    buffer_free(&text);
}

void recording_file_end(struct recording_file *file, struct recording *recording)
{
    struct buffer text = {0};

    recording->has_ended = true;
    if (file->length) {
        recording_print_end(recording, &text);
        append(file, recording, &text);
    }
    if (file->fd >= 0)
        close(file->fd);
    if (file->fd >= 0 && !file->length)
        unlink(file->path);
    file->fd = -1;
}

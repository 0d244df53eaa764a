#include "commands/submit/code_copy.h"

#include "base/file.h"
#include "base/map.h"
#include "base/process.h"
#include "base/text.h"
#include "commands/submit/batch_find.h"
#include "commands/submit/check_command.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COMMIT_TIMEOUT_S = 5, LISTING_TIMEOUT_S = 60, MOST_FILES = 20000, NAMED_FILES = 3 };

#define COPY_FOLDER "code"

const char *code_commit(struct arena *arena)
{
    struct process head = {.argv = WORDS("git", "rev-parse", "--verify", "-q", "HEAD")};
    struct process changes = {
        .argv = WORDS("git", "--no-optional-locks", "status", "--porcelain", "-uno")};

    process_run_all(arena, (struct process *[]){&head, &changes}, 2, COMMIT_TIMEOUT_S);
    if (head.failure)
        return NULL;
    return arena_printf(arena, "%s%s", text_trim(head.out),
                        changes.failure      ? "-unchecked"
                        : changes.out_length ? "-dirty"
                                             : "");
}

static const char *path_in(struct arena *arena, const char *folder, const char *name)
{
    return *folder ? arena_printf(arena, "%s/%s", folder, name) : name;
}

static int list_files(struct arena *arena, const char *const *argv, text_list *files,
                      struct error *err)
{
    struct process git = {.argv = argv};
    struct map seen = {0}; /* a file in conflict is listed several times */

    if (!process_run(arena, &git, LISTING_TIMEOUT_S))
        return error_set(err, "--snapshot: %s", git.failure);
    for (const char *at = git.out; at < git.out + git.out_length; at += strlen(at) + 1) {
        if (map_add(arena, &seen, at))
            *VECTOR_PUSH(arena, *files) = at;
    }
    return 0;
}

static int check_size(struct arena *arena, struct code_copy *copy, int64_t most_bytes,
                      struct error *err)
{
    const char *largest = NULL;
    int64_t largest_bytes = 0;
    struct stat facts;

    if (copy->files.count > MOST_FILES)
        return error_set(err, "--snapshot copies at most %s, and git tracks %s in '%s'",
                         count_of(arena, MOST_FILES, "file"),
                         count_format(arena, (int64_t)copy->files.count), copy->top);
    VECTOR_EACH (file, copy->files) {
        if (lstat(path_in(arena, copy->top, *file), &facts) < 0)
            continue;
        copy->bytes += facts.st_size;
        if (facts.st_size > largest_bytes) {
            largest_bytes = facts.st_size;
            largest = *file;
        }
    }
    if (!largest || copy->bytes <= most_bytes)
        return 0;
    return error_set(err,
                     "--snapshot copies at most %s (submit.snapshot_max), and git tracks %s in "
                     "'%s'; the largest is '%s', with %s",
                     bytes_format(arena, most_bytes), bytes_format(arena, copy->bytes), copy->top,
                     largest, bytes_format(arena, largest_bytes));
}

/* A script that would only be linked, or that is named by its full path, is not safe from edits. */
static int check_scripts(struct arena *arena, const struct commands *commands,
                         const struct code_copy *copy, struct error *err)
{
    const char *top = arena_printf(arena, "%s/", copy->top);
    struct map tracked = {0}, seen = {0};

    VECTOR_EACH (file, copy->files)
        map_add(arena, &tracked, *file);
    VECTOR_EACH (line, commands->lines) {
        text_list words = command_plain_words(arena, *line);
        const char *script = words.count ? command_script(&words) : NULL, *inside;

        if (!script && words.count &&
            (text_ends(words.items[0], ".py") || text_ends(words.items[0], ".sh")))
            script = words.items[0];
        if (!script || !map_add(arena, &seen, script) || !file_exists(script) ||
            !(inside = text_after(path_resolve(arena, script), top)))
            continue;
        if (*script == '/')
            return error_set(err, "--snapshot needs a relative path, as '%s' is the original",
                             script);
        if (!map_add(arena, &tracked, inside))
            continue;
        return error_set(err, "--snapshot copies what git tracks, and not '%s'; 'git add' it first",
                         script);
    }
    return 0;
}

static void note_untracked(const struct code_copy *copy, struct document *doc)
{
    text_list files = {0};
    struct error ignored;
    size_t count;

    list_files(doc->arena,
               WORDS("git", "-C", copy->top, "ls-files", "-z", "--others", "--exclude-standard",
                     "--directory", "--no-empty-directory", "--exclude=.*",
                     "--exclude=__pycache__"),
               &files, &ignored);
    count = files.count;
    files.count = count > NAMED_FILES ? NAMED_FILES : count;
    if (count)
        document_note(doc, "Git does not track %s%s, so the copy only links to %s.",
                      text_join(doc->arena, &files, ", "),
                      count > NAMED_FILES
                          ? arena_printf(doc->arena, " and %zu more", count - NAMED_FILES)
                          : "",
                      count > 1 ? "them" : "it");
}

int code_copy_plan(const struct batch *batch, const struct commands *commands, int64_t most_bytes,
                   struct code_copy *copy, struct document *doc, struct error *err)
{
    struct arena *arena = doc->arena;
    struct process top = {.argv = WORDS("git", "rev-parse", "--show-toplevel")};
    const char *below;

    if (!process_run(arena, &top, COMMIT_TIMEOUT_S))
        return error_set(err, "--snapshot copies what git tracks, but %s", top.failure);
    copy->top = path_resolve(arena, text_trim(top.out));
    below = text_after(batch->work_folder, copy->top);
    if (!below)
        return error_set(err, "--snapshot: the current folder is not within '%s'", copy->top);
    copy->folder = arena_printf(arena, "%s/" COPY_FOLDER "%s", batch->folder, below);
    if (list_files(arena, WORDS("git", "-C", copy->top, "ls-files", "-z", "--recurse-submodules"),
                   &copy->files, err) < 0 ||
        check_size(arena, copy, most_bytes, err) < 0 ||
        check_scripts(arena, commands, copy, err) < 0)
        return -1;
    note_untracked(copy, doc);
    return 0;
}

/* A relative link that leaves the tree would dangle in the copy. */
static int copy_link(struct arena *arena, const char *top, const char *from, const char *to)
{
    const char *resolved = path_resolve(arena, from);
    char target[PATH_MAX] = "";

    if (!text_starts(resolved, arena_printf(arena, "%s/", top)))
        return symlink(resolved, to);
    return readlink(from, target, sizeof(target) - 1) < 0 ? -1 : symlink(target, to);
}

static int copy_file(struct arena *arena, const char *top, const char *from, const char *to)
{
    ssize_t sent = -1;
    struct stat facts;
    int source, target;

    if (lstat(from, &facts) < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0 : -1; /* deleted since the last commit */
    if (!S_ISREG(facts.st_mode))
        return S_ISLNK(facts.st_mode) ? copy_link(arena, top, from, to) : 0;
    source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return -1;
    target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, facts.st_mode & ACCESSPERMS);
    while (target >= 0 && (sent = sendfile(target, source, NULL, (size_t)GIB)) > 0)
        continue;
    close(source);
    return target < 0 || close(target) < 0 || sent < 0 ? -1 : 0;
}

/* Adds PATH and the folders above it to FOLDERS, and makes them in the copy. */
static int add_folders(struct arena *arena, const char *root, const char *path, struct map *seen,
                       text_list *folders, struct error *err)
{
    for (const char *end = path; (end = strchr(end, '/')); end++) {
        const char *folder = arena_strndup(arena, path, (size_t)(end - path));

        if (!map_add(arena, seen, folder))
            continue;
        *VECTOR_PUSH(arena, *folders) = folder;
        if (folder_make(arena, path_in(arena, root, folder), 0777, err) < 0)
            return -1;
    }
    return 0;
}

static int link_the_rest(struct arena *arena, const struct batch *batch, const char *from,
                         const char *to, struct error *err)
{
    text_list names = {0};
    struct error ignored;

    folder_list(arena, from, &names, &ignored); /* it may have been deleted */
    VECTOR_EACH (name, names) {
        const char *original = path_in(arena, from, *name);

        if (text_in_list(".git,__pycache__", *name) ||
            text_equal(path_in(arena, original, batch->id), batch->folder))
            continue;
        if (symlink(original, path_in(arena, to, *name)) < 0 && errno != EEXIST)
            return error_system(err, "cannot link to '%s'", original);
    }
    return 0;
}

int code_copy_make(struct arena *arena, const struct batch *batch, const struct code_copy *copy,
                   struct error *err)
{
    const char *root = path_in(arena, batch->folder, COPY_FOLDER);
    const char *below = text_after(copy->folder, root);
    text_list folders = {0};
    struct map seen = {0};

    /* The original may be private by its own folder's mode. */
    if (folder_make(arena, root, 0700, err) < 0 ||
        (*below &&
         add_folders(arena, root, arena_printf(arena, "%s/", below + 1), &seen, &folders, err) < 0))
        return -1;
    VECTOR_EACH (file, copy->files) {
        if (add_folders(arena, root, *file, &seen, &folders, err) < 0)
            return -1;
        if (copy_file(arena, copy->top, path_in(arena, copy->top, *file),
                      path_in(arena, root, *file)) < 0)
            return error_system(err, "cannot copy '%s' into the batch's folder", *file);
    }
    VECTOR_EACH (folder, folders) {
        if (link_the_rest(arena, batch, path_in(arena, copy->top, *folder),
                          path_in(arena, root, *folder), err) < 0)
            return -1;
    }
    return link_the_rest(arena, batch, copy->top, root, err);
}

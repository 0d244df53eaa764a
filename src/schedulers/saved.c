#include "schedulers/saved.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/input.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_BYTES (2 * GIB)
enum { MOST_LINES_BEFORE = 5, SNIFFED_BYTES = 512 };

const char *saved_paths(struct arena *arena, const saved_files *files)
{
    text_list paths = {0};

    VECTOR_EACH (file, *files)
        *VECTOR_PUSH(arena, paths) = file->path;
    return text_join(arena, &paths, ", ");
}

/* Keeps the items that a map of their keys points to. */
#define KEEP_LAST(arena, vector, key)                   \
    do {                                                \
        struct map last = {0};                          \
        size_t kept = 0;                                \
                                                        \
        VECTOR_EACH (item, vector)                      \
            *map_place(arena, &last, item->key) = item; \
        VECTOR_EACH (item, vector) {                    \
            if (map_get(&last, item->key) == item)      \
                (vector).items[kept++] = *item;         \
        }                                               \
        (vector).count = kept;                          \
    } while (0)

void saved_drop_repeats(struct arena *arena, struct snapshot *snapshot)
{
    KEEP_LAST(arena, snapshot->jobs, source_id);
    KEEP_LAST(arena, snapshot->nodes, name);
}

/* Keeps a last line without its line break as it is: that is a sign of a file cut off. */
static int read_text(struct input *input, struct buffer *text, struct error *err)
{
    const char *bytes, *binary;
    bool after_return = false;
    size_t length;

    while (input_peek(input, SNIFFED_BYTES, &bytes, &length, err) == 0) {
        binary = text->length ? NULL : input_binary_kind(bytes, length);
        if (binary)
            return error_set(err, "it is %s, not a scheduler's output", binary);
        if (memchr(bytes, '\0', length))
            return error_set(err, "it has a NUL byte, and so is damaged or no text");
        if (!length)
            return 0;
        for (size_t i = 0; i < length; i++) {
            if (bytes[i] != '\n' || !after_return)
                buffer_add_char(text, (char)(bytes[i] == '\r' ? '\n' : bytes[i]));
            after_return = bytes[i] == '\r';
        }
        input_skip(input, length);
    }
    return -1;
}

/* An imitator has the last word, as the original's reader takes all that looks like its own. */
const struct scheduler *saved_output_of(const char *text)
{
    const struct scheduler *found = NULL;

    for (const struct scheduler *const *each = schedulers; *each; each++) {
        if ((!found || (*each)->imitates == found) && (*each)->saved_reader &&
            (*each)->saved_reader->recognises(text))
            found = *each;
    }
    return found;
}

/* Blanks what people paste above the output, such as the command itself; lines keep their numbers.
 */
static const struct scheduler *recognise(struct saved_file *file)
{
    char *at = file->text;

    for (int tries = 0; tries <= MOST_LINES_BEFORE && *at; tries++, at += strcspn(at, "\n")) {
        const struct scheduler *scheduler = saved_output_of(at += strspn(at, " \t\n"));

        if (!scheduler)
            continue;
        for (char *c = file->text; c < at; c++)
            *c = *c == '\n' ? '\n' : ' ';
        return scheduler;
    }
    return NULL;
}

static int load_file(struct arena *arena, const char *path, struct saved_file *file,
                     struct error *err)
{
    struct buffer text = {0};
    struct input *input;
    int rc;

    if (input_open_within(arena, path, MOST_BYTES, &input, err) < 0)
        return -1;
    rc = read_text(input, &text, err);
    if (text_ends(text.data, "\n```\n") || text_ends(text.data, "\n```")) {
        text.length = (size_t)(strrchr(text.data, '`') - text.data) + 1 - strlen("```");
        text.data[text.length] = '\0'; /* the end of a block copied from Markdown */
    }
    *file = (struct saved_file){.path = input_name(input), .length = text.length};
    file->text = buffer_finish(&text, arena);
    return rc < 0 ? error_prefix(err, "%s", file->path) : 0;
}

static int load_path(struct arena *arena, const char *path, saved_files *files, int64_t *changed,
                     struct error *err)
{
    text_list names = {0}, paths = {0};
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        *VECTOR_PUSH(arena, paths) = path;
    else if (folder_list(arena, path, &names, err) < 0)
        return -1;
    VECTOR_EACH (name, names) {
        if (**name != '.')
            *VECTOR_PUSH(arena, paths) = arena_printf(arena, "%s/%s", path, *name);
    }
    if (!paths.count)
        return error_set(err, "'%s' is an empty folder", path);
    VECTOR_EACH (each, paths) {
        if (load_file(arena, *each, VECTOR_PUSH(arena, *files), err) < 0)
            return -1;
        if (stat(*each, &status) == 0 && S_ISREG(status.st_mode) && status.st_mtime > *changed)
            *changed = status.st_mtime;
    }
    return 0;
}

static int choose_scheduler(saved_files *files, const char *name, const struct scheduler **chosen,
                            struct error *err)
{
    const char *empty = NULL;

    *chosen = scheduler_named(name);
    if (name && !(*chosen && (*chosen)->saved_reader))
        return error_usage(err, "--from reads only captures of %s; see 'muster capture'", name);
    VECTOR_EACH (file, *files) {
        const struct scheduler *own = recognise(file);

        if (!file->text[strspn(file->text, " \t\n")])
            empty = file->path;
        else if (!own)
            return error_set(err,
                             "%s: not a capture, nor the output of scontrol show job or node, "
                             "Slurm's JSON or HTCondor's ads",
                             file->path);
        else if (!*chosen)
            *chosen = own;
        else if (own != *chosen &&
                 !((*chosen)->imitates == own && (*chosen)->saved_reader->may_be_own(file->text)))
            return error_set(err, "%s: it is from %s, not %s", file->path, own->title,
                             (*chosen)->title);
    }
    if (empty && !(*chosen && (*chosen)->saved_reader->takes_empty_files))
        return error_set(err, "%s: it is empty", empty);
    return 0;
}

int saved_snapshot(struct arena *arena, const text_list *paths, const char *scheduler, int64_t now,
                   struct snapshot *snapshot, struct error *err)
{
    const struct scheduler *source;
    int64_t changed = UNKNOWN;
    saved_files files = {0};

    VECTOR_EACH (path, *paths) {
        if (load_path(arena, *path, &files, &changed, err) < 0)
            return -1;
    }
    if (choose_scheduler(&files, scheduler, &source, err) < 0)
        return -1;
    *snapshot = (struct snapshot){
        .scheduler = source->title,
        .caller = process_user(arena),
        .time = UNKNOWN,
    };
    if (source->saved_reader->read(arena, &files, snapshot, err) < 0)
        return -1;
    snapshot->time = known_or(snapshot->time, known_or(changed, now));
    if (scheduler_finish(source, arena, snapshot, err) < 0)
        return error_prefix(err, "%s", saved_paths(arena, &files));
    return 0;
}

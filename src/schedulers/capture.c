#include "schedulers/capture.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"

#include <string.h>
#include <sys/stat.h>

#define MANIFEST "capture.json"
enum { HTTP_OK = 200, PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600 };

static const char *command_of(struct arena *arena, const struct call *call)
{
    struct url url;

    if (!call->http)
        return shell_line(arena, call->process.argv);
    return arena_printf(arena, "GET %s",
                        url_parse(arena, call->http->url, &url) == 0 ? url.path : "");
}

static const char *const *copy_words(struct arena *arena, const char *const *words)
{
    text_list copy = {0};

    while (words && (*VECTOR_PUSH(arena, copy) = arena_strdup(arena, *words)))
        words++;
    return copy.items;
}

/* A call that is made again, with another login, takes the place of the first. */
static int record(struct runner *runner, const struct call *call, struct error *err)
{
    struct arena *arena = runner->arena;
    struct capture *capture = runner->observer;
    const struct process *process = &call->process;
    struct capture_call *kept = NULL;

    (void)err;
    VECTOR_EACH (earlier, capture->calls)
        kept = text_equal(earlier->label, call->label) ? earlier : kept;
    if (!kept)
        kept = VECTOR_PUSH(arena, capture->calls);
    *kept = (struct capture_call){
        .label = call->label,
        .command = command_of(arena, call),
        .argv = call->http ? NULL : copy_words(arena, process->argv),
        .output =
            memcpy(arena_alloc(arena, process->out_length + 1), process->out, process->out_length),
        .length = process->out_length,
        .errors = arena_strdup(arena, process->errors),
        .failure = arena_strdup(arena, process->failure),
        .http_status = call->http ? call->http->status : 0,
    };
    return 0;
}

int capture_take(const struct scheduler *scheduler, struct runner *runner, struct capture *capture,
                 struct error *err)
{
    struct snapshot snapshot;
    int rc;

    *capture = (struct capture){.scheduler = scheduler->name, .time = runner->now};
    runner->observe = record;
    runner->observer = capture;
    rc = scheduler_snapshot(scheduler, runner, SNAPSHOT_ALL, &snapshot, err);
    runner->observe = NULL;
    capture->caller = snapshot.caller;
    return rc;
}

int capture_check_folder(struct arena *arena, const char *folder, struct error *err)
{
    text_list names = {0};

    if (file_exists(folder) && folder_list(arena, folder, &names, err) < 0)
        return -1;
    return names.count ? error_set(err, "'%s' is not empty; name a new folder", folder) : 0;
}

static int save_part(struct arena *arena, const char *stem, const char *ending, const char *text,
                     struct error *err)
{
    if (!text || !*text)
        return 0;
    return file_write(arena, arena_printf(arena, "%s.%s", stem, ending), text, strlen(text),
                      PRIVATE_FILE, err);
}

static int save_call(struct arena *arena, const struct capture_call *call, const char *folder,
                     struct error *err)
{
    const char *stem = arena_printf(arena, "%s/%s", folder, call->label);
    bool unusual = call->http_status && call->http_status != HTTP_OK;

    if (file_write(arena, arena_printf(arena, "%s.out", stem), call->output, call->length,
                   PRIVATE_FILE, err) < 0 ||
        save_part(arena, stem, "err", call->failure, err) < 0 ||
        save_part(arena, stem, "stderr", call->errors, err) < 0)
        return -1;
    return save_part(arena, stem, "status",
                     unusual ? arena_printf(arena, "%ld\n", call->http_status) : NULL, err);
}

/* The manifest comes last, so a folder that has one is whole. */
int capture_save(struct arena *arena, const struct capture *capture, const char *folder,
                 struct error *err)
{
    json_t *calls = json_keep(arena, json_array());
    json_t *manifest = json_keep(
        arena, json_pack("{s:i, s:s, s:s, s:I, s:s?, s:b, s:O}", "format", CAPTURE_FORMAT, "muster",
                         MUSTER_VERSION, "scheduler", capture->scheduler, "time",
                         (json_int_t)capture->time, "caller", utf8_repair(arena, capture->caller),
                         "anonymized", capture->anonymized, "calls", calls));

    if (folder_make(arena, folder, PRIVATE_FOLDER, err) < 0)
        return -1;
    VECTOR_EACH (call, capture->calls) {
        if (save_call(arena, call, folder, err) < 0)
            return -1;
        json_array_append_new(calls, json_pack("{s:s, s:s, s:I}", "label", call->label, "command",
                                               utf8_repair(arena, call->command), "bytes",
                                               (json_int_t)call->length));
    }
    return json_write_file(arena, arena_printf(arena, "%s/" MANIFEST, folder), manifest,
                           PRIVATE_FILE, err);
}

bool capture_is_at(struct arena *arena, const char *path)
{
    return file_exists(arena_printf(arena, "%s/" MANIFEST, path));
}

int capture_open(struct arena *arena, const char *folder, struct capture *capture,
                 struct error *err)
{
    const char *path = arena_printf(arena, "%s/" MANIFEST, folder);
    json_t *manifest;

    if (json_read_file(arena, path, &manifest, err) < 0)
        return -1;
    if (json_integer_at(manifest, "format") > CAPTURE_FORMAT)
        return error_set(err, "%s: a newer muster made this capture; update to read it", path);
    *capture = (struct capture){
        .scheduler = json_text_at(manifest, "scheduler"),
        .caller = json_text_at(manifest, "caller"),
        .time = json_integer_at(manifest, "time"),
        .anonymized = json_is_true(json_object_get(manifest, "anonymized")),
    };
    if (json_integer_at(manifest, "format") < 1 || !capture->scheduler || capture->time < 0)
        return error_set(err, "%s: it lacks its format, scheduler or time", path);
    return 0;
}

/* Whoever edits a file leaves whole lines. */
static bool ends_with_line(const char *path)
{
    FILE *file = fopen(path, "re");
    bool ends = file && fseek(file, -1, SEEK_END) == 0 && fgetc(file) == '\n';

    if (file)
        fclose(file);
    return ends;
}

int capture_check_losses(struct arena *arena, const char *folder, struct snapshot *snapshot,
                         struct error *err)
{
    struct error ignored;
    json_t *manifest, *call;
    size_t index;

    if (json_read_file(arena, arena_printf(arena, "%s/" MANIFEST, folder), &manifest, &ignored) < 0)
        return 0;
    json_array_foreach (json_object_get(manifest, "calls"), index, call) {
        const char *label = json_text_at(call, "label");
        const char *path = label ? arena_printf(arena, "%s/%s.out", folder, label) : NULL;
        struct stat status;

        if (!path || stat(path, &status) < 0 || status.st_size >= json_integer_at(call, "bytes"))
            continue;
        if (!ends_with_line(path))
            return error_set(err, "%s was cut off since it was saved; copy the capture again",
                             path);
        snapshot_note(arena, snapshot, "%s was edited, and is shorter than when it was saved.",
                      path);
    }
    return 0;
}

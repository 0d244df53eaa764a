#include "commands/submit/batch_find.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "commands/submit/batch_file.h"
#include "commands/submit/demo_batch.h"
#include "schedulers/submitter.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REMEMBERED = 200, STAMP_LENGTH = sizeof("YYYYMMDD_HHmmss_ffffff") - 1 };

#define MEMORY_HEADING "# muster batch folders, format 1"

const char *path_resolve(struct arena *arena, const char *path)
{
    const char *slash, *parent;
    char *resolved;

    if (text_starts(path, "~/") && getenv("HOME"))
        path = arena_printf(arena, "%s%s", getenv("HOME"), path + 1);
    resolved = realpath(path, NULL);
    if (resolved) {
        path = arena_strdup(arena, resolved);
        free(resolved);
        return path;
    }
    slash = strrchr(path, '/');
    if (slash == path || text_equal(path, "."))
        return path;
    parent = path_resolve(arena, slash ? arena_strndup(arena, path, (size_t)(slash - path)) : ".");
    path = slash ? slash + 1 : path;
    return *path ? arena_printf(arena, "%s/%s", text_equal(parent, "/") ? "" : parent, path)
                 : parent;
}

const char *batches_folder(const struct request *request)
{
    const char *given = args_text(&request->args, "condor-dir");

    return given ? given : config_text(request->config, "submit.condor_dir", NULL);
}

static const char *memory_path(struct arena *arena, const char **folder)
{
    *folder = folder_xdg(arena, "XDG_STATE_HOME", ".local/state");
    return *folder ? arena_printf(arena, "%s/batch-folders", *folder) : NULL;
}

/* The latest first. */
static text_list remembered(struct arena *arena)
{
    const char *folder, *path = memory_path(arena, &folder);
    text_list parents = {0};
    struct error ignored;
    char *text;

    if (!path || file_read(arena, path, &text, NULL, &ignored) < 0)
        return parents;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (*line == '/')
            *VECTOR_PUSH(arena, parents) = line;
    }
    return parents;
}

void batches_remember(struct arena *arena, const char *parent)
{
    const char *folder, *path = memory_path(arena, &folder);
    text_list parents = remembered(arena);
    struct buffer text = {0};
    struct error ignored;

    if (!path || (parents.count && text_equal(parents.items[0], parent)))
        return;
    buffer_printf(&text, MEMORY_HEADING "\n%s\n", parent);
    for (size_t i = 0; i < parents.count && i < MOST_REMEMBERED; i++) {
        if (!text_equal(parents.items[i], parent))
            buffer_printf(&text, "%s\n", parents.items[i]);
    }
    if (folder_make(arena, folder, 0700, &ignored) == 0)
        file_write(arena, path, text.data, text.length, 0600, &ignored);
    buffer_free(&text);
}

static text_list places(struct request *request)
{
    struct arena *arena = request->arena;
    const char *configured = batches_folder(request);
    text_list parents = {0};

    if (!args_given(&request->args, "condor-dir")) {
        parents = remembered(arena);
        for (const struct scheduler *const *each = schedulers; *each; each++)
            *VECTOR_PUSH(arena, parents) = path_resolve(arena, (*each)->submitter->folder);
    }
    if (configured)
        *VECTOR_PUSH(arena, parents) = path_resolve(arena, configured);
    return parents;
}

static const char *stamp_of(const char *folder)
{
    size_t length = strlen(folder);

    return folder + (length > STAMP_LENGTH ? length - STAMP_LENGTH : 0);
}

static int newest_first(const void *a, const void *b)
{
    return integer_compare((*(struct batch *const *)b)->created_us,
                           (*(struct batch *const *)a)->created_us);
}

struct finding {
    batch_list batches;
    const char *unread; /* the newest folder that could not be read */
    const char *why_unread;
};

/* Only the caller's count, so that in a shared project "the latest" is never a colleague's. */
static struct finding find_all(struct request *request, struct document *doc)
{
    struct arena *arena = request->arena;
    text_list parents = places(request);
    const char *scheduler = args_text(&request->args, "scheduler");
    const char *cluster = args_text(&request->args, "cluster");
    const char *prefix = arena_printf(arena, "%s_", request->caller ? request->caller : "");
    struct finding found = {0};
    struct map seen = {0};
    struct error err;

    if (request->demo_capture) {
        struct batch *batch;

        if (demo_batch_make(request, &batch, &err) < 0)
            return (struct finding){{0}, "", arena_strdup(arena, err.text)};
        *VECTOR_PUSH(arena, found.batches) = batch;
        return found;
    }
    VECTOR_EACH (parent, parents) {
        text_list names = {0};

        if (!map_add(arena, &seen, *parent) || folder_list(arena, *parent, &names, &err) < 0)
            continue;
        VECTOR_EACH (name, names) {
            const char *folder = arena_printf(arena, "%s/%s", *parent, *name);
            struct batch *batch;

            if (text_after(*name, prefix) != stamp_of(*name) || !batch_is_in(arena, folder))
                continue;
            if (batch_load(arena, folder, &batch, &err) == 0) {
                if ((!scheduler || text_equal(batch->scheduler, scheduler)) &&
                    (!cluster || text_in_list(cluster, batch_cluster(batch))))
                    *VECTOR_PUSH(arena, found.batches) = batch;
                continue;
            }
            if (doc)
                document_note(doc, "Left out: %s.", err.text);
            if (!found.unread || strcmp(stamp_of(folder), stamp_of(found.unread)) > 0)
                found = (struct finding){found.batches, folder, arena_strdup(arena, err.text)};
        }
    }
    VECTOR_SORT(found.batches, newest_first);
    return found;
}

batch_list batches_find(struct request *request, struct document *doc)
{
    return find_all(request, doc).batches;
}

static bool is_meant(const struct batch *batch, const char *wanted)
{
    if (!wanted || text_equal(batch->id, wanted) || text_equal(batch->name, wanted))
        return true;
    VECTOR_EACH (part, batch->parts) {
        if (text_equal((*part)->job_id, wanted))
            return true;
    }
    return false;
}

int batch_find(struct request *request, const char *wanted, struct batch **batch, struct error *err)
{
    struct arena *arena = request->arena;
    struct finding found;
    text_list names = {0};

    if (wanted && !request->demo_capture && batch_is_in(arena, wanted))
        return batch_load(arena, path_resolve(arena, wanted), batch, err);
    found = find_all(request, NULL);
    VECTOR_EACH (each, found.batches) {
        *VECTOR_PUSH(arena, names) = (*each)->name;
        if (!is_meant(*each, wanted))
            continue;
        /* An older batch must not stand in for a latest one that is damaged. */
        if (!wanted && found.unread && strcmp(stamp_of(found.unread), stamp_of((*each)->id)) > 0)
            break;
        *batch = *each;
        return 0;
    }
    if (found.unread && (!wanted || text_ends(found.unread, wanted)))
        return error_set(err, "%s", found.why_unread);
    if (!wanted)
        return error_set(err, "you have no batch yet; 'muster submit' makes one");
    return error_missing(err, "there is no batch '%s'%s", wanted,
                         text_nearest(wanted, &names) ? text_suggest(arena, wanted, &names)
                                                      : "; 'muster batch list' shows yours");
}

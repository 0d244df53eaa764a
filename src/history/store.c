#include "history/store.h"

#include "base/file.h"
#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct config_key store_config_keys[] = {
    {"store.path", CONFIG_TEXT, "the folder that holds the history"},
    {"store.group", CONFIG_TEXT, "a Unix group that may read the store; otherwise it is private"},
    {0},
};

int store_locate(struct arena *arena, const char *option, const struct config *config,
                 const char **path, struct error *err)
{
    const char *variable = getenv("MUSTER_STORE");

    *path = option;
    if (!*path && variable && *variable)
        *path = variable;
    if (!*path)
        *path =
            config_text(config, "store.path", folder_xdg(arena, "XDG_DATA_HOME", ".local/share"));
    return *path ? 0
                 : error_set(
                       err, "HOME is not set, so there is no place for the store; use --store DIR");
}

static const char *manifest_path(struct arena *arena, const struct store *store)
{
    return arena_printf(arena, "%s/manifest.json", store->path);
}

static bool is_file_name(const char *name)
{
    return name && *name && *name != '.' && !strchr(name, '/');
}

static bool read_lists(struct arena *arena, const json_t *manifest, struct store *store)
{
    const json_t *files = json_object_get(manifest, "files"), *entry;
    bool valid = json_is_array(files);
    size_t i;

    json_array_foreach (files, i, entry) {
        struct store_file *file = VECTOR_PUSH(arena, store->files);

        *file = (struct store_file){json_text_at(entry, "name"), json_text_at(entry, "month"),
                                    json_integer_at(entry, "runs"),
                                    json_integer_at(entry, "first_time"),
                                    json_integer_at(entry, "last_time")};
        valid &= is_file_name(file->name) && file->month && known(file->runs);
    }
    json_array_foreach (json_object_get(manifest, "retired"), i, entry) {
        *VECTOR_PUSH(arena, store->retired) = (struct retired_file){
            json_text_at(entry, "name"), json_integer_at(entry, "retired_at")};
        valid &= is_file_name(json_text_at(entry, "name"));
    }
    return valid;
}

int store_open(struct arena *arena, const char *path, struct store *store, struct error *err)
{
    json_t *manifest;
    int64_t format;

    *store = (struct store){.path = path, .updated_at = UNKNOWN, .fed_until = UNKNOWN};
    if (access(manifest_path(arena, store), F_OK) < 0 && errno == ENOENT)
        return 0;
    if (json_read_file(arena, manifest_path(arena, store), &manifest, err) < 0)
        return -1;
    format = json_integer_at(manifest, "format");
    if (format > STORE_FORMAT)
        return error_set(err,
                         "the store '%s' has format %" PRId64
                         ", and this muster reads up to %d; upgrade muster",
                         path, format, STORE_FORMAT);
    if (format < 1 || !read_lists(arena, manifest, store))
        return error_set(err, "'%s' is not the manifest of a store", manifest_path(arena, store));
    store->exists = true;
    store->updated_at = json_integer_at(manifest, "updated_at");
    store->fed_until = json_integer_at(manifest, "fed_until");
    return 0;
}

int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err)
{
    json_t *files = json_array(), *retired = json_array();
    json_t *manifest = json_keep(arena, json_pack("{si so so so so}", "format", STORE_FORMAT,
                                                  "updated_at", json_known(store->updated_at),
                                                  "fed_until", json_known(store->fed_until),
                                                  "files", files, "retired", retired));

    VECTOR_EACH (file, store->files)
        json_array_append_new(files, json_pack("{ss ss so so so}", "name", file->name, "month",
                                               file->month, "runs", json_known(file->runs),
                                               "first_time", json_known(file->first_time),
                                               "last_time", json_known(file->last_time)));
    VECTOR_EACH (file, store->retired)
        json_array_append_new(retired, json_pack("{ss so}", "name", file->name, "retired_at",
                                                 json_known(file->retired_at)));
    if (json_write_file(arena, manifest_path(arena, store), manifest, mode, err) < 0)
        return -1;
    return file_sync(store->path, err);
}

text_list store_paths(struct arena *arena, const struct store *store, int64_t since, int64_t until)
{
    text_list paths = {0};

    VECTOR_EACH (file, store->files) {
        if ((!known(since) || file->last_time >= since) &&
            (!known(until) || known_or(file->first_time, until) < until))
            *VECTOR_PUSH(arena, paths) = arena_printf(arena, "%s/%s", store->path, file->name);
    }
    return paths;
}

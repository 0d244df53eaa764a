#include "store/store.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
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

const char *store_manifest_path(struct arena *arena, const struct store *store)
{
    return arena_printf(arena, "%s/manifest.json", store->path);
}

const char *store_file_path(struct arena *arena, const struct store *store, const char *name)
{
    return arena_printf(arena, "%s/" STORE_DATA "/%s", store->path, name);
}

static bool is_file_name(const char *name)
{
    return name && *name && *name != '.' && !strchr(name, '/');
}

static bool read_files(struct arena *arena, const json_t *files, enum store_table table,
                       struct store *store)
{
    bool valid = json_is_array(files) || table != STORE_RUNS;
    const json_t *entry;
    size_t i;

    json_array_foreach (files, i, entry) {
        struct store_file *file = VECTOR_PUSH(arena, store->tables[table]);

        *file = (struct store_file){
            .name = json_text_at(entry, "name"),
            .month = json_text_at(entry, "month"),
            .rows = json_integer_at(entry, store->format == 1 ? "runs" : "rows"),
            .layout = json_integer_at(entry, "layout"),
            .unfinished = json_integer_at(entry, "unfinished"),
            .first_time = json_integer_at(entry, "first_time"),
            .last_time = json_integer_at(entry, "last_time"),
            .first_number = json_integer_at(entry, "first_number"),
            .last_number = json_integer_at(entry, "last_number"),
        };
        valid &=
            is_file_name(file->name) && (table != STORE_RUNS || (file->month && file->rows >= 0));
    }
    return valid;
}

/* Format 1 had one list of files, and named the one file of node shapes. */
static const json_t *tables_of(struct arena *arena, const json_t *manifest, int64_t format)
{
    const char *shapes = json_text_at(manifest, "node_shapes");

    if (format > 1)
        return json_object_get(manifest, "tables");
    return json_keep(arena,
                     json_pack("{sO* so*}", "runs", json_object_get(manifest, "files"),
                               "node_shapes", shapes ? json_pack("[{ss}]", "name", shapes) : NULL));
}

static bool read_manifest(struct arena *arena, const json_t *manifest, struct store *store)
{
    const json_t *tables = tables_of(arena, manifest, store->format), *entry;
    bool valid = true;
    size_t i;

    for (enum store_table table = 0; table < STORE_TABLES; table++)
        valid &=
            read_files(arena, json_object_get(tables, store_schemas[table].name), table, store);
    json_array_foreach (json_object_get(manifest, "retired"), i, entry) {
        *VECTOR_PUSH(arena, store->retired) = (struct retired_file){
            json_text_at(entry, "name"), json_integer_at(entry, "retired_at")};
        valid &= is_file_name(json_text_at(entry, "name"));
    }
    json_array_foreach (json_object_get(manifest, "fetched"), i, entry) {
        struct fetched_span *span = VECTOR_PUSH(arena, store->fetched);

        *span =
            (struct fetched_span){json_text_at(entry, "scheduler"), json_text_at(entry, "cluster"),
                                  json_integer_at(entry, "since"), json_integer_at(entry, "until")};
        valid &= span->scheduler && span->since >= 0 && span->until >= span->since;
        store->fed_until = MAX(store->fed_until, span->until);
    }
    store->updated_at = json_integer_at(manifest, "updated_at");
    store->exists = store->tables[STORE_RUNS].count || store->fetched.count;
    return valid;
}

/* A writer makes the manifest before any data, so data without one means that it was lost. */
static int check_absent(struct arena *arena, const struct store *store, struct error *err)
{
    struct error ignored;
    text_list names;

    if (folder_list(arena, store_file_path(arena, store, ""), &names, &ignored) < 0)
        return 0;
    VECTOR_EACH (name, names) {
        if (text_ends(*name, STORE_ENDING) && !file_exists(store_manifest_path(arena, store)))
            return error_set(err,
                             "the store '%s' has lost its manifest.json; ingest its "
                             "runs/*.parquet into a new store",
                             store->path);
    }
    return 0;
}

int store_open(struct arena *arena, const char *path, struct store *store, struct error *err)
{
    const char *manifest_path;
    json_t *manifest;
    int64_t format;

    *store = (struct store){
        .path = path, .format = STORE_FORMAT, .updated_at = UNKNOWN, .fed_until = UNKNOWN};
    manifest_path = store_manifest_path(arena, store);
    if (access(manifest_path, F_OK) < 0 && errno == ENOENT)
        return check_absent(arena, store, err);
    if (access(manifest_path, F_OK) < 0 && errno == ENOTDIR)
        return error_set(err, "the store '%s' is not a folder; one file is read with --db", path);
    if (json_read_file(arena, manifest_path, &manifest, err) < 0)
        return -1;
    format = store->format = json_integer_at(manifest, "format");
    if (format > STORE_FORMAT)
        return error_set(err,
                         "the store '%s' has format %" PRId64
                         ", and this muster reads up to %d; upgrade muster",
                         path, format, STORE_FORMAT);
    if (format < 1 || !read_manifest(arena, manifest, store))
        return error_set(err, "'%s' is not the manifest of a store", manifest_path);
    return 0;
}

static json_t *file_entry(enum store_table table, const struct store_file *file)
{
    json_t *entry = json_pack("{ss so so}", "name", file->name, "rows", json_known(file->rows),
                              "layout", json_known(file->layout));

    if (table == STORE_RUNS)
        json_object_update_new(entry, json_pack("{ss so so so so so}", "month", file->month,
                                                "unfinished", json_known(file->unfinished),
                                                "first_time", json_known(file->first_time),
                                                "last_time", json_known(file->last_time),
                                                "first_number", json_known(file->first_number),
                                                "last_number", json_known(file->last_number)));
    return entry;
}

int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err)
{
    json_t *tables = json_object(), *retired = json_array(), *fetched = json_array();
    json_t *manifest =
        json_keep(arena, json_pack("{si so so so so}", "format", STORE_FORMAT, "updated_at",
                                   json_known(store->updated_at), "fetched", fetched, "tables",
                                   tables, "retired", retired));

    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        json_t *files = json_array();

        json_object_set_new(tables, store_schemas[table].name, files);
        VECTOR_EACH (file, store->tables[table])
            json_array_append_new(files, file_entry(table, file));
    }
    VECTOR_EACH (file, store->retired)
        json_array_append_new(retired, json_pack("{ss so}", "name", file->name, "retired_at",
                                                 json_known(file->retired_at)));
    VECTOR_EACH (span, store->fetched)
        json_array_append_new(fetched,
                              json_pack("{ss ss? so so}", "scheduler", span->scheduler, "cluster",
                                        span->cluster, "since", json_known(span->since), "until",
                                        json_known(span->until)));
    if (json_write_file(arena, store_manifest_path(arena, store), manifest, mode, err) < 0)
        return -1;
    return file_sync(store->path, err);
}

const char *store_rows_sql(struct arena *arena, enum store_table table, const char *files,
                           bool are_current)
{
    const struct record_type *type = store_schemas[table].type;
    struct buffer unknowns = {0};

    if (are_current)
        return arena_printf(arena, "FROM read_parquet(%s, hive_partitioning = false)", files);
    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        buffer_separate(&unknowns, ", ");
        buffer_printf(&unknowns, "NULL::%s AS \"%s\"", field_type_sql(arena, field), field->name);
    }
    return arena_printf(arena,
                        "FROM (SELECT %s WHERE false UNION ALL BY NAME FROM read_parquet(%s, "
                        "hive_partitioning = false, union_by_name = true))",
                        buffer_finish(&unknowns, arena), files);
}

bool store_is_current(const struct store *store, enum store_table table)
{
    int64_t layout = schema_layout(table);

    VECTOR_EACH (file, store->tables[table]) {
        if (file->layout != layout)
            return false;
    }
    return true;
}

static int compare_spans(const void *a, const void *b)
{
    return integer_compare(((const struct fetched_span *)a)->since,
                           ((const struct fetched_span *)b)->since);
}

void store_add_fetched(struct arena *arena, struct store *store, struct fetched_span span)
{
    size_t kept = 0;

    VECTOR_EACH (other, store->fetched) {
        if (text_equal(other->scheduler, span.scheduler) &&
            text_equal(other->cluster, span.cluster) && other->since <= span.until &&
            other->until >= span.since) {
            span.since = MIN(span.since, other->since);
            span.until = MAX(span.until, other->until);
        } else {
            store->fetched.items[kept++] = *other;
        }
    }
    store->fetched.count = kept;
    *VECTOR_PUSH(arena, store->fetched) = span;
    VECTOR_SORT(store->fetched, compare_spans);
}

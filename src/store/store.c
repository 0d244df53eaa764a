#include "store/store.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "engine/database.h"
#include "store/derived.h"
#include "store/partial_spans.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

const struct config_key store_config_keys[] = {
    {"store.path", CONFIG_TEXT, "the folder that holds the history"},
    {"store.group", CONFIG_TEXT, "a Unix group that may read the store; otherwise it is private"},
    {"store.sums_from_runs", CONFIG_INTEGER,
     "a store of this many runs keeps sums of them, for quick reports (500000)"},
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

bool store_is_file_name(const char *name)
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
            .bytes = json_integer_at(entry, "bytes"),
            .crc32 = json_integer_at(entry, "crc32"),
            .cluster = json_text_at(entry, "cluster"),
            .filled = json_text_at(entry, "filled"),
            .restored_rows = known_or(json_integer_at(entry, "restored_rows"), 0),
            .unfinished = json_integer_at(entry, "unfinished"),
            .first_time = json_integer_at(entry, "first_time"),
            .last_time = json_integer_at(entry, "last_time"),
            .first_number = json_integer_at(entry, "first_number"),
            .last_number = json_integer_at(entry, "last_number"),
        };
        valid &= store_is_file_name(file->name) &&
                 (table != STORE_RUNS || (file->month && file->rows >= 0));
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

static bool read_spans(struct arena *arena, const json_t *entries, fetched_spans *spans)
{
    const json_t *entry;
    bool valid = true;
    size_t i;

    json_array_foreach (entries, i, entry) {
        struct fetched_span *span = VECTOR_PUSH(arena, *spans);

        *span =
            (struct fetched_span){json_text_at(entry, "scheduler"), json_text_at(entry, "cluster"),
                                  json_integer_at(entry, "since"), json_integer_at(entry, "until")};
        valid &= span->scheduler && span->since >= 0 && span->until >= span->since;
    }
    return valid;
}

static bool read_content(struct arena *arena, const json_t *content, struct store *store)
{
    const json_t *tables = tables_of(arena, content, store->format);
    bool valid = true;

    for (enum store_table table = 0; table < STORE_TABLES; table++)
        valid &=
            read_files(arena, json_object_get(tables, store_schemas[table].name), table, store);
    return valid && read_spans(arena, json_object_get(content, "fetched"), &store->fetched) &&
           partial_spans_read(arena, json_object_get(content, "partial"), &store->partial) &&
           read_spans(arena, json_object_get(content, "forgotten"), &store->forgotten);
}

static bool read_manifest(struct arena *arena, const json_t *manifest, struct store *store)
{
    const json_t *undo = json_object_get(manifest, "undo"), *entry;
    bool valid = read_content(arena, manifest, store);
    size_t i;

    json_array_foreach (json_object_get(manifest, "retired"), i, entry) {
        *VECTOR_PUSH(arena, store->retired) = (struct retired_file){
            json_text_at(entry, "name"), json_integer_at(entry, "retired_at")};
        valid &= store_is_file_name(json_text_at(entry, "name"));
    }
    if (undo) {
        store->undo = ARENA_NEW(arena, struct last_ingest);
        *store->undo = (struct last_ingest){
            json_text_at(undo, "source"), json_integer_at(undo, "time"), {.format = store->format}};
        valid &= store->undo->source && read_content(arena, undo, &store->undo->before);
    }
    if (valid)
        derived_read(arena, json_object_get(manifest, "derived"), store);
    VECTOR_EACH (span, store->fetched)
        store->fed_until = MAX(store->fed_until, span->until);
    store->updated_at = json_integer_at(manifest, "updated_at");
    store->exists = store->tables[STORE_RUNS].count || store->fetched.count;
    return valid;
}

/* Of its meaning, whatever its layout. */
static int64_t checksum_of(struct arena *arena, const json_t *manifest)
{
    const char *text = arena_adopt(arena, json_dumps(manifest, JSON_COMPACT | JSON_SORT_KEYS));

    return text ? (int64_t)crc32_z(0, (const Bytef *)text, strlen(text)) : 0;
}

/* One without a checksum is from before them, unless its files have theirs. */
static bool is_intact(struct arena *arena, json_t *manifest, const struct store *store)
{
    int64_t checksum = json_integer_at(manifest, "crc32");
    const store_files *runs = &store->tables[STORE_RUNS];

    json_object_del(manifest, "crc32");
    return known(checksum) ? checksum == checksum_of(arena, manifest)
                           : !runs->count || !known(runs->items[0].crc32);
}

static int manifest_damaged(const char *path, struct error *err)
{
    return error_set(err,
                     "'%s' is damaged, or not the manifest of a store; restore it, or ingest the "
                     "store's runs/*.parquet into a new one",
                     path);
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
    size_t length;
    char *text;

    *store = (struct store){
        .path = path, .format = STORE_FORMAT, .updated_at = UNKNOWN, .fed_until = UNKNOWN};
    manifest_path = store_manifest_path(arena, store);
    if (access(manifest_path, F_OK) < 0 && errno == ENOENT)
        return check_absent(arena, store, err);
    if (access(manifest_path, F_OK) < 0 && errno == ENOTDIR)
        return error_set(err, "the store '%s' is not a folder; one file is read with --db", path);
    if (file_read(arena, manifest_path, &text, &length, err) < 0)
        return -1;
    if (json_parse(arena, text, length, &manifest, err) < 0)
        return manifest_damaged(manifest_path, err);
    format = store->format = json_integer_at(manifest, "format");
    if (format > STORE_FORMAT)
        return error_set(err,
                         "the store '%s' has format %" PRId64
                         ", and this muster reads up to %d; upgrade muster",
                         path, format, STORE_FORMAT);
    if (format < 1 || !read_manifest(arena, manifest, store) || !is_intact(arena, manifest, store))
        return manifest_damaged(manifest_path, err);
    return 0;
}

static json_t *file_entry(enum store_table table, const struct store_file *file)
{
    json_t *entry = json_pack("{ss so so so so}", "name", file->name, "rows",
                              json_known(file->rows), "layout", json_known(file->layout), "bytes",
                              json_known(file->bytes), "crc32", json_known(file->crc32));

    if (file->cluster)
        json_object_set_new(entry, "cluster", json_string(file->cluster));
    if (file->filled)
        json_object_set_new(entry, "filled", json_string(file->filled));
    if (file->restored_rows)
        json_object_set_new(entry, "restored_rows", json_integer(file->restored_rows));
    if (table == STORE_RUNS)
        json_object_update_new(entry, json_pack("{ss so so so so so}", "month", file->month,
                                                "unfinished", json_known(file->unfinished),
                                                "first_time", json_known(file->first_time),
                                                "last_time", json_known(file->last_time),
                                                "first_number", json_known(file->first_number),
                                                "last_number", json_known(file->last_number)));
    return entry;
}

static json_t *span_entries(const fetched_spans *spans)
{
    json_t *entries = json_array();

    VECTOR_EACH (span, *spans)
        json_array_append_new(entries,
                              json_pack("{ss ss? so so}", "scheduler", span->scheduler, "cluster",
                                        span->cluster, "since", json_known(span->since), "until",
                                        json_known(span->until)));
    return entries;
}

/* Returns OBJECT. */
static json_t *add_content(json_t *object, const struct store *store)
{
    json_t *tables = json_object();

    json_object_update_new(object, json_pack("{so so so}", "fetched", span_entries(&store->fetched),
                                             "forgotten", span_entries(&store->forgotten), "tables",
                                             tables));
    if (store->partial.count)
        json_object_set_new(object, "partial", partial_spans_json(&store->partial));
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        json_t *files = json_array();

        json_object_set_new(tables, store_schemas[table].name, files);
        VECTOR_EACH (file, store->tables[table])
            json_array_append_new(files, file_entry(table, file));
    }
    return object;
}

int store_save_manifest(struct arena *arena, const struct store *store, unsigned mode,
                        struct error *err)
{
    const struct last_ingest *undo = store->undo;
    json_t *retired = json_array();
    json_t *manifest = json_keep(arena, json_pack("{si so}", "format", STORE_FORMAT, "updated_at",
                                                  json_known(store->updated_at)));

    json_object_set_new(add_content(manifest, store), "retired", retired);
    VECTOR_EACH (file, store->retired)
        json_array_append_new(retired, json_pack("{ss so}", "name", file->name, "retired_at",
                                                 json_known(file->retired_at)));
    if (store->derived.count)
        json_object_set_new(manifest, "derived", derived_json(store));
    if (undo)
        json_object_set_new(
            manifest, "undo",
            add_content(json_pack("{ss so}", "source", utf8_repair(arena, undo->source), "time",
                                  json_known(undo->time)),
                        &undo->before));
    json_object_set_new(manifest, "crc32", json_integer(checksum_of(arena, manifest)));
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

const char *store_run_columns_sql(struct arena *arena, const store_file_list *files)
{
    bool *is_filled = ARENA_ARRAY(arena, bool, run_type.field_count);
    struct buffer constants = {0};

    VECTOR_EACH (file, *files) {
        const char *filled = (*file)->filled;
        size_t length = filled ? strlen(filled) : 0;

        for (size_t i = 0; i < run_type.field_count; i++)
            is_filled[i] |= i >= length || filled[i] != '0';
    }
    for (size_t i = 0; i < run_type.field_count; i++) {
        if (is_filled[i])
            continue;
        buffer_separate(&constants, ", ");
        buffer_printf(&constants, "NULL::%s AS \"%s\"", field_type_sql(arena, &run_type.fields[i]),
                      run_type.fields[i].name);
    }
    return constants.length
               ? arena_printf(arena, "* REPLACE (%s)", buffer_finish(&constants, arena))
               : "*";
}

const char *store_file_rows_sql(struct arena *arena, const struct store *store,
                                enum store_table table, const struct store_file *file)
{
    const char *pattern = database_file_pattern(arena, store_file_path(arena, store, file->name));

    return store_rows_sql(arena, table, database_literal(arena, pattern),
                          file->layout == schema_layout(table));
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

    partial_spans_update(arena, store, span);
    span.view = NULL;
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

void store_forget_fetched(struct arena *arena, struct store *store, const char *cluster,
                          int64_t since, int64_t until)
{
    fetched_spans kept = {0};

    partial_spans_forget(arena, store, cluster, since, until);
    VECTOR_EACH (span, store->fetched) {
        struct fetched_span before = *span, gone = *span, after = *span;

        before.until = gone.since = MAX(since, span->since);
        after.since = gone.until = MIN(until, span->until);
        if ((cluster && !text_equal(cluster, span->cluster)) || gone.since >= gone.until) {
            *VECTOR_PUSH(arena, kept) = *span;
            continue;
        }
        *VECTOR_PUSH(arena, store->forgotten) = gone;
        if (before.since < before.until)
            *VECTOR_PUSH(arena, kept) = before;
        if (after.since < after.until)
            *VECTOR_PUSH(arena, kept) = after;
    }
    store->fetched = kept;
    VECTOR_SORT(store->fetched, compare_spans);
}

void store_copy_content(struct arena *arena, struct store *to, const struct store *from)
{
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        to->tables[table] = (store_files){0};
        VECTOR_EACH (file, from->tables[table])
            *VECTOR_PUSH(arena, to->tables[table]) = *file;
    }
    to->fetched = to->partial = to->forgotten = (fetched_spans){0};
    VECTOR_EACH (span, from->partial)
        *VECTOR_PUSH(arena, to->partial) = *span;
    VECTOR_EACH (span, from->fetched)
        *VECTOR_PUSH(arena, to->fetched) = *span;
    VECTOR_EACH (span, from->forgotten)
        *VECTOR_PUSH(arena, to->forgotten) = *span;
}

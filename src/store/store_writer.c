#include "store/store_writer.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "store/integrity.h"
#include "store/repair.h"
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How long a replaced file stays, for readers that began before it was replaced. */
#define GRACE_S HOUR_S
/* A reader looks for a derived file before each query, and can do without. */
#define DERIVED_GRACE_S (5 * MINUTE_S)
#define LINKS_PREFIX ".runs-"

static void unlock(void *fd)
{
    close(*(int *)fd);
}

static const char *path_of(const struct store_writer *writer, const char *name)
{
    return arena_printf(writer->arena, "%s/%s", writer->store.path, name);
}

/* What was written while the store was private is shared too. */
static int share(struct store_writer *writer, const char *path, gid_t group, struct error *err)
{
    struct stat status;
    text_list names;

    if (lstat(path, &status) < 0 || S_ISLNK(status.st_mode))
        return 0;
    if (chown(path, (uid_t)-1, group) < 0 ||
        chmod(path, S_ISDIR(status.st_mode) ? writer->folder_mode : writer->file_mode) < 0)
        return error_system(err, "cannot share '%s' with store.group", path);
    if (!S_ISDIR(status.st_mode) || !text_ends(path, "/" STORE_DATA))
        return 0;
    if (folder_list(writer->arena, path, &names, err) < 0)
        return -1;
    VECTOR_EACH (name, names) {
        if (share(writer, arena_printf(writer->arena, "%s/%s", path, *name), group, err) < 0)
            return -1;
    }
    return 0;
}

static int make_folders(struct store_writer *writer, const char *group_name, struct error *err)
{
    const struct group *group = group_name ? getgrnam(group_name) : NULL;
    const char *const shared[] = {".", STORE_DATA, "manifest.json"};

    if (group_name && !group)
        return error_set(err, "store.group: there is no group '%s'", group_name);
    writer->file_mode = group ? 0640 : 0600;
    writer->folder_mode = group ? 02750 : 0700;
    if (folder_make(writer->arena, path_of(writer, STORE_DATA), 0700, err) < 0 ||
        (!file_exists(store_manifest_path(writer->arena, &writer->store)) &&
         store_save_manifest(writer->arena, &writer->store, writer->file_mode, err) < 0))
        return -1;
    for (size_t i = 0; group && i < ARRAY_LEN(shared); i++) {
        if (share(writer, path_of(writer, shared[i]), group->gr_gid, err) < 0)
            return -1;
    }
    /* The one place in it that the group may write: whoever of them sends mail records it there. */
    if (group && mkdir(path_of(writer, STORE_OUTREACH), 0700) == 0)
        chmod(path_of(writer, STORE_OUTREACH), 02770);
    return 0;
}

/* The folder of data says how the store is shared, whoever writes and with whatever settings. */
static int adopt_sharing(struct store_writer *writer, struct error *err)
{
    struct stat data;

    if (stat(path_of(writer, STORE_DATA), &data) < 0)
        return error_system(err, "cannot write to the store '%s'", writer->store.path);
    writer->file_mode = 0600 | (data.st_mode & 0044);
    writer->folder_mode = 0700 | (data.st_mode & 02055);
    writer->owner = geteuid() == 0 ? data.st_uid : (uid_t)-1;
    writer->group = data.st_mode & S_IRGRP ? data.st_gid : (gid_t)-1;
    return 0;
}

/* A file that everyone may read needs no group, which its writer may not be in. */
static int give_access(const struct store_writer *writer, const char *path, mode_t mode,
                       struct error *err)
{
    if ((chown(path, writer->owner, writer->group) < 0 && (mode & 0044) == 0040) ||
        chmod(path, mode) < 0)
        return error_system(err, "cannot share '%s' like the rest of the store", path);
    return 0;
}

static int lock(struct store_writer *writer, struct error *err)
{
    const char *path = writer->store.path;
    int *fd = ARENA_NEW(writer->arena, int);

    if (folder_make(writer->arena, path, 0700, err) < 0)
        return -1;
    *fd = open(path_of(writer, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*fd < 0)
        return error_system(err, "cannot write to the store '%s'", path);
    arena_defer(writer->arena, unlock, fd);
    if (flock(*fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        return error_set(err, "another ingest is writing to '%s'; try again when it is done", path);
    return error_system(err, "cannot lock the store '%s'", path);
}

int store_writer_open(struct arena *owner, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err)
{
    struct arena *arena = arena_create_within(owner);

    *writer = (struct store_writer){
        .arena = arena, .threads = database_threads(config), .config = config};
    /* It is opened first so that a newer one is not touched, and again as it may have changed. */
    if (store_open(arena, path, &writer->store, err) < 0 || lock(writer, err) < 0 ||
        store_open(arena, path, &writer->store, err) < 0 ||
        make_folders(writer, config_text(config, "store.group", NULL), err) < 0 ||
        adopt_sharing(writer, err) < 0 || database_open(arena, config, &writer->database, err) < 0)
        return -1;
    /* Each query is on one row group, where a second thread would only spin. */
    if (database_run(writer->database, "SET threads = 1", NULL, err) < 0 ||
        repair_examine(writer, err) < 0)
        return -1;
    store_roll_back(writer); /* frees the space of an ingest that was killed */
    return 0;
}

void store_begin_ingest(struct store_writer *writer, const char *source, int64_t now)
{
    writer->ingest = ARENA_NEW(writer->arena, struct last_ingest);
    *writer->ingest = (struct last_ingest){source, now};
    store_copy_content(writer->arena, &writer->ingest->before, &writer->store);
}

static int new_name(struct arena *arena, const char *stem, const char *ending, const char **name,
                    struct error *err)
{
    uint64_t tag;

    if (getrandom(&tag, sizeof(tag), 0) < 0)
        return error_system(err, "cannot name a new file");
    *name = arena_printf(arena, "%s%016" PRIx64 "%s", stem, tag, ending);
    return 0;
}

int store_name_file(struct store_writer *writer, const char *stem, struct store_file *file,
                    struct error *err)
{
    if (new_name(writer->arena, arena_printf(writer->arena, "%s-", stem), STORE_ENDING, &file->name,
                 err) < 0)
        return -1;
    file->bytes = file->crc32 = UNKNOWN;
    *VECTOR_PUSH(writer->arena, writer->uncommitted) = file->name;
    return 0;
}

static int name_file(struct store_writer *writer, enum store_table table, const char *stem,
                     struct store_file *file, struct error *err)
{
    file->layout = schema_layout(table);
    return store_name_file(writer, stem, file, err);
}

int store_adopt_file(struct store_writer *writer, struct store_file *file, struct error *err)
{
    const char *path = store_file_path(writer->arena, &writer->store, file->name);

    return give_access(writer, path, writer->file_mode, err) < 0
               ? -1
               : store_seal_file(writer->arena, &writer->store, file, err);
}

int store_queue_file(struct store_writer *writer, enum store_table table, const char *stem,
                     struct store_file file, const void *records, struct error *err)
{
    struct arena *arena = writer->arena;

    if (name_file(writer, table, stem, &file, err) < 0)
        return -1;
    *VECTOR_PUSH(arena, writer->store.tables[table]) = file;
    writer->has_changes |= table != STORE_NODE_SHAPES; /* those change with every live ingest */
    *VECTOR_PUSH(arena, writer->queued) =
        (struct parquet_file){store_file_path(arena, &writer->store, file.name),
                              store_schemas[table].type, records, (size_t)file.rows};
    return 0;
}

int store_write_queued(struct store_writer *writer, struct error *err)
{
    const struct parquet_file *files = writer->queued.items;
    size_t count = writer->queued.count;

    writer->queued.count = 0;
    if (count && parquet_write_all(writer->database, files, count, writer->threads, err) < 0)
        return error_prefix(err, "cannot write to the store");
    for (size_t i = 0; i < count; i++) {
        if (give_access(writer, files[i].path, writer->file_mode, err) < 0)
            return -1;
    }
    return 0;
}

int store_read_file(struct database *database, const struct store *store, enum store_table table,
                    const struct store_file *file, const char *condition, record_taker *take,
                    void *context, struct error *err)
{
    struct arena *arena = database->arena;
    const char *sql =
        arena_printf(arena, "%s WHERE %s", store_file_rows_sql(arena, store, table, file),
                     condition ? condition : "true");
    struct store_file examined = *file;

    if (store_examine_file(arena, store, &examined, err) < 0)
        return -1;
    if (examined.damage)
        return store_damage_error(arena, store, table, &examined, err);
    if (query_unload(database, sql, NULL, store_schemas[table].type, take, context, err) < 0)
        return error_prefix(err, "cannot read '%s'", store_file_path(arena, store, file->name));
    return 0;
}

static void retire_file(struct store_writer *writer, const char *name)
{
    VECTOR_EACH (new, writer->uncommitted) {
        if (text_equal(*new, name)) { /* no reader has heard of it */
            unlink(store_file_path(writer->arena, &writer->store, name));
            *new = writer->uncommitted.items[--writer->uncommitted.count];
            return;
        }
    }
    *VECTOR_PUSH(writer->arena, writer->store.retired) = (struct retired_file){name, time(NULL)};
}

void store_remove_file(struct store_writer *writer, enum store_table table, struct store_file *file)
{
    store_files *files = &writer->store.tables[table];

    retire_file(writer, file->name);
    files->count--;
    memmove(file, file + 1, (size_t)(files->items + files->count - file) * sizeof(*file));
}

int store_replace_table(struct store_writer *writer, enum store_table table, const void *records,
                        size_t count, struct error *err)
{
    while (writer->store.tables[table].count)
        store_remove_file(writer, table, writer->store.tables[table].items);
    if (count && store_queue_file(writer, table, store_schemas[table].name,
                                  (struct store_file){.rows = (int64_t)count}, records, err) < 0)
        return -1;
    return store_write_queued(writer, err);
}

static int add_missing_columns(struct store_writer *writer, enum store_table table,
                               struct store_file *file, struct error *err)
{
    struct arena *arena = writer->arena;
    const char *rows = store_file_rows_sql(arena, &writer->store, table, file),
               *old_name = file->name, *path;

    if (name_file(writer, table, file->month ? file->month : store_schemas[table].name, file, err) <
        0)
        return -1;
    path = store_file_path(arena, &writer->store, file->name);
    if (database_run(writer->database,
                     arena_printf(arena, "CREATE OR REPLACE TEMP TABLE outgoing AS %s;%s", rows,
                                  asset_text("engine/parquet_write.sql")),
                     BINDINGS(BIND_TEXT("path", database_file_path(arena, path))), err) < 0)
        return error_prefix(err, "cannot add the new columns to '%s'",
                            store_file_path(arena, &writer->store, old_name));
    retire_file(writer, old_name);
    return give_access(writer, path, writer->file_mode, err);
}

/* Gives every sound file the present columns, and a checksum. */
static int complete_files(struct store_writer *writer, struct error *err)
{
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        int64_t layout = schema_layout(table);

        VECTOR_EACH (file, writer->store.tables[table]) {
            if (file->damage)
                continue;
            if ((file->layout != layout && add_missing_columns(writer, table, file, err) < 0) ||
                (!known(file->crc32) &&
                 store_seal_file(writer->arena, &writer->store, file, err) < 0))
                return -1;
        }
    }
    return 0;
}

static void add_derived_names(struct arena *arena, const derived_years *years, struct map *names)
{
    VECTOR_EACH (year, *years) {
        VECTOR_EACH (table, year->tables)
            map_add(arena, names, table->file.name);
    }
}

/* The runs are stored even if nothing can be derived from them. */
static void derive(struct store_writer *writer)
{
    struct store *store = &writer->store;
    derived_years before = store->derived;
    size_t uncommitted = writer->uncommitted.count;
    struct map kept = {0};
    struct error failure;

    if (!writer->derive) {
        store->derived = (derived_years){0};
    } else if (writer->derive(writer, &failure) < 0) {
        store->derived = (derived_years){0};
        writer->uncommitted.count = uncommitted;
        *VECTOR_PUSH(writer->arena, writer->losses) = arena_printf(
            writer->arena, "Long reports will be slow, as the runs could not be summed: %s.",
            failure.text);
    }
    add_derived_names(writer->arena, &store->derived, &kept);
    VECTOR_EACH (year, before) {
        VECTOR_EACH (table, year->tables) {
            if (!map_get(&kept, table->file.name))
                *VECTOR_PUSH(writer->arena, store->retired) =
                    (struct retired_file){table->file.name, time(NULL) - GRACE_S + DERIVED_GRACE_S};
        }
    }
}

static void forget_expired(struct store *store)
{
    size_t kept = 0;

    VECTOR_EACH (file, store->retired) {
        if (file->retired_at > time(NULL) - GRACE_S)
            store->retired.items[kept++] = *file;
    }
    store->retired.count = kept;
}

/* Removes the data that the manifest does not name: expired, or of a change that failed. */
static void sweep_data(struct arena *arena, const struct store *store)
{
    struct map needed = {0};
    struct error ignored;
    text_list names;

    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        VECTOR_EACH (file, store->tables[table])
            map_add(arena, &needed, file->name);
        for (size_t i = 0; store->undo && i < store->undo->before.tables[table].count; i++)
            map_add(arena, &needed, store->undo->before.tables[table].items[i].name);
    }
    add_derived_names(arena, &store->derived, &needed);
    VECTOR_EACH (file, store->retired)
        map_add(arena, &needed, file->name);
    if (folder_list(arena, store_file_path(arena, store, ""), &names, &ignored) < 0)
        return;
    VECTOR_EACH (name, names) {
        if (text_ends(*name, STORE_ENDING) && !map_get(&needed, *name))
            unlink(store_file_path(arena, store, *name));
    }
}

static void sweep_top(struct arena *arena, const struct store *store, const char *links)
{
    struct error ignored;
    text_list names;

    if (folder_list(arena, store->path, &names, &ignored) < 0)
        return;
    VECTOR_EACH (name, names) {
        const char *path = arena_printf(arena, "%s/%s", store->path, *name);

        if (text_starts(*name, LINKS_PREFIX) && !text_equal(*name, links) && unlink(path) < 0)
            folder_remove(path);
        if (text_starts(*name, "manifest.json.") && text_ends(*name, ".tmp"))
            unlink(path);
    }
}

/* For other programs, runs/ has a link to each file that counts. It is itself a link, so that it
 * changes in one step. Muster does not read it, so a file system without links is no failure. */
static void publish_links(const struct store_writer *writer, struct arena *arena)
{
    const struct store *store = &writer->store;
    const char *name = NULL, *folder, *link;
    struct error ignored;
    bool made;

    if (new_name(arena, LINKS_PREFIX, "", &name, &ignored) < 0)
        return;
    folder = arena_printf(arena, "%s/%s", store->path, name);
    link = arena_printf(arena, "%s.link", folder);
    made =
        mkdir(folder, 0700) == 0 && give_access(writer, folder, writer->folder_mode, &ignored) == 0;
    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        made = made && symlink(arena_printf(arena, "../" STORE_DATA "/%s", file->name),
                               arena_printf(arena, "%s/%.*s.parquet", folder,
                                            (int)strcspn(file->name, "."), file->name)) == 0;
    }
    if (made && symlink(name, link) == 0 &&
        rename(link, arena_printf(arena, "%s/runs", store->path)) == 0) {
        sweep_top(arena, store, name);
        return;
    }
    unlink(link);
    folder_remove(folder);
}

static int compare_files(const void *a, const void *b)
{
    const struct store_file *first = a, *second = b;
    int order = integer_compare(first->first_time, second->first_time);

    return order ? order : strcmp(first->name, second->name);
}

static int save(struct store_writer *writer, struct arena *arena, struct error *err)
{
    struct store *store = &writer->store;

    derive(writer);
    if (writer->erases)
        store->retired.count = 0;
    VECTOR_EACH (name, writer->uncommitted) {
        if (file_sync(store_file_path(arena, store, *name), err) < 0)
            return -1;
    }
    if (file_sync(store_file_path(arena, store, ""), err) < 0)
        return -1;
    return store_save_manifest(arena, store, writer->file_mode, err);
}

int store_commit(struct store_writer *writer, int64_t now, struct error *err)
{
    struct arena *arena = arena_create();
    int rc;

    forget_expired(&writer->store);
    VECTOR_SORT(writer->store.tables[STORE_RUNS], compare_files);
    writer->store.updated_at = now;
    if (writer->ingest && writer->has_changes)
        writer->store.undo = writer->ingest;
    rc = complete_files(writer, err) < 0 ? -1 : save(writer, arena, err);
    if (rc == 0) {
        writer->uncommitted.count = 0;
        writer->erases = false;
        writer->store.exists = true;
        writer->store.format = STORE_FORMAT;
        publish_links(writer, arena);
        sweep_data(arena, &writer->store);
    }
    arena_destroy(arena);
    return rc;
}

void store_roll_back(struct store_writer *writer)
{
    struct error ignored;
    struct store saved;

    /* A commit may fail after its manifest is in place, so the disk decides what is needed. */
    if (!file_exists(store_manifest_path(writer->arena, &writer->store)) ||
        store_open(writer->arena, writer->store.path, &saved, &ignored) < 0)
        return;
    writer->store = saved;
    writer->uncommitted.count = writer->queued.count = 0;
    writer->has_changes = writer->erases = false;
    sweep_data(writer->arena, &saved);
    repair_examine(writer, &ignored); /* a file that it cannot read fails whoever needs it */
}

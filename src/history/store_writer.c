#include "history/store_writer.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How long a replaced file stays, for readers that began before it was replaced. */
#define GRACE_S HOUR_S

static const struct column month_columns[] = {
    {"month", COLUMN_TEXT, 0, NULL},
};

static const struct column extent_columns[] = {
    {"runs", COLUMN_COUNT, 0, NULL},
    {"first_time", COLUMN_TIME, 0, NULL},
    {"last_time", COLUMN_TIME, 0, NULL},
};

static void unlock(void *fd)
{
    close(*(int *)fd);
}

static int make_folder(struct store_writer *writer, const char *path, const char *group_name,
                       struct error *err)
{
    const struct group *group = group_name ? getgrnam(group_name) : NULL;

    if (group_name && !group)
        return error_set(err, "store.group: there is no group '%s'", group_name);
    writer->group = group ? group->gr_gid : (gid_t)-1;
    writer->file_mode = group ? 0640 : 0600;
    if (folder_make(writer->arena, path, 0700, err) < 0)
        return -1;
    if (group && (chown(path, (uid_t)-1, writer->group) < 0 || chmod(path, 02750) < 0))
        return error_system(err, "cannot share '%s' with the group %s", path, group_name);
    return 0;
}

int store_writer_open(struct arena *arena, const char *path, const struct config *config,
                      struct store_writer *writer, struct error *err)
{
    int *fd = ARENA_NEW(arena, int);

    writer->arena = arena;
    if (store_open(arena, path, &writer->store, err) < 0 ||
        make_folder(writer, path, config_text(config, "store.group", NULL), err) < 0)
        return -1;
    *fd = open(arena_printf(arena, "%s/lock", path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*fd < 0)
        return error_system(err, "cannot write to the store '%s'", path);
    arena_defer(arena, unlock, fd);
    if (flock(*fd, LOCK_EX | LOCK_NB) < 0)
        return errno == EWOULDBLOCK
                   ? error_set(err, "another ingest is writing to '%s'; try again when it is done",
                               path)
                   : error_system(err, "cannot lock the store '%s'", path);
    return store_open(arena, path, &writer->store, err); /* it may have changed before the lock */
}

static const char *path_of(const struct store_writer *writer, const char *name)
{
    return arena_printf(writer->arena, "%s/%s", writer->store.path, name);
}

static struct store_file *file_for(struct store_writer *writer, const char *month)
{
    VECTOR_EACH (file, writer->store.files) {
        if (text_equal(file->month, month))
            return file;
    }
    VECTOR_PUSH(writer->arena, writer->store.files)->month = month;
    return &writer->store.files.items[writer->store.files.count - 1];
}

static int write_month(struct store_writer *writer, struct database *database,
                       struct store_file *file, struct error *err)
{
    struct table *extent =
        table_create(writer->arena, "extent", extent_columns, ARRAY_LEN(extent_columns));
    const char *old_sql = file->name ? asset_text("history/store_old_month.sql")
                                     : asset_text("history/store_new_month.sql");
    const char *name, *path;
    uint64_t tag;

    if (getrandom(&tag, sizeof(tag), 0) < 0)
        return error_system(err, "cannot name a new file");
    name = arena_printf(writer->arena, "runs-%s-%016" PRIx64 ".parquet", file->month, tag);
    path = path_of(writer, name);
    if (database_run(database, old_sql,
                     BINDINGS(BIND_TEXT("path", file->name ? path_of(writer, file->name) : NULL)),
                     err) < 0 ||
        database_fill(database, asset_text("history/store_merge.sql"),
                      BINDINGS(BIND_TEXT("month", file->month), BIND_TEXT("path", path)), extent,
                      err) < 0)
        return error_prefix(err, "cannot write to the store");
    if (chmod(path, writer->file_mode) < 0)
        return error_system(err, "cannot write '%s'", path);
    if (file->name)
        *VECTOR_PUSH(writer->arena, writer->store.retired) =
            (struct retired_file){file->name, time(NULL)};
    file->name = name;
    file->runs = table_integer(extent, 0, "runs");
    file->first_time = table_integer(extent, 0, "first_time");
    file->last_time = table_integer(extent, 0, "last_time");
    return file_sync(path, err);
}

static bool is_needed(const struct store *store, const char *name)
{
    VECTOR_EACH (file, store->files) {
        if (text_equal(file->name, name))
            return true;
    }
    VECTOR_EACH (file, store->retired) {
        if (text_equal(file->name, name))
            return true;
    }
    return false;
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

/* Removes what the manifest on disk does not name: expired files, and those of a failed write. */
static void sweep(struct store_writer *writer)
{
    struct error ignored;
    struct store saved;
    text_list names;

    if (store_open(writer->arena, writer->store.path, &saved, &ignored) < 0 ||
        folder_list(writer->arena, saved.path, &names, &ignored) < 0)
        return;
    VECTOR_EACH (name, names) {
        if (text_starts(*name, "runs-") && text_ends(*name, ".parquet") &&
            !is_needed(&saved, *name))
            unlink(path_of(writer, *name));
    }
}

int store_merge(struct store_writer *writer, struct database *database, int64_t now, int64_t *added,
                struct error *err)
{
    struct table *months =
        table_create(writer->arena, "months", month_columns, ARRAY_LEN(month_columns));
    int rc = database_run(database, asset_text("history/macros.sql"), NULL, err);

    *added = 0;
    if (rc == 0)
        rc = database_fill(database, asset_text("history/store_months.sql"), NULL, months, err);
    for (size_t row = 0; rc == 0 && row < table_rows(months); row++) {
        struct store_file *file = file_for(writer, table_text(months, row, "month"));

        *added -= file->runs;
        rc = write_month(writer, database, file, err);
        *added += file->runs;
    }
    forget_expired(&writer->store);
    writer->store.updated_at = now;
    if (rc == 0)
        rc = store_save_manifest(writer->arena, &writer->store, writer->file_mode, err);
    sweep(writer);
    return rc;
}

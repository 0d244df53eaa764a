#include "store/forget.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "store/repair.h"
#include "store/small_table.h"
#include "store/store_merge.h"

#include <ctype.h>
#include <inttypes.h>

static bool add_names(struct arena *arena, enum store_table table, const char *column,
                      const char *names, text_list *terms)
{
    if (names)
        *VECTOR_PUSH(arena, *terms) = arena_printf(arena, "\"%s\" IN string_split(%s, ',')", column,
                                                   database_literal(arena, names));
    return !names || schema_has_column(table, column);
}

static const char *within(struct arena *arena, const char *time, int64_t since, int64_t until)
{
    return arena_printf(arena, "epoch(%s) BETWEEN %" PRId64 " AND %" PRId64, time,
                        known_or(since, 0), until);
}

static bool add_span(struct arena *arena, const struct forgetting *what, enum store_table table,
                     text_list *terms)
{
    const struct record_type *type = store_schemas[table].type;
    int64_t last = known(what->until) ? what->until - 1 : INT64_MAX;
    size_t before = terms->count;

    if (!known(what->since) && !known(what->until))
        return true;
    if (table == STORE_RUNS)
        *VECTOR_PUSH(arena, *terms) =
            within(arena, "coalesce(start_time, submit_time, end_time)", what->since, last);
    for (const struct field *field = type->fields; table != STORE_RUNS && field < fields_end(type);
         field++) {
        if (field->type == FIELD_TIME)
            *VECTOR_PUSH(arena, *terms) =
                within(arena, arena_printf(arena, "\"%s\"", field->name), what->since, last);
    }
    return terms->count > before;
}

const char *forgetting_condition(struct arena *arena, const struct forgetting *what,
                                 enum store_table table)
{
    text_list terms = {0};

    if (!add_names(arena, table, "cluster", what->clusters, &terms) ||
        !add_names(arena, table, "user", what->users, &terms) ||
        !add_span(arena, what, table, &terms) || !terms.count)
        return NULL;
    return arena_printf(arena, "coalesce(%s, false)", text_join(arena, &terms, " AND "));
}

struct kept_rows {
    struct arena *arena;
    const struct record_type *type;
    small_table rows;
};

static int keep_row(void *context, const void *record, struct error *err)
{
    struct kept_rows *kept = context;

    (void)err;
    *VECTOR_PUSH(kept->arena, kept->rows) = record_copy(kept->arena, kept->type, record);
    return 0;
}

static int queue_rest(struct store_writer *writer, enum store_table table, const char *month,
                      const small_table *rows, struct error *err)
{
    if (table == STORE_RUNS)
        return store_queue_runs(writer, month, (struct run *const *)rows->items, rows->count, err);
    return store_queue_file(writer, table, store_schemas[table].name,
                            (struct store_file){.rows = (int64_t)rows->count}, rows->items, err);
}

/* Its successor, if any, comes last. */
static int rewrite_file(struct store_writer *writer, enum store_table table, size_t index,
                        const char *condition, struct error *err)
{
    struct store_file file = writer->store.tables[table].items[index];
    struct kept_rows kept = {arena_create(), store_schemas[table].type};
    int rc = store_read_file(writer->database, &writer->store, table, &file,
                             arena_printf(kept.arena, "NOT %s", condition), keep_row, &kept, err);

    if (rc == 0) {
        store_remove_file(writer, table, &writer->store.tables[table].items[index]);
        if ((kept.rows.count && queue_rest(writer, table, file.month, &kept.rows, err) < 0) ||
            store_write_queued(writer, err) < 0)
            rc = -1;
    }
    arena_destroy(kept.arena);
    return rc;
}

static int forget_rows(struct store_writer *writer, enum store_table table, const char *condition,
                       struct error *err)
{
    struct arena *arena = writer->arena;

    for (size_t index = writer->store.tables[table].count; index-- > 0;) {
        struct store_file *file = &writer->store.tables[table].items[index];
        struct table *going;

        if (database_table(writer->database,
                           arena_printf(arena, "SELECT count(*) AS going %s WHERE %s",
                                        store_file_rows_sql(arena, &writer->store, table, file),
                                        condition),
                           NULL, &going, err) < 0)
            return -1;
        if (table_integer(going, 0, "going") == file->rows)
            store_remove_file(writer, table, file);
        else if (table_integer(going, 0, "going") &&
                 rewrite_file(writer, table, index, condition, err) < 0)
            return -1;
    }
    return 0;
}

static bool names_any(const char *entry, const text_list *users)
{
    VECTOR_EACH (user, *users) {
        for (const char *at = entry; (at = strstr(at, *user)); at++) {
            if ((at == entry || !isalnum((unsigned char)at[-1])) &&
                !isalnum((unsigned char)at[strlen(*user)]))
                return true;
        }
    }
    return false;
}

/* Each entry begins with a line that starts with "# ". */
static int clean_rejects_file(struct arena *arena, const char *path, const text_list *users,
                              struct error *err)
{
    struct buffer kept = {0};
    size_t length, kept_length;
    char *text;

    if (file_read_within(arena, path, 2 * GIB, &text, &length, err) < 0)
        return -1;
    for (char *entry = text, *next; entry; entry = next) {
        next = strstr(entry, "\n# ");
        if (next)
            *next++ = '\0';
        if (!names_any(entry, users))
            buffer_printf(&kept, "%s%s", entry, next ? "\n" : "");
    }
    kept_length = kept.length;
    text = buffer_finish(&kept, arena);
    return kept_length == length ? 0 : file_write(arena, path, text, kept_length, 0600, err);
}

static int clean_rejects(const struct store_writer *writer, const char *users, struct error *err)
{
    const char *folder = arena_printf(writer->arena, "%s/rejects", writer->store.path);
    text_list names = {0}, people = text_split(writer->arena, users, ',');
    int rc = file_exists(folder) ? folder_list(writer->arena, folder, &names, err) : 0;

    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        struct arena *arena = arena_create();

        rc = clean_rejects_file(arena, arena_printf(arena, "%s/%s", folder, names.items[i]),
                                &people, err);
        arena_destroy(arena);
    }
    return rc;
}

int store_forget(struct store_writer *writer, const struct forgetting *what, struct error *err)
{
    struct arena *arena = writer->arena;
    text_list clusters = text_split(arena, what->clusters, ',');
    int64_t since = known_or(what->since, 0), until = known_or(what->until, INT64_MAX);

    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        const char *condition = forgetting_condition(arena, what, table);

        if (condition && forget_rows(writer, table, condition, err) < 0)
            return -1;
    }
    writer->store.undo = NULL;
    if (what->users) {
        writer->erases = true;
        return clean_rejects(writer, what->users, err);
    }
    if (!clusters.count)
        store_forget_fetched(arena, &writer->store, NULL, since, until);
    VECTOR_EACH (cluster, clusters)
        store_forget_fetched(arena, &writer->store, *cluster, since, until);
    return 0;
}

int store_undo(struct store_writer *writer, struct error *err)
{
    struct store *store = &writer->store;
    const struct store *before = &store->undo->before;

    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        while (store->tables[table].count)
            store_remove_file(writer, table, store->tables[table].items);
    }
    store_copy_content(writer->arena, store, before);
    store->undo = NULL;
    return repair_examine(writer, err);
}

/* ingest --undo: back to the store as it was before the last ingest that changed it. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/history/removal.h"
#include "store/forget.h"
#include "store/integrity.h"

/* The rows in those of FILES that are sound and not among OTHERS; NULL if there is no such file. */
static int rows_only_in(const struct store_writer *writer, enum store_table table,
                        const store_files *files, const store_files *others, const char **sql,
                        struct error *err)
{
    struct map shared = {0};
    store_files own = {0};

    VECTOR_EACH (file, *others)
        map_add(writer->arena, &shared, file->name);
    VECTOR_EACH (file, *files) {
        if (map_get(&shared, file->name))
            continue;
        if (store_examine_file(writer->arena, &writer->store, file, err) < 0)
            return -1;
        if (!file->damage)
            *VECTOR_PUSH(writer->arena, own) = *file;
    }
    *sql = removal_rows_sql(writer, table, &own);
    return 0;
}

static int add_difference(struct store_writer *writer, enum store_table table, const char *rows,
                          const char *without, const char *change, struct table *summary,
                          struct error *err)
{
    if (rows && without)
        rows = arena_printf(writer->arena,
                            "FROM (%s) a WHERE hash(a) NOT IN (SELECT hash(b) FROM (%s) b)", rows,
                            without);
    return rows ? removal_summarise(writer, table, rows, change, summary, err) : 0;
}

static int add_changes(struct store_writer *writer, struct table *summary, struct error *err)
{
    const struct store *now = &writer->store, *before = &now->undo->before;

    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        const char *going, *returning;

        if (rows_only_in(writer, table, &now->tables[table], &before->tables[table], &going, err) <
                0 ||
            rows_only_in(writer, table, &before->tables[table], &now->tables[table], &returning,
                         err) < 0 ||
            add_difference(writer, table, going, returning, "removed", summary, err) < 0 ||
            add_difference(writer, table, returning, going, "restored", summary, err) < 0)
            return -1;
    }
    return 0;
}

/* Undoing must not trade sound runs for a damaged file. */
static int check_returning(struct store_writer *writer, struct error *err)
{
    const struct store *store = &writer->store;
    struct map present = {0};

    VECTOR_EACH (file, store->tables[STORE_RUNS])
        map_add(writer->arena, &present, file->name);
    VECTOR_EACH (file, store->undo->before.tables[STORE_RUNS]) {
        if (file->damage && !map_get(&present, file->name))
            return error_set(
                err, "cannot undo, as the earlier file '%s' %s; 'muster forget' takes jobs out",
                store_file_path(writer->arena, store, file->name), file->damage);
    }
    return 0;
}

int undo_build(struct request *request, struct document *doc, struct error *err)
{
    struct store_writer *writer;
    const struct last_ingest *last;
    int confirmed;

    if (removal_open(request, &writer, err) < 0)
        return -1;
    last = writer->store.undo;
    if (!last)
        return error_set(
            err,
            "'%s' has no ingest to undo: only the last one can be, once, and not after "
            "'muster forget'",
            writer->store.path);
    doc->title = "Undo";
    document_text(doc, "The last ingest that changed %s read %s, on %s.", writer->store.path,
                  last->source, time_format(doc->arena, last->time));
    if (add_changes(writer, removal_table(doc), err) < 0 || check_returning(writer, err) < 0)
        return -1;
    doc->main_table->when_empty = "No row would change.";
    confirmed = removal_confirm(request, doc, "Undo it?", err);
    if (confirmed <= 0)
        return confirmed;
    if (store_undo(writer, err) < 0 || removal_commit(request, writer, doc, err) < 0)
        return -1;
    document_text(doc, "It is undone.");
    return 0;
}

#include "store/repair.h"

#include "base/clock.h"
#include "base/text.h"
#include "store/integrity.h"
#include "store/zone_match.h"

#include <sys/param.h>

/* A file from before checksums gets one only if all of it can be read. */
static int adopt(struct store_writer *writer, enum store_table table, struct store_file *file,
                 struct error *err)
{
    struct arena *arena = writer->arena;
    struct table *found;

    if (database_table(writer->database,
                       arena_printf(arena, "SELECT count(*) AS found, max(hash(r)) > 0 FROM (%s) r",
                                    store_file_rows_sql(arena, &writer->store, table, file)),
                       NULL, &found, err) < 0) {
        if (text_starts(err->text, "Out of Memory"))
            return -1;
    } else if (table_integer(found, 0, "found") ==
               known_or(file->rows, table_integer(found, 0, "found"))) {
        file->rows = table_integer(found, 0, "found");
        return store_seal_file(arena, &writer->store, file, err);
    }
    file->damage = "is damaged";
    file->bytes = file->crc32 = 0; /* so that readers see it too */
    return 0;
}

static int examine(struct store_writer *writer, enum store_table table, struct store_file *file,
                   struct error *err)
{
    struct store_file *finding = map_get(&writer->examined, file->name);
    struct error damage;

    if (finding) {
        file->rows = finding->rows;
        file->bytes = finding->bytes;
        file->crc32 = finding->crc32;
        file->damage = finding->damage;
        file->is_examined = true;
        return 0;
    }
    if (store_examine_file(writer->arena, &writer->store, file, err) < 0 ||
        (!file->damage && !known(file->crc32) && adopt(writer, table, file, err) < 0))
        return -1;
    if (file->damage && table != STORE_RUNS) {
        error_set(&damage, "The store's file '%s' %s, so its %s were dropped.",
                  store_file_path(writer->arena, &writer->store, file->name), file->damage,
                  store_schemas[table].name);
        *VECTOR_PUSH(writer->arena, writer->losses) = arena_strdup(writer->arena, damage.text);
    }
    finding = ARENA_NEW(writer->arena, struct store_file);
    *finding = *file;
    *map_place(writer->arena, &writer->examined, file->name) = finding;
    return 0;
}

static void remove_damaged(struct store_writer *writer, enum store_table table, bool only_restored)
{
    store_files *files = &writer->store.tables[table];

    for (size_t i = files->count; i-- > 0;) {
        struct store_file *file = &files->items[i];

        if (file->damage && (!only_restored || file->restored_rows >= file->rows))
            store_remove_file(writer, table, file);
    }
}

int repair_examine(struct store_writer *writer, struct error *err)
{
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        VECTOR_EACH (file, writer->store.tables[table]) {
            if (examine(writer, table, file, err) < 0)
                return -1;
        }
        if (table != STORE_RUNS)
            remove_damaged(writer, table, false);
    }
    return 0;
}

static bool is_in_month(const struct store_file *file, int64_t time)
{
    char date[TIME_TEXT_BYTES] = "undated";

    if (known(time))
        time_format_utc(time, date);
    return text_starts(date, file->month);
}

/* SLACK_S allows for a source that is read in another zone this time. */
static bool was_in(const struct store_file *file, const struct run *run, int64_t slack_s)
{
    int64_t time = run_first_time(run);
    int64_t earliest = known(time) ? MAX(time - slack_s, 0) : time,
            latest = known(time) ? time + slack_s : time;

    return latest >= file->first_time && earliest <= file->last_time &&
           (is_in_month(file, earliest) || is_in_month(file, latest)) &&
           (!file->cluster || !run->cluster || text_equal(file->cluster, run->cluster)) &&
           (!known(run->job_number) ||
            (run->job_number >= file->first_number && run->job_number <= file->last_number));
}

/* Runs come in order, so of files that overlap, the one that ends first is filled first. */
static struct store_file *lacking(const store_file_list *damaged, const struct run *run,
                                  int64_t slack_s)
{
    struct store_file *found = NULL;

    VECTOR_EACH (each, *damaged) {
        struct store_file *file = *each;

        if (file->restored_rows < file->rows && was_in(file, run, slack_s) &&
            (!found || file->last_number < found->last_number))
            found = file;
    }
    return found;
}

void repair_count_restored(struct store_writer *writer, const run_list *runs)
{
    store_file_list damaged = {0};

    VECTOR_EACH (file, writer->store.tables[STORE_RUNS]) {
        if (file->damage)
            *VECTOR_PUSH(writer->arena, damaged) = file;
    }
    for (size_t i = 0; damaged.count && i < runs->count; i++) {
        const struct run *run = runs->items[i];
        struct store_file *file = lacking(&damaged, run, 0);

        file = file ? file : lacking(&damaged, run, MOST_ZONE_SHIFT_S);
        if (file && !run->is_stored)
            file->restored_rows++;
    }
    remove_damaged(writer, STORE_RUNS, true);
}

void repair_give_up(struct store_writer *writer)
{
    VECTOR_EACH (file, writer->store.tables[STORE_RUNS]) {
        if (file->damage && known(file->first_time))
            store_forget_fetched(writer->arena, &writer->store, file->cluster, file->first_time,
                                 file->last_time);
    }
    remove_damaged(writer, STORE_RUNS, false);
}

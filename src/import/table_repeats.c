#include "import/table_repeats.h"

#include "base/asset.h"
#include "engine/loader.h"
#include "store/run_set.h"
#include "store/schema.h"

#include <glib.h>

enum { MOST_NAMES = 300000, MOST_ROWS = 600000, KEY_BITS = 1 << 28 };

struct name {
    int64_t key;
    int64_t number; /* the job's; keys that meet by chance differ in this */
};

static const struct field name_fields[] = {FIELD(name, key, INTEGER), FIELD(name, number, INTEGER)};
static const struct record_type name_type = RECORD_TYPE(name);

struct repeats {
    struct run_set set;
    size_t rows;
    /* A bit for each key is several times quicker than GROUP BY. Two that share a bit by chance
     * only have their rows compared. */
    guint8 *keys_seen, *numbers_seen;
    VECTOR(struct name *) names;
};

/* Returns whether it was set already. */
static bool set_bit(guint8 *bits, int64_t key)
{
    uint64_t bit = (uint64_t)key % KEY_BITS;
    bool was_set = bits[bit / 8] >> bit % 8 & 1;

    bits[bit / 8] |= (guint8)(1U << bit % 8);
    return was_set;
}

static int take_name(void *context, const void *record, struct error *err)
{
    struct repeats *repeats = context;
    const struct name *name = record;
    bool had_key = set_bit(repeats->keys_seen, name->key);
    bool had_number = set_bit(repeats->numbers_seen, known_or(name->number, name->key));

    (void)err;
    if (had_key && had_number && repeats->names.count <= MOST_NAMES)
        *VECTOR_PUSH(repeats->set.arena, repeats->names) =
            record_copy(repeats->set.arena, &name_type, name);
    return 0;
}

static int take_run(void *context, const void *record, struct error *err)
{
    struct repeats *repeats = context;
    struct run run = *(const struct run *)record;

    (void)err;
    if (++repeats->rows > MOST_ROWS)
        return 0;
    run.tasks = run.tasks > 0 ? run.tasks : 1;
    run.source_id = run.source_id ? run.source_id : run.id;
    run_set_add(&repeats->set, &run);
    return 0;
}

static int merge(struct database *database, struct repeats *repeats, struct error *err)
{
    struct run_set *set = &repeats->set;
    run_list runs;
    bool trimmed;

    if (query_unload(
            database,
            "FROM file_runs() WHERE is_repeated(id, source_id, job_number, array_id, array_task)",
            NULL, &run_type, take_run, repeats, err) < 0)
        return -1;
    if (repeats->rows > MOST_ROWS)
        return 0;
    trimmed = ranges_trim(&set->waiting_ranges, &set->runs, NULL);
    runs = run_list_ordered(set->arena, &set->runs);
    if (runs.count == repeats->rows && !trimmed) /* requeued jobs, or ids that came round again */
        return 1;
    if (table_load(database, "merged_runs", &run_type, runs.items, runs.count, err) < 0)
        return -1;
    return database_run(database, asset_text("import/table_repeats_merged.sql"), NULL, err) < 0 ? -1
                                                                                                : 1;
}

static int find_and_merge(struct database *database, struct repeats *repeats, struct error *err)
{
    struct table *waiting;

    if (database_table(database, asset_text("import/table_repeats.sql"), NULL, &waiting, err) < 0 ||
        query_unload(database,
                     "SELECT source_key(id, source_id, job_number, array_task) AS key, job_number "
                     "AS number FROM file_runs() "
                     "UNION ALL SELECT id_key(id), NULL FROM file_runs() WHERE id <> source_id",
                     NULL, &name_type, take_name, repeats, err) < 0)
        return -1;
    if (repeats->names.count > MOST_NAMES)
        return 0;
    if (!repeats->names.count && !table_integer(waiting, 0, "arrays"))
        return 1;
    if (table_load(database, "found_keys", &name_type, repeats->names.items, repeats->names.count,
                   err) < 0 ||
        database_run(database, "INSERT INTO repeated_keys SELECT key FROM found_keys", NULL, err) <
            0)
        return -1;
    return merge(database, repeats, err);
}

int table_merge_repeats(struct database *database, struct error *err)
{
    struct repeats repeats = {.set = {arena_create()},
                              .keys_seen = g_malloc0(KEY_BITS / 8),
                              .numbers_seen = g_malloc0(KEY_BITS / 8)};
    int rc = find_and_merge(database, &repeats, err);

    g_free(repeats.keys_seen);
    g_free(repeats.numbers_seen);
    arena_destroy(repeats.set.arena);
    return rc;
}

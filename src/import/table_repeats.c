#include "import/table_repeats.h"

#include "base/asset.h"
#include "engine/loader.h"
#include "store/run_set.h"
#include "store/schema.h"

enum { MOST_ROWS = 500000 };

struct repeats {
    struct run_set set;
    size_t rows;
};

static int take_run(void *context, const void *record, struct error *err)
{
    struct repeats *repeats = context;
    struct run run = *(const struct run *)record;

    (void)err;
    run.tasks = run.tasks > 0 ? run.tasks : 1;
    run.source_id = run.source_id ? run.source_id : run.id;
    run_set_add(&repeats->set, &run);
    repeats->rows++;
    return 0;
}

static int merge(struct database *database, struct repeats *repeats, struct error *err)
{
    struct run_set *set = &repeats->set;
    run_list runs;
    bool trimmed;

    if (query_unload(database, "FROM file_runs() WHERE is_repeated(id, source_id, array_task)",
                     NULL, &run_type, take_run, repeats, err) < 0)
        return -1;
    trimmed = ranges_trim(&set->waiting_ranges, &set->runs, NULL);
    runs = run_list_ordered(set->arena, &set->runs);
    if (runs.count == repeats->rows && !trimmed) /* requeued jobs, or ids that came round again */
        return 0;
    if (table_load(database, "merged_runs", &run_type, runs.items, runs.count, err) < 0)
        return -1;
    return database_run(database, asset_text("import/table_repeats_merged.sql"), NULL, err);
}

int table_merge_repeats(struct database *database, struct error *err)
{
    struct repeats repeats = {0};
    struct table *found;
    int rc;

    if (database_table(database, asset_text("import/table_repeats.sql"), NULL, &found, err) < 0)
        return -1;
    if (!table_integer(found, 0, "row_count"))
        return 1;
    if (table_integer(found, 0, "row_count") > MOST_ROWS)
        return 0;
    repeats.set.arena = arena_create();
    rc = merge(database, &repeats, err);
    arena_destroy(repeats.set.arena);
    return rc < 0 ? -1 : 1;
}

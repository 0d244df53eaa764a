#include "query/rollup_writer.h"

#include "base/asset.h"
#include "base/period.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/prices.h"
#include "query/rollup.h"
#include "store/derived.h"

#include <inttypes.h>
#include <sys/param.h>

/* Queries take memory for each file of runs that they sum at once. */
enum { MOST_FILES_AT_ONCE = 8 };

/* A year as it will be. Its first KEPT sources have their rows in the sound tables of BEFORE. */
struct year_plan {
    struct derived_year year;
    const struct derived_year *before;
    size_t kept;
    struct window span; /* holds all its runs */
};

struct update {
    struct arena *arena;
    struct store_writer *writer;
    struct history history;
    VECTOR(int64_t) recipes; /* one for each rollup, and last that of the irregular runs */
    VECTOR(struct year_plan) plans;
    struct map files; /* of runs, by name */
    int64_t next_number;
};

typedef VECTOR(struct derived_source *) source_list;

/* What reports bind, at their defaults. */
#define SETTINGS(update)                                            \
    BIND_INTEGER("longest_wait_s", COVERAGE_LEAST_GAP_DAYS *DAY_S), \
        BIND_INTEGER("phase_s",                                     \
                     period_next(PERIOD_HOUR, (update)->writer->store.updated_at) % HOUR_S)

static const char *table_name(size_t place)
{
    return rollups[place].name ? rollups[place].name : IRREGULAR_RUNS;
}

static int open_history(struct update *update, struct error *err)
{
    struct history *history = &update->history;

    *history = (struct history){.source = "the store", .window = {UNKNOWN, UNKNOWN}};
    if (database_open(update->arena, update->writer->config, &history->database, err) < 0 ||
        database_run(history->database, "SET preserve_insertion_order = false", NULL, err) < 0 ||
        history_prepare(history, update->writer->config, err) < 0 ||
        prices_define(history, err) < 0 || history_select(history, err) < 0 ||
        history_set_cutoff(history, (struct cutoff){USUAL_CUTOFF_S}, err) < 0)
        return -1;
    definitions_override(history->definitions, "source_runs", "FROM batch_runs");
    definitions_override(history->definitions, "window_source_runs", "FROM batch_runs");
    for (const struct rollup *rollup = rollups;; rollup++) {
        if (rollup_recipe(history, rollup->name ? rollup : NULL, BINDINGS(SETTINGS(update)),
                          VECTOR_PUSH(update->arena, update->recipes), err) < 0)
            return -1;
        if (!rollup->name)
            return 0;
    }
}

static const struct store_file *table_before(const struct update *update,
                                             const struct derived_year *year, size_t place)
{
    return derived_find(update->arena, &update->writer->store, year, table_name(place),
                        update->recipes.items[place]);
}

/* The sums of a year hold only beside its irregular runs. */
static const struct derived_year *sound_year(const struct update *update, const char *name)
{
    VECTOR_EACH (year, update->writer->store.derived) {
        if (text_equal(year->name, name) && table_before(update, year, update->recipes.count - 1))
            return year;
    }
    return NULL;
}

static struct year_plan *plan_of(struct update *update, const struct store_file *file)
{
    const char *name = derived_year_of(update->writer->arena, file);
    struct year_plan *added;

    VECTOR_EACH (plan, update->plans) {
        if (text_equal(plan->year.name, name))
            return plan;
    }
    added = VECTOR_PUSH(update->arena, update->plans);
    *added = (struct year_plan){.year.name = name, .before = sound_year(update, name)};
    return added;
}

static void keep_source(struct year_plan *plan, size_t place)
{
    struct derived_source *sources = plan->year.sources.items, source = sources[place];

    sources[place] = sources[plan->kept];
    sources[plan->kept++] = source;
}

static void plan_years(struct update *update)
{
    const struct store *store = &update->writer->store;

    VECTOR_EACH (year, store->derived) {
        VECTOR_EACH (source, year->sources)
            update->next_number = MAX(update->next_number, source->number + 1);
    }
    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        struct year_plan *plan = plan_of(update, file);
        struct derived_source *source = VECTOR_PUSH(update->writer->arena, plan->year.sources);

        *map_place(update->arena, &update->files, file->name) = file;
        *source = (struct derived_source){file->name, UNKNOWN, UNKNOWN, UNKNOWN};
        for (size_t i = 0; plan->before && i < plan->before->sources.count; i++) {
            if (text_equal(plan->before->sources.items[i].name, file->name))
                *source = plan->before->sources.items[i];
        }
        if (known(source->number))
            keep_source(plan, plan->year.sources.count - 1);
        else
            source->number = update->next_number++;
    }
}

static const char *pattern_of(const struct update *update, const char *name)
{
    return database_file_pattern(update->arena,
                                 store_file_path(update->arena, &update->writer->store, name));
}

/* Makes the table macro NAME the runs of SOURCES, each with the number of its file. */
static int define_source(struct update *update, const char *name, const source_list *sources,
                         struct error *err)
{
    struct arena *arena = update->arena;
    text_list patterns = {0}, numbers = {0};
    store_file_list files = {0};

    VECTOR_EACH (source, *sources) {
        *VECTOR_PUSH(arena, files) = map_get(&update->files, (*source)->name);
        *VECTOR_PUSH(arena, patterns) = pattern_of(update, (*source)->name);
        *VECTOR_PUSH(arena, numbers) = arena_printf(arena, "%" PRId64, (*source)->number);
    }
    definitions_override(
        update->history.definitions, name,
        arena_printf(arena,
                     "SELECT %s, ([%s]::BIGINT[])[file_index::BIGINT + 1] AS stored_in "
                     "FROM read_parquet(getvariable('files_of_%s'), "
                     "hive_partitioning = false)",
                     store_run_columns_sql(arena, &files), text_join(arena, &numbers, ", "), name));
    return database_run(update->history.database,
                        arena_printf(arena, "SET VARIABLE files_of_%s = $patterns", name),
                        BINDINGS(BIND_LIST("patterns", &patterns)), err);
}

static int run(struct update *update, const char *sql, const struct binding *bindings,
               struct table **table, struct error *err)
{
    struct table *ignored;

    return history_query(&update->history, update->arena, sql, bindings, table ? table : &ignored,
                         err);
}

static void drop_source(struct update *update, int64_t number)
{
    VECTOR_EACH (plan, update->plans) {
        struct derived_source *sources = plan->year.sources.items;

        for (size_t i = 0; i < plan->kept; i++) {
            struct derived_source source = sources[i];

            if (source.number == number) {
                sources[i] = sources[--plan->kept];
                sources[plan->kept] = source;
            }
        }
    }
}

/* Leaves the table irregular_ids. An old file is summed again if a new one has the other run of
 * one of its jobs. */
static int find_irregular(struct update *update, struct error *err)
{
    struct arena *arena = update->arena;
    source_list all = {0}, fresh = {0};
    text_list listed = {0};
    VECTOR(int64_t) numbers = {0};
    struct table *changed;

    VECTOR_EACH (plan, update->plans) {
        for (size_t i = 0; i < plan->year.sources.count; i++) {
            *VECTOR_PUSH(arena, all) = &plan->year.sources.items[i];
            if (i >= plan->kept)
                *VECTOR_PUSH(arena, fresh) = &plan->year.sources.items[i];
        }
        if (plan->kept)
            *VECTOR_PUSH(arena, listed) = pattern_of(
                update, table_before(update, plan->before, update->recipes.count - 1)->name);
    }
    definitions_override(update->history.definitions, "counted_runs",
                         "FROM single_runs ANTI JOIN irregular_ids USING (stored_in, source_id)");
    if (run(update, "CREATE TEMP TABLE irregular_ids (stored_in BIGINT, source_id VARCHAR)", NULL,
            NULL, err) < 0 ||
        (listed.count && run(update,
                             "INSERT INTO irregular_ids SELECT DISTINCT stored_in, source_id "
                             "FROM read_parquet($listed, hive_partitioning = false)",
                             BINDINGS(BIND_LIST("listed", &listed)), NULL, err) < 0))
        return -1;
    if (fresh.count && define_source(update, "every_run", &all, err) < 0)
        return -1;
    for (size_t first = 0; first < fresh.count; first += MOST_FILES_AT_ONCE) {
        source_list batch = {fresh.items + first, MIN(fresh.count - first, MOST_FILES_AT_ONCE)};

        if (define_source(update, "batch_runs", &batch, err) < 0 ||
            run(update, asset_text("query/rollups/irregular.sql"), NULL, &changed, err) < 0)
            return -1;
        for (size_t row = 0; row < table_rows(changed); row++)
            *VECTOR_PUSH(arena, numbers) = table_integer(changed, row, "stored_in");
    }
    VECTOR_EACH (number, numbers)
        drop_source(update, *number);
    return 0;
}

static source_list sources_from(struct update *update, struct year_plan *plan, size_t first,
                                size_t most)
{
    source_list sources = {0};

    for (size_t i = first; i < plan->year.sources.count && sources.count < most; i++)
        *VECTOR_PUSH(update->arena, sources) = &plan->year.sources.items[i];
    return sources;
}

/* Sets the extents of the new sources, and the year's span. */
static int measure_sources(struct update *update, struct year_plan *plan, struct error *err)
{
    source_list fresh = sources_from(update, plan, plan->kept, SIZE_MAX);
    struct table *extents = NULL;

    if (fresh.count &&
        (define_source(update, "batch_runs", &fresh, err) < 0 ||
         run(update, asset_text("query/rollups/extents.sql"), NULL, &extents, err) < 0))
        return -1;
    plan->span = (struct window){UNKNOWN, UNKNOWN};
    VECTOR_EACH (source, plan->year.sources) {
        for (size_t row = 0; extents && row < table_rows(extents); row++) {
            if (source->number != table_integer(extents, row, "stored_in"))
                continue;
            source->first_time = table_integer(extents, row, "first_time");
            source->last_time = table_integer(extents, row, "last_time");
        }
        if (known(source->first_time))
            plan->span =
                (struct window){MIN(known_or(plan->span.since, INT64_MAX), source->first_time),
                                MAX(plan->span.until, source->last_time)};
    }
    return 0;
}

/* Makes the table year_rows of the rows of the sources from FIRST on. */
static int sum_sources(struct update *update, struct year_plan *plan, size_t place, size_t first,
                       struct error *err)
{
    struct arena *arena = update->arena;
    struct rollup rollup = rollups[place];
    const char *into = "CREATE OR REPLACE TEMP TABLE year_rows AS";
    const char *rows = "SELECT * EXCLUDE (steps, node_use) FROM batch_runs "
                       "SEMI JOIN irregular_ids USING (stored_in, source_id)";

    if (rollup.name) {
        rollup.keys = arena_printf(arena, "stored_in, %s", rollup.keys);
        rows = rollup_sql(arena, &rollup);
    }
    for (; first < plan->year.sources.count; first += MOST_FILES_AT_ONCE) {
        source_list batch = sources_from(update, plan, first, MOST_FILES_AT_ONCE);

        if (define_source(update, "batch_runs", &batch, err) < 0 ||
            run(update, arena_printf(arena, "%s\n%s", into, rows),
                BINDINGS(SETTINGS(update), BIND_TIME("first_time", plan->span.since),
                         BIND_TIME("last_time", plan->span.until)),
                NULL, err) < 0)
            return -1;
        into = "INSERT INTO year_rows";
    }
    return 0;
}

static int write_rows(struct update *update, struct year_plan *plan, const char *name, size_t place,
                      const char *rows, struct error *err)
{
    struct store_writer *writer = update->writer;
    struct derived_table *table = VECTOR_PUSH(writer->arena, plan->year.tables);
    struct arena *arena = update->arena;
    struct table *written;
    const char *path;

    *table = (struct derived_table){name, {.layout = update->recipes.items[place]}};
    if (store_name_file(writer, arena_printf(arena, "%s-%s", name, plan->year.name), &table->file,
                        err) < 0)
        return -1;
    path = database_file_path(arena, store_file_path(arena, &writer->store, table->file.name));
    if (database_table(update->history.database,
                       text_replace(arena, asset_text("query/rollups/write.sql"), "THE_ROWS", rows),
                       BINDINGS(BIND_TEXT("path", path)), &written, err) < 0)
        return -1;
    table->file.rows = table_integer(written, 0, "Count");
    return store_adopt_file(writer, &table->file, err);
}

static const char *file_rows(const struct update *update, const struct store_file *file)
{
    return arena_printf(update->arena, "FROM read_parquet(%s, hive_partitioning = false)",
                        database_literal(update->arena, pattern_of(update, file->name)));
}

static const char *kept_rows(const struct update *update, const struct year_plan *plan,
                             const struct store_file *before)
{
    struct arena *arena = update->arena;
    text_list numbers = {0};

    for (size_t i = 0; i < plan->kept; i++)
        *VECTOR_PUSH(arena, numbers) =
            arena_printf(arena, "%" PRId64, plan->year.sources.items[i].number);
    return arena_printf(arena, "%s WHERE list_contains([%s], stored_in)", file_rows(update, before),
                        text_join(arena, &numbers, ", "));
}

static bool is_unchanged(const struct year_plan *plan)
{
    return plan->kept == plan->year.sources.count && plan->kept == plan->before->sources.count;
}

static int write_table(struct update *update, struct year_plan *plan, size_t place,
                       struct error *err)
{
    const struct store_file *before = plan->kept ? table_before(update, plan->before, place) : NULL;
    size_t first = before ? plan->kept : 0;
    text_list parts = {0};

    if (before && is_unchanged(plan)) {
        *VECTOR_PUSH(update->writer->arena, plan->year.tables) =
            (struct derived_table){table_name(place), *before};
        return 0;
    }
    if (before)
        *VECTOR_PUSH(update->arena, parts) = kept_rows(update, plan, before);
    if (first < plan->year.sources.count)
        *VECTOR_PUSH(update->arena, parts) = "FROM year_rows";
    if (sum_sources(update, plan, place, first, err) < 0)
        return -1;
    return write_rows(update, plan, table_name(place), place,
                      text_join(update->arena, &parts, " UNION ALL "), err);
}

/* Of the table that was written last. */
static int write_total(struct update *update, struct year_plan *plan, size_t place,
                       struct error *err)
{
    struct arena *arena = update->arena;
    const char *name = arena_printf(update->writer->arena, "%s_in_all", table_name(place));
    const char *sql = asset_text("query/rollups/in_all.sql");
    const struct store_file *before =
        plan->kept && is_unchanged(plan) ? derived_find(arena, &update->writer->store, plan->before,
                                                        name, update->recipes.items[place])
                                         : NULL;

    if (before) {
        *VECTOR_PUSH(update->writer->arena, plan->year.tables) =
            (struct derived_table){name, *before};
        return 0;
    }
    sql = text_replace(arena, sql, "THE_KEYS", rollups[place].year_keys);
    sql =
        text_replace(arena, sql, "THE_ROWS",
                     file_rows(update, &plan->year.tables.items[plan->year.tables.count - 1].file));
    if (database_run(update->history.database, sql,
                     BINDINGS(BIND_INTEGER("stored_in", STORED_IN_YEAR)), err) < 0)
        return -1;
    return write_rows(update, plan, name, place, "FROM year_total", err);
}

static int write_year(struct update *update, struct year_plan *plan, struct error *err)
{
    if (measure_sources(update, plan, err) < 0)
        return -1;
    for (size_t place = 0; place < update->recipes.count; place++) {
        if (write_table(update, plan, place, err) < 0 ||
            (rollups[place].year_keys && write_total(update, plan, place, err) < 0))
            return -1;
    }
    return 0;
}

static int update_years(struct update *update, derived_years *years, struct error *err)
{
    if (open_history(update, err) < 0)
        return -1;
    plan_years(update);
    if (find_irregular(update, err) < 0)
        return -1;
    VECTOR_EACH (plan, update->plans) {
        if (write_year(update, plan, err) < 0)
            return -1;
        *VECTOR_PUSH(update->writer->arena, *years) = plan->year;
    }
    return 0;
}

/* Without one of the files it cannot be told which jobs were requeued. */
static bool is_whole(const struct store *store)
{
    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        if (file->damage)
            return false;
    }
    return true;
}

static int derive(struct store_writer *writer, struct error *err)
{
    struct update update = {arena_create(), writer};
    derived_years years = {0};
    int rc = 0;

    if (rollups_are_wanted(&writer->store, writer->config) && is_whole(&writer->store))
        rc = update_years(&update, &years, err);
    writer->store.derived = years;
    arena_destroy(update.arena);
    return rc;
}

int rollup_open_writer(struct arena *owner, const char *path, const struct config *config,
                       struct store_writer *writer, struct error *err)
{
    if (store_writer_open(owner, path, config, writer, err) < 0)
        return -1;
    writer->derive = derive;
    return 0;
}

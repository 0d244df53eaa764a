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
enum { MOST_FILES_AT_ONCE = 16 };

/* A year as it will be. Its first KEPT sources have their rows in the tables of BEFORE. */
struct year_plan {
    struct derived_year year;
    const struct derived_year *before;
    size_t kept;
};

struct update {
    struct arena *arena;
    struct store_writer *writer;
    struct history history;
    VECTOR(int64_t) recipes; /* one for each rollup, and last that of the irregular runs */
    VECTOR(struct year_plan) plans;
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
        history_prepare(history, update->writer->config, err) < 0 ||
        prices_define(history, err) < 0 || history_select(history, err) < 0 ||
        history_set_cutoff(history, (struct cutoff){USUAL_CUTOFF_S}, err) < 0)
        return -1;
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

static const struct derived_year *sound_year(const struct update *update, const char *name)
{
    VECTOR_EACH (year, update->writer->store.derived) {
        bool is_sound = text_equal(year->name, name);

        for (size_t place = 0; is_sound && place < update->recipes.count; place++)
            is_sound = table_before(update, year, place) != NULL;
        if (is_sound)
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

    VECTOR_EACH (source, *sources) {
        *VECTOR_PUSH(arena, patterns) = pattern_of(update, (*source)->name);
        *VECTOR_PUSH(arena, numbers) = arena_printf(arena, "%" PRId64, (*source)->number);
    }
    definitions_override(
        update->history.definitions, name,
        arena_printf(arena,
                     "SELECT *, [%s]::BIGINT[][file_index::BIGINT + 1] AS stored_in "
                     "FROM read_parquet(getvariable('files_of_%s'), "
                     "hive_partitioning = false)",
                     text_join(arena, &numbers, ", "), name));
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
    if (!fresh.count)
        return 0;
    if (define_source(update, "every_run", &all, err) < 0 ||
        define_source(update, "batch_runs", &fresh, err) < 0 ||
        run(update, "CREATE TEMP TABLE irregular_ids (stored_in BIGINT, source_id VARCHAR)", NULL,
            NULL, err) < 0 ||
        (listed.count && run(update,
                             "INSERT INTO irregular_ids SELECT DISTINCT stored_in, source_id "
                             "FROM read_parquet($listed, hive_partitioning = false)",
                             BINDINGS(BIND_LIST("listed", &listed)), NULL, err) < 0) ||
        run(update, asset_text("query/rollups/irregular.sql"), NULL, &changed, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(changed); row++)
        drop_source(update, table_integer(changed, row, "stored_in"));
    return 0;
}

/* Sets the extent of each source, and gives one that holds them all. */
static int measure_sources(struct update *update, const source_list *batch, struct window *span,
                           struct error *err)
{
    struct table *extents;

    *span = (struct window){UNKNOWN, UNKNOWN};
    if (run(update, asset_text("query/rollups/extents.sql"), NULL, &extents, err) < 0)
        return -1;
    for (size_t row = 0; row < table_rows(extents); row++) {
        int64_t first_time = table_integer(extents, row, "first_time"),
                last_time = table_integer(extents, row, "last_time");
        bool is_dated = table_integer(extents, row, "is_dated") > 0;

        if (known(first_time))
            *span = (struct window){MIN(known_or(span->since, first_time), first_time),
                                    MAX(span->until, last_time)};
        VECTOR_EACH (source, *batch) {
            if ((*source)->number != table_integer(extents, row, "stored_in"))
                continue;
            (*source)->first_time = is_dated ? first_time : UNKNOWN;
            (*source)->last_time = is_dated ? last_time : UNKNOWN;
        }
    }
    return 0;
}

/* Adds the batch's rows to a table new_NAME for each derived table. */
static int sum_batch(struct update *update, const source_list *batch, bool is_first,
                     struct error *err)
{
    struct definitions *definitions = update->history.definitions;
    struct arena *arena = update->arena;
    struct window span;

    definitions_override(definitions, "source_runs", "FROM batch_runs");
    definitions_override(definitions, "counted_runs",
                         "FROM single_runs ANTI JOIN irregular_ids USING (stored_in, source_id)");
    definitions_override(definitions, "window_source_runs", "FROM batch_runs");
    if (define_source(update, "batch_runs", batch, err) < 0 ||
        measure_sources(update, batch, &span, err) < 0)
        return -1;
    for (size_t place = 0; place < update->recipes.count; place++) {
        struct rollup rollup = rollups[place];
        const char *rows = "SELECT * EXCLUDE (steps, node_use) FROM batch_runs "
                           "SEMI JOIN irregular_ids USING (stored_in, source_id)";

        if (rollup.name) {
            rollup.keys = arena_printf(arena, "stored_in, %s", rollup.keys);
            rows = rollup_sql(arena, &rollup);
        }
        if (run(update,
                arena_printf(arena,
                             is_first ? "CREATE OR REPLACE TEMP TABLE new_%s AS\n%s"
                                      : "INSERT INTO new_%s\n%s",
                             table_name(place), rows),
                BINDINGS(SETTINGS(update), BIND_TIME("first_time", span.since),
                         BIND_TIME("last_time", span.until)),
                NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int write_table(struct update *update, struct year_plan *plan, size_t place,
                       struct error *err)
{
    struct store_writer *writer = update->writer;
    struct derived_table *table = VECTOR_PUSH(writer->arena, plan->year.tables);
    struct arena *arena = update->arena;
    text_list parts = {0}, numbers = {0};
    struct table *written;

    *table = (struct derived_table){table_name(place), {.layout = update->recipes.items[place]}};
    for (size_t i = 0; i < plan->kept; i++)
        *VECTOR_PUSH(arena, numbers) =
            arena_printf(arena, "%" PRId64, plan->year.sources.items[i].number);
    if (plan->kept)
        *VECTOR_PUSH(arena, parts) = arena_printf(
            arena, "FROM read_parquet(%s, hive_partitioning = false) WHERE stored_in IN (%s)",
            database_literal(arena,
                             pattern_of(update, table_before(update, plan->before, place)->name)),
            text_join(arena, &numbers, ", "));
    if (plan->kept < plan->year.sources.count)
        *VECTOR_PUSH(arena, parts) = arena_printf(arena, "FROM new_%s", table->name);
    if (store_name_file(writer, arena_printf(arena, "%s-%s", table->name, plan->year.name),
                        &table->file, err) < 0 ||
        database_table(update->history.database,
                       text_replace(arena, asset_text("query/rollups/write.sql"), "THE_ROWS",
                                    text_join(arena, &parts, " UNION ALL ")),
                       BINDINGS(BIND_TEXT(
                           "path", database_file_path(arena, store_file_path(arena, &writer->store,
                                                                             table->file.name)))),
                       &written, err) < 0)
        return -1;
    table->file.rows = table_integer(written, 0, "Count");
    return store_adopt_file(writer, &table->file, err);
}

static int write_year(struct update *update, struct year_plan *plan, struct error *err)
{
    size_t count = plan->year.sources.count;

    if (plan->kept == count && count == plan->before->sources.count) {
        plan->year = *plan->before;
        return 0;
    }
    for (size_t first = plan->kept; first < count; first += MOST_FILES_AT_ONCE) {
        source_list batch = {0};

        for (size_t i = first; i < MIN(count, first + MOST_FILES_AT_ONCE); i++)
            *VECTOR_PUSH(update->arena, batch) = &plan->year.sources.items[i];
        if (sum_batch(update, &batch, first == plan->kept, err) < 0)
            return -1;
    }
    for (size_t place = 0; place < update->recipes.count; place++) {
        if (write_table(update, plan, place, err) < 0)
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

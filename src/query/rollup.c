#include "query/rollup.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/json.h"
#include "base/text.h"
#include "query/coverage.h"
#include "query/prices.h"
#include "store/derived.h"

#include <inttypes.h>
#include <sys/param.h>

#define USUAL_LEAST_RUNS 500000
#define CALL "summed('"

#define PEOPLE "cluster, \"user\", account"
#define PEOPLE_FILTERS "clusters,users,accounts,scope"
#define STARTED "start_time IS NOT NULL AS has_started"

/* Users, states and types of GPU in one rollup would make it nearly as long as the runs. */
const struct rollup rollups[] = {
    {"coverage", "coverage", REACH_NEAR, "cluster"},
    {"usage", "usage", REACH_COUNTED, PEOPLE, PEOPLE_FILTERS, "whole_parts", PEOPLE},
    {"usage_by_month", "usage", REACH_COUNTED, PEOPLE ", period", PEOPLE_FILTERS,
     "period_parts('whole_parts', 'month', $first_time, $last_time)", PEOPLE ", period"},
    {"usage_by_gpu_type", "usage", REACH_COUNTED, "cluster, type_name", "clusters",
     "gpu_type_parts('whole_parts')"},
    {"usage_by_queue", "usage", REACH_COUNTED, "cluster, partition, qos", "clusters",
     "whole_parts"},
    {"outcomes", "outcomes", REACH_COUNTED, "cluster, partition, qos",
     "clusters,partitions,qos,states", .year_keys = "cluster, partition, qos, state, tenth"},
    {"status", "status", REACH_COUNTED, "cluster", "clusters"},
    {"gpu_changes", "gpu_changes", REACH_COVERED, "cluster", "clusters"},
    {"places", "places", REACH_OVERLAPPING, "cluster", "clusters"},
    {"groups", "groups", REACH_STARTED, "cluster, account, " STARTED, "clusters,accounts",
     .year_keys = "cluster, account, has_started, passes_cutoff"},
    {"efficiency", "efficiency", REACH_STARTED, PEOPLE ", " STARTED, PEOPLE_FILTERS,
     "whole_cutoff_runs", PEOPLE ", has_started"},
    {"efficiency_classes", "efficiency_classes", REACH_STARTED, "cluster, " STARTED, "clusters",
     .year_keys = "cluster, has_started, passes_cutoff, used_gib, class, req_class"},
    {"hardware", "hardware", REACH_STARTED, "cluster, " STARTED, "clusters"},
    {"people", "people", REACH_ALL, PEOPLE, PEOPLE_FILTERS},
    {"active_days", "active_days", REACH_ALL, "cluster", "clusters"},
    {"job_names", "job_names", REACH_ALL, "cluster", "clusters"},
    {0},
};

const char *rollup_sql(struct arena *arena, const struct rollup *rollup)
{
    const char *sql = asset_text(arena_printf(arena, "query/rollups/%s.sql", rollup->query));

    sql = text_replace(arena, sql, "THE_KEYS", rollup->keys);
    return rollup->rows ? text_replace(arena, sql, "THE_ROWS", rollup->rows) : sql;
}

bool rollups_are_wanted(const struct store *store, const struct config *config)
{
    int64_t runs = 0;

    VECTOR_EACH (file, store->tables[STORE_RUNS])
        runs += file->rows;
    return runs && runs >= config_integer(config, "store.sums_from_runs", USUAL_LEAST_RUNS);
}

/* $first_time and $last_time only bound the runs at hand. */
static void print_bindings(const char *sql, const struct binding *bindings, struct buffer *text)
{
    for (const char *at = sql; (at = strchr(at, '$')); at++) {
        for (const struct binding *binding = bindings; binding && binding->name; binding++) {
            if (binding->type == COLUMN_COUNT && text_starts(at + 1, binding->name))
                buffer_printf(text, " %" PRId64, binding->value.integer);
        }
    }
}

int rollup_recipe(struct history *history, const struct rollup *rollup,
                  const struct binding *bindings, int64_t *recipe, struct error *err)
{
    struct arena *arena = history->database->arena;
    const char *sql =
        rollup ? rollup_sql(arena, rollup) : asset_text("query/rollups/irregular.sql");
    const json_t *gpus = rollup ? config_get(history->config, "gpus") : NULL;
    struct buffer text = {0};
    struct table *zone = NULL;

    if ((rollup && !history->prices && prices_define(history, err) < 0) ||
        (definitions_reach(history->definitions, sql, "calendar") &&
         database_table(history->database, "SELECT current_setting('TimeZone') AS name", NULL,
                        &zone, err) < 0))
        return -1;
    buffer_printf(&text, "%s %s %s %s %" PRId64, sql, JUDGEMENTS_CHECKSUM,
                  gpus ? (char *)arena_adopt(arena, json_dumps(gpus, JSON_ENCODE_ANY)) : "",
                  zone ? table_text(zone, 0, "name") : "", schema_layout(STORE_RUNS));
    if (definitions_reach(history->definitions, sql, "passes_cutoff"))
        buffer_printf(&text, " %" PRId64 " %d", history->cutoff.min_elapsed_s,
                      history->cutoff.all_states);
    print_bindings(sql, bindings, &text);
    *recipe = definitions_checksum(history->definitions, buffer_finish(&text, arena));
    return 0;
}

static bool has_rollups(const struct history *history)
{
    return history->store && history->store->derived.count &&
           rollups_are_wanted(history->store, history->config);
}

/* The condition for the rows of the files with these NAMES. */
static const char *stored_among(const struct history *history, const struct map *names)
{
    struct arena *arena = history->database->arena;
    struct buffer numbers = {0};

    VECTOR_EACH (year, history->store->derived) {
        VECTOR_EACH (source, year->sources) {
            if (map_get(names, source->name))
                buffer_printf(&numbers, "%" PRId64 ",", source->number);
        }
    }
    return arena_printf(arena, "list_contains('[%s%d]'::BIGINT[], stored_in)",
                        buffer_finish(&numbers, arena), STORED_IN_YEAR);
}

/* A query for a derived table's rows of some files of runs. */
struct stored_rows {
    const char *sql; /* NULL if they are not all to be had */
    int64_t most_rows;
};

/* WANTED has the names of those files. */
static int find_stored(struct history *history, const char *table, int64_t recipe,
                       const struct map *wanted, struct stored_rows *rows, struct error *err)
{
    struct arena *arena = history->database->arena;
    text_list patterns = {0};
    size_t sources = 0;

    *rows = (struct stored_rows){0};
    VECTOR_EACH (year, history->store->derived) {
        const struct store_file *file = NULL;
        size_t needed = 0;

        VECTOR_EACH (source, year->sources)
            needed += map_get(wanted, source->name) != NULL;
        if (!needed)
            continue;
        sources += year->sources.count;
        if (needed == year->sources.count)
            file = derived_find(arena, history->store, year,
                                arena_printf(arena, "%s_in_all", table), recipe);
        if (!file && !(file = derived_find(arena, history->store, year, table, recipe)))
            return 0;
        rows->most_rows += file->rows;
        *VECTOR_PUSH(arena, patterns) =
            database_file_pattern(arena, store_file_path(arena, history->store, file->name));
    }
    if (!patterns.count)
        return 0;
    rows->sql = arena_printf(
        arena, "FROM read_parquet(getvariable('files_of_%s'), hive_partitioning = false) WHERE %s",
        table, sources > wanted->count ? stored_among(history, wanted) : "true");
    return database_run(history->database,
                        arena_printf(arena, "SET VARIABLE files_of_%s = $patterns", table),
                        BINDINGS(BIND_LIST("patterns", &patterns)), err);
}

static struct map names_of(struct arena *arena, const store_file_list *files)
{
    struct map names = {0};

    VECTOR_EACH (file, *files)
        map_add(arena, &names, (*file)->name);
    return names;
}

static int find_irregular(struct history *history, const struct map *wanted,
                          struct stored_rows *rows, struct error *err)
{
    int64_t recipe;

    return rollup_recipe(history, NULL, NULL, &recipe, err) < 0
               ? -1
               : find_stored(history, IRREGULAR_RUNS, recipe, wanted, rows, err);
}

/* Gives the irregular runs of FILES, to the views too. */
static int use_irregular(struct history *history, const store_file_list *files,
                         struct stored_rows *rows, struct error *err)
{
    struct map wanted = names_of(history->database->arena, files);

    if (find_irregular(history, &wanted, rows, err) < 0)
        return -1;
    definitions_override(history->definitions, "irregular_source_runs", rows->sql);
    definitions_override(history->definitions, "counted_runs",
                         rows->sql && !rows->most_rows ? "FROM single_runs" : NULL);
    return 0;
}

static bool applies_selection(const struct history *history, const struct rollup *rollup)
{
    text_list parts = text_split(history->database->arena, history_parts(history), ',');

    VECTOR_EACH (part, parts) {
        if (rollup->reach != REACH_NEAR && !text_in_list("since,until", *part) &&
            !text_in_list(rollup->filters, *part))
            return false;
    }
    return true;
}

/* The span within which a file must lie for its sums to hold. */
static struct window limits_for(const struct history *history, const struct rollup *rollup)
{
    struct window window = history->window, covered;

    if (rollup->reach == REACH_NEAR || rollup->reach == REACH_ALL)
        return (struct window){UNKNOWN, UNKNOWN};
    if (rollup->reach != REACH_COVERED)
        return window;
    covered = coverage_extent(history->coverage);
    return (struct window){MAX(window.since, covered.since),
                           MIN(known_or(window.until, INT64_MAX), covered.until + 1)};
}

static bool lies_within(const struct derived_source *source, struct window limits)
{
    return (!known(limits.since) && !known(limits.until)) ||
           (known(source->first_time) && source->first_time >= limits.since &&
            source->last_time < known_or(limits.until, INT64_MAX));
}

/* The names of those of FILES that lie within LIMITS. */
static struct map whole_files(const struct history *history, const store_file_list *files,
                              struct window limits)
{
    struct arena *arena = history->database->arena;
    struct map near = names_of(arena, files), whole = {0};

    VECTOR_EACH (year, history->store->derived) {
        VECTOR_EACH (source, year->sources) {
            if (map_get(&near, source->name) && lies_within(source, limits))
                map_add(arena, &whole, source->name);
        }
    }
    return whole;
}

static const char *selected_rows(const struct history *history, const struct rollup *rollup,
                                 const char *stored)
{
    struct arena *arena = history->database->arena;

    if (rollup->reach == REACH_STARTED &&
        (known(history->window.since) || known(history->window.until)))
        stored = arena_printf(arena, "%s AND has_started", stored);
    if (rollup->reach != REACH_NEAR && text_lists_meet(rollup->filters, history_parts(history)))
        return arena_printf(arena, "WITH stored AS (%s) FROM passing_sums('stored')", stored);
    return stored;
}

/* Leaves SQL as it is if nothing stored serves. */
static int use_stored(struct history *history, const struct rollup *rollup, const char **sql,
                      const struct binding *bindings, struct scan *scan, struct error *err)
{
    struct arena *arena = history->database->arena;
    store_file_list files = rollup->reach == REACH_ALL ? history_files(history, true) : scan->files;
    struct map whole = whole_files(history, &files, limits_for(history, rollup));
    struct stored_rows stored, irregular = {0};
    struct scan rest = {0};
    int64_t recipe;

    if (!whole.count)
        return 0;
    if (rollup_recipe(history, rollup, bindings, &recipe, err) < 0 ||
        find_stored(history, rollup->name, recipe, &whole, &stored, err) < 0)
        return -1;
    if (!stored.sql)
        return 0;
    if (rollup->reach == REACH_COUNTED) {
        if (use_irregular(history, &files, &irregular, err) < 0)
            return -1;
        if (!irregular.sql)
            return 0;
    }
    VECTOR_EACH (file, files) {
        if (!map_get(&whole, (*file)->name))
            *VECTOR_PUSH(arena, rest.files) = *file;
    }
    if (irregular.most_rows)
        rest.more_sql = arena_printf(arena, "SELECT * EXCLUDE (stored_in) %s AND %s", irregular.sql,
                                     stored_among(history, &whole));
    stored.sql = selected_rows(history, rollup, stored.sql);
    *sql = rest.files.count || rest.more_sql
               ? arena_printf(arena, "(%s) UNION ALL BY NAME (\n%s)", stored.sql, *sql)
               : stored.sql;
    if (rest.files.count || rest.more_sql)
        *scan = rest;
    return 0;
}

static const struct rollup *find_rollup(const char *name, size_t length)
{
    for (const struct rollup *rollup = rollups; rollup->name; rollup++) {
        if (strlen(rollup->name) == length && text_starts(name, rollup->name))
            return rollup;
    }
    BUG("there is no rollup '%.*s'", (int)length, name);
}

bool rollup_serves(const struct history *history, const char *name)
{
    return has_rollups(history) && applies_selection(history, find_rollup(name, strlen(name)));
}

int rollup_expand(struct history *history, const char **sql, const struct binding *bindings,
                  struct scan *scan, struct error *err)
{
    struct arena *arena = history->database->arena;
    const char *call = strstr(*sql, CALL), *rows;
    const store_file_list files = scan->files;
    const struct rollup *rollup;

    if (call) {
        rollup = find_rollup(call + strlen(CALL), strcspn(call + strlen(CALL), "'"));
        rows = rollup_sql(arena, rollup);
        if ((!history->prices && strstr(rows, "cost_s") && prices_define(history, err) < 0) ||
            (rollup_serves(history, rollup->name) &&
             use_stored(history, rollup, &rows, bindings, scan, err) < 0))
            return -1;
        *sql = text_replace(arena, *sql, arena_printf(arena, CALL "%s')", rollup->name),
                            arena_printf(arena, "(\n%s\n)", rows));
    }
    if (!has_rollups(history) ||
        (!definitions_reach(history->definitions, *sql, "counted_runs") &&
         !definitions_reach(history->definitions, *sql, "irregular_source_runs")))
        return 0;
    return use_irregular(history, &files, &(struct stored_rows){0}, err);
}

int rollup_stored_sql(struct history *history, const char *name, const char **sql,
                      struct error *err)
{
    struct stored_rows rows = {0};
    store_file_list files;
    struct map wanted;
    int64_t recipe;

    *sql = NULL;
    if (!has_rollups(history))
        return 0;
    files = history_files(history, false);
    wanted = names_of(history->database->arena, &files);
    if (rollup_recipe(history, find_rollup(name, strlen(name)), NULL, &recipe, err) < 0 ||
        find_stored(history, name, recipe, &wanted, &rows, err) < 0)
        return -1;
    *sql = rows.sql;
    return 0;
}

const char *rollup_file_name(const struct history *history, int64_t stored_in)
{
    VECTOR_EACH (year, history->store->derived) {
        VECTOR_EACH (source, year->sources) {
            if (source->number == stored_in)
                return source->name;
        }
    }
    return NULL;
}

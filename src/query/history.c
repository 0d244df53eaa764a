#include "query/history.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "base/text.h"
#include "engine/result.h"
#include "measure/cover.h"
#include "measure/gpu_touch.h"
#include "model/site.h"
#include "query/gpu_function.h"
#include "query/node_function.h"
#include "query/rollup.h"
#include "query/run_function.h"
#include "store/integrity.h"
#include "store/schema.h"
#include "store/shapes.h"

#include <glib.h>
#include <string.h>

int history_shapes(struct history *history, const struct shapes **shapes, struct error *err)
{
    struct database *database = history->database;

    if (!history->shapes) {
        history->shapes = ARENA_NEW(database->arena, struct shapes);
        history->shapes->arena = database->arena;
        if ((history->store &&
             shapes_add_stored(history->shapes, database, history->store, err) < 0) ||
            shapes_add_configured(history->shapes, history->config, err) < 0)
            return -1;
    }
    *shapes = history->shapes;
    return 0;
}

int history_small_table(struct history *history, enum store_table table, const small_table **rows,
                        struct error *err)
{
    struct database *database = history->database;
    small_table *kept = &history->small_tables[table];

    *rows = kept;
    if (kept->count || !history->store)
        return 0;
    return small_table_read(database->arena, database, history->store, table, kept, err);
}

int history_subaccounts(struct history *history, const char *accounts, const char **all,
                        struct error *err)
{
    struct arena *arena = history->database->arena;
    text_list found = text_split(arena, accounts, ',');
    const char *clusters = history->filter.cluster;
    const small_table *links;
    struct map seen = {0};

    *all = accounts;
    if (!found.count)
        return 0;
    if (history_small_table(history, STORE_ACCOUNTS, &links, err) < 0)
        return -1;
    VECTOR_EACH (account, found)
        map_add(arena, &seen, *account);
    for (size_t before = 0; before < found.count;) {
        before = found.count;
        VECTOR_EACH (row, *links) {
            const struct account_link *link = *row;

            if ((!clusters || !link->cluster || text_in_list(clusters, link->cluster)) &&
                map_get(&seen, link->parent) && map_add(arena, &seen, link->account))
                *VECTOR_PUSH(arena, found) = link->account;
        }
    }
    *all = text_join(arena, &found, ",");
    return 0;
}

static bool is_named(const char *name, const char *sql, const struct binding *bindings)
{
    for (; bindings && bindings->name; bindings++) { /* a user's own query is a binding */
        if (bindings->type == COLUMN_TEXT && bindings->value.text &&
            strcasestr(bindings->value.text, name))
            return true;
    }
    return strstr(sql, name) != NULL;
}

/* Few queries need these tables, so each is made when one first names it. */
static int load_if_named(struct history *history, enum store_table table, const char *sql,
                         const struct binding *bindings, struct error *err)
{
    const struct table_schema *schema = &store_schemas[table];
    const struct shapes *shapes;
    const small_table *rows;

    if (history->has_table[table] || !is_named(schema->name, sql, bindings))
        return 0;
    history->has_table[table] = true;
    if (table == STORE_NODE_SHAPES)
        return history_shapes(history, &shapes, err) < 0
                   ? -1
                   : table_load(history->database, schema->name, schema->type, shapes->all.items,
                                shapes->all.count, err);
    if (history_small_table(history, table, &rows, err) < 0)
        return -1;
    return table_load(history->database, schema->name, schema->type, rows->items, rows->count, err);
}

static bool has_wanted_job(const struct history *history, const struct store_file *file)
{
    int64_t number;

    if (!history->job_numbers)
        return true;
    VECTOR_EACH (text, *history->job_numbers) {
        if (integer_parse(*text, &number) < 0 ||
            (number >= file->first_number && number <= file->last_number))
            return true;
    }
    return false;
}

static bool is_wanted(const struct history *history, const struct store_file *file,
                      struct window window)
{
    return (!known(window.since) || file->last_time >= window.since) &&
           (!known(window.until) || known_or(file->first_time, window.until) < window.until) &&
           has_wanted_job(history, file) &&
           (!history->file_names || map_get(history->file_names, file->name));
}

store_file_list history_files(const struct history *history, bool all)
{
    const store_files *stored = history->store ? &history->store->tables[STORE_RUNS] : NULL;
    store_file_list files = {0};

    if (!stored || !stored->count)
        return files;
    VECTOR_EACH (file, *stored) {
        if (is_wanted(history, file, all ? (struct window){UNKNOWN, UNKNOWN} : history->window))
            *VECTOR_PUSH(history->database->arena, files) = file;
    }
    if (!files.count) /* any one file has the columns, and the query leaves its rows out */
        *VECTOR_PUSH(history->database->arena, files) = &stored->items[0];
    return files;
}

/* A binding may name a macro, or be a query. */
static bool reads(const struct history *history, const char *source, const char *sql,
                  const struct binding *bindings)
{
    for (; bindings && bindings->name; bindings++) {
        if (bindings->type == COLUMN_TEXT && bindings->value.text &&
            definitions_reach(
                history->definitions,
                arena_adopt(history->database->arena, g_ascii_strdown(bindings->value.text, -1)),
                source))
            return true;
    }
    return definitions_reach(history->definitions, sql, source);
}

/* Makes the table macro SOURCE read SCAN. No figure comes from a file that was not checked. */
static int define_source(struct history *history, const char *source, const struct scan *scan,
                         struct error *err)
{
    struct arena *arena = history->database->arena;
    text_list patterns = {0}, parts = {0};

    if (store_verify_files(arena, history->store, STORE_RUNS, &scan->files, err) < 0)
        return -1;
    VECTOR_EACH (file, scan->files)
        *VECTOR_PUSH(arena, patterns) =
            database_file_pattern(arena, store_file_path(arena, history->store, (*file)->name));
    if (patterns.count)
        *VECTOR_PUSH(arena, parts) =
            arena_printf(arena, "SELECT %s %s", store_run_columns_sql(arena, &scan->files),
                         store_rows_sql(arena, STORE_RUNS,
                                        arena_printf(arena, "getvariable('files_of_%s')", source),
                                        store_is_current(history->store, STORE_RUNS)));
    if (scan->more_sql)
        *VECTOR_PUSH(arena, parts) = scan->more_sql;
    definitions_override(history->definitions, source,
                         text_join(arena, &parts, " UNION ALL BY NAME "));
    return database_run(history->database,
                        arena_printf(arena, "SET VARIABLE files_of_%s = $patterns", source),
                        BINDINGS(BIND_LIST("patterns", &patterns)), err);
}

static int define_sources(struct history *history, const char **sql, const struct binding *bindings,
                          struct error *err)
{
    struct scan near = {history_files(history, false)};
    bool has_files = near.files.count > 0;

    if (rollup_expand(history, sql, bindings, &near, err) < 0 ||
        (has_files && reads(history, "window_source_runs", *sql, bindings) &&
         define_source(history, "window_source_runs", &near, err) < 0))
        return -1;
    if (!has_files || !reads(history, "source_runs", *sql, bindings))
        return 0;
    return define_source(history, "source_runs", &(struct scan){history_files(history, true)}, err);
}

static int provide(struct history *history, const char **sql, const struct binding *bindings,
                   struct error *err)
{
    if (define_sources(history, sql, bindings, err) < 0 ||
        load_if_named(history, STORE_NODE_SHAPES, *sql, bindings, err) < 0)
        return -1;
    return load_if_named(history, STORE_OUTAGES, *sql, bindings, err);
}

int history_unload(struct history *history, const char *sql_path, const struct binding *bindings,
                   const struct record_type *type, record_taker *take, void *context,
                   struct error *err)
{
    const char *sql = asset_text(sql_path);

    if (provide(history, &sql, bindings, err) < 0)
        return -1;
    if (definitions_resolve(history->definitions, &sql, bindings, err) < 0 ||
        query_unload(history->database, sql, NULL, type, take, context, err) < 0)
        return error_prefix(err, "cannot query %s", history->source);
    return 0;
}

int history_visit(struct history *history, const char *sql_path, const struct binding *bindings,
                  const struct record_type *type, records_visitor *visitor, void *context,
                  struct error *err)
{
    const char *sql = asset_text(sql_path);

    if (provide(history, &sql, bindings, err) < 0)
        return -1;
    if (definitions_resolve(history->definitions, &sql, bindings, err) < 0 ||
        query_visit(history->database, sql, type, visitor, context, err) < 0)
        return error_prefix(err, "cannot query %s", history->source);
    return 0;
}

static int run_query(struct history *history, const char *sql, const struct binding *bindings,
                     duckdb_result *result, struct error *err)
{
    if (provide(history, &sql, bindings, err) < 0)
        return -1;
    if (definitions_query(history->definitions, sql, bindings, result, err) < 0)
        return error_prefix(err, "cannot query %s", history->source);
    return 0;
}

int history_fill(struct history *history, const char *sql_path, const struct binding *bindings,
                 struct table *table, struct error *err)
{
    duckdb_result result;
    int rc;

    if (run_query(history, asset_text(sql_path), bindings, &result, err) < 0)
        return -1;
    rc = table ? result_fill(&result, table, err) : 0;
    duckdb.destroy_result(&result);
    return rc;
}

int history_query(struct history *history, struct arena *arena, const char *sql,
                  const struct binding *bindings, struct table **table, struct error *err)
{
    duckdb_result result;
    int rc;

    if (run_query(history, sql, bindings, &result, err) < 0)
        return -1;
    rc = result_table(arena, &result, table, err);
    duckdb.destroy_result(&result);
    return rc;
}

int history_table(struct history *history, const char *sql_path, const struct binding *bindings,
                  struct table **table, struct error *err)
{
    return history_query(history, history->database->arena, asset_text(sql_path), bindings, table,
                         err);
}

struct touch {
    enum truth touched;
};

static const struct field touch_fields[] = {FIELD(touch, touched, TRUTH)};
static const struct record_type touch_type = RECORD_TYPE(touch);

static void find_touch(const void *run, void *touch)
{
    ((struct touch *)touch)->touched = gpus_touched(run);
}

static const struct field whole_use_fields[] = {
    FIELD(whole_use, cpu_time_s, REAL),
    FIELD(whole_use, mem_used_bytes, INTEGER),
    FIELD(whole_use, gpu_mem_used_bytes, INTEGER),
};
static const struct record_type whole_use_type = RECORD_TYPE(whole_use);

static void find_whole_use(const void *run, void *use)
{
    *(struct whole_use *)use = whole_use_of(run);
}

int history_prepare(struct history *history, const struct config *config, struct error *err)
{
    history->config = config;
    if (!history->small_tables)
        history->small_tables = ARENA_ARRAY(history->database->arena, small_table, STORE_TABLES);
    history->definitions = definitions_create(history->database);
    definitions_add(history->definitions, "query/macros.sql");
    definitions_add(history->definitions, "query/views.sql");
    definitions_add(history->definitions, "query/cutoff.sql");
    definitions_add(history->definitions, "query/usage_parts.sql");
    if (node_function_register(history->database, err) < 0 ||
        gpu_function_register(history->database, config, err) < 0 ||
        run_function_define(history->database, "whole_use", WHOLE_USE_COLUMNS, &whole_use_type,
                            find_whole_use, err) < 0 ||
        run_function_define(history->database, "gpu_touch", GPU_TOUCH_COLUMNS, &touch_type,
                            find_touch, err) < 0)
        return -1;
    if (!history->store || history->store->tables[STORE_RUNS].count)
        return 0;
    if (table_load(history->database, "incoming", &run_type, NULL, 0, err) < 0)
        return -1;
    return database_run(history->database, asset_text("query/source_table.sql"), NULL, err);
}

int history_set_cutoff(struct history *history, struct cutoff cutoff, struct error *err)
{
    history->cutoff = cutoff;
    return database_run(history->database, asset_text("query/cutoff_settings.sql"),
                        BINDINGS(BIND_INTEGER("min_elapsed_s", cutoff.min_elapsed_s),
                                 BIND_BOOLEAN("all_states", cutoff.all_states)),
                        err);
}

void history_narrow_to_jobs(struct history *history, const text_list *numbers)
{
    history->job_numbers = numbers;
}

static void add_path(struct arena *arena, text_list *paths, const char *path)
{
    *VECTOR_PUSH(arena, *paths) = database_file_path(arena, path);
    *VECTOR_PUSH(arena, *paths) = database_file_pattern(arena, path);
}

text_list history_paths(const struct history *history)
{
    struct arena *arena = history->database->arena;
    const struct store *store = history->store;
    text_list paths = {0};

    if (history->file)
        add_path(arena, &paths, history->file);
    for (enum store_table table = 0; store && table < STORE_TABLES; table++) {
        VECTOR_EACH (file, store->tables[table])
            add_path(arena, &paths, store_file_path(arena, store, file->name));
    }
    for (size_t i = 0; store && i < store->derived.count; i++) {
        VECTOR_EACH (table, store->derived.items[i].tables)
            add_path(arena, &paths, store_file_path(arena, store, table->file.name));
    }
    return paths;
}

const char *history_parts(const struct history *history)
{
    const struct filter *filter = &history->filter;
    const struct {
        const char *name;
        bool set;
    } parts[] = {
        {"since", known(history->window.since)},
        {"until", known(history->window.until)},
        {"users", filter->user},
        {"accounts", filter->account},
        {"partitions", filter->partition},
        {"qos", filter->qos},
        {"gpu_types", filter->gpu_type},
        {"states", filter->state},
        {"clusters", filter->cluster},
        {"scope", history->scope},
    };
    struct buffer names = {0};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        if (parts[i].set)
            buffer_printf(&names, "%s,", parts[i].name);
    }
    return buffer_finish(&names, history->database->arena);
}

int history_select(struct history *history, struct error *err)
{
    const struct filter *filter = &history->filter;
    const struct scope *scope = history->scope;
    const text_list no_accounts = {0};
    const char *accounts;

    if (history_subaccounts(history, filter->account, &accounts, err) < 0)
        return -1;
    definitions_choose(history->definitions, history_parts(history));
    return database_run(
        history->database, asset_text("query/selection.sql"),
        BINDINGS(BIND_TIME("since", history->window.since),
                 BIND_TIME("until", history->window.until), BIND_TEXT("user", filter->user),
                 BIND_TEXT("account", accounts), BIND_TEXT("partition", filter->partition),
                 BIND_TEXT("qos", filter->qos), BIND_TEXT("gpu_type", filter->gpu_type),
                 BIND_TEXT("state", filter->state), BIND_TEXT("cluster", filter->cluster),
                 BIND_BOOLEAN("sees_all", !scope), BIND_TEXT("viewer", scope ? scope->user : NULL),
                 BIND_LIST("viewer_accounts", scope ? &scope->accounts : &no_accounts)),
        err);
}

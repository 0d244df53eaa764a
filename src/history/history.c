#include "history/history.h"

#include "base/asset.h"
#include "base/buffer.h"
#include "history/gpu_function.h"
#include "history/loader.h"
#include "history/result.h"

int history_query(struct history *history, const char *sql, const struct binding *bindings,
                  duckdb_result *result, struct error *err)
{
    if (definitions_query(history->definitions, sql, bindings, result, err) < 0)
        return error_prefix(err, "cannot query %s", history->source);
    return 0;
}

int history_fill(struct history *history, const char *sql_path, const struct binding *bindings,
                 struct table *table, struct error *err)
{
    duckdb_result result;
    int rc;

    if (history_query(history, asset_text(sql_path), bindings, &result, err) < 0)
        return -1;
    rc = table ? result_fill(&result, table, err) : 0;
    duckdb_destroy_result(&result);
    return rc;
}

int history_prepare(struct history *history, const struct config *config, struct error *err)
{
    struct loader *unused;

    history->definitions = definitions_create(history->database);
    definitions_add(history->definitions, "history/macros.sql");
    definitions_add(history->definitions, "history/views.sql");
    if (gpu_function_register(history->database, config, err) < 0 ||
        loader_open(history->database, "node_shapes", &node_shape_type, &unused, err) < 0)
        return -1;
    if (history->store && history->store->files.count)
        return 0;
    if (history->store && loader_open(history->database, "incoming", &run_type, &unused, err) < 0)
        return -1;
    return history_fill(history, "history/source_incoming.sql", NULL, NULL, err);
}

static int select_files(struct history *history, struct error *err)
{
    struct arena *arena = history->database->arena;
    text_list all = store_paths(arena, history->store, UNKNOWN, UNKNOWN);
    text_list near =
        store_paths(arena, history->store, history->window.since, history->window.until);

    if (!near.count) /* any one file has the columns, and the window leaves its rows out */
        *VECTOR_PUSH(arena, near) = all.items[0];
    return history_fill(history, "history/source_store.sql",
                        BINDINGS(BIND_LIST("all_files", &all), BIND_LIST("window_files", &near)),
                        NULL, err);
}

/* The names of the parts of the selection that are set, for the conditions of views.sql. */
static const char *selection_parts(const struct history *history)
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

    if (history->store && history->store->files.count && select_files(history, err) < 0)
        return -1;
    definitions_choose(history->definitions, selection_parts(history));
    return database_run(
        history->database, asset_text("history/selection.sql"),
        BINDINGS(BIND_TIME("since", history->window.since),
                 BIND_TIME("until", history->window.until), BIND_TEXT("user", filter->user),
                 BIND_TEXT("account", filter->account), BIND_TEXT("partition", filter->partition),
                 BIND_TEXT("qos", filter->qos), BIND_TEXT("gpu_type", filter->gpu_type),
                 BIND_TEXT("state", filter->state), BIND_TEXT("cluster", filter->cluster),
                 BIND_BOOLEAN("sees_all", !scope), BIND_TEXT("viewer", scope ? scope->user : NULL),
                 BIND_LIST("viewer_accounts", scope ? &scope->accounts : &no_accounts)),
        err);
}

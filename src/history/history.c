#include "history/history.h"

#include "base/asset.h"
#include "history/gpu_function.h"
#include "history/loader.h"

int history_fill(struct history *history, const char *sql_path, const struct binding *bindings,
                 struct table *table, struct error *err)
{
    if (database_fill(history->database, asset_text(sql_path), bindings, table, err) < 0)
        return error_prefix(err, "cannot query %s", history->source);
    return 0;
}

int history_prepare(struct history *history, const struct config *config, struct error *err)
{
    struct loader *unused;

    if (gpu_function_register(history->database, config, err) < 0 ||
        history_fill(history, "history/macros.sql", NULL, NULL, err) < 0 ||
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

int history_select(struct history *history, struct error *err)
{
    const struct filter *filter = &history->filter;
    const struct scope *scope = history->scope;
    const text_list no_accounts = {0};

    if (history->store && history->store->files.count && select_files(history, err) < 0)
        return -1;
    return history_fill(
        history, "history/views.sql",
        BINDINGS(BIND_TIME("since", history->window.since),
                 BIND_TIME("until", history->window.until), BIND_TEXT("user", filter->user),
                 BIND_TEXT("account", filter->account), BIND_TEXT("partition", filter->partition),
                 BIND_TEXT("qos", filter->qos), BIND_TEXT("gpu_type", filter->gpu_type),
                 BIND_TEXT("state", filter->state), BIND_TEXT("cluster", filter->cluster),
                 BIND_BOOLEAN("sees_all", !scope), BIND_TEXT("viewer", scope ? scope->user : NULL),
                 BIND_LIST("viewer_accounts", scope ? &scope->accounts : &no_accounts)),
        NULL, err);
}

/* Takes a cluster, a span of time or a person out of the store. */
#include "store/forget.h"
#include "base/text.h"
#include "commands/history/removal.h"
#include "store/integrity.h"
#include "store/repair.h"

static int read_forgetting(const struct request *request, struct forgetting *what,
                           struct error *err)
{
    const struct args *args = &request->args;
    text_list clusters = args_all(args, "cluster"), users = args_all(args, "user");
    bool selects;

    *what = (struct forgetting){
        .clusters = clusters.count ? text_join(request->arena, &clusters, ",") : NULL,
        .users = users.count ? text_join(request->arena, &users, ",") : NULL,
        .since = args_time(args, "since", request->now),
        .until = args_time(args, "until", request->now),
    };
    selects = what->clusters || what->users || known(what->since) || known(what->until);
    /* An unset variable in a script must not widen what goes. */
    if (args_given(args, "cluster") != (clusters.count > 0) ||
        args_given(args, "user") != (users.count > 0))
        return error_usage(err, "--cluster and --user need a name");
    if (selects && args_switch(args, "damaged"))
        return error_usage(err, "--damaged goes with no other choice of jobs");
    if (!selects && !args_switch(args, "damaged"))
        return error_usage(err,
                           "name what to forget: --cluster, --user, --since, --until or --damaged");
    if (known(what->until) && what->since >= what->until)
        return error_usage(err, "--since must be before --until");
    return 0;
}

/* A mistyped name among right ones would stay, while its owner is thought to be gone. */
static int check_names(struct store_writer *writer, const char *column, const char *wanted,
                       struct error *err)
{
    struct arena *arena = writer->arena;
    text_list names = text_split(arena, wanted, ','), stored = {0};
    struct map seen = {0};

    for (enum store_table table = 0; wanted && table < STORE_TABLES; table++) {
        const char *rows = removal_rows_sql(writer, table, &writer->store.tables[table]);
        struct table *found;

        if (!rows || !schema_has_column(table, column))
            continue;
        if (database_table(
                writer->database,
                arena_printf(arena, "SELECT DISTINCT \"%s\" AS name %s WHERE \"%s\" IS NOT NULL",
                             column, rows, column),
                NULL, &found, err) < 0)
            return -1;
        for (size_t row = 0; row < table_rows(found); row++) {
            if (map_add(arena, &seen, table_text(found, row, "name")))
                *VECTOR_PUSH(arena, stored) = table_text(found, row, "name");
        }
    }
    VECTOR_EACH (name, names) {
        if (!map_get(&seen, *name))
            return error_missing(err, "the store has no %s '%s'%s", column, *name,
                                 text_suggest(arena, *name, &stored));
    }
    return 0;
}

static int add_chosen(struct store_writer *writer, const struct forgetting *what,
                      struct table *summary, struct error *err)
{
    struct arena *arena = writer->arena;
    text_list damage;

    if (store_find_damage(arena, &writer->store, &damage, err) < 0)
        return -1;
    if (damage.count)
        return error_set(err, "%s", damage.items[0]);
    if (check_names(writer, "cluster", what->clusters, err) < 0 ||
        check_names(writer, "user", what->users, err) < 0)
        return -1;
    for (enum store_table table = 0; table < STORE_TABLES; table++) {
        const char *rows = removal_rows_sql(writer, table, &writer->store.tables[table]);
        const char *condition = forgetting_condition(arena, what, table);

        if (rows && condition &&
            removal_summarise(writer, table, arena_printf(arena, "%s WHERE %s", rows, condition),
                              "removed", summary, err) < 0)
            return -1;
    }
    return 0;
}

static void add_damaged(const struct store *store, struct table *summary)
{
    VECTOR_EACH (file, store->tables[STORE_RUNS]) {
        if (!file->damage)
            continue;
        table_put_text(summary, "removed");
        table_put_text(summary, store_schemas[STORE_RUNS].name);
        table_put_text(summary, file->cluster);
        table_put_integer(summary, file->rows - file->restored_rows);
        table_put_unknown(summary);
        table_put_integer(summary, file->first_time);
        table_put_integer(summary, file->last_time);
        table_put_unknown(summary);
        table_put_unknown(summary);
    }
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    bool of_damage = args_switch(&request->args, "damaged");
    struct store_writer *writer;
    struct forgetting what;
    struct table *summary;
    int confirmed;

    if (read_forgetting(request, &what, err) < 0 || removal_open(request, &writer, err) < 0)
        return -1;
    doc->title = "Forget";
    summary = removal_table(doc);
    summary->when_empty =
        of_damage ? "No run is in a damaged file." : "The store has nothing of the kind.";
    if (of_damage)
        add_damaged(&writer->store, summary);
    else if (add_chosen(writer, &what, summary, err) < 0)
        return -1;
    if (!table_rows(summary) && !writer->losses.count)
        return 0;
    confirmed = removal_confirm(request, doc, "Forget these for good?", err);
    if (confirmed <= 0)
        return confirmed;
    if (of_damage)
        repair_give_up(writer);
    if ((!of_damage && store_forget(writer, &what, err) < 0) ||
        removal_commit(request, writer, doc, err) < 0)
        return -1;
    document_text(doc, "They are gone from %s.", writer->store.path);
    return 0;
}

const struct command forget_command = {
    .name = "forget",
    .topic = TOPIC_HISTORY,
    .summary = "take a cluster, a span of time or a person out of the store",
    .description =
        "Shows what meets all of the options that are given, and takes it out once you confirm, at "
        "the terminal or with --yes. That cannot be undone. A run belongs to the span in which it "
        "started.\n"
        "For the last ingest, there is 'muster ingest --undo'.",
    .params =
        (const struct param[]){
            {"cluster", PARAM_LIST, "NAME", .help = "these clusters"},
            {"user", PARAM_LIST, "NAME", .help = "these people"},
            {"since", PARAM_TIME, "TIME", .help = "from this time"},
            {"until", PARAM_TIME, "TIME", .help = "up to this time, which is not included"},
            {"damaged", PARAM_SWITCH, .help = "the runs of damaged files, whose source is gone"},
            {"yes", PARAM_SWITCH, .help = "forget without asking"},
            {"store", PARAM_PATH, "DIR", .help = "the folder that holds the history"},
            {0},
        },
    .examples = EXAMPLES({"forget --until 2023-01-01", "old history"},
                         {"forget --cluster test --yes", "a cluster, without being asked"},
                         {"forget --user heron", "a person"}),
    .build = build,
};

/* One SELECT of the user's own, over the view `jobs`. */
#include "base/asset.h"
#include "base/buffer.h"
#include "base/text.h"
#include "engine/result.h"
#include "query/confine.h"
#include "request/report.h"

/* How DuckDB's types are shown, and the conversion that each needs first. The rest become text. */
static const struct conversion {
    const char *sql_types;
    enum column_type type;
    const char *before, *after;
} conversions[] = {
    {"BOOLEAN", COLUMN_BOOLEAN, "", ""},
    {"TINYINT,SMALLINT,INTEGER,BIGINT,UTINYINT,USMALLINT,UINTEGER,UBIGINT,HUGEINT,UHUGEINT",
     COLUMN_COUNT, "", "::BIGINT"},
    {"FLOAT,DOUBLE,DECIMAL", COLUMN_NUMBER, "", "::DOUBLE"},
    {"TIMESTAMP,TIMESTAMP_S,TIMESTAMP_MS,TIMESTAMP_NS", COLUMN_TIME, "", "::TIMESTAMP"},
    {"TIMESTAMP WITH TIME ZONE", COLUMN_TIME, "", ""},
    {"STRUCT,MAP,LIST", COLUMN_TEXT, "to_json(", ")::VARCHAR"},
    {NULL, COLUMN_TEXT, "", "::VARCHAR"},
};

static const struct conversion *conversion_for(struct arena *arena, const char *sql_type)
{
    const char *kind =
        text_ends(sql_type, "]") ? "LIST" : text_split(arena, sql_type, '(').items[0];
    const struct conversion *conversion = conversions;

    while (conversion->sql_types && !text_in_list(conversion->sql_types, kind))
        conversion++;
    return conversion;
}

/* Gives the table for the described columns, and the SQL that converts them to its types. */
static struct table *plan_result(const struct table *description, const char **sql)
{
    struct arena *arena = description->arena;
    struct column *columns = ARENA_ARRAY(arena, struct column, table_rows(description));
    struct buffer list = {0};

    for (size_t i = 0; i < table_rows(description); i++) {
        const struct conversion *conversion =
            conversion_for(arena, table_text(description, i, "column_type"));

        columns[i] =
            (struct column){arena_printf(arena, "c%zu", i), conversion->type, COLUMN_PRECISE, NULL};
        buffer_separate(&list, ", ");
        buffer_printf(&list, "%s#%zu%s AS c%zu", conversion->before, i + 1, conversion->after, i);
    }
    *sql = arena_printf(arena, "SELECT %s FROM query($query)", buffer_finish(&list, arena));
    return table_create(arena, "result", columns, table_rows(description));
}

static int add_result(struct document *doc, struct database *database, const char *query,
                      struct error *err)
{
    struct table *description, *result;
    const struct binding *bindings = BINDINGS(BIND_TEXT("query", query));
    const char *sql;

    if (database_table(database, "FROM (DESCRIBE FROM query($query))", bindings, &description,
                       err) < 0)
        return error_prefix(err, "cannot run the query");
    result = plan_result(description, &sql);
    if (database_fill(database, sql, bindings, result, err) < 0)
        return error_prefix(err, "cannot run the query");
    for (size_t i = 0; i < result->column_count; i++)
        result->columns[i].name = table_text(description, i, "column_name");
    document_add_table(doc, result)->when_empty = "No rows.";
    return 0;
}

static int build(struct request *request, struct document *doc, struct error *err)
{
    const char *query = args_text(&request->args, "query");
    struct history *history;

    doc->title = "Query";
    if (report_open_quietly(request, doc, &history, err) < 0 ||
        confine_check_select(history, query, err) < 0 ||
        history_fill(history, "query/jobs_view.sql", NULL, NULL, err) < 0 ||
        confine_to_history(history, err) < 0)
        return -1;
    return add_result(doc, history->database, query, err);
}

const struct command sql_command = {
    .name = "sql",
    .topic = TOPIC_HISTORY,
    .summary = "ask the history your own question, in SQL",
    .description =
        "Runs one SELECT, in DuckDB's dialect, over the view 'jobs': a row for each run of a "
        "job, with its times in UTC. The view holds all of the history unless you name a "
        "window or filters. No other statement is accepted, and no other file can be read.",
    .params =
        (const struct param[]){
            {"query", PARAM_TEXT, "SELECT",
             .flags = PARAM_POSITIONAL | PARAM_REQUIRED | PARAM_LOCAL, .help = "the query"},
            {0},
        },
    .groups = REPORT_PARAM_GROUPS,
    .examples = EXAMPLES(
        {"sql 'SELECT column_name, column_type FROM (DESCRIBE jobs)'", "the view's columns"},
        {"sql 'SELECT gpu_type, avg(gpu_pct) FROM jobs GROUP BY 1' --days-back 30",
         "a mean of your own"}),
    .build = build,
};

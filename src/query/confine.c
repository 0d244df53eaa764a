#include "query/confine.h"

#include "base/text.h"

int confine_check_select(struct history *history, const char *query, struct error *err)
{
    struct table *verdict;

    if (history_table(history, "query/confine_check.sql", BINDINGS(BIND_TEXT("query", query)),
                      &verdict, err) < 0)
        return -1;
    if (text_equal(table_text(verdict, 0, "error_type"), "parser"))
        return error_usage(err, "the query is no SQL: %s", table_text(verdict, 0, "error_message"));
    if (table_text(verdict, 0, "error_type") || table_integer(verdict, 0, "statements") != 1)
        return error_usage(
            err, "the query must be one SELECT and nothing else; 'muster export' writes files");
    if (table_text(verdict, 0, "refused_function"))
        return error_usage(err,
                           "the query must be one SELECT that only reads, so it cannot call %s()",
                           table_text(verdict, 0, "refused_function"));
    return 0;
}

int confine_to_history(struct history *history, struct error *err)
{
    text_list paths = history_paths(history);
    struct table *setting;

    if (database_table(history->database, "SELECT current_setting('lock_configuration') AS locked",
                       NULL, &setting, err) < 0)
        return -1;
    if (table_integer(setting, 0, "locked"))
        return 0;
    return history_fill(history, "query/confine.sql", BINDINGS(BIND_LIST("paths", &paths)), NULL,
                        err);
}

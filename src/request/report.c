#include "request/report.h"

#include "base/asset.h"
#include "base/clock.h"
#include "base/text.h"
#include "request/report_cover.h"

#include <math.h>
#include <string.h>

/* Saves a query in the usual case. */
static bool holds_whole_file(const struct history *history)
{
    if (!history->store || history->scope)
        return false;
    VECTOR_EACH (file, history->store->tables[STORE_RUNS]) {
        if (known(file->first_time) && file->rows && file->first_time >= history->window.since &&
            file->last_time < history->window.until)
            return true;
    }
    return false;
}

static const char *extent_text(struct arena *arena, const struct table *extent)
{
    if (!known(table_integer(extent, 0, "first_time")))
        return "has no dates";
    return arena_printf(arena, "runs from %s to %s",
                        time_format(arena, table_integer(extent, 0, "first_time")),
                        time_format(arena, table_integer(extent, 0, "last_time")));
}

static int widen_if_empty(struct request *request, struct document *doc, struct history *history,
                          bool by_start, struct error *err)
{
    struct arena *arena = request->arena;
    struct table *probe;
    struct table *extent;
    const char *span = window_describe(arena, &history->window);

    if (!known(history->window.until) || holds_whole_file(history) ||
        (!history->store && !args_given(&request->args, "db")))
        return 0;
    if (history_table(history, "request/report_probe.sql",
                      BINDINGS(BIND_BOOLEAN("by_start", by_start)), &probe, err) < 0)
        return -1;
    if (table_rows(probe))
        return 0;
    if (history_table(history, "request/report_extent.sql", NULL, &extent, err) < 0)
        return -1;
    if (!table_integer(extent, 0, "runs"))
        return 0;
    if (request_names_window(request)) {
        document_note(doc, "The window (%s) holds no job; the history %s.", span,
                      extent_text(arena, extent));
        return 0;
    }
    document_note(doc, "The window (%s) holds no job, so this uses all of the data, which %s.",
                  span, extent_text(arena, extent));
    history->widened = true;
    history->window = (struct window){UNKNOWN, UNKNOWN};
    return history_select(history, err);
}

static int open_history(struct request *request, struct document *doc, int64_t default_days,
                        bool by_start, struct history **history, struct error *err)
{
    struct window window;
    struct filter filter;

    if (request_window(request, default_days, &window, err) < 0 ||
        request_filter(request, doc, &filter, err) < 0 ||
        request_history_of(request, doc, window, &filter, history, err) < 0 ||
        widen_if_empty(request, doc, *history, by_start, err) < 0)
        return -1;
    document_fact(doc, "Window", window_describe(request->arena, &(*history)->window));
    return 0;
}

static int open_report(struct request *request, struct document *doc, int64_t default_days,
                       bool by_start, struct history **history, struct error *err)
{
    const char *filters, *cover;

    if (open_history(request, doc, default_days, by_start, history, err) < 0 ||
        prices_define(*history, err) < 0 || report_cover(request, doc, *history, &cover, err) < 0)
        return -1;
    filters = filter_describe(request->arena, &(*history)->filter);
    document_caption(doc, arena_printf(request->arena, "%s, %s%s%s%s.", doc->title,
                                       window_describe(request->arena, &(*history)->window), cover,
                                       filters ? "; " : "", filters ? filters : ""));
    return 0;
}

int report_open(struct request *request, struct document *doc, int64_t default_days,
                struct history **history, struct error *err)
{
    return open_report(request, doc, default_days, false, history, err);
}

int report_open_by_start(struct request *request, struct document *doc, int64_t default_days,
                         struct history **history, struct error *err)
{
    return open_report(request, doc, default_days, true, history, err);
}

int report_open_quietly(struct request *request, struct document *doc, struct history **history,
                        struct error *err)
{
    return open_history(request, doc, 0, false, history, err);
}

struct table *report_joined_table(struct arena *arena, const struct column *first,
                                  size_t first_count, const struct column *second,
                                  size_t second_count)
{
    VECTOR(struct column) columns = {0};
    struct map names = {0};

    for (size_t i = 0; i < first_count + second_count; i++) {
        const struct column *column = i < first_count ? &first[i] : &second[i - first_count];

        if (map_add(arena, &names, column->name))
            *VECTOR_PUSH(arena, columns) = *column;
    }
    return table_create(arena, "joined", columns.items, columns.count);
}

const char *report_key_column(const char *by)
{
    return text_equal(by, "gpu-type") ? "gpu_type" : by;
}

const char *report_key_words(const char *by)
{
    if (text_equal(by, "qos"))
        return "QoS";
    return text_equal(by, "gpu-type") ? "GPU type" : by;
}

double report_percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : NAN;
}

const char *report_hours(struct arena *arena, double hours)
{
    return isnan(hours) ? "unknown" : real_format(arena, hours, 1);
}

/* Counts without the query's ORDER BY: to sort millions of jobs only to refuse them would take
 * gigabytes. */
static int check_job_count(const struct request *request, struct history *history,
                           const char *sql_path, struct error *err)
{
    const char *query = asset_text(sql_path);
    const char *sql =
        arena_printf(request->arena, "SELECT count(*) AS found FROM (\n%.*s\nLIMIT $limit)",
                     (int)(strstr(query, "\nORDER BY") - query), query);
    struct table *count;

    if (history_query(history, request->arena, sql,
                      BINDINGS(BIND_INTEGER("limit", request->most_rows + 1)), &count, err) < 0)
        return -1;
    if (table_integer(count, 0, "found") > request->most_rows)
        return error_usage(err,
                           "more than %s; narrow the window or the filters, or use 'muster export'",
                           count_of(request->arena, request->most_rows, "job"));
    return 0;
}

int report_fill_jobs(const struct request *request, struct history *history, const char *sql_path,
                     struct table *table, struct error *err)
{
    int64_t limit =
        args_given(&request->args, "sort") ? UNKNOWN : args_integer(&request->args, "limit");

    if (request->most_rows && known_or(limit, INT64_MAX) > request->most_rows &&
        check_job_count(request, history, sql_path, err) < 0)
        return -1;
    return history_fill(history, sql_path, BINDINGS(BIND_INTEGER("limit", limit)), table, err);
}
